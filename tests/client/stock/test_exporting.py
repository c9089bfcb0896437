import json
import re

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken.load import load_tiktoken_bpe
from transformers import AutoTokenizer

from lexicode import stock
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS
from lexicode.stock import english
from tests.client.stock.bases import ODD, SINHALA, VIETNAMESE


@pytest.fixture(scope="module")
def exported(tiny_release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    return stock.export(folder, languages=["en", "vi", "si"], size=900, release=tiny_release.path)


@pytest.fixture(scope="module")
def tokenizer(exported):
    return AutoTokenizer.from_pretrained(exported.folder)


@pytest.fixture(scope="module")
def ranked(exported):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIKTOKEN_CACHE_DIR", "")
        ranks = load_tiktoken_bpe(str(exported.folder / "ranks.tiktoken"))
    return tiktoken.Encoding(**json.loads((exported.folder / "tiktoken.json").read_text()), mergeable_ranks=ranks)


def test_it_has_the_size_and_the_words(exported, tokenizer, ranked):
    assert len(tokenizer) == ranked.n_vocab == len(exported.vocabulary.tokens) == 900 and not exported.notes
    for word in (" the", " of the", " học sinh", " ශ්\u200dරී"):
        assert len(tokenizer.encode(word)) == 1, word
    assert exported.vocabulary.tokens[tokenizer.eos_token_id].unit_id == CONTROLS[CONTROL_NAMES.index("EOS")]


def test_every_token_is_reached(tokenizer):
    for token, number in tokenizer.backend_tokenizer.get_vocab(with_added_tokens=False).items():
        assert [each.id for each in tokenizer.backend_tokenizer.model.tokenize(token)] == [number]


PARTS = [*SINHALA.split(), *VIETNAMESE.split(), *ODD, *english.ALL[3].split(" "), " ", "\n", "2019", "<|eos|>"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=4)).map("".join))
def test_it_is_lossless_and_tiktoken_agrees(tokenizer, ranked, text):
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text and ranked.encode(text, allowed_special="all") == ids


def test_own_text_shortens_text_like_it(tokenizer, tiny_release, tmp_path):
    options = {"languages": ["en", "vi", "si"], "size": 900, "release": tiny_release.path}
    refined = AutoTokenizer.from_pretrained(stock.export(tmp_path, text=english.FITTED * 100, **options).folder)
    unseen = " ".join(english.HELD_OUT)
    assert len(refined.encode(unseen)) < 0.9 * len(tokenizer.encode(unseen))


def test_no_token_spans_a_cut_that_llama_cpp_does_not_make(tiny_release, tmp_path):
    text = ["l'homme l'air l'eau qu’il qu’on d'un, (mot). Fin.\n"] * 50
    report = stock.export(tmp_path, languages=["all"], size=2000, release=tiny_release.path, text=text)
    texts = [entry.text for entry in report.vocabulary.tokens[:-5] if "\\x" not in entry.text]
    assert " l'eau" in texts and len(report.vocabulary.languages) == 6
    assert not [text for text in texts if re.search(r"[^\W\d_]([ '’](?![^\W\d_])|[.,)\n])", text)]


def test_too_few_words_are_reported(tiny_release, tmp_path):
    report = stock.export(tmp_path, languages=["si"], size=50_000, release=tiny_release.path)
    assert report.notes[0].startswith(f"only {len(report.vocabulary.tokens):,} of 50,000 tokens")
