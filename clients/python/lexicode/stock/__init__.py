"""The registry for the models and tools that people already have. It needs the [stock] extra.

A name is imported when it is first used, since `export` needs neither transformers nor PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexicode.errors import InputError

if TYPE_CHECKING:
    from lexicode.stock.adapting import adapt
    from lexicode.stock.exporting import export
    from lexicode.stock.llama_cpp import to_gguf
    from lexicode.stock.unit_map import read_vocabulary

__all__ = ["adapt", "export", "read_vocabulary", "to_gguf"]

_MODULES = {"adapt": "adapting", "export": "exporting", "read_vocabulary": "unit_map", "to_gguf": "llama_cpp"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, which is not installed; install lexicode's [stock] extra"
        ) from error
