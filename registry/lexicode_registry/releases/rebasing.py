"""Moving a mirror to a newer standard release, in one transaction.

`adopt` sets the mirror's own changes aside and makes the draft exactly the new release, so that it can be sealed and
read as the root reads it. `replay` then makes those changes again in the next draft.
"""

from collections.abc import Callable

from sqlalchemy import Connection, text

from lexicode.errors import RegistryError
from lexicode.formats import ids
from lexicode.formats.release import Release
from lexicode_registry.releases.tables import TABLES, Table, copy_in
from lexicode_registry.releases.versions import Published
from lexicode_registry.store.models import OPEN

_PRIVATE = ids.REGISTRY_PRIVATE.start
_IDENTITY = "kind, language, text, homograph"


def adopt(connection: Connection, release: Release, base: Published | None, progress: Callable[[str], None]) -> None:
    epoch = base.epoch if base else 0
    for table in TABLES:
        progress(f"Reading {table.name}")
        _stage(connection, f"new_{table.name}", f"SELECT {_columns(table)} FROM {table.name} LIMIT 0")
        copy_in(connection, release, table, f"new_{table.name}")
        connection.execute(text(f"ANALYZE new_{table.name}"))
    if base:
        _check_stability(connection, release, base)
    for table in TABLES:
        progress(f"Updating {table.name}")
        name, columns = table.name, _columns(table)
        ours = f"SELECT {columns} FROM {name} WHERE until = {OPEN} AND since > {epoch}"
        replaced = f"SELECT {columns} FROM {name} WHERE until <> {OPEN} AND since <= {epoch} AND until > {epoch}"
        _stage(connection, f"added_{name}", f"{ours} EXCEPT {replaced}")
        _stage(connection, f"removed_{name}", f"{replaced} EXCEPT {ours}")
        same = _same(table, "t", "n")
        for statement in (
            f"DELETE FROM {name} t WHERE until = {OPEN} AND NOT EXISTS (SELECT FROM new_{name} n WHERE {same})",
            f"INSERT INTO {name} ({columns}) SELECT * FROM new_{name} n "
            f"WHERE NOT EXISTS (SELECT FROM {name} t WHERE until = {OPEN} AND {same})",
        ):
            connection.execute(text(statement))
    connection.execute(text(_DROP_ANALYSES), {"base": epoch})


def _check_stability(connection: Connection, release: Release, base: Published) -> None:
    held = f"since <= {base.epoch} AND until > {base.epoch}"
    spans = "SELECT unnest(range_agg(int4range(first, last, '[]'))) AS span FROM new_characters"
    losses = (
        f"SELECT 'the unit ' || written(id) FROM (SELECT id, {_IDENTITY} FROM units WHERE {held} "
        f"EXCEPT SELECT id, {_IDENTITY} FROM new_units) lost ORDER BY id",
        f"SELECT 'the character ' || written(first) FROM characters WHERE {held} "
        f"AND NOT EXISTS (SELECT FROM ({spans}) s WHERE span @> int4range(first, last, '[]'))",
        "SELECT format('the %s value %s of %s', dimension, value, language) FROM "
        f"(SELECT dimension, value, language FROM modifier_values WHERE {held} "
        "EXCEPT SELECT * FROM new_modifier_values) lost",
    )
    for query in losses:
        if lost := connection.scalar(text(f"{query} LIMIT 1")):
            raise RegistryError(
                f"release {release.version} drops or changes {lost}, which {base.version} published; "
                "check that it comes from the same root"
            )


def replay(connection: Connection) -> None:
    """Where both sides changed one fact, the root's version stands, but withdrawals and deprecations are kept."""
    connection.execute(text(_DROP_CYCLES))
    for table in TABLES:
        name, columns = table.name, _columns(table)
        for statement in (
            f"DELETE FROM {name} t USING removed_{name} r WHERE t.until = {OPEN} AND {_same(table, 't', 'r')}",
            f"INSERT INTO {name} ({columns}) SELECT * FROM added_{name} "
            f"ON CONFLICT ({', '.join(table.key)}, until) DO NOTHING",
        ):
            connection.execute(text(statement))
    for statement in (_KEEP_WITHDRAWALS, _KEEP_DEPRECATIONS, _RENUMBER_VARIANTS, _DROP_REPEATED_FORMS):
        connection.execute(text(statement))


# A word's components are one fact: parts from each side would not spell it.
_DROP_ANALYSES = """
    WITH ours AS (
        SELECT unit FROM (TABLE added_links UNION ALL TABLE removed_links) l WHERE relation = 'component'
    ), before AS (
        SELECT unit, position, target FROM links
        WHERE relation = 'component' AND unit IN (TABLE ours) AND since <= :base AND until > :base
    ), after AS (
        SELECT unit, position, target FROM new_links WHERE relation = 'component' AND unit IN (TABLE ours)
    ), contested AS (
        SELECT unit FROM ((TABLE before EXCEPT TABLE after) UNION (TABLE after EXCEPT TABLE before)) changed
    ), dropped AS (
        DELETE FROM added_links WHERE relation = 'component' AND unit IN (TABLE contested)
    )
    DELETE FROM removed_links WHERE relation = 'component' AND unit IN (TABLE contested)
"""
# If the two sides merged the same units in opposite directions, the mirror's merge is undone.
_DROP_CYCLES = f"""
    WITH RECURSIVE successors AS (
        SELECT unit, target FROM (TABLE new_links UNION ALL TABLE added_links) l WHERE relation = 'successor'
    ), reached (origin, unit) AS (
        SELECT unit, target FROM added_links WHERE relation = 'successor' AND unit < {_PRIVATE}
        UNION SELECT origin, target FROM reached JOIN successors USING (unit)
    ), undone AS (
        DELETE FROM added_links l USING reached r
        WHERE r.origin = r.unit AND l.unit = r.origin AND l.relation = 'successor' RETURNING l.unit
    )
    UPDATE added_units a SET status = n.status FROM new_units n WHERE a.id = n.id AND a.id IN (TABLE undone)
"""
_KEEP_DEPRECATIONS = f"""
    UPDATE units u SET status = 'deprecated' FROM added_units a
    WHERE u.id = a.id AND u.until = {OPEN} AND a.status = 'deprecated'
"""
# A new frequency from the root does not bring back a form that the mirror found wrong.
_KEEP_WITHDRAWALS = f"""
    DELETE FROM forms f USING (
        SELECT unit, inflection, text FROM removed_forms EXCEPT SELECT unit, inflection, text FROM added_forms
    ) r WHERE (f.unit, f.inflection, f.text, f.until) = (r.unit, r.inflection, r.text, {OPEN})
"""
# The root may have given a variant's number to another spelling.
_RENUMBER_VARIANTS = f"""
    INSERT INTO forms (unit, inflection, variant, text, zipf, rank, source)
    SELECT unit, inflection,
        (SELECT max(variant) FROM forms f WHERE (f.unit, f.inflection) = (a.unit, a.inflection))
            + row_number() OVER (PARTITION BY unit, inflection ORDER BY variant),
        text, zipf, rank, source
    FROM added_forms a WHERE NOT EXISTS (
        SELECT FROM forms f WHERE (f.unit, f.inflection, f.text, f.until) = (a.unit, a.inflection, a.text, {OPEN}))
"""
# Or it may have given the same spelling another number.
_DROP_REPEATED_FORMS = f"""
    DELETE FROM forms f USING added_forms a JOIN new_forms n USING (unit, inflection, text)
    WHERE (f.unit, f.inflection, f.variant, f.text, f.until) = (a.unit, a.inflection, a.variant, a.text, {OPEN})
    AND n.variant <> a.variant
"""


def _stage(connection: Connection, name: str, query: str) -> None:
    connection.execute(text(f"CREATE TEMPORARY TABLE {name} ON COMMIT DROP AS {query}"))
    connection.execute(text(f"ANALYZE {name}"))


def _columns(table: Table) -> str:
    return ", ".join(table.columns)


def _same(table: Table, left: str, right: str) -> str:
    # A search key is no part of a fact, and may differ between versions of its library.
    return " AND ".join(f"{left}.{column} = {right}.{column}" for column in table.columns if column != '"key"')
