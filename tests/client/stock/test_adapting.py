import codecs
import json
import shutil
import unicodedata
from pathlib import Path

import pytest
import sentencepiece
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
    AutoTokenizer,
    GPT2TokenizerFast,
    PreTrainedTokenizerFast,
)

import lexicode
from lexicode import stock
from lexicode.errors import InputError
from lexicode.formats import records
from lexicode.stock import english, material, samples, vocabulary
from lexicode.stock.bpe import Bpe
from tests.client.stock.bases import ODD, SHAPE, SINHALA, VIETNAMESE
from tests.tiny_release import tiny_tables, write_tiny_release

KINDS = ["smol", "llama", "qwen2", "qwen3", "mistral", "phi"]


def ids(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False)


def tensors(folder):
    return {name: tensor for shard in folder.glob("*.safetensors") for name, tensor in load_file(shard).items()}


def bits(folder, text):
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    row = torch.tensor([[tokenizer.bos_token_id, *ids(tokenizer, text)]])
    return model(row, labels=row).loss.item() * (row.shape[1] - 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_tokenizer_goes_on_from_the_base(kind, base, adapted):
    old, new = AutoTokenizer.from_pretrained(base(kind)), AutoTokenizer.from_pretrained(adapted(kind).folder)
    assert old.get_vocab().items() < new.get_vocab().items()
    assert sorted(new.get_vocab().values()) == list(range(len(new))) and len(new) <= len(old) + 200
    assert new.special_tokens_map == old.special_tokens_map
    chat = [{"role": "user", "content": "The harbour was empty."}]
    assert new.apply_chat_template(chat)["input_ids"] == old.apply_chat_template(chat)["input_ids"]
    for passage in english.ALL:
        assert new.encode(passage) == old.encode(passage)
    for text in (SINHALA, VIETNAMESE, *ODD):
        assert new.decode(ids(new, text)) == old.decode(ids(old, text))
    assert len(ids(new, SINHALA)) < 0.3 * len(ids(old, SINHALA))

    spellings = Bpe.of(new.backend_tokenizer).spellings
    for number in range(len(old), len(new)):
        assert [token.id for token in new.backend_tokenizer.model.tokenize(new.convert_ids_to_tokens(number))] == [
            number
        ]
        assert codecs.utf_8_decode(spellings[number], "replace", False)[1] == len(spellings[number])


@pytest.mark.parametrize(
    ("kind", "split"), [("smol", "superbpe"), ("llama", "k2-horizon"), ("qwen3", "qwen35"), ("mistral", "base")]
)
def test_words_keep_their_vowel_signs(kind, split, base, tiny_release, tmp_path):
    report = stock.adapt(base(kind), tmp_path / "si", languages=["si"], release=tiny_release.path, tokenizer_only=True)
    tokenizer = AutoTokenizer.from_pretrained(report.folder)
    assert report.vocabulary.split == split
    assert [tokenizer.decode(token).strip() for token in ids(tokenizer, "පොතේ බල්ලා ලංකාව")] == ["පොතේ", "බල්ලා", "ලංකාව"]
    assert not list(report.folder.glob("*.safetensors"))


@pytest.mark.parametrize("kind", ["smol", "mistral"])
def test_a_word_of_two_syllables_is_one_token(kind, adapted):
    assert len(ids(AutoTokenizer.from_pretrained(adapted(kind).folder), " học sinh")) == 1


def test_a_model_type_with_its_own_class_keeps_the_new_rule(adapted):
    assert len(ids(AutoTokenizer.from_pretrained(adapted("qwen2").folder), " බල්ලා")) == 1


def test_the_class_of_gpt2_gives_no_other_ids(adapted):
    with pytest.raises(TypeError):
        GPT2TokenizerFast.from_pretrained(adapted().folder)
    assert "`AutoTokenizer`" in (adapted().folder / "README.md").read_text()


def test_a_base_with_only_a_sentencepiece_model_is_adapted(base, tiny_release, tmp_path):
    old = Path(shutil.copytree(base("mistral"), tmp_path / "old"))
    (old / "tokenizer.json").unlink()
    folder = stock.adapt(old, tmp_path / "si", languages=["si"], release=tiny_release.path, run=False).folder
    assert len(ids(AutoTokenizer.from_pretrained(folder), "සහ බල්ලා")) == 2


def test_a_model_that_also_sees_is_adapted(base, tiny_release, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(base("llama"))
    text = {"model_type": "mistral", "vocab_size": len(tokenizer), "head_dim": 16, **SHAPE}
    vision = {"model_type": "pixtral", "image_size": 16, "patch_size": 8, **SHAPE}
    config = AutoConfig.for_model("mistral3", text_config=text, vision_config=vision, tie_word_embeddings=False)
    AutoModelForImageTextToText.from_config(config).save_pretrained(tmp_path / "old")
    tokenizer.save_pretrained(tmp_path / "old")
    report = stock.adapt(tmp_path / "old", tmp_path / "si", languages=["si"], add=50, release=tiny_release.path)
    model = AutoModelForImageTextToText.from_pretrained(report.folder)
    assert len(model.get_input_embeddings().weight) == len(tokenizer) + 50


def test_a_masked_model_is_not_run_as_a_causal_one(base, tiny_release, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(base())
    config = AutoConfig.for_model("roberta", vocab_size=len(tokenizer), **SHAPE)
    AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path / "old")
    tokenizer.save_pretrained(tmp_path / "old")
    with pytest.raises(InputError, match="not a causal one"):
        stock.adapt(tmp_path / "old", tmp_path / "si", languages=["si"], release=tiny_release.path)


def test_a_tokenizer_with_timestamps_is_refused(base, tiny_release, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(base())
    tokenizer.add_tokens(["<|notimestamps|>", "<|0.00|>"])
    tokenizer.save_pretrained(tmp_path / "old")
    with pytest.raises(InputError, match="decode as times"):
        stock.adapt(tmp_path / "old", tmp_path / "si", languages=["si"], release=tiny_release.path, tokenizer_only=True)


@pytest.fixture
def known(monkeypatch):
    """The tiny bases know no language but English, and only a little of that."""
    monkeypatch.setattr(samples, "are_known", lambda *_: True)
    monkeypatch.setattr(material, "_FAMILIAR_BYTES", 0)


@pytest.mark.parametrize("kind", ["smol", "phi"])
def test_a_known_language_keeps_the_predictions_of_the_base(kind, known, base, tiny_release, tmp_path):
    report = stock.adapt(base(kind), tmp_path / "vi", languages=["vi"], add=60, release=tiny_release.path)
    assert any("fitted to do what their pieces did" in note for note in report.notes)
    model, loaded = AutoModelForCausalLM.from_pretrained(report.folder, output_loading_info=True)
    assert not any(loaded.values()) and not model.config.tie_word_embeddings
    assert bits(report.folder, english.ALL[-1]) < 1.02 * bits(base(kind), english.ALL[-1])
    assert bits(report.folder, VIETNAMESE) < bits(base(kind), VIETNAMESE)

    old, new = AutoTokenizer.from_pretrained(base(kind)), AutoTokenizer.from_pretrained(report.folder)
    teacher, text = AutoModelForCausalLM.from_pretrained(base(kind)), " và học sinh"
    wanted = teacher.model(torch.tensor([[old.bos_token_id, *ids(old, text)]])).last_hidden_state[0, -1]
    rows = model.get_input_embeddings()(torch.tensor([old.bos_token_id, *ids(new, text)]))
    last = ids(old, new.decode(ids(new, text)[-1]))
    unfitted = torch.cat([rows[:-1], teacher.get_input_embeddings().weight[last].mean(0, keepdim=True)])
    found, plain = (model.model(inputs_embeds=each[None]).last_hidden_state[0, -1] for each in (rows, unfitted))
    assert torch.dist(found, wanted) < 0.5 * torch.dist(plain, wanted)


def test_english_itself_can_be_the_known_language(known, base, tiny_release, tmp_path):
    report = stock.adapt(base(), tmp_path / "en", languages=["en"], add=30, release=tiny_release.path)
    (figure,) = report.figures
    assert figure.tokens_after < figure.tokens_before
    assert figure.bits_per_byte_after < 1.1 * figure.bits_per_byte_before


def test_a_cautious_build_prefers_the_pair_that_leaves_no_choice(base):
    old = Bpe.of(AutoTokenizer.from_pretrained(base()).backend_tokenizer)
    uses = {"qj": 10.0, "qx": 9.0, "qv": 9.0, "kq": 3.0}
    first = [vocabulary.build(old, uses, 1, most_digits=1, cautious=each).texts[-1] for each in (False, True)]
    assert first == ["qj", "kq"]
    whole = vocabulary.build(old, uses, 4, most_digits=1)
    assert whole.lengths(uses, len(old.tokens)).tolist() == [62, 52, 43, 34, 31]


def test_own_text_keeps_the_code_points_that_it_has(base, tiny_release):
    text = [f"{number} হ\u09dfেছে" for number in range(200)]
    report = stock.adapt(base(), languages=["si"], add=300, release=tiny_release.path, text=text, dry_run=True)
    assert " হ\u09dfেছে" in [entry.text for entry in report.vocabulary.tokens]


def test_without_a_number_one_is_chosen_and_explained(base, tiny_release):
    report = stock.adapt(base(), languages=["si"], release=tiny_release.path, dry_run=True)
    added = len(report.vocabulary.tokens) - report.vocabulary.first_new
    assert any(note.startswith(f"{added:,} tokens are added, ") for note in report.notes)
    assert [figure.text for figure in report.figures] == ["English"]


def test_the_marks_rule_keeps_joiners_in_a_word(adapted):
    tokenizer = AutoTokenizer.from_pretrained(adapted("llama", split="marks", tokenizer_only=True).folder)
    assert len(ids(tokenizer, " ශ්\u200dරී")) == 1


def test_the_sentencepiece_model_has_the_new_tokens_too(adapted):
    folder = adapted("mistral").folder
    model = sentencepiece.SentencePieceProcessor(str(folder / "tokenizer.model"))
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert len(model) == len(tokenizer)
    for text in (SINHALA, VIETNAMESE, *ODD[1:], english.ALL[0]):
        assert model.encode(text) == ids(tokenizer, text)


@pytest.mark.parametrize("kind", KINDS)
def test_old_weights_and_settings_stay(kind, base, adapted):
    report = adapted(kind)
    old, new, first_new = tensors(base(kind)), tensors(report.folder), report.vocabulary.first_new
    assert old.keys() == new.keys()
    for name, tensor in old.items():
        assert new[name].dtype == tensor.dtype and new[name].isfinite().all()
        assert torch.equal(new[name][:first_new], tensor[:first_new])
    for name in ("generation_config.json", "chat_template.jinja"):
        assert (report.folder / name).read_bytes() == (base(kind) / name).read_bytes()
    model, loaded = AutoModelForCausalLM.from_pretrained(report.folder, output_loading_info=True)
    assert not any(loaded.values()) and model.config.vocab_size == len(report.vocabulary.tokens)


@pytest.mark.parametrize("kind", ["smol", "llama", "mistral", "phi"])
def test_the_language_gets_likelier_and_english_hardly_changes(kind, base, adapted):
    report, plain = adapted(kind), adapted(kind, run=False)
    text = " ".join([SINHALA] * 3)
    assert bits(report.folder, text) < bits(plain.folder, text) < bits(base(kind), text)
    assert bits(report.folder, english.ALL[-1]) < 1.05 * bits(base(kind), english.ALL[-1])
    (in_english,) = report.figures
    assert in_english.tokens_after == in_english.tokens_before and plain.figures[0].bits_per_byte_after is None


def test_shards_are_rewritten_without_loading_the_model(base, tiny_release, tmp_path, monkeypatch):
    monkeypatch.setattr(AutoModelForCausalLM, "from_pretrained", None)
    folder = stock.adapt(base("llama"), tmp_path / "si", languages=["si"], release=tiny_release.path, run=False).folder
    before, after = (json.loads((f / "model.safetensors.index.json").read_text()) for f in (base("llama"), folder))
    assert after["weight_map"] == before["weight_map"] and len(set(after["weight_map"].values())) > 1
    assert after["metadata"]["total_size"] == sum(tensor.nbytes for tensor in tensors(folder).values())


def test_spare_rows_are_used_before_the_model_grows(base, tiny_release, tmp_path):
    report = stock.adapt(base("qwen3"), tmp_path / "si", languages=["si"], add=5, release=tiny_release.path, run=False)
    assert len(report.vocabulary.tokens) == report.vocabulary.first_new + 5
    assert tensors(report.folder)["lm_head.weight"].shape == tensors(base("qwen3"))["lm_head.weight"].shape


def test_a_word_starts_near_its_translation(base, tmp_path):
    tables = tiny_tables()
    units = {unit.text: unit.id for unit in tables[records.Unit, "en"]}
    concepts = {unit.text: unit.id for unit in tables[records.Unit, "und"]}
    tables[records.Link, "en"] = [
        records.Link(units[word], "concept", 1, concepts[concept], "tiny")
        for word, concept in (("the", "dog"), ("and", "cat"))
    ]
    release = write_tiny_release(tmp_path / "release", tables=tables).path
    folder = stock.adapt(base(), tmp_path / "vi", languages=["vi"], release=release, run=False).folder
    old, new = AutoTokenizer.from_pretrained(base()), AutoTokenizer.from_pretrained(folder)
    rows = tensors(folder)["model.embed_tokens.weight"]
    (dog,), (the,), (also,) = ids(new, " chó"), ids(new, " the"), ids(new, " and")
    beyond_pieces = rows[dog] - rows[ids(old, " chó")].mean(0)
    assert torch.cosine_similarity(beyond_pieces, rows[the] - rows[also], 0) > 0.9


def test_tokens_have_the_units_and_modifiers_that_a_table_gives(adapted, tiny_release, tiny):
    listed = stock.read_vocabulary(adapted().folder)
    assert listed == adapted().vocabulary
    assert (listed.release, listed.release_digest) == (tiny_release.version, tiny_release.digest)
    words = [entry for entry in listed.tokens if entry.language]
    assert {" පොතක්", " Học sinh", " hoà", " the"} <= {entry.text for entry in words}
    for entry in words:
        token = tiny(languages=("si", "vi", "en")).lookup(entry.text, entry.language)
        named = {
            name: value
            for name, value in token.modifiers.items()
            if value not in ("none", "0", "listed", "composed", "word")
        }
        assert (entry.unit_id, entry.modifiers) == (token.unit_id, named), entry
    texts = {entry.text: entry for entry in listed.tokens}
    assert texts["ක"].unit_id == ord("ක") and texts["\\xe0"].unit_id is None


def test_deprecated_words_get_no_token_and_words_without_a_frequency_do(base, tmp_path):
    tables = tiny_tables()
    changes = {"බල්ලා": {"status": "deprecated"}, "ලංකාව": {"zipf": 0}}
    tables[records.Unit, "si"] = [unit._replace(**changes.get(unit.text, {})) for unit in tables[records.Unit, "si"]]
    release = write_tiny_release(tmp_path / "release", tables=tables).path
    texts = {
        entry.text for entry in stock.adapt(base(), languages=["si"], release=release, dry_run=True).vocabulary.tokens
    }
    assert " ලංකාව" in texts and " බල්ලා" not in texts


def test_weights_share_out_the_tokens(base, tiny_release):
    def sinhala_tokens(weight):
        options = {"languages": ["si", "vi"], "weights": {"si": weight}, "add": 60, "release": tiny_release.path}
        tokens = stock.adapt(base(), dry_run=True, **options).vocabulary.tokens
        return sum("SINHALA" in unicodedata.name(entry.text[-1], "") for entry in tokens)

    assert sinhala_tokens(0.02) < sinhala_tokens(1) < sinhala_tokens(50)


def test_own_text_adds_its_words_and_is_measured_on_lines_held_out(base, tiny_release, tmp_path):
    text = [f"ගුවන් යානය {number} සහ පොත" for number in range(500)]
    report = stock.adapt(base(), tmp_path / "si", languages=["si"], add=150, release=tiny_release.path, text=text)
    tokenizer = AutoTokenizer.from_pretrained(report.folder)
    assert len(ids(tokenizer, " යානය")) == 1 and report.vocabulary.text_words == 4 * 450
    assert ids(tokenizer, " 123") == ids(AutoTokenizer.from_pretrained(base()), " 123")
    assert report.figures[0].text == "your text, held out"
    assert report.figures[0].bits_per_byte_after < report.figures[0].bits_per_byte_before


def test_an_adapted_model_can_be_adapted_again(adapted, tiny_release, tmp_path):
    first = adapted()
    second = stock.adapt(first.folder, tmp_path / "tr", languages=["tr"], release=tiny_release.path, run=False)
    old, new = AutoTokenizer.from_pretrained(first.folder), AutoTokenizer.from_pretrained(second.folder)
    assert ids(new, SINHALA) == ids(old, SINHALA) and len(ids(new, " ilişkiler")) == 1


def test_the_same_input_gives_the_same_files(base, adapted, tiny_release, tmp_path):
    again = stock.adapt(base(), tmp_path / "again", languages=["si", "vi"], add=200, release=tiny_release.path)
    for path in adapted().folder.iterdir():
        assert (again.folder / path.name).read_bytes() == path.read_bytes(), path.name


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (models.Unigram([("a", 0.0)], 0), "Unigram"),
        (models.BPE({"a": 0}, []), "BPE without byte fallback"),
        (models.BPE({"a": 0}, [], end_of_word_suffix="</w>"), "BPE with word markers"),
    ],
)
def test_other_tokenizers_are_refused_by_name(model, name, tiny_release, tmp_path):
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)
    with pytest.raises(InputError, match=f"has a {name} tokenizer"):
        stock.adapt(tmp_path, languages=["si"], release=tiny_release.path, dry_run=True)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "--tokenizer-only"),
        ("model.safetensors", b"cut short", "cannot load .*model.safetensors"),
        ("tokenizer.json", b"{", "cannot load the tokenizer"),
        ("config.json", b'{"model_type": "llama", "vocab_size": 7}', "cannot find the embedding"),
        ("config.json", b'{"model_type": "t5"}', "not a causal one"),
    ],
)
def test_a_broken_base_is_named_and_nothing_is_written(file, content, message, base, tiny_release, tmp_path):
    broken = Path(shutil.copytree(base(), tmp_path / "broken"))
    (broken / file).write_bytes(content) if content else (broken / file).unlink()
    with pytest.raises(InputError, match=message):
        stock.adapt(broken, tmp_path / "out", languages=["si"], release=tiny_release.path)
    assert list(tmp_path.iterdir()) == [broken]


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_output(fault, base, adapted, tiny_release, tmp_path, monkeypatch):
    def fail(*_):
        raise fault

    earlier = Path(shutil.copytree(adapted().folder, tmp_path / "out"))
    monkeypatch.setattr("lexicode.stock.weights.save_file", fail)
    with pytest.raises((lexicode.LexicodeError, KeyboardInterrupt)):
        stock.adapt(base(), earlier, languages=["tr"], release=tiny_release.path, run=False, force=True)
    assert list(tmp_path.iterdir()) == [earlier] and stock.read_vocabulary(earlier) == adapted().vocabulary
