"""The main job from a built distribution, outside the checkout.

CI checks the wheel. `make test-large` adds the sdist, a git URL and `[registry]` with its own dependencies;
LEXICODE_NEWER_PYTHON=/path/to/python adds another Python.
"""

import json
import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

import lexicode

REPO = Path(__file__).parents[1]
TEXT = "The Busses went.\nHọc sinh giỏi\nශ්\u200dරී ලංකාව\n".encode()
# From then on, a program in the environment ends if it looks up a host or connects to one.
OFFLINE = (
    "import sys; sys.addaudithook(lambda event, _, stop=sys.exit: "
    "event in ('socket.connect', 'socket.getaddrinfo') and stop('it used the network'))"
)
PROFILE = {"languages": ["en", "vi", "si"], "size": 8000}


class Environment:
    def __init__(self, folder, requirement, python=sys.executable):
        self.folder = folder
        self._settings = {
            name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DATABASE_URL")
        }
        self._settings.update(PATH=f"{folder}/env/bin:{os.environ['PATH']}", LEXICODE_CACHE=str(folder / "cache"))
        self.run(python, "-m", "venv", "env")
        self._settings.pop("PYTHONDONTWRITEBYTECODE", None)
        self.run("pip", "install", "--quiet", "--no-compile", requirement)
        self.packages = next(folder.glob("env/lib/python*/site-packages"))
        (self.packages / "offline.pth").write_text(OFFLINE)

    def run(self, *command, stdin=None):
        return subprocess.check_output(command, cwd=self.folder, env=self._settings, input=stdin)

    def does_the_main_job(self):
        options = ["--languages", ",".join(PROFILE["languages"]), "--size", str(PROFILE["size"])]
        pinned = json.loads(self.run("lexicode", "pin", "latest", *options, "--json"))
        assert pinned["table_digest"] == lexicode.load(release="latest", **PROFILE).digest
        assert self.run("lexicode", "decode", stdin=self.run("lexicode", "encode", stdin=TEXT)) == TEXT
        assert b"mouse" in self.run("lexicode", "analyze", "--language", "en", stdin=b"Mice ran.")
        program = "import lexicode; print(*lexicode.dictionary().terms('hospitali', language='sw', into='en'))"
        assert b"hospital" in self.run("python", "-c", program).split()
        assert b"ok" in self.run("lexicode", "verify") and b"corpus" in self.run("lexicode", "--help")


def build(kind, folder):
    subprocess.run([sys.executable, "-m", "build", "--quiet", f"--{kind}", "--outdir", folder, REPO], check=True)
    return next(folder.iterdir())


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """`make test` has built it already."""
    if built := os.environ.get("LEXICODE_WHEELS"):
        return next(Path(built).glob("*.whl"))
    return build("wheel", tmp_path_factory.mktemp("wheel"))


def test_the_wheel_works_offline_without_any_extra_and_holds_the_registry(wheel, tmp_path):
    assert wheel.stat().st_size < 100e6
    installed = Environment(tmp_path, wheel)
    installed.does_the_main_job()
    with pytest.raises(subprocess.CalledProcessError):
        installed.run("python", "-c", "import socket; socket.getaddrinfo('127.0.0.1', 0)")
    names = {package["name"].lower() for package in json.loads(installed.run("pip", "list", "--format", "json"))}
    assert not names & {"pyicu", "psycopg", "sqlalchemy", "fastapi", "torch"}

    # The registry's dependencies are borrowed from here, to spare building PyICU. The wheel's files come first.
    packages = installed.packages
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    program = (
        "import lexicode_registry as r; from lexicode_registry.admin.startup import open_registry\n"
        "from pathlib import Path\n"
        "with open_registry(Path('data'), seed=False): print(r.__file__)"
    )
    assert installed.run("python", "-c", program).decode().startswith(str(packages))
    sources = REPO / "registry/lexicode_registry"
    for path in sources.rglob("*.*"):
        assert "__pycache__" in path.parts or (packages / sources.name / path.relative_to(sources)).exists(), path


@pytest.mark.large
def test_the_sdist_works(tmp_path):
    Environment(tmp_path, build("sdist", tmp_path / "dist")).does_the_main_job()


@pytest.mark.large
def test_a_git_url_works_with_the_registry_and_its_seed(tmp_path):
    installed = Environment(tmp_path, f"lexicode[registry] @ git+file://localhost{REPO}")
    installed.does_the_main_job()
    installed.run("lexicode-registry", "load", "1.0.0", "--data-dir", "data")
    installed.run("lexicode-registry", "export", "release", "seed.zip", "--data-dir", "data")
    (exported,) = json.loads(installed.run("lexicode", "verify", "seed.zip", "--json"))
    assert exported["digest"] == lexicode.load(release="1.0.0", **PROFILE).metadata["release_digest"]


@pytest.mark.skipif("LEXICODE_NEWER_PYTHON" not in os.environ, reason="set LEXICODE_NEWER_PYTHON to its path")
def test_a_newer_python_gives_the_same_table(tmp_path):
    Environment(tmp_path, REPO, os.environ["LEXICODE_NEWER_PYTHON"]).does_the_main_job()
