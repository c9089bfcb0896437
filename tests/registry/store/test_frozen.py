import json

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from lexicode.formats import bundle, ids, records
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.admin.backups import restore
from lexicode_registry.people import accounts
from lexicode_registry.store.models import Model
from tests.frozen.test_stored import FOLDERS as STORED
from tests.registry.store import sample
from tests.registry.store.freeze import FROZEN, changed_blocks, freeze_identities


@pytest.mark.parametrize("dump", sorted(FROZEN.glob("database-*.dump")), ids=lambda path: path.stem)
def test_a_backup_of_each_schema_restores_and_carries_on(new_registry, dump, tmp_path):
    expected = json.loads(dump.with_suffix(".json").read_text())
    registry = new_registry(template="template0")
    restore(registry, dump)
    for version, digest in expected["digests"].items():
        assert releases.export_release(registry, version, tmp_path / version).digest == digest
    assert sample.add_word(registry, "van") == expected["last_id"] + 1
    assert sample.propose(registry, "Add cab") == expected["proposal"] + 1
    with registry.reading() as connection:
        assert [(token.account, token.role) for token in accounts.issued_tokens(connection)] == [("ana", "reviewer")]
        assert compare_metadata(MigrationContext.configure(connection), Model.metadata) == []


def test_the_newest_bundled_release_keeps_every_released_identity():
    released = {
        version: json.loads((FROZEN / f"identities-{version}.json").read_text()) for version in bundle.versions()
    }
    assert all(Release.bundled(version).digest == frozen["digest"] for version, frozen in released.items())
    for version in list(released)[:-1]:
        assert changed_blocks(released[version], Release.bundled("latest"), Release.bundled(version).folders) == []


@pytest.mark.parametrize(
    ("change", "noticed"),
    [({"text": "Bus"}, True), ({"homograph": 2}, True), ({"id": 0x300000}, True), ({"status": "deprecated"}, False)],
)
def test_a_changed_identity_is_noticed_and_a_changed_fact_is_not(first_release, tmp_path, change, noticed):
    content = sample.tables()
    bus, *others = content[records.Unit, "en"]
    content[records.Unit, "en"] = [bus._replace(**change), *others, bus._replace(id=sample.PRINT + 1, text="tram")]
    changed = changed_blocks(freeze_identities(first_release), sample.written(tmp_path, "1.1.0", content))
    assert changed == ([sample.BUS] if noticed else [])


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_mirrors_backup_gives_its_release_and_mints_on(new_registry, folder, tmp_path):
    version, digest = json.loads((folder / "expected.json").read_text())["mirror"].values()
    registry = new_registry(template="template0")
    restore(registry, folder / "mirror.dump")
    assert releases.export_release(registry, version, tmp_path / "again.zip").digest == digest
    assert Release(folder / "mirror.zip").digest == digest
    assert sample.add_word(registry, "van", source="own") == ids.REGISTRY_PRIVATE[1]
