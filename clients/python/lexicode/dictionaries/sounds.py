"""Finds the words of one language that sound like a name or a loan in another's script: `ਲੰਡਨ` and `London`.

A letter's sound is read from its Unicode name, which never changes, so no script needs a table.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache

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
    (re.compile(written), spoken)
    for written, spoken in (
        ("ph", "f"), ("[ts]ion", "son"), ("ture", "sar"), ("ch(?=[rln])", "k"), ("t?ch|sh|c(?=[eiy])", "s"),
        ("g(?=e$|[ei][^rt]|y)", "j"), ("gh(?=t|$)", ""), ("[cq]", "k"), ("x", "ks"), ("(?<=[^aeiou])h", ""), ("y", "i"),
        ("(?<=[aeiou])w", "u"), ("w", "v"), ("ee", "i"), ("oo", "u"), (r"(.)\1+", r"\1"), ("m(?=[pb])", "n"),
    )
]  # fmt: skip
# Scripts draw the lines between these consonants differently.
_SKELETON = str.maketrans("bfdgzj", "pptkss", "aeiouhv")
_LEAST_LIKENESS, _LONGEST_ENDING = 0.72, 3


@cache
def _sound(character: str) -> str:
    if character.isascii():
        return character if character.isalpha() else ""
    name = unicodedata.name(character, "")
    found = _LETTER.search(name.replace("ALPAPRAANA ", "").replace("MAHAAPRAANA ", ""))
    if not found or found[1] in _SILENT:
        return ""
    if found[1] in _NAMED and not name.startswith("ETHIOPIC"):
        return _NAMED[found[1]]
    consonants, vowels = re.findall("([^aeiou]*)([aeiou]*)", found[1].lower())[0]
    has_vowel = not consonants or "SYLLABLE" in name or "KANA" in name
    return consonants + vowels[:1] * has_vowel


def spoken(word: str) -> str:
    text = "".join(map(_sound, unicodedata.normalize("NFD", word.lower())))
    for written, sound in _SPOKEN:
        text = written.sub(sound, text)
    return text


class SoundAlikes:
    def __init__(self, words: Iterable[tuple[str, int]]) -> None:
        """Each of `words` comes with its band."""
        self._by_skeleton = defaultdict(list)
        for word, band in words:
            if word.isalpha() and len(skeleton := (sound := spoken(word)).translate(_SKELETON)) > 1:
                self._by_skeleton[skeleton].append((word, sound, band))

    def of(self, word: str, most: int) -> list[str]:
        """The likest first. The word may have an ending of its own language."""
        sound, found = spoken(word), []
        skeleton = sound.translate(_SKELETON)
        for cut in range(min(_LONGEST_ENDING, len(skeleton) - 3) + 1 if len(skeleton) > 2 else 1):
            for alike, its, band in self._by_skeleton.get(skeleton[: len(skeleton) - cut], ()):
                likeness = _likeness(sound[: len(its) + 1] if cut else sound, its) - 0.06 * cut
                if likeness >= _LEAST_LIKENESS:
                    found.append((-likeness - band / 300, alike))
        return [alike for _, alike in sorted(found)[:most]]


def _likeness(one: str, two: str) -> float:
    """Consonants count most, since many scripts leave vowels out."""
    consonants = (re.sub("[aeiou]", "", each) for each in (one, two))
    return (SequenceMatcher(None, one, two).ratio() + SequenceMatcher(None, *consonants).ratio()) / 2
