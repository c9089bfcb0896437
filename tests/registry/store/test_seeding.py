"""A new registry takes all bundled releases, and an older one takes up a newer."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from lexicode.errors import RegistryError
from lexicode.formats import records as r
from lexicode_registry import releases
from lexicode_registry.admin.startup import load_in_turn, newer_bundled, open_registry
from lexicode_registry.releases.tables import TABLES
from lexicode_registry.store.models import FORMS, LINKS, UNITS, Model
from tests.registry.store import sample
from tests.registry.store.sample import BUS, PRINT, add_form, add_word, held, versions

PEACE = PRINT + 1


@pytest.fixture(scope="module")
def three(first_release, tmp_path_factory):
    """2.0.0 needs encoder 2, adds a word, changes a band and withdraws the forms. 3.0.0 brings them back."""
    content = sample.tables()
    content[r.Unit, "vi"].append(r.Unit(PEACE, "phrase", "hòa bình", 1, "active", 50, 0, "sample"))
    content[r.Unit, "en"][0] = content[r.Unit, "en"][0]._replace(zipf=9)
    second = sample.written(tmp_path_factory.mktemp("second"), "2.0.0", content | {(r.Form, "en"): []}, encoder=2)
    return first_release, second, sample.written(tmp_path_factory.mktemp("third"), "3.0.0", content, encoder=2)


@pytest.fixture
def opened(three, bundle, monkeypatch):
    bundle(*three)

    def open_(registry, **options):
        monkeypatch.setenv("DATABASE_URL", registry.url)
        with open_registry(**options):
            return registry

    return open_


def every_row(registry):
    with registry.reading() as connection:
        return {table.name: set(connection.execute(select(table.sql))) for table in TABLES}


def test_a_new_registry_is_as_if_it_had_loaded_each_release_in_turn(new_registry, opened, three, tmp_path):
    seeded, stepwise = opened(new_registry()), new_registry()
    for release in three:
        releases.load(stepwise, release)
        assert releases.export_release(seeded, release.version, tmp_path / release.version).digest == release.digest
    assert every_row(seeded) == every_row(stepwise)
    with seeded.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Model.metadata) == []
    with pytest.raises(IntegrityError, match="only accumulate"), seeded.writing() as connection:
        connection.execute(delete(UNITS))


def test_a_registry_can_start_at_an_earlier_release(new_registry, opened, monkeypatch):
    monkeypatch.setenv("LEXICODE_SEED", "2.0.0")
    assert versions(opened(new_registry())) == ["1.0.0", "2.0.0"]
    monkeypatch.setenv("LEXICODE_SEED", "2")
    with pytest.raises(RegistryError, match=r"one of 1\.0\.0, 2\.0\.0, 3\.0\.0"):
        opened(new_registry())


def test_a_mirror_moves_up_only_when_asked_and_with_its_own_words(mirror, opened, three, tmp_path):
    own, twin = add_word(mirror, "tuk"), add_word(mirror, "hoà bình", language="vi", kind="phrase")
    add_form(mirror, own, 0, "tuks")
    before = releases.cut(mirror)
    with opened(mirror).reading() as connection:
        assert newer_bundled(connection) == ["2.0.0", "3.0.0"]

    assert [loaded.version for loaded in load_in_turn(mirror, three[-1], print)] == ["2.0.0", "3.0.0"]
    assert {(own, "active"), (twin, "deprecated")} <= held(mirror, UNITS.c.id, UNITS.c.status)
    assert (twin, "successor", PEACE) in held(mirror, LINKS.c.unit, LINKS.c.relation, LINKS.c.target)
    assert "tuks" in held(mirror, FORMS.c.text)
    after = releases.cut(mirror)
    exported = [releases.export_release(mirror, made.version, tmp_path / made.version) for made in (before, after)]
    assert [(release.version, release.encoder) for release in exported] == [
        ("1.0.0+mirror.1", 1),
        ("3.0.0+mirror.1", 2),
    ]


def test_a_root_moves_up_with_its_changes_unless_it_has_given_out_ids(root, opened, three):
    add_form(root, BUS, 1, "busses")
    releases.load(root, three[1])
    assert held(root, FORMS.c.text) == {"busses"}
    add_word(root, "tram")
    with pytest.raises(RegistryError, match="ids or releases of its own"):
        releases.load(root, three[2])
