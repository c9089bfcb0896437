"""Results kept on disk under all that they depend on, so that a build resumes and only what changed is made again."""

import ast
import hashlib
import os
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from platformdirs import user_cache_path

from lexicode.support.files import replacing

Result = TypeVar("Result")


def cache_folder() -> Path:
    return Path(os.environ.get("LEXICODE_CACHE") or user_cache_path("lexicode")) / "recipes"


def digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:20]


def cached(name: str, key: object, make: Callable[[], Result]) -> Result:
    """`key` is anything whose `repr` changes when the result would."""
    path = cache_folder() / "steps" / f"{name}-{digest(key)}.pickle"
    if path.exists():
        return cast(Result, pickle.loads(path.read_bytes()))
    result = make()
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
    return result


@cache
def code(*names: str) -> str:
    """A key for files and folders of this package. The comments and layout of Python are no part of it."""
    paths = [Path(__file__).parent / name for name in names]
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    contents = ((file.suffix, file.read_bytes()) for file in files if "__pycache__" not in file.parts)
    return digest([ast.dump(ast.parse(content)) if suffix == ".py" else content for suffix, content in contents])
