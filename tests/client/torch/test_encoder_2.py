"""The embedding, the head and the model with the dimensions that encoder 2 adds."""

import pytest
import torch

from lexicode.formats.sections import FRAGMENT
from lexicode.torch import Embedding, Head, LexicodeForCausalLM, Sampler
from tests.client.torch.models import batch, loss, wrapped
from tests.client.torch.test_head import (
    assert_same_with_gradients,
    healed,
    probabilities,
    random_head,
    step_by_step,
    valid_tokens,
)

pytestmark = pytest.mark.usefixtures("project")
TEXT = "def snake_case:\n\n    Fussball مَدْرَسَة доро\u0301га ｶﾒﾗ busx\r\n"


def tokens(tokenizer, text):
    encoding = tokenizer.encode(text)
    return torch.tensor(encoding.ids).long(), torch.tensor(encoding.modifiers)


@pytest.mark.parametrize("profile", [{}, {"attach": True}])
def test_encoded_and_sampled_tokens_are_scored_and_decode(sample, profile):
    tokenizer = sample(**profile)
    head, hidden = random_head(tokenizer).requires_grad_(True), torch.randn(500, 8, requires_grad=True)
    drawn = Sampler(head, temperature=2)(hidden)
    assert len(tokenizer.offsets(*drawn)) == 501
    used = {
        d.name for d, held in zip(tokenizer.dimensions, tokenizer.schema.unpack(*drawn).any(0), strict=True) if held
    }
    assert used >= {"respelling", "role", "marked", "mark1", "before" if profile else "prefix"}
    for given in (drawn, tokens(tokenizer, TEXT)):
        states = hidden[: len(given[0])]
        assert_same_with_gradients(head, hidden, head(states, *given), step_by_step(head, states, *given))


def test_a_rows_probability_is_spread_over_its_valid_tokens(sample):
    head, hidden, row = random_head(sample()), torch.randn(8), sample().lookup("Fußball").row
    total = probabilities(head, hidden, *valid_tokens(sample(), [row])).sum()
    assert total == pytest.approx(head.row_logits(hidden).softmax(0)[row].item(), rel=1e-4)


@pytest.mark.parametrize("modifiers", ["fixed", "learned"])
def test_the_spellings_of_a_word_have_one_row_and_vectors_of_their_own(sample, modifiers):
    embedding = Embedding(sample(), 32, modifiers=modifiers)
    for texts in (["Fußball", "Fussball", "Fußball\n", "\tFußball", "_Fußball"], ["مدرسة", "مَدرسة", "مدرسَة", "مدرسـة"]):
        ids, packed = map(torch.cat, zip(*(tokens(sample(), text) for text in texts), strict=True))
        assert len(ids.unique()) == 1 and len(embedding(ids, packed).unique(dim=0)) == len(texts)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("  ", "    bus"),
        ("\tBus", "\tBusses\n"),
        ("_", "_case"),
        ("bus\n", "bus\n\n"),
        ("Fuss", "Fussball"),
        ("مَدرسة", "مَدرسة"),
    ],
)
def test_the_end_of_a_prompt_grows_through_margins_and_respellings(sample, prompt, wanted):
    head, hidden = Head(Embedding(sample(), 8)), torch.ones(1, 8)
    optimizer = torch.optim.Adam(head.parameters(), 0.2)
    for _ in range(10):
        optimizer.zero_grad()
        head.loss(hidden, *tokens(sample(), wanted)).backward()
        optimizer.step()
    assert healed(Sampler(head, temperature=0), hidden[0], prompt) == [wanted]


@pytest.mark.parametrize("modifiers", ["fixed", "learned"])
def test_a_model_of_encoder_1_is_carried_saved_and_loaded(tiny, sample, sample_release, tmp_path, modifiers):
    model, text = wrapped(tiny(encoder=1), modifiers=modifiers), ["The Busses walked on the table"]
    for parameter in model.head.parameters():
        parameter.data.normal_(std=0.1)

    def behaviour():
        given = batch(model.tokenizer, text)
        hidden = model(**given).hidden_states[-1]
        return hidden, model.head(hidden, given["input_ids"], given["modifier_ids"])[..., 1:].sum(-1)

    hidden, nats = behaviour()
    model.carry(sample(), sample_release).save_pretrained(tmp_path)
    carried, model = model, LexicodeForCausalLM.from_pretrained(tmp_path)
    torch.testing.assert_close(behaviour()[0], hidden)
    torch.testing.assert_close(behaviour()[1], nats, atol=0.05, rtol=0)
    assert loss(model, texts=[TEXT]) == pytest.approx(loss(carried, texts=[TEXT]))
    assert model.generate(**batch(model.tokenizer, [TEXT]), max_new_tokens=5).texts[0].startswith(TEXT)


def test_without_roles_a_fragment_is_read_and_scored_as_the_word_and_never_drawn(sample, tmp_path):
    wrapped(sample(), roles=False).save_pretrained(tmp_path)
    head, (ids, modifiers) = LexicodeForCausalLM.from_pretrained(tmp_path).head, tokens(sample(), "busx")
    role, hidden = [d.name for d in sample().dimensions].index("role"), torch.randn(500, 32)
    assert (modifiers & FRAGMENT).any()
    assert torch.equal(head.embedding(ids, modifiers), head.embedding(ids, modifiers & ~FRAGMENT))
    assert not head(hidden[: len(ids)], ids, modifiers)[:, 1 + role].any()
    assert not (Sampler(head)(hidden)[1] & FRAGMENT).any()
