"""How a language writes its words: the rules of orthographies.toml, compiled for one language at a time."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import regex

from lexicode.words.tags import describe

# Ligatures, presentation forms of Arabic and Hebrew, and letters of another width.
_COMPATIBLE = (
    "[\u0132\u0133\u013f\u0140\u01c4-\u01cc\ufb00-\ufdef\ufe70-\ufefc"
    "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f]+"
)
_TATWEEL = "(?<=[\u0620-\u06d3])\u0640+(?=[\u0620-\u063f\u0641-\u06d3])"
_SINHALA_JOINERS = re.compile("(?<=[\u0d80-\u0dff])[\u200c\u200d]+")
_SINHALA_VIRAMA = "\u0dca"

_LATIN, _CYRILLIC = "aceijopsxyABCEHIJKMOPSTXæÆăĕçÇëïöÿə", "асеіјорѕхуАВСЕНІЈКМОРЅТХӕӔӑӗҫҪёїӧӱә"
_GREEK, _FOR_GREEK = "εο", "ɛo"
_LOOK_ALIKES = {
    "Cyrl": str.maketrans(_LATIN, _CYRILLIC),
    "Latn": str.maketrans(_CYRILLIC + _GREEK, _LATIN + _FOR_GREEK),
}
_FROM_GREEK = str.maketrans(_GREEK, _FOR_GREEK)
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
TWO_ALPHABETS = regex.compile(
    rf"\p{{Latin}}\p{{M}}*[\p{{Cyrillic}}{_GREEK}]|[\p{{Cyrillic}}{_GREEK}]\p{{M}}*\p{{Latin}}"
)
_MARKED_LATIN = regex.compile(r"(?V1)[\p{Latin}--\p{ASCII}]")
_FOR_PALOCHKA = re.compile("(?<=[а-яА-Я])[Il1І]|^[IІ](?=[а-я])")


@cache
def _rules() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("orthographies.toml").read_text("utf-8"))


@cache
def _alphabets() -> dict[str, str]:
    lines = files(__package__).joinpath("alphabets.tsv").read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def _any_of(texts: list[str]) -> str:
    return "|".join(map(re.escape, texts))


class Orthography:
    def __init__(self, tag: str) -> None:
        language, *subtags = tag.split("-")

        def rules(name: str) -> list[dict[str, Any]]:
            return [rule for rule in _rules()[name] if language in rule.get("languages", [language])]

        self.scripts = describe(tag).scripts.split()
        self.phonetic = "fonipa" in subtags
        # The languages with two-letter codes have settled spellings, in which no colon or raised figure is a letter.
        self.settled = len(language) == 2 and not self.phonetic
        self.signs = {sign for sign, languages in _rules()["signs"].items() if language in languages}
        self._right = {wrong: right for rule in rules("encoding") for wrong, right in rule["replace"].items()}
        self._wrong = re.compile(f"{_any_of(list(self._right))}|{_COMPATIBLE}|{_TATWEEL}")
        self._alike = {one: other for rule in rules("alike") for one, other in rule["replace"].items()}
        self._unlike = re.compile(_any_of(list(self._alike)))
        varying = {*self._alike, *self._alike.values(), *self._right.values(), _SINHALA_VIRAMA, "\u200d"}
        self._varying = re.compile(_any_of(sorted(varying)))
        self._alphabet = frozenset(_alphabets().get(tag, ""))
        unwritten = [] if self.phonetic else rules("unwritten")
        self._unwritten = [regex.compile(rule["marks"]) for rule in unwritten if not rule.get("dictionaries_only")]
        self._added_by_dictionaries = [regex.compile(rule["marks"]) for rule in unwritten]

    def foreign_letters(self, text: str) -> list[str]:
        """Its Latin letters that the language does not use even in loan words, as a wrong encoding gives them.

        A name may be spelled in any language, so the letters of a capitalized word are not in doubt.
        """
        if not self._alphabet or text.isascii() or text.istitle():
            return []
        return sorted(set(_MARKED_LATIN.findall(text.lower())) - self._alphabet)

    def recoded(self, text: str) -> str:
        """Composed text in the right one of its encodings."""
        while self._wrong.search(text):
            right = unicodedata.normalize("NFC", self._wrong.sub(self._corrected, text))
            if right == text:
                break
            text = right
        return text

    def _corrected(self, wrong: re.Match[str]) -> str:
        return self._right.get(wrong[0]) or unicodedata.normalize("NFKC", wrong[0]).replace("\u0640", "")

    def in_one_alphabet(self, text: str) -> str:
        """With the language's own letters for those of another alphabet that look the same."""
        if "palochka" in self.signs:
            text = _FOR_PALOCHKA.sub("Ӏ", text)
        table = next((_LOOK_ALIKES[script] for script in self.scripts if script in _LOOK_ALIKES), _FROM_GREEK)
        if not TWO_ALPHABETS.search(text):
            return text

        def mended(letters: regex.Match[str]) -> str:
            own = letters[0].translate(table)
            return own if TWO_ALPHABETS.search(letters[0]) and not TWO_ALPHABETS.search(own) else letters[0]

        return _LETTERS.sub(mended, text)

    def unmarked(self, text: str, *, from_dictionary: bool = False) -> str:
        """Without the marks of stress, length and vowels that the language does not write."""
        for marks in self._added_by_dictionaries if from_dictionary else self._unwritten:
            bare, removed = marks.subn("", unicodedata.normalize("NFD", text))
            if removed:
                text = unicodedata.normalize("NFC", bare)
        return text

    def key(self, text: str) -> str:
        text = self.recoded(_SINHALA_JOINERS.sub("", unicodedata.normalize("NFC", text)))
        return self._unlike.sub(lambda found: self._alike[found[0]], text)

    def may_vary(self, text: str) -> bool:
        """Whether another spelling could have the same key."""
        return bool(self._varying.search(text))


@lru_cache(maxsize=4096)
def orthography(language: str) -> Orthography:
    return Orthography(language)


def matching_key(text: str, language: str) -> str:
    """What the encodings of one spelling share: `l'eau` and `l’eau`, `hoà` and `hòa`. It is not itself a spelling."""
    return text if text.isascii() else orthography(language).key(text)
