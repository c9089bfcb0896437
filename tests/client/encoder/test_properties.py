"""The design's invariants, for both encoders and every profile field, on text made to reach every path."""

import random

import numpy as np
import pytest

from tests.client.encoder.sample import random_text

PROFILES = [
    {},
    {"share": "surface", "include": ("YouTube",)},
    {"share": "concept", "markers": True},
    {"split": "morphemes", "digits": 1},
    {"attach": True, "weights": {"it": 0, "uk": 0, "ja": 0}},
    {"attach": True, "markers": True, "share": "concept"},
    {"attach": True, "share": "surface", "split": "morphemes"},
    {"languages": ("tr", "en", "es", "it", "ja", "zh"), "size": 512, "weights": {"es": 0, "zh": 0}},
]
VECTORS = ("native", "avx2", "portable")


@pytest.fixture(params=[{"encoder": encoder, **profile} for encoder in (1, 2) for profile in PROFILES], ids=str)
def opened(request, sample):
    return lambda backend="native": sample(backend, **request.param)


@pytest.fixture
def chance(request):
    return random.Random(request.node.name)


def pairs(encoding):
    return list(zip(encoding.ids.tolist(), encoding.modifiers.tolist(), strict=True))


def test_every_backend_gives_the_same_lossless_tokens(opened, chance):
    native, reference = opened(), opened("python")
    for number in range(200):
        text, hint = random_text(chance), chance.choice([None, None, None, "en", "tr"])
        expected = reference.encode(text, hint)
        for backend in VECTORS:
            assert pairs(opened(backend).encode(text, hint)) == pairs(expected), (backend, text, hint)
        assert native.decode(expected) == reference.decode(expected) == text
        assert native.chunks(text) == reference.chunks(text)
        if number % 3:
            continue
        tokens = native.explain(text, hint)
        assert tokens == reference.explain(text, hint)
        assert "".join(token.text for token in tokens) == text
        controls = {token.row for token in tokens if token.kind == "control" or not token.text}
        assert controls <= ({native.controls["SWITCH"]} if native.profile.markers else set())


def test_the_end_of_a_line_resets_all_state(opened, chance):
    tok = opened()
    for _ in range(200):
        first, second = random_text(chance) + "\n", random_text(chance).lstrip("\n")
        assert pairs(tok.encode(first + second)) == pairs(tok.encode(first)) + pairs(tok.encode(second))


@pytest.mark.parametrize("encoder", [1, 2])
@pytest.mark.parametrize("separator", [". ", ", ", "\n", " "])
@pytest.mark.parametrize("profile", [{}, PROFILES[5]], ids=["default", "attach"])
def test_long_texts_match_the_reference_across_blocks(sample, chance, encoder, separator, profile):
    text = separator.join(random_text(chance).replace("\n", "").replace(", ", "") for _ in range(160))
    assert len(text) > 8192
    native, reference = (sample(backend, encoder, **profile) for backend in ("native", "python"))
    assert pairs(native.encode(text)) == pairs(reference.encode(text))


def test_a_line_with_no_comma_is_cut_at_the_longest_passage(sample):
    tok, text = sample(), "internationalization " * 3200
    cut = pairs(tok.encode(text[:65536])) + pairs(tok.encode(text[65536:]))
    assert pairs(tok.encode(text)) == cut != pairs(sample(encoder=1).encode(text))
    assert [*map(len, sample("python")._codec._encoder._passages(text))] == [65536, len(text) - 65536]


@pytest.mark.parametrize("encoder", [1, 2])
def test_long_runs_that_differ_in_one_place_are_not_taken_for_each_other(sample, encoder):
    runs = [
        first + fill * length + last
        for fill in " -aක"
        for length in (13, 14, 15, 16, 253, 270)
        for first in ("", " ", "=", "A")
        for last in ("", "\n", "=", "b", "=" + fill)
    ]
    for tok in (sample(backend, encoder) for backend in VECTORS):
        assert [tok.decode(tok.encode(run)) for run in runs * 2] == runs * 2


@pytest.mark.parametrize("encoder", [1, 2])
@pytest.mark.parametrize("threads", [2, 5])
def test_threads_do_not_change_the_tokens(sample, chance, encoder, threads):
    tok, lines = sample(encoder=encoder, **PROFILES[5]), [random_text(chance) for _ in range(50)]
    batch = ["", "\n".join(lines) * 50, *lines, ""]
    assert [pairs(each) for each in tok.encode_batch(batch, threads)] == [pairs(tok.encode(text)) for text in batch]
    assert pairs(tok.encode(batch[1], threads=threads)) == pairs(tok.encode(batch[1]))


def test_the_masks_reach_exactly_the_tokens_that_decode(opened):
    tok, reference, random = opened(), opened("python"), np.random.default_rng(0)
    rows = np.concatenate([random.integers(tok.vocab_size, size=1500), random.integers(8, size=100)])
    values = np.zeros((len(rows), len(tok.dimensions)), np.int64)
    for number in range(len(tok.dimensions)):
        mask = tok.schema.allowed(rows, values, number)
        values[:, number] = (mask * random.random(mask.shape)).argmax(axis=1)
    valid = tok.schema.pack(values)
    assert tok.decode(rows, valid) == reference.decode(rows, valid)
    assert (tok.schema.unpack(rows, valid) == values).all()

    altered = valid ^ 1 << random.choice([*range(16), 25, *range(29, 64)], len(rows))
    mended = tok.schema.nearest(rows, altered)
    assert tok.decode(rows, altered, invalid="nearest") == tok.decode(rows, mended)
    for row, packed, unchanged in zip(rows.astype(np.int32)[:, None], altered[:, None], mended == altered, strict=True):
        assert tok._codec.decode(row, packed, None)[1] == reference._codec.decode(row, packed, None)[1] == unchanged
