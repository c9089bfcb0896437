"""Units with all that is said of them, as a stream."""

from collections.abc import Iterator, Sequence
from typing import Any

from psycopg.rows import dict_row
from sqlalchemy import Connection, exists, select

from lexicode.errors import InputError
from lexicode.formats import records
from lexicode.words.tags import resolve_language
from lexicode_registry.store import models
from lexicode_registry.store.database import driver

Json = dict[str, Any]

_FACTS = {
    "forms": records.Form._fields,
    "links": records.Link._fields,
    "identifiers": records.Identifier._fields,
    "notes": records.Note._fields,
}


def held_language(connection: Connection, language: str | None, epoch: int | None) -> str | None:
    if not language:
        return None
    held = connection.scalars(select(models.LANGUAGES.c.tag).where(models.in_epoch(models.LANGUAGES, epoch))).all()
    tag = resolve_language(language, [*held, records.NO_LANGUAGE, records.CODE], "the registry")
    if connection.scalar(select(exists().where(models.UNITS.c.language == tag, models.in_epoch(models.UNITS, epoch)))):
        return tag
    raise InputError(f"the registry has no units of the language {language}; choose another, or import some")


def units(
    connection: Connection,
    language: str | None,
    epoch: int | None,
    kinds: Sequence[str],
    among: list[int] | None = None,
) -> Iterator[Json]:
    """In order of language and id. Each has the columns of `records.Unit`, its language, and a list for each table."""
    holds = f"until = {models.OPEN}" if epoch is None else f"since <= {epoch} AND until > {epoch}"
    lists = [
        f"""(SELECT coalesce(json_agg(fact ORDER BY fact), '[]')
             FROM (SELECT {", ".join(columns[1:])} FROM {table} WHERE unit = u.id AND {holds}) fact) AS {table}"""
        for table, columns in _FACTS.items()
    ]
    query = f"""SELECT language, {", ".join([*records.Unit._fields, *lists])} FROM units u
        WHERE {holds} AND kind = ANY(%s) AND language = coalesce(%s, language)
        {"" if among is None else "AND id = ANY(%s)"} ORDER BY language, id"""
    with driver(connection).cursor("exported", row_factory=dict_row) as cursor:
        cursor.itersize = 2_000
        yield from cursor.execute(query, (list(kinds), language, *([] if among is None else [among])))
