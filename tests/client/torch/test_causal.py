import pytest
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForLanguageModeling,
    LlamaConfig,
    LlamaForCausalLM,
    Trainer,
    TrainingArguments,
)

from lexicode.errors import InputError, MismatchError
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeTokenizer
from tests.client.torch.models import SHAPE, TEXTS, batch, loss, wrapped

pytestmark = pytest.mark.usefixtures("project")


def test_trainer_teaches_it_texts_which_it_then_generates(tiny, tmp_path):
    hf, model = LexicodeTokenizer(tiny(), add_eos=True), wrapped(tiny(), LlamaConfig(**SHAPE))
    arguments = TrainingArguments(
        tmp_path, max_steps=50, learning_rate=0.02, use_cpu=True, activation_checkpointing=True, disable_tqdm=True
    )
    data = [hf(text) for text in TEXTS]
    trainer = Trainer(model, arguments, DataCollatorForLanguageModeling(hf, mlm=False), data, data, processing_class=hf)
    trainer.train()
    assert trainer.evaluate()["eval_loss"] < 0.5
    reloaded = AutoModelForCausalLM.from_pretrained(tmp_path / "checkpoint-50")
    prompts = AutoTokenizer.from_pretrained(tmp_path / "checkpoint-50", add_eos=False)(
        ["The Bus", "Học"], padding=True, return_tensors="pt"
    )
    assert reloaded.generate(**prompts, temperature=0).texts == TEXTS


def test_padding_on_either_side_adds_no_loss(tiny):
    model = wrapped(tiny())
    assert loss(model, padding_side="left") == pytest.approx(loss(model, pad_to_multiple_of=16), abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"modifiers": "learned", "spelling": False}])
def test_a_saved_model_reloads_without_its_release(tiny, tiny_release, tmp_path, options):
    model = wrapped(tiny(), release=tiny_release, **options)
    for parameter in model.head.parameters():
        parameter.data.normal_(std=0.1)
    model.save_pretrained(tmp_path)
    assert loss(LexicodeForCausalLM.from_pretrained(tmp_path)) == pytest.approx(loss(model))


def test_wrapping_keeps_a_trained_body_and_its_precision(tiny):
    llama = LlamaForCausalLM(LlamaConfig(**SHAPE, vocab_size=8)).to(torch.bfloat16)
    before = llama.model.layers[0].mlp.up_proj.weight.clone()
    model = wrapped(tiny(), llama)
    assert torch.equal(model.body.layers[0].mlp.up_proj.weight, before)
    assert model.generate(**batch(tiny()), max_new_tokens=2).texts[0].startswith(TEXTS[0])
    assert 0 < loss(model) < 20


def test_a_model_refuses_another_table_with_both_digests(tiny, tmp_path):
    wrapped(tiny()).save_pretrained(tmp_path)
    other = tiny(digits=1)
    with pytest.raises(MismatchError, match=f"{tiny().digest}.*{other.digest}"):
        LexicodeForCausalLM.from_pretrained(tmp_path, tokenizer=other)
    LexicodeTokenizer(other).save_pretrained(tmp_path)
    with pytest.raises(MismatchError, match=f"{tiny().digest}.*{other.digest}"):
        LexicodeForCausalLM.from_pretrained(tmp_path)


def test_a_model_refuses_rows_without_modifiers_and_empty_prompts(tiny):
    with pytest.raises(InputError, match="modifier_ids"):
        wrapped(tiny())(batch(tiny())["input_ids"])
    with pytest.raises(InputError, match="empty"):
        wrapped(tiny()).generate(**batch(tiny(), ["", "bus"], add_special_tokens=False))


@pytest.mark.parametrize("options", [{}, {"modifiers": "learned", "spelling": False}])
def test_a_carried_model_reads_and_modifies_known_tokens_as_before(tiny, tiny_release, options):
    model = wrapped(tiny(languages=["en"]), release=tiny_release, **options)
    for parameter in model.head.parameters():
        parameter.data.normal_(std=0.1)

    def behaviour():
        given = batch(model.tokenizer, ["The Busses walked"])
        hidden = model(**given).hidden_states[-1]
        return hidden, model.head(hidden, given["input_ids"], given["modifier_ids"])[..., 1:].sum(-1)

    before = behaviour()
    model.carry(tiny(languages=["si", "de", "en"]), tiny_release)
    torch.testing.assert_close(behaviour(), before)
