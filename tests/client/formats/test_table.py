import pickle
import random
import shutil
import struct

import pytest

import lexicode
from lexicode import LexicodeError, Profile, Tokenizer
from lexicode.compiler import compile_table
from lexicode.errors import FormatError, InputError, MismatchError
from lexicode.formats import table
from tests.client import fuzzing

SAMPLE = "On the table. Học sinh ride BUSSES ශ්\u200dරී 我们的 İlişki lu\u0301a \U00013000\n"


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copyfile(tiny(attach=True).path, tmp_path / "copy.lxc")


def test_compiling_twice_gives_the_same_bytes(tiny_release, copy, tmp_path):
    compile_table(tiny_release, Profile(attach=True), tmp_path / "again.lxc")
    assert (tmp_path / "again.lxc").read_bytes() == copy.read_bytes()


def test_a_table_carries_its_credits(tiny):
    assert "Model-written for the tests" in tiny().metadata["notice"]


@pytest.mark.parametrize("kept", [0, 5, 30, 100, -1])
def test_a_cut_table_is_refused_on_opening(copy, kept):
    copy.write_bytes(copy.read_bytes()[:kept])
    with pytest.raises(FormatError, match="compile"):
        Tokenizer(copy)


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.lxc"):
        Tokenizer(tmp_path / "absent.lxc")


def test_a_newer_format_asks_for_an_upgrade(copy):
    content = bytearray(copy.read_bytes())
    struct.pack_into("<I", content, len(table.MAGIC), table.FORMAT + 1)
    copy.write_bytes(content)
    with pytest.raises(FormatError, match="upgrade lexicode"):
        Tokenizer(copy)


def test_another_layout_is_indexed_again_with_the_same_digest_and_tokens(tiny, copy, monkeypatch):
    monkeypatch.setattr(table, "LAYOUT", table.LAYOUT + 1)
    tok = Tokenizer(copy)
    assert (tok.digest, tok.explain(SAMPLE)) == (tiny(attach=True).digest, tiny(attach=True).explain(SAMPLE))


def test_a_cached_table_of_another_layout_is_stored_again(project, monkeypatch):
    old = lexicode.load()
    monkeypatch.setattr(table, "LAYOUT", table.LAYOUT + 1)
    monkeypatch.setattr("lexicode.pins.building.build_table", None)
    assert lexicode.load().explain(SAMPLE) == old.explain(SAMPLE)
    monkeypatch.setattr("lexicode._native.build_index", None)
    assert lexicode.load().digest == old.digest


def test_verify_catches_any_changed_byte_and_use_raises_only_our_errors(copy):
    original, chance = copy.read_bytes(), random.Random(0)
    sections = [section.ctypes.data for section in table.Table(copy).sections.values()]
    starts = [address - min(sections) + original.index(b"}}") // 64 * 64 for address in sections]
    for number, place in enumerate(
        [*range(64), *(start + chance.randrange(400) for start in starts * 8), len(original) - 1]
    ):
        content = bytearray(original)
        content[place % len(content)] ^= chance.randrange(1, 256)
        (path := copy.with_name(f"{number}.lxc")).write_bytes(content)
        with pytest.raises(LexicodeError):
            tok = Tokenizer(path)
            tok.decode(tok.encode(SAMPLE), invalid="nearest")
            tok.explain(SAMPLE)
            tok.verify()
        path.unlink()


def test_a_pickle_is_a_path_and_refuses_another_table_there(tiny, copy):
    pickled = pickle.dumps(Tokenizer(copy))
    assert len(pickled) < 1000
    assert pickle.loads(pickled).decode(tiny(attach=True).encode(SAMPLE)) == SAMPLE
    copy.unlink()
    shutil.copyfile(tiny().path, copy)
    with pytest.raises(MismatchError, match=f"{tiny().digest}.*{tiny(attach=True).digest}"):
        pickle.loads(pickled)


@pytest.mark.large
def test_fuzzed_tables_never_reach_out_of_bounds(tmp_path):
    program = fuzzing.build(tmp_path)
    for seed, sections in enumerate(fuzzing.unpacked_tables(tmp_path)):
        result = fuzzing.fuzz(program, sections, seed, 300)
        assert (result.returncode, result.stderr) == (0, "")
        assert result.stdout.startswith("300 rounds")
