import math
from collections import Counter

import numpy as np
import pytest
import torch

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


@pytest.mark.parametrize("settings", [{"top_k": 0}, {"top_p": 0}, {"temperature": -1}, {"temperature": math.nan}])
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
