"""The search keys of forms' spellings.

They are hints with no history: a search goes on from a spelling to the forms that have it in the state being read.
A spelling of plain letters and digits is its own key, and needs no row.
"""

from collections.abc import Iterable

from sqlalchemy import Connection, exists, select, text

from lexicode_registry.store.database import driver
from lexicode_registry.store.keys import search_keys
from lexicode_registry.store.models import FORM_KEYS

_UNKEYED = r"""
SELECT string_agg(text, E'\n') FROM (
    SELECT text, unit FROM {} f WHERE (text COLLATE "C") ~ '[^A-Za-z0-9]'
        AND NOT EXISTS (SELECT FROM form_keys k WHERE k.spelling = f.text)
) unkeyed GROUP BY unit / 4096
"""
# With NOT EXISTS, Postgres would scan a table that it takes for empty once for each row, while that table grows.
_ADD = """
INSERT INTO form_keys SELECT * FROM unnest(%(keys)b::text[], %(spellings)b::text[])
EXCEPT SELECT key, spelling FROM form_keys WHERE key = ANY(%(keys)b::text[])
"""


def add(connection: Connection, spellings: Iterable[str]) -> None:
    """For forms that are being written."""
    if listed := [spelling for spelling in set(spellings) if not (spelling.isascii() and spelling.isalnum())]:
        driver(connection).execute(_ADD, {"keys": search_keys(listed), "spellings": listed}, prepare=False)


def add_loaded(connection: Connection, forms: str = "forms") -> None:
    """For all rows of the table `forms` that lack a key, as after a release has been loaded."""
    # Building the index at the end is several times faster, but would stop a serving registry's searches.
    rebuilt = () if connection.scalar(select(exists().select_from(FORM_KEYS))) else FORM_KEYS.indexes
    blocks = [block for (block,) in driver(connection).execute(_UNKEYED.format(forms))]
    for index in rebuilt:
        index.drop(connection)
    with driver(connection).cursor().copy("COPY form_keys FROM STDIN") as copy:
        for block in blocks:
            # Control characters, which no contributed form has, would end a field of COPY.
            spellings = list(set(block.replace("\t", " ").replace("\r", " ").split("\n")))
            lines = "\n".join(map("\t".join, zip(search_keys(spellings), spellings, strict=True)))
            copy.write(lines.replace("\\", "\\\\") + "\n")
    for index in rebuilt:
        index.create(connection)
    connection.execute(text("ANALYZE form_keys"))
