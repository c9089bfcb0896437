"""A folder that appears whole or not at all."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lexicode.errors import InputError
from lexicode.stock import unit_map
from lexicode.support.files import PathLike, checked_path


class Destination:
    """Making one only checks. `force` lets it replace an earlier output, though never an input or another folder."""

    def __init__(self, folder: PathLike, inputs: Iterable[PathLike | None], force: bool) -> None:
        self.folder, self._force = checked_path(folder), force
        self._real = self.folder.resolve()
        for given in inputs:
            if given is not None and Path(given).exists() and Path(given).resolve().is_relative_to(self._real):
                raise InputError(
                    f"{self.folder} holds the input {given}, which is never overwritten; name a new folder"
                )
        self._check()

    def _check(self) -> None:
        if Path.cwd().is_relative_to(self._real):
            raise InputError(f"{self.folder} holds the current folder; name a new folder inside it")
        if not self._real.parent.is_dir():
            raise InputError(f"there is no folder {self.folder.parent} to hold {self.folder.name}; make it first")
        if not self._real.exists() or (self._real.is_dir() and not any(self._real.iterdir())):
            return
        if not (self._real / unit_map.NAME).is_file():
            raise InputError(f"{self.folder} exists, and neither adapt nor export made it; name a new folder")
        if not self._force:
            raise InputError(f"{self.folder} holds an earlier output; name a new folder, or replace it with --force")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        name = f".{self._real.name}.{secrets.token_hex(6)}"
        scratch, earlier = self._real.with_name(f"{name}.part"), self._real.with_name(f"{name}.old")
        try:
            scratch.mkdir()
            yield scratch
            self._check()
            if self._real.exists():
                self._real.rename(earlier)
            scratch.rename(self._real)
            shutil.rmtree(earlier, ignore_errors=True)
        except OSError as error:
            raise InputError(
                f"cannot write {self.folder}: {error.strerror or error}; check the folder and its space"
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
