import hashlib
import json
import lzma
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.errors import FormatError
from lexicode.formats import release as module
from lexicode.formats.records import Note, Source, Unit
from lexicode.formats.release import Release, member_name, serialize, write_release

SOURCE = Source("test", "CC0-1.0", "model", "Written for this test", "")
UNITS = [
    Unit(0x200001, "lemma", "tram", 1, "active", 40, 0, "test"),
    Unit(0x200000, "lemma", "bus", 1, "active", 48, 0, "test"),
]


def write(folder, notes=(), preset=0):
    members = [
        (member_name(Source), serialize([SOURCE])),
        (member_name(Unit, "en"), serialize(UNITS)),
        (member_name(Note, "en"), serialize(notes)),
    ]
    return write_release(folder, "1.0.0", "17.0.0", members, preset=preset)


def rewrite_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    manifest["digest"] = module._digest(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.fixture
def release(tmp_path):
    return write(tmp_path / "release")


@pytest.fixture
def archive(release, tmp_path):
    release.pack(tmp_path / "release.zip")
    return tmp_path / "release.zip"


def test_records_come_back_sorted_from_a_folder_and_its_archive(release, archive):
    assert release.read(Unit, "en") == Release(archive).read(Unit, "en") == sorted(UNITS)
    assert Release(archive).digest == release.digest
    assert release.read(Unit, "vi") == []


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("ab\\\t\n\rtnr\0\u2028ක "), unique=True, max_size=5))
def test_any_text_survives_escaping(tmp_path_factory, texts):
    notes = [Note(0x200000, "gloss", text, "test") for text in texts]
    assert sorted(write(tmp_path_factory.mktemp("notes"), notes).read(Note, "en")) == sorted(notes)


def test_the_digest_follows_the_content_and_not_the_compressor(release, tmp_path):
    assert write(tmp_path / "tighter", preset=6).digest == release.digest
    assert write(tmp_path / "more", [Note(0x200000, "gloss", "a vehicle", "test")]).digest != release.digest


def test_packing_again_gives_the_same_bytes(archive, tmp_path):
    Release(archive).pack(tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == archive.read_bytes()


def test_verify_catches_every_cut_and_every_changed_byte_of_an_archive(archive):
    whole = archive.read_bytes()
    cuts = (whole[:size] for size in range(0, len(whole), 7))
    changes = (whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(len(whole)))
    for damaged in (*cuts, *changes, whole + b"\0", b"\0" + whole):
        archive.unlink()
        archive.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"fetch it again|upgrade"):
            Release(archive).verify()


@pytest.mark.parametrize("name", ["NOTICE", "manifest.json", "en/units.tsv.xz"])
def test_verify_catches_a_cut_or_missing_file_in_a_folder(release, name):
    path = release.path / name
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(FormatError):
        Release(release.path).verify()
    path.unlink()
    with pytest.raises(FormatError):
        Release(release.path).verify()


def test_a_newer_format_asks_for_an_upgrade(release):
    rewrite_manifest(release.path, lambda manifest: manifest.update(format=3))
    with pytest.raises(FormatError, match=r"format 3.*upgrade"):
        Release(release.path)


@pytest.mark.parametrize("name", ["../units.tsv", "/units.tsv", "en/../../units.tsv"])
def test_a_member_cannot_lie_outside_the_release(release, name):
    rewrite_manifest(release.path, lambda manifest: manifest["members"].update({name: {"bytes": 1}}))
    with pytest.raises(FormatError, match="no table"):
        Release(release.path)


def test_a_member_cannot_unpack_past_its_listed_size(release):
    content = b"\n" * 5_000_000
    (release.path / "en/units.tsv.xz").write_bytes(lzma.compress(content, preset=0))
    listed = {"bytes": 100, "records": 1, "sha256": hashlib.sha256(content).hexdigest()}
    rewrite_manifest(release.path, lambda manifest: manifest["members"].update({"en/units.tsv": listed}))
    with pytest.raises(FormatError):
        Release(release.path).content("en/units.tsv")


def test_a_listed_size_past_the_limit_is_refused_on_opening(release):
    rewrite_manifest(release.path, lambda manifest: manifest["members"]["en/units.tsv"].update(bytes=1 << 40))
    with pytest.raises(FormatError, match="limit"):
        Release(release.path)


def test_an_archive_that_another_program_packed_says_so(release, tmp_path):
    repacked = shutil.make_archive(str(tmp_path / "repacked"), "zip", release.path)
    with pytest.raises(FormatError, match="packed again"):
        Release(tmp_path / repacked)
