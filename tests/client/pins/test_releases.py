"""Two bundled releases, each with its own encoder."""

import filecmp
import json
import shutil

import pytest

import lexicode
from lexicode.compiler import compile_table
from lexicode.errors import InputError
from lexicode.formats import lockfile, packed_table
from lexicode.formats.bundle import FOLDER
from lexicode.pins import building, cache, loading, releases
from tests.tiny_release import tiny_tables, write_tiny_release

TEXT = "The beagles went.\n        self.is_loading = (\n"


@pytest.fixture(scope="module")
def tiny_release(tmp_path_factory):
    """Here the first release needs the first encoder, as the bundled one does."""
    return write_tiny_release(tmp_path_factory.mktemp("first"), encoder=1)


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    tables = tiny_tables({"en": "beagle 40 N;PL=beagles"})
    return write_tiny_release(tmp_path_factory.mktemp("second"), "2.0.0", tables)


@pytest.fixture
def both(project, bundle, second):
    bundle(second)


def named(tokenizer):
    return tokenizer.metadata["release"], tokenizer.metadata["encoder"], tokenizer.profile.size


def test_each_release_gives_its_own_tokens_and_a_bare_load_takes_the_newest(project, bundle, second):
    bundle(second)
    first, latest = lexicode.load(release="1.0.0"), lexicode.load()
    assert (named(first), named(latest)) == (("1.0.0", 1, 200_000), ("2.0.0", 2, 250_000))
    assert first.digest != latest.digest
    assert latest.digest == lexicode.load(release="2.0.0").digest == lexicode.load(release=second.path).digest
    assert first.lookup("beagles") is None and latest.lookup("beagles").label == "beagle"
    assert first.decode(first.encode(TEXT)) == latest.decode(latest.encode(TEXT)) == TEXT


def test_a_command_with_no_lock_takes_the_newest_release(both, command):
    assert command.json("encode", stdin=TEXT)["table"] == lexicode.load(release="2.0.0").digest
    assert command.json("fit", "--word", "quux")["release"] == "2.0.0"


def test_load_takes_the_nearest_lock_and_a_profile_takes_its_release(both, command, project, monkeypatch):
    pinned = command.json("pin", "1.0.0", "--languages", "English,deu", "--size", "512")
    (project / "below").mkdir()
    monkeypatch.chdir(project / "below")
    assert lexicode.load().digest == pinned["table_digest"] and pinned["profile"]["languages"] == ["en", "de"]
    assert named(lexicode.load(languages=["de"])) == ("1.0.0", 1, 200_000)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_stream_of_an_earlier_default_is_decoded_with_its_own_table(both, command, monkeypatch, options):
    earlier = lexicode.load(release="1.0.0")
    stream = command("encode", "--table", earlier.path, *options, stdin=TEXT)
    monkeypatch.setitem(loading._DEFAULT_TABLES, earlier.digest, "1.0.0")
    assert command("decode", stdin=stream).decode() == TEXT


@pytest.mark.parametrize(
    ("arguments", "version", "encoder"),
    [([], "2.0.0", 2), (["latest"], "2.0.0", 2), (["1.0.0"], "1.0.0", 1), (["--release", "1.0.0"], "1.0.0", 1)],
)
def test_a_new_project_pins_the_latest_unless_it_names_another(both, command, arguments, version, encoder):
    pinned = command.json("pin", *arguments)
    assert (pinned["release"], pinned["encoder"], pinned["origin"]) == (version, encoder, "bundled")
    shutil.rmtree(cache.folder())
    assert lexicode.load("lexicode.lock").digest == pinned["table_digest"]


def test_an_older_lock_changes_only_when_asked(project, command, bundle, second):
    before = command.json("pin", "--size", "5000")
    bundle(second)
    shutil.rmtree(cache.folder())
    assert command.json("pin") == before
    moved = command.json("pin", "latest")
    assert (moved["release"], moved["encoder"], moved["profile"]) == ("2.0.0", 2, before["profile"])


def test_a_release_is_found_by_its_digest_wherever_it_was_pinned_from(both, command, project, second):
    second.pack(project / "copy.zip")
    digest = command.json("pin", "copy.zip")["table_digest"]
    (project / "copy.zip").unlink()
    shutil.rmtree(cache.folder())
    assert lexicode.load("lexicode.lock").digest == digest


def test_a_release_in_a_folder_named_like_a_version_is_the_one_meant(both, project, tiny_release):
    (project / "2.0.0").mkdir()
    assert named(lexicode.load(release="2.0.0"))[0] == "2.0.0"
    (project / "latest").symlink_to(tiny_release.path)
    assert named(lexicode.load(release="latest"))[0] == "1.0.0"


def test_an_unknown_version_lists_the_bundled_ones(both):
    with pytest.raises(InputError, match=r"1\.0\.0, 2\.0\.0 and latest"):
        lexicode.load(release="2.0")


def test_pin_changes_the_lock_that_the_other_commands_use(command, project, monkeypatch):
    command("pin", "--size", "5000")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    command("pin", "--attach")
    profile = json.loads((project / lockfile.NAME).read_text())["profile"]
    assert (profile["size"], profile["attach"]) == (5000, True)
    assert not list((project / "src").iterdir())


@pytest.mark.large
def test_the_packed_default_table_is_what_the_compiler_gives(tmp_path):
    release, profile = loading.newest()
    packed_table.unpack(building.packed_path(FOLDER, cache.table_path(release, profile, None)), tmp_path / "ready.lxc")
    compile_table(releases.open_release(release), profile, tmp_path / "compiled.lxc")
    assert filecmp.cmp(tmp_path / "ready.lxc", tmp_path / "compiled.lxc", shallow=False)
