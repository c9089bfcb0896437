"""Finds the words of one language that sound like a name or a loan in another's script: `ਲੰਡਨ` and `London`.

A letter's sound is read from its Unicode name, which never changes, so no script needs a table.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

# The names that do not start with their letter's sound.
_NAMED = {
    "EL": "l", "EM": "m", "EN": "n", "ER": "r", "ES": "s", "EF": "f", "ALEF": "a", "AIN": "", "ALPHA": "a", "ETA": "i",
    "EPSILON": "e", "IOTA": "i", "OMICRON": "o", "OMEGA": "o", "UPSILON": "i", "XI": "ks", "PSI": "ps", "CHI": "k",
    "WAW": "o", "YEH": "i", "HAMZA": "", "ANUSVARA": "n", "TIPPI": "n", "BINDI": "n", "CANDRABINDU": "n", "YERU": "i",
    "IE": "e", "CA": "ch", "CHA": "ch", "TCHEH": "ch", "VOCALIC R": "ri", "NGA": "n", "NYA": "n", "LLLA": "l",
}  # fmt: skip
_LETTER = re.compile(
    "(?:LETTER|SYLLABLE|CHARACTER|SIGN|CHOSEONG|JUNGSEONG|JONGSEONG) "
    "(?:(?:CHILLU|FINAL|SHORT|CANDRA|GLOTTAL|PHARYNGEAL|FARSI|SMALL) )?(VOCALIC R|[A-Z]+)"
)
_SILENT = ("VIRAMA", "NUKTA", "ADDAK", "SOFT", "HARD", "VISARGA", "AL")
# Each is applied in turn to a word in Latin letters, so that it is written nearer to how it sounds.
_SPOKEN = [
    (re.compile(written, re.MULTILINE), spoken)
    for written, spoken in (
        ("ph", "f"), ("[ts]ion", "son"), ("ture", "sar"), ("ch(?=[rln])", "k"), ("t?ch|sh|c(?=[eiy])", "s"),
        ("g(?=e$|[ei][^rt]|y)", "j"), ("gh(?=t|$)", ""), ("[cq]", "k"), ("x", "ks"), ("(?<=[^aeiou\n])h", ""),
        ("y", "i"), ("(?<=[aeiou])w", "u"), ("w", "v"), ("ee", "i"), ("oo", "u"), (r"(.)\1+", r"\1"),
        ("m(?=[pb])", "n"),
    )
]  # fmt: skip
# Scripts draw the lines between these consonants differently.
_SKELETON = str.maketrans("bfdgzj", "pptkss", "aeiouhv")
_NO_VOWELS = str.maketrans("", "", "aeiou")
_LEAST_LIKENESS, _LONGEST_ENDING, _MOST_ALIKE = 0.72, 3, 40


@cache
def _sound(character: str) -> str:
    if character.isascii():
        return character if character.isalpha() or character == "\n" else ""
    name = unicodedata.name(character, "")
    found = _LETTER.search(name.replace("ALPAPRAANA ", "").replace("MAHAAPRAANA ", ""))
    if not found or found[1] in _SILENT:
        return ""
    if found[1] in _NAMED and not name.startswith("ETHIOPIC"):
        return _NAMED[found[1]]
    consonants, vowels = re.findall("([^aeiou]*)([aeiou]*)", found[1].lower())[0]
    has_vowel = not consonants or "SYLLABLE" in name or "KANA" in name
    return str(consonants + vowels[:1] * has_vowel)


def spoken(word: str) -> str:
    text = "".join(map(_sound, unicodedata.normalize("NFD", word.lower())))
    for written, sound in _SPOKEN:
        text = written.sub(sound, text)
    return text


class SoundAlikes:
    def __init__(self, words: Iterable[tuple[str, int]]) -> None:
        """Each of `words` comes with its band."""
        self._by_skeleton: dict[str, list[tuple[str, str, str, int]]] = defaultdict(list)
        words = sorted(((word, band) for word, band in words if word.isalpha()), key=lambda each: -each[1])
        for (word, band), sound in zip(words, spoken("\n".join(word for word, _ in words)).split("\n"), strict=False):
            if len(alike := self._by_skeleton[sound.translate(_SKELETON)]) < _MOST_ALIKE:
                alike.append((word, sound, sound.translate(_NO_VOWELS), band))

    def of(self, word: str, most: int) -> list[str]:
        """The likest first. The word may have an ending of its own language."""
        sound, found = spoken(word), []
        skeleton = sound.translate(_SKELETON)
        if len(skeleton) < 2:
            return []
        for cut in range(max(min(_LONGEST_ENDING, len(skeleton) - 3), 0) + 1):
            for alike, its, its_consonants, band in self._by_skeleton.get(skeleton[: len(skeleton) - cut], ()):
                own = sound[: len(its) + 1] if cut else sound
                # Consonants count twice, since many scripts leave vowels out.
                likeness = (_shared(own, its) + _shared(own.translate(_NO_VOWELS), its_consonants)) / 2 - 0.06 * cut
                if likeness >= _LEAST_LIKENESS:
                    found.append((-likeness - band / 300, alike))
        return [alike for _, alike in sorted(found)[:most]]


def _shared(one: str, two: str) -> float:
    """The share of two texts that their longest common subsequence takes, by Hyyrö's method on bit vectors."""
    places, every = _places(one), (1 << len(one)) - 1
    unmatched = every
    for letter in two:
        matched = unmatched & places.get(letter, 0)
        unmatched = (unmatched + matched | unmatched - matched) & every
    return 2 * (len(one) - unmatched.bit_count()) / max(len(one) + len(two), 1)


@lru_cache(maxsize=64)
def _places(text: str) -> dict[str, int]:
    return {letter: sum(1 << at for at, own in enumerate(text) if own == letter) for letter in text}
