"""The search key: a spelling as someone would type it with only Latin letters. It is never part of an identity."""

import itertools
import re
import string
import unicodedata
from collections.abc import Sequence

import regex
from unidecode import unidecode

MAX_KEY = 100

_INDIC = "".join(map(chr, range(0x900, 0xE00)))
# Left out of words, so that `night-bus` finds `night bus`, and `zhongguo` what Unidecode spells `Zhong Guo`.
_UNTYPED = str.maketrans("", "", " \t\n\r-'`")
# No spelling holds it, so many can be joined with it and turned into keys as one text.
_SEPARATOR = "\0"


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
