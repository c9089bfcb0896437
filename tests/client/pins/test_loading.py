import json
import os
import pickle
import resource
import shutil
import subprocess
import sys
import time

import platformdirs
import pytest

import lexicode
from lexicode.errors import InputError, ProfileError
from lexicode.pins import cache

LEXICODE = [sys.executable, "-m", "lexicode"]


def cached(pattern="*"):
    return sorted(path for path in cache.folder().rglob(pattern) if path.is_file() and path.suffix != ".busy")


def test_a_table_is_compiled_once_for_each_profile(project):
    first = lexicode.load()
    stamp = first.path.stat().st_mtime_ns
    assert lexicode.load(size=250_000).path.stat().st_mtime_ns == stamp
    assert lexicode.load(languages=["en"]).path == lexicode.load(languages=("en",)).path != first.path
    assert len(cached()) == 2


def test_another_table_format_has_its_own_cache_entry(project, monkeypatch):
    before = lexicode.load().path
    monkeypatch.setattr(cache, "FORMAT", 99)
    assert lexicode.load().path != before


def test_a_lock_its_folder_and_its_table_give_one_tokenizer(command, project):
    command("pin", "--languages", "en")
    command("compile", "-o", "weights.bin")
    loaded = [lexicode.load(source) for source in ("lexicode.lock", project, "weights.bin")]
    assert {tokenizer.digest for tokenizer in loaded} == {lexicode.load(languages=["en"]).digest}


def test_a_pickle_outlives_a_change_of_folder(command, monkeypatch, tmp_path):
    command("compile", "-o", "table.lxc")
    pickled = pickle.dumps(lexicode.load("table.lxc"))
    monkeypatch.chdir(tmp_path)
    assert pickle.loads(pickled).digest == lexicode.load().digest


def test_a_cut_table_in_the_cache_is_compiled_again(project):
    tokenizer = lexicode.load()
    path, digest, whole = tokenizer.path, tokenizer.digest, tokenizer.path.read_bytes()
    path.unlink()
    path.write_bytes(whole[:1000])
    assert lexicode.load().digest == digest
    assert path.read_bytes() == whole


@pytest.mark.parametrize(
    ("arguments", "fields", "error", "message"),
    [
        (["missing.lock"], {}, InputError, "missing.lock"),
        ([["en"]], {}, InputError, "expected a path"),
        (["lexicode.lock"], {"size": 5000}, InputError, "already fixes"),
        ([], {"release": "missing.zip"}, InputError, "no release"),
        ([], {"colour": "red"}, ProfileError, "colour"),
        ([], {"languages": ["xx"]}, ProfileError, "xx"),
    ],
)
def test_bad_arguments_are_named(project, arguments, fields, error, message):
    with pytest.raises(error, match=message):
        lexicode.load(*arguments, **fields)
    assert not cached()


def test_the_cache_is_the_platforms_own_unless_one_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("LEXICODE_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache.folder() == tmp_path / "lexicode"
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert cache.folder() == platformdirs.user_cache_path("lexicode")


def test_a_cache_that_cannot_be_written_names_the_setting(project, monkeypatch):
    (project / "file").touch()
    monkeypatch.setenv("LEXICODE_CACHE", str(project / "file" / "cache"))
    with pytest.raises(InputError, match="LEXICODE_CACHE"):
        lexicode.load()


def test_a_warm_start_imports_nothing_heavy(command):
    command("pin")
    program = "import sys, lexicode; lexicode.load('lexicode.lock').encode('Hello'); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    heavy = {"httpx", "rich", "click", "filelock", "zipfile", "lzma", "icu", "sqlalchemy", "lexicode.compiler"}
    assert not modules & heavy


def test_two_processes_fill_one_cache_with_one_download(project, archive_server):
    pins = [
        subprocess.Popen([*LEXICODE, "pin", "--registry", archive_server.url, "--json"], stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    first, second = (json.loads(pin.communicate()[0]) for pin in pins)
    assert first == second
    assert archive_server.downloads == 1
    assert [path.suffix for path in cached()] == [".zip", ".lxc"]


def test_a_kill_during_a_download_leaves_nothing_half_there(command, project, archive_server):
    archive_server.stall = True
    with subprocess.Popen([*LEXICODE, "pin", "--registry", archive_server.url]) as pin:
        assert archive_server.stalled.wait(120)
        while not cached("*.part"):
            time.sleep(0.01)
        pin.kill()
    assert not cached("*.zip") and not list(project.iterdir())
    archive_server.stall = False
    subprocess.run([*LEXICODE, "pin", "--registry", archive_server.url], check=True)
    command("verify")
    assert [path.suffix for path in cached()] == [".zip", ".lxc"]


def test_a_kill_during_a_compile_leaves_nothing_half_there(command, project, tiny_release):
    # The last moment before the table is renamed into place.
    program = "import os, lexicode.cli; os.fsync = lambda _: os.kill(os.getpid(), 9); lexicode.cli.main()"
    killed = subprocess.run([sys.executable, "-c", program, "pin", "--release", tiny_release.path], check=False)
    assert killed.returncode == -9
    assert [path.suffix for path in cached()] == [".part"] and not list(project.iterdir())
    command("pin", "--release", tiny_release.path)
    assert [path.suffix for path in cached()] == [".lxc"]


@pytest.mark.parametrize("step", ["download", "compile", "copy", "encode", "corpus"])
def test_a_disk_that_takes_no_more_gives_one_line_and_no_partial_file(command, project, archive_server, step):
    command("pin", "--registry", archive_server.url)
    (project / "text.txt").write_text("The bus went.\n" * 5000)
    if step in ("download", "compile"):
        shutil.rmtree(cache.folder() / "tables")
    arguments = {
        "download": ["pin", "--registry", archive_server.url],
        "compile": ["compile"],
        "copy": ["compile", "-o", "table.lxc"],
        "encode": ["encode", "text.txt", "-o", "tokens"],
        "corpus": ["corpus", "text.txt", "-o", "shards"],
    }[step]
    if step == "download":
        shutil.rmtree(cache.folder())
    before = cached(), (project / "lexicode.lock").read_bytes()
    ended = subprocess.run(
        [*LEXICODE, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut a .pyc short
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 1
    assert ended.stderr.startswith("error: cannot write") and ended.stderr.count("\n") == 1
    assert (cached(), (project / "lexicode.lock").read_bytes()) == before
    assert {path.name for path in project.rglob("*") if path.is_file()} <= {"lexicode.lock", "text.txt", "job.json"}
    command(*arguments)
