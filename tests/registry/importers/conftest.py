import json
from typing import NamedTuple

import pytest
from sqlalchemy import text

from lexicode.formats.records import Source
from lexicode_registry.catalogue.writer import WriteReport, write
from lexicode_registry.importers import importing
from lexicode_registry.importers.resource import Resource
from lexicode_registry.store.models import OPEN

_HELD = {
    "units": f"SELECT kind, language, text, status, zipf FROM units WHERE until = {OPEN} ORDER BY id",
    "forms": "SELECT u.text, inflection, f.text FROM forms f JOIN units u ON id = unit ORDER BY 1, 2, variant",
    "links": """SELECT u.text, position, t.text FROM links JOIN units u ON u.id = unit JOIN units t ON t.id = target
        ORDER BY 1, 2, 3""",
    "identifiers": "SELECT text, scheme, value FROM identifiers JOIN units ON id = unit ORDER BY 1, 2, 3",
    "notes": "SELECT u.text, field, n.text FROM notes n JOIN units u ON id = unit ORDER BY 1, 2",
    "homographs": "SELECT text, homograph FROM units WHERE kind <> 'concept' ORDER BY id",
}


class Imported(NamedTuple):
    report: WriteReport
    remarks: list
    units: list
    forms: list
    links: list
    identifiers: list
    notes: list
    homographs: list

    @property
    def refused(self):
        return [(line, code) for line, code, _ in self.report.refusals]

    @property
    def left_out(self):
        return {rule: omission.rows for rule, omission in self.report.rows.left_out.items()}

    @property
    def words(self):
        return [(language, text) for kind, language, text, *_ in self.units if kind != "concept"]


@pytest.fixture
def save(tmp_path):
    """Saves text, bytes, or a list as JSON Lines."""

    def save(content, name="input"):
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def imported(registry):
    """What an empty registry holds after an import, which must change nothing when repeated. It is rolled back."""

    def imported(name, path, language=None, after=None, **options):
        source, resource = Source("test", "CC0-1.0", "lexicon", "", ""), Resource(path, language, **options)
        with registry.writing() as connection:
            if after:
                write(connection, [source, *importing.read(name, Resource(after))], "test")
            report, again = (write(connection, [source, *importing.read(name, resource)], "test") for _ in range(2))
            assert not again.added and not again.changed and not again.rows.added
            rows = report.rows
            left_out = sum(omission.rows for omission in rows.left_out.values())
            assert rows.read == rows.added + rows.matched + rows.refused + left_out and rows.matched >= 0
            held = [[tuple(row) for row in connection.execute(text(query))] for query in _HELD.values()]
            connection.rollback()
        return Imported(report, list(resource.remarks), *held)

    return imported
