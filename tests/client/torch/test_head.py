import math
from collections import Counter

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy, embedding_bag

from lexicode.errors import DecodeError, InputError
from lexicode.formats.sections import CHAR_ROW
from lexicode.torch import Embedding, Head, Sampler, bits_per_byte

pytestmark = pytest.mark.usefixtures("project")
PROFILES = [{}, {"share": "surface"}, {"share": "concept", "markers": True}, {"attach": True, "languages": ["de"]}]


def random_head(tokenizer):
    torch.manual_seed(0)
    head = Head(Embedding(tokenizer, 8)).requires_grad_(False)
    for parameter in head.parameters():
        parameter.normal_(std=0.5)
    return head


def valid_tokens(tokenizer, rows):
    ids, values = np.array(rows), np.zeros((len(rows), len(tokenizer.dimensions)), np.int64)
    for dimension in range(values.shape[1]):
        parents, chosen = tokenizer.schema.allowed(ids, values, dimension).nonzero()
        ids, values = ids[parents], values[parents]
        values[:, dimension] = chosen
    return torch.tensor(ids), torch.tensor(tokenizer.schema.pack(values))


def healed(sampler, hidden, prompt):
    tokenizer = sampler.head.tokenizer
    encoding = tokenizer.encode(prompt)
    ids, modifiers = torch.tensor([tokenizer.controls["BOS"], *encoding.ids]), torch.tensor([0, *encoding.modifiers])
    return [token.text for token in tokenizer.describe(*sampler.heal(hidden.expand(len(ids), -1), ids, modifiers))][1:]


def probabilities(head, hidden, ids, modifiers):
    return (-head(hidden.expand(len(ids), -1), ids, modifiers).sum(1)).double().exp()


@pytest.mark.parametrize("profile", PROFILES)
def test_the_probabilities_of_all_valid_tokens_sum_to_one(tiny, profile):
    tokenizer = tiny(**profile)
    head, hidden = random_head(tokenizer), torch.randn(8)
    ids, modifiers = valid_tokens(tokenizer, [row for row in range(tokenizer.vocab_size) if row != CHAR_ROW])
    assert len(tokenizer.offsets(ids, modifiers)) == len(ids) + 1
    shared_row = head.row_logits(hidden).softmax(0)[CHAR_ROW]
    assert probabilities(head, hidden, ids, modifiers).sum() + shared_row == pytest.approx(1, abs=1e-4)


def test_the_shared_rows_probability_is_spread_over_all_code_points(tiny):
    tokenizer = tiny(languages=["en"])
    head, hidden = random_head(tokenizer), torch.randn(8)
    ids, modifiers = (torch.tensor(column) for column in (tokenizer.encode("ꙮ").ids, tokenizer.encode("ꙮ").modifiers))
    values = np.repeat(tokenizer.schema.unpack(ids, modifiers), 128, axis=0)
    for number, dimension in enumerate(tokenizer.dimensions):
        if dimension.name.startswith("code_point"):
            varied = values[: len(dimension.values)].copy()
            varied[:, number] = range(len(varied))
            packed = torch.tensor(tokenizer.schema.pack(varied))
            nats = head(hidden.expand(len(packed), -1), ids.expand(len(packed)), packed)[:, 1 + number]
            assert (nats > 0).all() and (-nats).exp().sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("profile", PROFILES)
def test_whatever_is_sampled_decodes(tiny, profile):
    head = random_head(tiny(**profile))
    head.row_bias[CHAR_ROW] = 3
    ids, modifiers = Sampler(head, temperature=2)(torch.randn(2000, 8))
    assert CHAR_ROW in ids and len(tiny(**profile).decode(ids, modifiers)) > 2000


def test_tokens_are_sampled_as_often_as_the_loss_says(tiny):
    head, hidden, bus = random_head(tiny()), torch.randn(8), tiny().lookup("bus").row
    head.row_bias[bus] = 30
    ids, modifiers = valid_tokens(tiny(), [bus])
    drawn = Counter(Sampler(head)(hidden.expand(5000, -1))[1].tolist())
    shares = [drawn[packed] / 5000 for packed in modifiers.tolist()]
    assert shares == pytest.approx(probabilities(head, hidden, ids, modifiers).tolist(), abs=0.02)


@pytest.mark.parametrize("narrow", [{"top_k": 1}, {"top_p": 1e-6}, {"temperature": 1e-9}])
def test_the_narrowest_sampling_is_greedy(tiny, narrow):
    head, hidden = random_head(tiny()), torch.randn(50, 8)
    assert torch.equal(torch.stack(Sampler(head, **narrow)(hidden)), torch.stack(Sampler(head, temperature=0)(hidden)))


@pytest.mark.parametrize("settings", [{"top_k": -1}, {"top_p": 0}, {"temperature": -1}, {"temperature": math.nan}])
def test_settings_that_leave_nothing_to_draw_are_refused(tiny, settings):
    with pytest.raises(InputError):
        Sampler(random_head(tiny()), **settings)


@pytest.mark.parametrize(
    ("profile", "prompt", "wanted"),
    [
        ({}, "học", "học sinh"),
        ({}, " HỌC", " HỌC SINH"),
        ({}, " ho\u0323c", " ho\u0323c sinh"),
        ({}, "Bus", "Busses"),
        ({}, " ", " dogs"),
        ({}, "ice cr", "ice cream"),
        ({"share": "concept"}, "Hund", "Hunde"),
        ({"attach": True}, "On the", "On the table."),
        ({"attach": True}, " on", " on the table"),
        ({"attach": True}, "the ice", "the ice cream"),
    ],
)
def test_the_end_of_a_prompt_can_grow_into_what_the_model_expects(tiny, profile, prompt, wanted):
    tokenizer = tiny(**profile)
    head, hidden, target = Head(Embedding(tokenizer, 8)), torch.ones(1, 8), tokenizer.lookup(wanted)
    optimizer = torch.optim.Adam(head.parameters(), 0.2)
    for _ in range(8):
        optimizer.zero_grad()
        head.loss(hidden, torch.tensor([target.row]), torch.tensor([target.packed])).backward()
        optimizer.step()
    assert healed(Sampler(head, temperature=0), hidden[0], prompt) == [wanted]


@pytest.mark.parametrize("text", ["on the", "t", " İstanbul", "ꙮ", "Straße", "\n", "bus."])
def test_a_grown_token_always_starts_with_the_prompt(tiny, text):
    tokenizer = tiny(attach=True)
    sampler = Sampler(random_head(tokenizer))
    for hidden in torch.randn(3, 8):
        assert "".join(healed(sampler, hidden, text)).startswith(text)


def test_the_loss_counts_modifiers_and_skips_negative_ids(tiny):
    head, hidden, encoding = random_head(tiny()), torch.randn(3, 8), tiny().encode("The Busses went")
    ids, modifiers = torch.tensor(encoding.ids), torch.tensor(encoding.modifiers)
    nats = head(hidden, ids, modifiers)
    assert (nats[:, 1:].sum(1) > 0).all()
    assert bits_per_byte(nats, "é" * 5) == pytest.approx(nats.sum().item() / math.log(2) / 10)
    ids[0] = -100
    assert head.loss(hidden, ids, modifiers) == pytest.approx(nats[1:].sum() / 2)


def test_a_head_can_start_from_a_samples_frequencies(tiny):
    head, encoding = Head(Embedding(tiny(), 8)), tiny().encode(" buses" * 90 + " Dog" * 10)
    head.start_from(torch.tensor(encoding.ids), torch.tensor(encoding.modifiers))
    ids, modifiers = Sampler(head, temperature=0)(torch.zeros(1, 8))
    assert tiny().decode(ids, modifiers) == " buses"


def test_modifiers_out_of_step_with_their_rows_are_refused(tiny):
    encoding = tiny().encode("the busses")
    with pytest.raises(DecodeError, match="inflection"):
        random_head(tiny())(torch.randn(2, 8), torch.tensor(encoding.ids), torch.tensor(encoding.modifiers).flip(0))


def step_by_step(head, hidden, ids, modifiers):
    """The losses as the sampler sees them, with PyTorch's own operations for the rows."""
    embedding, schema = head.embedding, head.tokenizer.schema
    rows = embedding.weight + embedding_bag(embedding.spelling, embedding.spelling_weight, mode="mean", padding_idx=0)
    rows = rows + embedding.weight[embedding.end_words[:, 0]] * (embedding.end_words[:, :1] > 0)
    nats = [cross_entropy(hidden @ rows.T + head.row_bias, ids, reduction="none")]
    values, state = schema.unpack(ids, modifiers), head.state(hidden, ids)
    for dimension, chosen in enumerate(torch.tensor(values).T):
        logits = head.value_logits(state, dimension, schema.allowed(ids, values, dimension))
        nats.append(cross_entropy(logits, chosen, reduction="none"))
        state = head.given(state, dimension, chosen)
    return torch.column_stack(nats)


def assert_same_with_gradients(head, hidden, first, second):
    weights, inputs = torch.rand(first.shape), [hidden, *head.parameters()]
    torch.testing.assert_close(first, second, atol=1e-4, rtol=1e-4)
    gradients = (
        torch.autograd.grad((nats * weights).sum(), inputs, materialize_grads=True) for nats in (first, second)
    )
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("profile", PROFILES)
def test_the_loss_and_its_gradients_are_those_of_one_dimension_at_a_time(tiny, profile):
    head, hidden = random_head(tiny(**profile)), torch.randn(300, 8, requires_grad=True)
    head.row_bias[CHAR_ROW] = 3
    head.requires_grad_(True)
    tokens = Sampler(head, temperature=2)(hidden)
    assert_same_with_gradients(head, hidden, head(hidden, *tokens), step_by_step(head, hidden, *tokens))


def test_a_step_compiles_into_one_graph_for_any_tokens(tiny):
    head, hidden = random_head(tiny()).requires_grad_(True), torch.randn(20, 8, requires_grad=True)

    def step(ids, modifiers):
        return head.loss(hidden + head.embedding(ids, modifiers), ids.where(ids % 3 > 0, -100), modifiers)

    compiled = torch.compile(step, backend="aot_eager", fullgraph=True)
    for stance in ("default", "fail_on_recompile"):
        tokens = Sampler(head, temperature=2)(hidden)
        with torch.compiler.set_stance(stance):
            assert_same_with_gradients(head, hidden, compiled(*tokens), step(*tokens))
    with pytest.raises(DecodeError):
        compiled(tokens[0], tokens[1].flip(0))


@pytest.mark.parametrize("autocast", [False, True])
def test_bfloat16_gives_nearly_the_same_loss(tiny, autocast):
    head, hidden = random_head(tiny()).requires_grad_(True), torch.randn(200, 8)
    tokens = Sampler(head, temperature=2)(hidden)
    expected = head.loss(hidden + head.embedding(*tokens), *tokens).item()
    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        head.to(torch.float32 if autocast else torch.bfloat16)
        loss = head.loss(hidden.bfloat16() + head.embedding(*tokens), *tokens)
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.01)
    assert all(parameter.grad.isfinite().all() and parameter.grad.any() for parameter in head.parameters())


def test_tokens_without_a_choice_still_give_every_parameter_a_gradient(tiny):
    head = random_head(tiny()).requires_grad_(True)
    for row in (tiny().controls["EOS"], -100):
        head.zero_grad()
        head.loss(torch.randn(1, 8), torch.tensor([row]), torch.tensor([0])).backward()
        assert all(parameter.grad.isfinite().all() for parameter in head.parameters())
