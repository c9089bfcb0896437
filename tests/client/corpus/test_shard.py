import contextlib

import numpy as np
import pytest

from lexicode import LexicodeError
from lexicode.corpus import Corpus, encode_corpus
from lexicode.corpus.shard import Shard, ShardWriter
from lexicode.errors import FormatError

TABLE = "ab" * 32


@pytest.mark.parametrize(
    ("rows", "distinct", "width"), [(4096, 256, 3), (200_000, 64, 3), (200_000, 16_384, 4), (1_000_000, 70_000, 6)]
)
def test_tokens_come_back_from_the_narrowest_types(tmp_path, rows, distinct, width):
    random = np.random.default_rng(0)
    ids = random.integers(0, rows, 150_000, np.int32)
    modifiers = np.resize(random.integers(0, 1 << 63, distinct), len(ids))
    writer = ShardWriter(TABLE, rows)
    writer.add(ids[:7], modifiers[:7], np.array([0]))
    writer.add(ids[7:16_000], modifiers[7:16_000], np.array([3]))
    writer.add(ids[16_000:], modifiers[16_000:], np.empty(0, np.int64))
    with (tmp_path / "shard").open("wb") as file:
        entry = writer.write(file, "shard")
    shard = Shard(tmp_path / "shard", entry, TABLE)
    shard.verify()
    assert all(map(np.array_equal, shard.read(0, len(ids)), (ids, modifiers)))
    assert shard.starts.tolist() == [0, 10]
    assert entry.bytes == 72 + 8 * distinct + 4 * 2 + width * len(ids)


@pytest.fixture
def folder(tiny, tmp_path):
    (tmp_path / "a.txt").write_text("The Busses went.\nHọc sinh 🦦\ndie\n")
    encode_corpus(tiny(), [tmp_path / "a.txt"], tmp_path / "out", documents="line")
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["00000-0000.lxs", "corpus.json"])
def test_no_damage_crashes_the_reader_and_verify_catches_it_all(folder, name):
    whole = (folder / name).read_bytes()
    changes = (whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(len(whole)))
    for damaged in (*(whole[:size] for size in range(0, len(whole), 3)), *changes, whole + b"\0"):
        (folder / name).unlink()
        (folder / name).write_bytes(damaged)
        with contextlib.suppress(LexicodeError):
            list(Corpus(folder))
        with pytest.raises(LexicodeError):
            Corpus(folder).verify()


def test_a_missing_or_newer_shard_is_named(folder):
    path = folder / "00000-0000.lxs"
    path.write_bytes(b"LXS\0\2" + path.read_bytes()[5:])
    with pytest.raises(FormatError, match=r"shard format 2.*upgrade"):
        Corpus(folder)[0]
    path.unlink()
    with pytest.raises(FormatError, match=path.name):
        Corpus(folder)[0]
