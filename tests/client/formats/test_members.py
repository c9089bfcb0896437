"""Members as differences, and the partial releases that are made of them."""

import lzma
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from lexicode.errors import FormatError
from lexicode.formats import members
from lexicode.formats.release import Release, serialize
from scripts.bundle import main as bundle_command
from tests.tiny_release import tiny_tables, write_tiny_release

FIELD = st.text("ab\t\r\\ක", max_size=2)
TABLE = st.sets(st.tuples(st.integers(0, 3), FIELD, FIELD), min_size=1, max_size=12).map(serialize)


def read(difference, text, base):
    return members.read(difference, members.digest(text), len(text), lambda _: members.whole(base, 0))


@given(TABLE, TABLE)
def test_a_difference_gives_the_table_back(base, text):
    if base != text:
        difference = members.difference(base, text)
        assert members.base_of(difference) == members.digest(base)
        assert read(difference, text, base) == text


@pytest.mark.parametrize("text", [b"b\t1\na\t1\n", b"a\t1\nb\n", b"a\t\r\n", b"a\t2"])
def test_what_is_no_sorted_table_has_no_difference(text):
    assert members.difference(b"a\t0\n", text) is None


def test_a_damaged_difference_or_another_base_is_noticed():
    base, text = b"1\tbus\t4\n2\ttram\t3\n", b"1\tbus\t5\n2\ttram\t3\n"
    whole = members.difference(base, text)
    cases = [(whole[:size], base) for size in range(len(whole))] + [(whole, text)]
    for difference, held in cases:
        with pytest.raises((ValueError, lzma.LZMAError)):
            read(difference, text, held)


def test_bundling_keeps_the_newest_whole_and_every_older_digest(tiny_release, tmp_path):
    into = tmp_path / "bundle"
    shutil.copytree(tiny_release.path, into / "1.0.0")
    built = [tiny_release]
    for version, words in (("1.1.0", "beagle 40"), ("1.10.0", "beagle 41 N;PL=beagles")):
        built.append(write_tiny_release(tmp_path / version, version, tiny_tables({"en": words})))
        CliRunner().invoke(bundle_command, [str(built[-1].path), "--into", str(into)], catch_exceptions=False)
    for original in built:
        bundled = Release(into / original.version)
        assert (bundled.digest, bundled.is_partial) == (original.digest, original is not built[-1])
        bundled.pack(tmp_path / "whole.zip")
        whole = Release(tmp_path / "whole.zip")
        whole.verify()
        assert (whole.digest, whole.is_partial) == (original.digest, False)
    assert 0 < len(list((into / "1.0.0" / "members").iterdir())) < len(tiny_release.members) / 3
    shutil.rmtree(into / "1.10.0")
    with pytest.raises(FormatError, match=r"differs from release 1\.10\.0, which is not here"):
        Release(into / "1.0.0").verify()
