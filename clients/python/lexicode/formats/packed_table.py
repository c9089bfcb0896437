"""A table's meaning, compressed, so that the package can ship its default table. It is no stored format."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from lexicode.errors import FormatError
from lexicode.formats.sections import ADDED_MEANING, MEANING
from lexicode.formats.table import Table, write_table

SUFFIX = ".npz"


def pack(table: Table, path: Path) -> None:
    """Like bytes of the records are put together, which halves the size."""
    records = {name: dtype for name, dtype in (MEANING | ADDED_MEANING).items() if name in table.stored}
    planes = {
        name: table.stored[name].reshape(-1, np.dtype(dtype).itemsize).T.copy() for name, dtype in records.items()
    }
    metadata = np.frombuffer(json.dumps(table.metadata).encode(), np.uint8)
    np.savez_compressed(path, allow_pickle=False, metadata=metadata, **planes)


def unpack(packed: Path, path: Path) -> None:
    try:
        with np.load(packed) as planes:
            meaning = {name: planes[name].T.ravel() for name in planes}
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FormatError(f"{packed} is damaged ({error}); install lexicode again") from error
    metadata = json.loads(meaning.pop("metadata").tobytes())
    write_table(path, meaning, metadata)
