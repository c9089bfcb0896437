"""Locks and shards that have shipped must give the same tokens for good."""

import json

import pytest

import lexicode
from lexicode.corpus import Corpus, shard
from lexicode.formats import lockfile
from lexicode.pins import pinning
from tests.client.freeze import FROZEN

each_format = pytest.mark.parametrize("folder", sorted(FROZEN.iterdir()), ids=lambda folder: folder.name)


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def test_the_current_formats_are_frozen():
    assert (FROZEN / f"lock-{lockfile.FORMAT}-shard-{shard.FORMAT}").is_dir()


@each_format
@pytest.mark.parametrize("name", ["tiny.lock", "seed.lock"])
def test_a_released_lock_gives_its_table_and_its_tokens(folder, name):
    pinning.verify_lock(folder / name)
    encodings = lexicode.load(folder / name).encode_batch(expected(folder)["texts"])
    assert [[each.ids.tolist(), each.modifiers.tolist()] for each in encodings] == expected(folder)[name]


@each_format
def test_a_released_shard_gives_its_tokens(folder):
    corpus = Corpus(folder / "corpus", lexicode.load(folder / "tiny.lock"))
    corpus.verify()
    assert [[ids.tolist(), modifiers.tolist()] for ids, modifiers in corpus] == expected(folder)["tiny.lock"]
