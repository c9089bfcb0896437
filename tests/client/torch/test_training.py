"""What transformers and its Trainer expect of a causal model."""

import copy
import json

import pytest
import torch
from datasets import Dataset
from torch.nn.functional import cross_entropy
from transformers import DataCollatorForLanguageModeling, Trainer, TrainingArguments

from lexicode.errors import DecodeError, FormatError, InputError
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import DataCollatorWithFlattening, LexicodeTokenizer
from tests.client.torch.models import BODIES, TEXTS, batch, loss, stock, wrapped

pytestmark = pytest.mark.usefixtures("project")


def trainer(model, side="right", collator=None, options=None, **arguments):
    hf = LexicodeTokenizer(model.tokenizer, padding_side=side)
    settings = TrainingArguments("out", use_cpu=True, disable_tqdm=True, save_strategy="no", max_steps=1, **arguments)
    data = [hf(text) for text in TEXTS]
    collator = collator or DataCollatorForLanguageModeling(hf, mlm=False)
    return Trainer(model, settings, collator, data, data, **options or {})


@pytest.mark.parametrize("side", ["left", "right"])
def test_trainer_reports_the_models_loss_with_padding_on_either_side(tiny, side):
    model = wrapped(tiny())
    expected = pytest.approx(loss(model), abs=1e-4)
    assert trainer(model, side).evaluate()["eval_loss"] == expected
    assert trainer(model, side).train().training_loss == expected


def test_accumulated_batches_weigh_by_their_tokens(tiny):
    model = wrapped(tiny())
    expected = pytest.approx(loss(model), abs=1e-4)
    assert (
        trainer(model, per_device_train_batch_size=1, gradient_accumulation_steps=2).train().training_loss == expected
    )


def test_flattened_texts_do_not_see_each_other(tiny):
    model = wrapped(tiny())
    flattened = trainer(model, collator=DataCollatorWithFlattening()).evaluate()["eval_loss"]
    assert flattened == pytest.approx(loss(model), abs=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_label_smoothing_mixes_the_whole_tokens_loss_with_that_of_all_rows(tiny, side):
    model, given = wrapped(tiny()), batch(tiny())
    logits = model(**given, labels=given["input_ids"]).logits[:, :-1][given["attention_mask"][:, 1:] == 1]
    expected = 0.9 * loss(model) - 0.1 * logits.log_softmax(-1).mean().item()
    before = model.head.value_bias.clone()
    assert trainer(model, side, label_smoothing_factor=0.1).train().training_loss == pytest.approx(expected, abs=0.02)
    assert not torch.equal(model.head.value_bias, before)


def test_a_loss_function_of_the_users_counts_modifiers(tiny):
    def own(outputs, labels, num_items_in_batch):
        return cross_entropy(outputs.logits[:, :-1].flatten(0, 1), labels[:, 1:].flatten())

    model = wrapped(tiny())
    found = trainer(model, "left", options={"compute_loss_func": own}).evaluate()["eval_loss"]
    assert found == pytest.approx(loss(model), abs=1e-4)


def test_compute_metrics_gets_the_rows_logits(tiny):
    model, seen = wrapped(tiny()), []
    trainer(model, options={"compute_metrics": lambda given: seen.append(given) or {}}).evaluate()
    expected = model.head.row_logits(model(**batch(tiny())).hidden_states[-1])
    torch.testing.assert_close(torch.tensor(seen[0].predictions), expected)


def test_a_mixture_of_experts_keeps_its_balancing_loss(tiny):
    mixtral, given = stock("mixtral"), batch(tiny())
    original, model = copy.deepcopy(mixtral), wrapped(tiny(), mixtral)
    vectors = model.get_input_embeddings()(given["input_ids"], given["modifier_ids"])
    balancing = original(
        inputs_embeds=vectors, attention_mask=given["attention_mask"], output_router_logits=True
    ).aux_loss
    plain = loss(model)
    mixtral.config.output_router_logits = True
    assert balancing > 1 and loss(model) == pytest.approx(plain + 0.5 * balancing.item(), abs=1e-4)


@pytest.mark.parametrize("body", [BODIES["gemma3"], stock("gemma3")], ids=["configuration", "model"])
def test_gemma_keeps_its_embedding_scale(tiny, tiny_release, tmp_path, body):
    wrapped(tiny(languages=["en"]), body).save_pretrained(tmp_path)
    model = LexicodeForCausalLM.from_pretrained(tmp_path).carry(tiny(), tiny_release)
    row = torch.tensor([[tiny().lookup("bus").row]])
    vectors = model(row, torch.zeros_like(row), output_hidden_states=True).hidden_states[0]
    torch.testing.assert_close(vectors[0], model.head.embedding.rows(row[0]) * 32**0.5)


def test_spelling_can_be_added_on_loading_but_not_taken_away(tiny, tmp_path):
    model = wrapped(tiny(), spelling=False)
    model.save_pretrained(tmp_path)
    loaded = LexicodeForCausalLM.from_pretrained(tmp_path, spelling=True)
    assert torch.equal(loaded.head.embedding.spelling, wrapped(tiny()).head.embedding.spelling)
    assert loss(loaded) == pytest.approx(loss(model))
    loaded.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="spelling"):
        LexicodeForCausalLM.from_pretrained(tmp_path, spelling=False)


def test_a_newer_format_is_refused(tiny, tmp_path):
    wrapped(tiny()).save_pretrained(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"lexicode_format": 99}))
    with pytest.raises(FormatError, match="upgrade"):
        LexicodeForCausalLM.from_pretrained(tmp_path)


def test_parameters_can_be_counted_without_the_embedding(tiny):
    small, large = wrapped(tiny(languages=["en"])), wrapped(tiny(), modifiers="learned")
    for model in (small, large):
        others = [p for name, p in model.named_parameters() if ".embedding." not in name]
        assert model.num_parameters(exclude_embeddings=True) == sum(map(torch.numel, others)) < model.num_parameters()


def test_the_vocabulary_is_the_tables_and_cannot_be_resized(tiny, tiny_release):
    model = wrapped(tiny(languages=["en"]))
    assert model.resize_token_embeddings(model.config.vocab_size).num_embeddings == tiny(languages=["en"]).vocab_size
    assert model.carry(tiny(), tiny_release).config.vocab_size == tiny().vocab_size
    with pytest.raises(InputError, match="carry"):
        model.resize_token_embeddings(tiny().vocab_size + 1)


def test_hidden_states_vectors_and_the_older_name_of_the_cache_are_taken(tiny):
    model, given = wrapped(tiny()), batch(tiny(), TEXTS[:1])
    ids, modifiers = given["input_ids"], given["modifier_ids"]
    vectors, last = model(ids, modifiers, output_hidden_states=True).hidden_states
    assert (
        model(inputs_embeds=vectors, modifier_ids=modifiers, labels=ids).loss == model(ids, modifiers, labels=ids).loss
    )
    past = model(ids[:, :3], modifiers[:, :3], use_cache=True).past_key_values
    torch.testing.assert_close(model(ids[:, 3:], modifiers[:, 3:], past_key_values=past).hidden_states[-1], last[:, 3:])
    with pytest.raises(InputError, match="shift_labels"):
        model(ids, modifiers, shift_labels=ids)


@pytest.mark.parametrize("name", ["llama", "mamba"])
def test_a_bfloat16_configuration_trains_generates_and_reloads(tiny, tmp_path, name):
    config = copy.deepcopy(BODIES[name])
    config.dtype = torch.bfloat16
    model, given = wrapped(tiny(), config), batch(tiny())
    model(**given, labels=given["input_ids"]).loss.backward()
    assert all(p.grad.dtype == torch.bfloat16 and p.grad.isfinite().all() for p in model.head.parameters())
    assert model.generate(**given, max_new_tokens=2).texts[0].startswith(TEXTS[0])
    model.save_pretrained(tmp_path)
    assert loss(LexicodeForCausalLM.from_pretrained(tmp_path)) == pytest.approx(loss(model), abs=0.05)


@pytest.mark.parametrize("removing", [True, False])
@pytest.mark.parametrize("as_dataset", [True, False])
@pytest.mark.parametrize("collator", [DataCollatorForLanguageModeling, None])
def test_a_stock_model_is_not_trained_on_rows_alone(tiny, removing, as_dataset, collator):
    hf, model = LexicodeTokenizer(tiny()), stock("llama")
    model.resize_token_embeddings(len(hf), mean_resizing=False)
    data = [dict(given, labels=given["input_ids"]) for given in map(hf, TEXTS[:1])]
    settings = TrainingArguments("out", use_cpu=True, max_steps=1, save_strategy="no", remove_unused_columns=removing)
    with pytest.raises(InputError, match=r"LexicodeForCausalLM\.wrap"):
        Trainer(
            model, settings, collator and collator(hf, mlm=False), Dataset.from_list(data) if as_dataset else data
        ).train()


def test_a_batch_that_lost_its_modifiers_is_not_padded(tiny):
    hf = LexicodeTokenizer(tiny())
    with pytest.raises(InputError, match="lost its modifier_ids"):
        DataCollatorForLanguageModeling(hf, mlm=False)([{"input_ids": hf(TEXTS[0])["input_ids"]}])


@pytest.mark.parametrize("tensors", ["pt", "np"])
def test_a_mask_keeps_none_of_the_hidden_word_s_modifiers(tiny, tensors):
    hf = LexicodeTokenizer(tiny())
    whole = hf(TEXTS * 30, padding=True, return_tensors=tensors)
    collator = DataCollatorForLanguageModeling(hf, mlm_probability=0.5, seed=1, return_tensors=tensors)
    masked = collator([hf(text) for text in TEXTS * 30])
    same, masks = masked["input_ids"] == whole["input_ids"], masked["input_ids"] == hf.mask_token_id
    assert whole["modifier_ids"][masks].any() and not masked["modifier_ids"][masks].any()
    assert (masked["modifier_ids"][same] == whole["modifier_ids"][same]).all()
    assert (masked["modifier_labels"] == whole["modifier_ids"]).all()
    assert all(hf.batch_decode(masked["input_ids"], modifier_ids=masked["modifier_ids"]))
    with pytest.raises(InputError, match="mlm=False"):
        wrapped(tiny())(**{name: torch.as_tensor(column) for name, column in masked.items()})


def test_the_model_reads_no_token_that_does_not_decode(tiny):
    given = batch(tiny())
    given["input_ids"][0, 2] = tiny().controls["MASK"]
    with pytest.raises(DecodeError, match="cannot take"):
        wrapped(tiny())(**given, labels=given["input_ids"])
