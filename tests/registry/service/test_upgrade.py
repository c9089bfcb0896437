from alembic import command
from sqlalchemy import text

from lexicode_registry.browse.search import Filters, search
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.proposals import queue, triage
from lexicode_registry.store.database import migration_config

CHANGES = """'[{"op": "add_gloss", "unit": 2097152, "text": "a house"}]'"""
BEFORE = f"""
UPDATE state SET root = true;
INSERT INTO sources (name, license, method) VALUES ('s', 'MIT', 'model');
INSERT INTO languages VALUES ('de', 'German', 'Latn', 'ltr', 'default');
INSERT INTO units (id, kind, language, text, status, source, key)
    VALUES (2097152, 'lemma', 'de', 'Haus', 'active', 's', 'haus');
INSERT INTO forms (unit, inflection, variant, text, source) VALUES (2097152, 'N;PL', 0, 'Häuser', 's');
INSERT INTO proposals (author, title, description, changes, warnings, fingerprint)
    VALUES ('ana', 'Add a note: a house', '', {CHANGES}, '[]', 'a'), ('ben', 'Merged senses', '', {CHANGES}, '[]', 'b')
"""


def test_an_older_registry_gets_keys_for_its_forms_and_conflicts_for_its_queue(new_registry):
    registry = new_registry(template="template0")
    with registry.engine.begin() as connection:
        command.upgrade(migration_config(connection), "0003")
        connection.execute(text(BEFORE))
    registry.migrate()
    with registry.reading() as connection:
        assert search(Snapshot(connection), "hauser", "exact", Filters(), None, 9).items[0].form == "Häuser"
        assert [queue.proposal(connection, number).automatic_title for number in (1, 2)] == [True, False]
        assert triage.conflicts(connection, [1]) == {1: [(2, "open")]}
