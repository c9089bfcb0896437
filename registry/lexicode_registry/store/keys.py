"""The search key: a spelling as someone would type it with only Latin letters. It is never part of an identity.

The keys of forms are hints with no history: a search goes on from a spelling to the forms that have it in the state
being read. A spelling of plain letters and digits is its own key, and needs no row.
"""

import itertools
import re
import string
import unicodedata
from collections.abc import Iterable, Sequence

import regex
from sqlalchemy import Connection, exists, select, text
from unidecode import unidecode

from lexicode_registry.store.database import driver
from lexicode_registry.store.models import FORM_KEYS

MAX_KEY = 100

_INDIC = "".join(map(chr, range(0x900, 0xE00)))
# Left out of words, so that `night-bus` finds `night bus`, and `zhongguo` what Unidecode spells `Zhong Guo`.
_UNTYPED = str.maketrans("", "", " \t\n\r-'`")
# No spelling holds it, so many can be joined with it and turned into keys as one text.
_SEPARATOR = "\0"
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


def _indic(*categories: str) -> str:
    """The Indic letters of these syllabic categories, as a class for `re`, which is quicker than `regex`."""
    return f"[{''.join(letter for name in categories for letter in regex.findall(rf'[[:InSC={name}:]]', _INDIC))}]"


# Unidecode spells an Indic consonant without the vowel that it carries unless a sign says otherwise.
_INHERENT_VOWEL = re.compile(
    f"({_indic('Consonant')}{_indic('Nukta')}?+)(?![\u200c\u200d]?{_indic('Vowel_Dependent', 'Virama', 'Pure_Killer')})"
)


class _InLatin(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met."""

    def __missing__(self, code_point: int) -> str:
        latin = unidecode(chr(code_point)).lower().translate(_UNTYPED)
        # Unidecode doubles a letter for an Indic long vowel or retroflex, which few people do.
        if chr(code_point) in _INDIC:
            latin = "".join(letter for letter, _ in itertools.groupby(latin))
        return self.setdefault(code_point, latin)


_IN_LATIN = _InLatin()


def search_key(text: str) -> str:
    return search_keys([text.replace(_SEPARATOR, "\ufffd")])[0]


def search_keys(spellings: Sequence[str]) -> list[str]:
    """The keys of a whole column, many times quicker than one by one."""
    if not spellings:
        return []
    first, *rest = _INHERENT_VOWEL.split(unicodedata.normalize("NFC", _SEPARATOR.join(spellings)))
    rest[::2] = (consonant + "a" for consonant in rest[::2])
    keys = (first + "".join(rest)).translate(_IN_LATIN).split(_SEPARATOR)
    return [
        (key if key.isalnum() or any(map(str.isalnum, key)) else text)[:MAX_KEY]
        for key, text in zip(keys, spellings, strict=True)
    ]


def swaps(key: str) -> list[str]:
    return [key[:cut] + key[cut + 1] + key[cut] + key[cut + 2 :] for cut in range(len(key) - 1)]


def neighbours(key: str) -> list[str]:
    """Every key one slip away: a letter dropped, added or mistyped, or two swapped."""
    found = set(swaps(key))
    for head, tail in ((key[:cut], key[cut:]) for cut in range(len(key) + 1)):
        found.add(head + tail[1:])
        found |= {head + letter + rest for letter in string.ascii_lowercase for rest in (tail, tail[1:])}
    return sorted(found - {key, ""})


def add_forms(connection: Connection, spellings: Iterable[str]) -> None:
    """For forms that are being written."""
    if listed := [spelling for spelling in set(spellings) if not (spelling.isascii() and spelling.isalnum())]:
        driver(connection).execute(_ADD, {"keys": search_keys(listed), "spellings": listed}, prepare=False)


def add_loaded_forms(connection: Connection, forms: str = "forms") -> None:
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
