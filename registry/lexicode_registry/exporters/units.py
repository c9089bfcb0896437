"""Units with all that is said of them, as a stream, and the file that they go to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from psycopg.rows import dict_row
from sqlalchemy import Connection, exists, select

from lexicode.errors import InputError
from lexicode.formats import records
from lexicode.support.files import replacing
from lexicode_registry.catalogue.languages import canonical_tag
from lexicode_registry.importers.resource import OPENERS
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
    tag = language and canonical_tag(language)
    if tag and not connection.scalar(select(exists().where(models.Unit.language == tag, models.Unit.holds(epoch)))):
        raise InputError(f"the registry has no units of the language {tag}; choose another, or import some")
    return tag or None


def sources(connection: Connection, epoch: int | None) -> list[records.Source]:
    columns = (getattr(models.Source, name) for name in records.Source._fields)
    return sorted(
        records.Source(*row) for row in connection.execute(select(*columns).where(models.Source.holds(epoch)))
    )


def units(connection: Connection, language: str | None, epoch: int | None, kinds: Sequence[str]) -> Iterator[Json]:
    """In order of language and id. Each has the columns of `records.Unit`, its language, and a list for each table."""
    holds = f"until = {models.OPEN}" if epoch is None else f"since <= {epoch} AND until > {epoch}"
    lists = [
        f"""(SELECT coalesce(json_agg(fact ORDER BY fact), '[]')
             FROM (SELECT {", ".join(columns[1:])} FROM {table} WHERE unit = u.id AND {holds}) fact) AS {table}"""
        for table, columns in _FACTS.items()
    ]
    query = f"""SELECT language, {", ".join([*records.Unit._fields, *lists])} FROM units u
        WHERE {holds} AND kind = ANY(%s) AND language = coalesce(%s, language) ORDER BY language, id"""
    with driver(connection).cursor("exported", row_factory=dict_row) as cursor:
        cursor.itersize = 2_000
        yield from cursor.execute(query, (list(kinds), language))


@contextmanager
def output(path: Path) -> Iterator[IO[str]]:
    opener = OPENERS.get(path.suffix.lower(), open)
    with replacing(path) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
        yield file
