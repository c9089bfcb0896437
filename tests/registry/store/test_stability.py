"""The database itself enforces the policy, so these tests speak SQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, inspect, text
from sqlalchemy.exc import IntegrityError

from lexicode.errors import RegistryError
from lexicode.formats import ids
from lexicode_registry import releases
from lexicode_registry.admin.startup import become_root
from lexicode_registry.store.database import Registry
from lexicode_registry.store.models import FORMS, OPEN, UNITS, Model
from tests.registry.store.sample import BUS, DOG, OMNIBUS, PRINT, add_form, add_word, change_unit, held


def unit(number, kind="lemma", language="en", spelling="tram", source="sample"):
    values = f"{number}, '{kind}', '{language}', '{spelling}', 'active', '{source}', ''"
    return f"INSERT INTO units (id, kind, language, text, status, source, key) VALUES ({values})"


def successor(old, new):
    return f"INSERT INTO links VALUES ({old}, 'successor', 1, {new}, 'sample')"


FREE = PRINT + 1
FORBIDDEN = {
    f"DELETE FROM units WHERE id = {BUS}": "only accumulate",
    "DELETE FROM sources": "only accumulate",
    "DELETE FROM languages": "only accumulate",
    "DELETE FROM modifier_values": "only accumulate",
    "TRUNCATE forms": "published facts",
    f"UPDATE units SET id = {FREE} WHERE id = {BUS}": "identity never changes",
    f"UPDATE units SET text = 'Bus' WHERE id = {BUS}": "identity never changes",
    f"UPDATE units SET kind = 'phrase' WHERE id = {BUS}": "identity never changes",
    f"UPDATE units SET language = 'vi' WHERE id = {BUS}": "identity never changes",
    f"UPDATE units SET homograph = 2 WHERE id = {BUS}": "identity never changes",
    "UPDATE modifier_values SET value = 'N'": "identity never changes",
    f"UPDATE units SET until = 2 WHERE id = {BUS}": "by deleting it",
    f"UPDATE units SET zipf = 1 WHERE id = {DOG} AND until <> {OPEN}": "never changes",
    f"DELETE FROM forms WHERE text = 'dogs'; DELETE FROM forms WHERE until <> {OPEN}": "never changes",
    f"INSERT INTO notes (unit, field, text, source, since) VALUES ({DOG}, 'gloss', 'x', 'sample', 1)": "to the draft",
    unit(BUS): "units_pkey",
    unit(FREE, spelling="bus"): "units_identity",
    unit(97): "units_range",
    unit(ids.PROJECT_PRIVATE[0]): "units_range",
    unit(ids.REGISTRY_PRIVATE[0]): "outside the range",
    unit(FREE, kind="group"): "units_language",
    unit(FREE, language="fr"): "language fr, which does not exist",
    unit(FREE, source="hearsay"): "source hearsay, which does not exist",
    successor(BUS, FREE): "which does not exist",
    successor(BUS, BUS): "links_other",
    f"{successor(BUS, DOG)}; {successor(DOG, OMNIBUS)}": "its own successor",
    "UPDATE forms SET text = 'busses' WHERE text = 'buses'": "variant number",
    f"DELETE FROM forms; INSERT INTO forms VALUES ({BUS}, 'N;PL', 0, 'busses', 0, 0, 'sample')": "variant number",
    "UPDATE releases SET digest = ''": "never changes",
    "DELETE FROM members": "never changes",
    "DELETE FROM manifests": "never changes",
    "INSERT INTO releases VALUES (2, '1.1.0', '', '')": "only a sealed epoch",
    "UPDATE state SET draft = 3; INSERT INTO releases VALUES (2, '1.0.0+a.1', '', '')": "names its releases",
    "UPDATE state SET draft = 1": "never reopened",
    "UPDATE state SET root = false": "stays the root",
}


def test_the_database_refuses_what_the_policy_forbids(root, subtests):
    change_unit(root, DOG, zipf=50)
    for statement, reason in FORBIDDEN.items():
        with subtests.test(statement), root.engine.connect() as connection, pytest.raises(IntegrityError, match=reason):
            connection.execute(text(statement))


def test_a_mirror_cannot_mint_or_repeat_a_standard_unit(mirror):
    with pytest.raises(IntegrityError, match="outside the range"):
        add_word(mirror, "tram", id=FREE)
    with pytest.raises(IntegrityError, match=r"already exists as L\+200000"):
        add_word(mirror, "bus")


def test_each_role_mints_in_order_in_its_own_range(root, mirror):
    assert [add_word(root, word) for word in ("tram", "van")] == [FREE, FREE + 1]
    assert [add_word(mirror, word) for word in ("tram", "van")] == list(ids.REGISTRY_PRIVATE[:2])


def test_writers_at_once_never_share_an_id(root):
    with ThreadPoolExecutor(8) as pool:
        minted = list(pool.map(add_word, [root] * 40, map("word{}".format, range(40))))
    assert sorted(minted) == list(range(FREE, FREE + 40))


def test_a_mirror_with_units_of_its_own_cannot_become_the_root(mirror):
    add_word(mirror, "tram")
    with pytest.raises(RegistryError, match="cannot become the root; leave out --root"):
        become_root(mirror)


def test_a_withdrawn_form_can_return_under_its_number(root):
    with root.writing() as connection:
        connection.execute(text("DELETE FROM forms WHERE text = 'buses'"))
    releases.cut(root)
    add_form(root, BUS, 0, "buses")
    assert ["buses" in held(root, FORMS.c.text, version=v) for v in ("1.0.0", "1.1.0", None)] == [True, False, True]


def test_only_published_states_are_kept(root):
    for zipf in (48, 10, 20):
        change_unit(root, BUS, zipf=zipf)
    change_unit(root, DOG, zipf=51)
    with root.reading() as connection:
        rows = connection.execute(UNITS.select().where(UNITS.c.id <= DOG, UNITS.c.id >= BUS)).all()
    assert sorted((row.id, row.since, row.zipf) for row in rows) == [(BUS, 1, 48), (BUS, 2, 20), (DOG, 1, 51)]


def test_models_and_migrations_agree(registry):
    with registry.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Model.metadata) == []
        # Alembic compares neither of these.
        database = inspect(connection)
        for table in Model.metadata.tables.values():
            checks = {check.name for check in table.constraints if isinstance(check, CheckConstraint)}
            assert {check["name"] for check in database.get_check_constraints(table.name)} == checks
            assert database.get_pk_constraint(table.name)["constrained_columns"] == table.primary_key.columns.keys()


def test_a_database_of_a_newer_registry_is_refused(registry):
    with registry.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(RegistryError, match="upgrade lexicode"):
        registry.migrate()


def test_a_database_that_knows_only_ascii_letters_is_refused(postgres):
    postgres.execute("CREATE DATABASE ascii TEMPLATE template0 LOCALE 'C'")
    registry = Registry(f"{postgres.info.dsn} dbname=ascii")
    with pytest.raises(RegistryError, match="createdb"):
        registry.migrate()
    registry.close()
