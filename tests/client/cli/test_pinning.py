import json
import shutil

import pytest

import lexicode
from lexicode.errors import FormatError
from lexicode.formats import checksummed, lockfile
from lexicode.formats.release import write_release
from lexicode.pins import cache


def rewrite_lock(path, **changes):
    fields = json.loads(path.read_text()) | changes
    del fields["checksum"]
    path.write_bytes(checksummed.dumps("lock", fields["format"], fields))


@pytest.fixture
def newer(tiny_release, tmp_path):
    members = [(name, tiny_release.content(name)) for name in tiny_release.members]
    return write_release(tmp_path / "newer", "1.1.0", tiny_release.unicode, members, preset=0)


def test_with_no_registry_the_bundled_release_is_pinned(command, project, tiny_release):
    command("pin", "--languages", "vi,en", "--size", "5000", "--attach", "--weights", "vi=2")
    lock = json.loads((project / "lexicode.lock").read_text())
    assert (lock["release"], lock["release_digest"], lock["origin"]) == (
        tiny_release.version,
        tiny_release.digest,
        "bundled",
    )
    same = lexicode.load(languages=["vi", "en"], size=5000, attach=True, weights={"vi": 2})
    assert lock["table_digest"] == same.digest
    assert lexicode.load("lexicode.lock").path == same.path


def test_pinning_again_keeps_what_is_not_named(command, newer):
    command("pin", "--size", "5000", "--attach")
    upgraded = command.json("pin", "--release", newer.path)
    assert (upgraded["release"], upgraded["profile"]["size"], upgraded["profile"]["attach"]) == ("1.1.0", 5000, True)
    changed = command.json("pin", "--no-attach")
    assert (changed["release"], changed["profile"]["size"], changed["profile"]["attach"]) == ("1.1.0", 5000, False)
    reset = command.json("pin", "--reset")
    assert (reset["origin"], reset["profile"]["size"]) == ("bundled", 250_000)


def test_commands_find_the_lock_from_a_subfolder(command, project, monkeypatch):
    digest = command.json("pin", "--languages", "de")["table_digest"]
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    assert command.json("compile")["table_digest"] == command.json("encode", stdin="a")["table"] == digest


def test_a_project_with_its_release_can_be_moved(command, project, newer, tmp_path):
    newer.pack(project / "release.zip")
    digest = command.json("pin", "--release", "release.zip")["table_digest"]
    shutil.rmtree(cache.folder())
    assert lexicode.load(project.rename(tmp_path / "moved")).digest == digest


@pytest.fixture
def serving_newer(archive_server, newer, tmp_path):
    newer.pack(tmp_path / "newer.zip")
    archive_server.archive = (tmp_path / "newer.zip").read_bytes()
    archive_server.listed = {"version": newer.version, "digest": newer.digest}
    return archive_server


def test_a_release_pinned_over_http_compiles_offline(command, serving_newer):
    pinned = command.json("pin", "1.1.0", "--registry", serving_newer.url)
    serving_newer.stop()
    shutil.rmtree(cache.folder() / "tables")
    assert command.json("compile")["table_digest"] == pinned["table_digest"]
    shutil.rmtree(cache.folder())
    assert "cannot reach the registry" in command.refusal("compile")


def test_another_machine_downloads_the_pinned_release_and_no_other(command, serving_newer, tiny_release):
    command("pin", "--registry", serving_newer.url)
    shutil.rmtree(cache.folder())
    command("verify")
    assert serving_newer.downloads == 2
    shutil.rmtree(cache.folder())
    pinned, serving_newer.listed["digest"] = serving_newer.listed["digest"], tiny_release.digest
    refusal = command.refusal("compile")
    assert pinned in refusal and tiny_release.digest in refusal


@pytest.mark.parametrize("damage", [lambda whole: whole[:-99], lambda whole: whole[:500] + b"?" + whole[501:]])
def test_a_damaged_download_is_not_kept(command, project, serving_newer, damage):
    archive_server = serving_newer
    archive_server.archive = damage(archive_server.archive)
    assert "fetch it again" in command.refusal("pin", "--registry", archive_server.url)
    assert not list(project.iterdir())
    assert [path.suffix for path in (cache.folder() / "releases").iterdir()] in ([], [".busy"])


def test_a_registry_cannot_name_a_file_through_its_digest(command, archive_server):
    archive_server.listed["digest"] = "../../elsewhere"
    assert "does not answer as a Lexicode registry" in command.refusal("pin", "--registry", archive_server.url)


def test_a_password_stays_out_of_the_lock(command, archive_server):
    assert "password" in command.refusal("pin", "--registry", archive_server.url.replace("//", "//me:secret@"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["9.9.9"], "--registry"),
        (["--languages", "xx"], "xx"),
        (["--size", "3"], "size"),
        (["--size", "many"], "--help"),
        (["--weights", "en"], "en=2"),
        (["--registry", "nowhere"], "URL"),
        (["--lock", "no/such/folder.lock"], "cannot write"),
    ],
)
def test_a_refused_pin_leaves_the_lock_as_it_was(command, project, arguments, message):
    command("pin")
    before = (project / "lexicode.lock").read_bytes()
    assert message in command.refusal("pin", *arguments)
    assert [path.read_bytes() for path in project.iterdir()] == [before]


def test_every_cut_and_every_changed_byte_of_a_lock_is_caught(command, project):
    command("pin")
    path = project / "lexicode.lock"
    whole = path.read_bytes()
    changes = (whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(len(whole)))
    for damaged in (*(whole[:size] for size in range(len(whole))), *changes, b"[" * 100_000, b"null"):
        path.unlink()
        path.write_bytes(damaged)
        with pytest.raises(FormatError):
            lockfile.read_lock(path, exact=True)


def test_a_lock_checked_out_on_windows_is_the_same_lock(command, project):
    digest = command.json("pin")["table_digest"]
    path = project / "lexicode.lock"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert command.json("verify")[0]["digest"] == digest


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "upgrade lexicode"),
        ({"encoder": 99}, "upgrade lexicode"),
        ({"table_digest": "0" * 64}, "0" * 64),
        ({"release_digest": "1" * 64}, "1" * 64),
        ({"release_digest": "../x"}, "not a digest"),
        ({"profile": 7}, "mistaken field"),
    ],
)
def test_a_lock_that_cannot_be_honoured_says_why(command, project, changes, message):
    command("pin")
    rewrite_lock(project / "lexicode.lock", **changes)
    assert message in command.refusal("compile", "-o", "table.lxc")
    assert message in command.refusal("verify")
    assert not (project / "table.lxc").exists()


def test_verify_finds_a_changed_table_in_the_cache_and_compile_mends_it(command):
    command("pin")
    path = lexicode.load("lexicode.lock").path
    whole = path.read_bytes()
    path.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert "lexicode compile" in command.refusal("verify")
    command("compile")
    assert path.read_bytes() == whole


def test_with_no_lock_verify_checks_the_bundled_release_and_the_default_table(command):
    command("compile")
    assert [item["kind"] for item in command.json("verify")] == ["release", "table"]


def test_verify_tells_each_kind_of_file(command, project, tiny_release):
    command("pin")
    command("compile", "-o", "table.lxc")
    tiny_release.pack(project / "download")
    command("corpus", "lexicode.lock", "-o", "shards")
    checked = command.json("verify", ".", "table.lxc", "download", tiny_release.path, "shards", "shards/corpus.json")
    assert [item["kind"] for item in checked] == ["lock", "table", "release", "release", "corpus", "corpus"]


def test_the_cache_is_shown_and_cleared_and_nothing_else_with_it(command):
    digest = command.json("pin")["table_digest"]
    (own := cache.folder() / "notes.txt").write_text("mine")
    shown = command.json("cache")
    assert shown["tables"] == {"files": 1, "bytes": lexicode.load("lexicode.lock").path.stat().st_size}
    assert b"tables" in command("cache", "--clear")
    assert command.json("cache")["tables"]["files"] == 0 and own.exists()
    assert lexicode.load("lexicode.lock").digest == digest


def test_a_cache_that_holds_the_table_need_not_be_writable(command, monkeypatch):
    digest = command.json("pin")["table_digest"]

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    assert command.json("pin")["table_digest"] == command.json("compile", "-o", "copy.lxc")["table_digest"] == digest
