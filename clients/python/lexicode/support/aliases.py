"""Modules under names that they once had, so that programs and pickles which use those names go on working."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType


class _Aliases:
    """An import hook. An old name gives the very module that the new one gives, and imports nothing until asked."""

    def __init__(self, moved: Mapping[str, str]) -> None:
        self._moved = moved

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self._new_name(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self._new_name(module.__name__))

    def _new_name(self, name: str) -> str:
        package, _, last = name.rpartition(".")
        return f"{self._moved[package]}.{last}" if package in self._moved else self._moved.get(name, "")


def keep_importable(package: str, moved: Mapping[str, str]) -> None:
    """`moved` maps old names to new ones, both within `package`. A moved package brings its modules."""
    sys.meta_path.insert(0, _Aliases({f"{package}.{old}": f"{package}.{new}" for old, new in moved.items()}))
