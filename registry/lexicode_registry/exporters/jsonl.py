"""JSON Lines: the sources with their licences, then one unit a line with its forms, links, identifiers and notes."""

import json
from pathlib import Path

from sqlalchemy import Connection

from lexicode.formats.records import KINDS
from lexicode_registry.exporters.units import held_language, output, sources, units


def write(connection: Connection, path: Path, language: str | None, epoch: int | None) -> int:
    language = held_language(connection, language, epoch)
    written = 0
    with output(path) as file:
        for source in sources(connection, epoch):
            print(json.dumps({"type": "source", **source._asdict()}, ensure_ascii=False), file=file)
        for unit in units(connection, language, epoch, KINDS):
            print(json.dumps({"type": "unit", **unit}, ensure_ascii=False), file=file)
            written += 1
    return written
