"""Where data comes from: a package at a version, a public repository at a commit, or a folder beside the recipe."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock

from data.recipes.caching import cache_folder
from lexicode.errors import InputError
from lexicode.support.files import replacing

# Names a folder of clones, as OWNER/NAME. A repository that is there is not fetched.
CLONES = "LEXICODE_CLONES"


def _run(*command: str | Path, cwd: Path) -> bytes:
    try:
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True).stdout
    except FileNotFoundError as error:
        raise InputError(f"the recipe needs {command[0]}; install it and build again") from error
    except subprocess.CalledProcessError as error:
        reason = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"`{' '.join(map(str, command))}` failed ({reason}); check the pin and the network") from error


def _unpack(scratch: Path) -> Path:
    (archive,) = scratch.iterdir()
    unpacked = scratch / "unpacked"
    if archive.suffix == ".whl":
        shutil.unpack_archive(archive, unpacked, "zip")
        return unpacked
    shutil.unpack_archive(archive, unpacked, "gztar", filter="data")
    (top,) = unpacked.iterdir()
    return top


def _pypi(name: str, version: str, scratch: Path) -> Path:
    _run(sys.executable, "-m", "pip", "download", "--no-deps", f"{name}=={version}", cwd=scratch)
    return _unpack(scratch)


def _npm(name: str, version: str, scratch: Path) -> Path:
    _run("npm", "pack", "--ignore-scripts", f"{name}@{version}", cwd=scratch)
    return _unpack(scratch)


def _conda(name: str, version: str, scratch: Path) -> Path:
    prefix = scratch / "prefix"
    _run("micromamba", "create", "-y", "--no-deps", "-p", prefix, "-c", "conda-forge", f"{name}={version}", cwd=scratch)
    return prefix


FETCHERS: dict[str, Callable[[str, str, Path], Path]] = {"pypi": _pypi, "npm": _npm, "conda": _conda}


class Package(NamedTuple):
    """Fetched once by its registry's own client, and unpacked but not installed."""

    manager: str  # pypi, npm or conda
    name: str
    version: str

    def path(self, *parts: str) -> Path:
        folder = cache_folder() / "packages" / f"{self.manager}-{self.name.replace('/', '-')}-{self.version}"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    FETCHERS[self.manager](self.name, self.version, Path(scratch)).rename(folder)
        return folder.joinpath(*parts)


class Repository(NamedTuple):
    url: str
    commit: str

    def path(self, *parts: str) -> Path:
        """One file as it is at the commit, whatever a clone has checked out."""
        file = cache_folder().joinpath("repositories", self._name, self.commit, *parts)
        if not file.exists():
            content = _run("git", "cat-file", "blob", f"{self.commit}:{'/'.join(parts)}", cwd=self._clone())
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as scratch:
                scratch.write_bytes(content)
        return file

    @property
    def _name(self) -> str:
        return urlsplit(self.url).path.strip("/")

    def _clone(self) -> Path:
        if (clones := os.environ.get(CLONES)) and (given := Path(clones, self._name)).is_dir():
            return given
        clone = cache_folder() / "clones" / self._name
        clone.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{clone}.lock"):
            if not clone.exists():
                # Without its files, which git then fetches one at a time as they are asked for.
                _run("git", "clone", "--bare", "--filter=blob:none", self.url, clone, cwd=clone.parent)
        return clone


class Folder(NamedTuple):
    """Files that are kept with the recipe, such as a speaker's own list."""

    folder: Path

    def path(self, *parts: str) -> Path:
        return self.folder.joinpath(*parts)


NLTK_DATA = Package("conda", "nltk_data", "2022.05.27")
