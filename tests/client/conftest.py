import json
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from lexicode import Profile, Tokenizer
from lexicode.cli import main
from lexicode.compiler import compile_table
from tests.client.crowd import CROWD
from tests.client.encoder.sample import write_sample_release
from tests.tiny_release import tiny_tables, write_tiny_release


@pytest.fixture
def project(tmp_path, monkeypatch, bundle, tiny_release):
    """An empty current folder and an empty cache, with the tiny release in the bundled one's place."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    bundle(tiny_release)
    return folder


@pytest.fixture
def compiled(tmp_path_factory):
    """A tokenizer of 512 rows on a release of these tables, which lies beside it as `release`."""

    def built(tables=None, extension=None, encoder=2, **profile):
        folder = tmp_path_factory.mktemp("compiled")
        release = write_tiny_release(folder / "release", tables=tables or tiny_tables(CROWD), encoder=encoder)
        compile_table(release, Profile.of(**{"size": 512} | profile), folder / "table.lxc", extension=extension)
        return Tokenizer(folder / "table.lxc")

    return built


@pytest.fixture(scope="session")
def sample_release(tmp_path_factory):
    return write_sample_release(tmp_path_factory.mktemp("sample-release"))


@pytest.fixture(scope="session")
def sample(sample_release, tmp_path_factory):
    """`sample(**profile)` is a tokenizer on the sample release, with encoder 2 unless another is named."""

    @cache
    def compiled(encoder, profile):
        path = tmp_path_factory.mktemp("sample-table") / "table.lxc"
        compile_table(sample_release, profile, path, encoder=encoder)
        return path

    opened = cache(Tokenizer)
    return lambda backend="native", encoder=2, **profile: opened(compiled(encoder, Profile.of(**profile)), backend)


class Commands:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def run(self, *arguments, stdin=None):
        self._monkeypatch.setattr(sys, "argv", ["lexicode", *map(str, arguments)])
        program = SimpleNamespace(name="lexicode", main=lambda **_: main())
        return CliRunner().invoke(program, input=stdin, catch_exceptions=False)

    def __call__(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout_bytes

    def json(self, *arguments, stdin=None):
        return json.loads(self(*arguments, "--json", stdin=stdin))

    def refusal(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.exit_code != 0
        assert result.stderr.startswith("error: ") and result.stderr.count("\n") == 1, result.stderr
        return result.stderr


@pytest.fixture
def command(project, monkeypatch):
    """Run `lexicode` in the project: call it for its output, or use `.json` or `.refusal`."""
    return Commands(monkeypatch)


@pytest.fixture
def archive_server(tmp_path, tiny_release, monkeypatch):
    """The two routes of a registry that pinning uses. Change `listed` or `archive`, or set `stall` to hang midway."""
    tiny_release.pack(tmp_path / "served.zip")
    served = SimpleNamespace(
        listed={"version": tiny_release.version, "digest": tiny_release.digest},
        archive=(tmp_path / "served.zip").read_bytes(),
        downloads=0,
        stall=False,
        stalled=threading.Event(),
    )
    ending = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            download = "/archive" in self.path
            served.downloads += download
            body = served.archive if download else json.dumps(served.listed).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if download and served.stall:
                self.wfile.write(body[: len(body) // 2])
                served.stalled.set()
                ending.wait()
            else:
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    def stop():
        ending.set()
        server.shutdown()
        server.server_close()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    served.url, served.stop = f"http://127.0.0.1:{server.server_port}", stop
    yield served
    stop()
