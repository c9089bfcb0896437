"""What users stored with a released version opens from an empty cache, and gives the same tokens."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import lexicode
from lexicode.corpus import Corpus
from lexicode.exchange import Exchange

FOLDERS = sorted(Path(__file__).parent.glob("stored-*"))
LOCKS = [lock for folder in FOLDERS for lock in sorted(folder.glob("*.lock"))]
each_version = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path))


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("lock", LOCKS, ids=lambda lock: f"{lock.parent.name}/{lock.stem}")
def test_a_lock_gives_its_tokens(lock):
    encodings = lexicode.load(lock).encode_batch(expected(lock.parent)["texts"])
    found = [[each.ids.tolist(), each.modifiers.tolist()] for each in encodings]
    assert found == expected(lock.parent)["tokens"][lock.name]


@each_version
def test_shards_give_their_tokens(folder):
    corpus = Corpus(folder / "corpus", lexicode.load(folder / "fitted.lock"))
    corpus.verify()
    found = [[ids.tolist(), modifiers.tolist()] for ids, modifiers in corpus]
    assert found == expected(folder)["tokens"]["fitted.lock"] * 8


@each_version
def test_a_token_stream_gives_its_text(folder):
    command = [sys.executable, "-m", "lexicode", "decode", folder / "tokens.txt", "--table", folder / "attach.lock"]
    assert subprocess.check_output(command).decode() == "".join(expected(folder)["texts"])


@each_version
def test_portable_tokens_are_the_same_and_open_in_every_version(folder):
    stored, texts = json.loads((folder / "portable.json").read_text()), expected(folder)["texts"]
    own = lexicode.load(folder / "attach.lock")
    assert [list(map(list, Exchange(own).to_portable(own.encode(text)))) for text in texts] == stored
    found = [[array.tolist() for array in Exchange(own).from_portable(tokens)] for tokens in stored]
    assert found == expected(folder)["tokens"]["attach.lock"]
    for other in (lexicode.load(each / "split.lock") for each in FOLDERS):
        assert [other.decode(*Exchange(other).from_portable(tokens)) for tokens in stored] == texts
