"""Libraries that only an extra installs."""

from importlib import import_module
from typing import Any

from lexicode.errors import InputError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"this needs {module}, which is not installed; install lexicode's [{extra}] extra") from error
