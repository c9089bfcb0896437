"""However a model is made, loaded and run, changing a later token never changes an earlier state."""

import copy

import pytest
import torch
from transformers import AutoModelForCausalLM, BertConfig, Gemma3TextConfig

from lexicode.errors import InputError
from lexicode.torch import LexicodeForCausalLM
from lexicode.transformers import LexicodeConfig
from tests.client.torch.models import BODIES, SHAPE, batch, stock, wrapped

pytestmark = pytest.mark.usefixtures("project")
KINDS = [
    (name, attention) for name in BODIES for attention in ("eager", "sdpa") if (name, attention) != ("mamba", "sdpa")
]


def ways_to_run(model):
    """Each gives the states of two sequences."""

    def states(*arguments, **options):
        torch.manual_seed(0)
        return model(*arguments, **options).hidden_states[-1]

    def left_padded(ids, modifiers):
        ids, modifiers, mask = (torch.nn.functional.pad(x, (2, 0)) for x in (ids, modifiers, torch.ones_like(ids)))
        return states(ids, modifiers, mask)[:, 2:]

    def training(ids, modifiers):
        model.train()
        found = torch.cat([states(i[None], m[None]) for i, m in zip(ids, modifiers, strict=True)])
        model.eval()
        return found

    return {
        "plain": states,
        "masked": lambda ids, modifiers: states(ids, modifiers, torch.ones_like(ids)),
        "cached": lambda ids, modifiers: states(ids, modifiers, use_cache=True),
        "from vectors": lambda *tokens: states(inputs_embeds=model.get_input_embeddings()(*tokens)),
        "left padded": left_padded,
        "training": training,
    }


@torch.no_grad()
def assert_causal(model):
    model.head.embedding.weight.normal_()  # Vectors this long make a leak plain.
    given = batch(model.tokenizer, ["the dogs went on the bus", "the dogs went on the table"])
    for name, run in ways_to_run(model).items():
        first, second = run(given["input_ids"], given["modifier_ids"])
        torch.testing.assert_close(first[:-1], second[:-1], atol=1e-4, rtol=1e-4, msg=name)
        assert not torch.allclose(first[-1], second[-1], atol=1e-2), name


@pytest.mark.parametrize(("name", "attention"), KINDS)
def test_a_model_is_causal_however_it_is_made(tiny, tmp_path, name, attention):
    config = copy.deepcopy(BODIES[name])
    config._attn_implementation = attention
    stock(name).save_pretrained(tmp_path / "stock")
    live = wrapped(tiny(), stock(name, attn_implementation=attention))
    live.save_pretrained(tmp_path / "ours")
    by_hand = stock(name, attn_implementation=attention)
    for model in (
        live,
        copy.deepcopy(live),
        wrapped(tiny(), config),
        wrapped(tiny(), AutoModelForCausalLM.from_pretrained(tmp_path / "stock", attn_implementation=attention)),
        AutoModelForCausalLM.from_pretrained(tmp_path / "ours", attn_implementation=attention),
        LexicodeForCausalLM(LexicodeConfig(by_hand.config, tiny().digest), tiny(), body=by_hand.base_model).eval(),
    ):
        assert model.body.config._attn_implementation == attention
        assert_causal(model)
    assert_causal(LexicodeForCausalLM.from_pretrained(tmp_path / "ours"))


def test_a_model_stays_causal_when_it_is_changed(tiny, tiny_release):
    model = wrapped(tiny(languages=["en"]), stock("llama"))
    model.set_attn_implementation("eager")
    assert model.body.config._attn_implementation == "eager"
    model.activation_checkpointing_enable()
    assert_causal(model.carry(tiny(), tiny_release))


def test_a_wrapped_body_gives_the_states_that_it_gave_before(tiny):
    llama, vectors = stock("llama"), torch.randn(1, 5, 32)
    before = llama.model(inputs_embeds=vectors).last_hidden_state
    torch.testing.assert_close(wrapped(tiny(), llama)(inputs_embeds=vectors).hidden_states[-1], before)


def test_a_body_that_looks_ahead_is_refused(tiny):
    for config in (BertConfig, lambda **shape: Gemma3TextConfig(**shape, use_bidirectional_attention=True)):
        with pytest.raises(InputError, match="later tokens"):
            wrapped(tiny(), config(**SHAPE, vocab_size=8))
    assert_causal(wrapped(tiny(), BertConfig(**SHAPE, vocab_size=8, is_decoder=True)))
