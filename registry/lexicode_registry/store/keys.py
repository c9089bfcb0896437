"""The search key: a spelling as someone would type it with only Latin letters. It is never part of an identity."""

import itertools
import string
import unicodedata
from functools import lru_cache

import regex
from unidecode import unidecode

MAX_KEY = 100

_INDIC = r"[\u0900-\u0dff]"
# Unidecode spells an Indic consonant without the vowel that it carries unless a sign says otherwise.
_INHERENT_VOWEL = regex.compile(
    rf"(?={_INDIC})"
    r"\p{InSC=Consonant}\p{InSC=Nukta}?+"
    r"(?![\u200c\u200d]?[\p{InSC=Vowel_Dependent}\p{InSC=Virama}\p{InSC=Pure_Killer}])",
)
# Left out of words, so that `night-bus` finds `night bus`, and `zhongguo` what Unidecode spells `Zhong Guo`.
_UNTYPED = str.maketrans("", "", " \t\n\r-'`\0")


def search_key(text: str) -> str:
    latin = text
    if not text.isascii():
        latin = "".join(map(_in_latin, _INHERENT_VOWEL.sub(_with_vowel, unicodedata.normalize("NFC", text))))
    key = latin.lower().translate(_UNTYPED)
    return (key if any(map(str.isalnum, key)) else text)[:MAX_KEY]


def neighbours(key: str) -> list[str]:
    """Every key one slip away: a letter dropped, added or mistyped, or two swapped."""
    found = set()
    for head, tail in ((key[:cut], key[cut:]) for cut in range(len(key) + 1)):
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in string.ascii_lowercase for rest in (tail, tail[1:])}
    return sorted(found - {key, ""})


def _with_vowel(consonant: regex.Match[str]) -> str:
    return consonant[0] + "a"


@lru_cache(maxsize=1 << 16)
def _in_latin(character: str) -> str:
    latin = unidecode(character).lower()
    # Unidecode doubles a letter for an Indic long vowel or retroflex, which few people do.
    return "".join(letter for letter, _ in itertools.groupby(latin)) if regex.match(_INDIC, character) else latin
