"""Adds a project's extension to the lexicon."""

from collections import defaultdict
from itertools import count

import numpy as np

from lexicode.compiler.lexicon import Lexicon, NewUnit
from lexicode.compiler.usable import USES
from lexicode.compiler.wanted import in_own_case
from lexicode.formats.extension import Extension, OwnWord
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.formats.records import KINDS
from lexicode.formats.sections import NEUTRAL
from lexicode.support.arrays import Numbers
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import CHARACTER, GROUP, PROVISIONAL


def extend(lexicon: Lexicon, extension: Extension) -> Numbers:
    """Re-rank the spellings that the release has, and give the others private ids in the order listed.

    Returns the spellings that have no frequency, and so must get a row.
    """
    additions, pieces = _Additions(lexicon), sorted(extension.pieces.items())
    spellings = np.array([*additions.words(extension.words), *(additions.piece(text) for text, _ in pieces)], int)
    bands = np.array([*(word.zipf for word in extension.words), *(band for _, band in pieces)], int)
    lexicon.add_units(additions.units)

    counted, languages = spellings[bands > 0], lexicon.languages
    weights = np.maximum(languages.own_weight, languages.weights)[lexicon.spellings["language"][counted]]
    np.add.at(lexicon.spellings["uses"], counted, USES[bands[bands > 0]] * weights)
    for spelling, band in zip(counted.tolist(), bands[bands > 0].tolist(), strict=True):
        lexicon.spellings["band"][spelling] = band
    lexicon.measured = counted
    own = np.flatnonzero(bands[: len(extension.words)] == 0).tolist()
    spellings[own] = [in_own_case(lexicon, spellings[place], extension.words[place].text) for place in own]
    return np.asarray(spellings[bands == 0])


class _Additions:
    """Names the spelling of each entry. New units are gathered, as the lexicon takes them far more quickly at once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._fresh_ids = lexicon, count(PROJECT_PRIVATE.start)
        self.units: list[NewUnit] = []
        self._pieces: dict[str, int] = {}
        self._words: dict[int, dict[str, int]] = defaultdict(dict)  # by language, then by lower-case text

    def _add(self, unit: NewUnit) -> int:
        self.units.append(unit)
        return len(self._lexicon.spellings) + len(self.units) - 1

    def piece(self, text: str) -> int:
        if (listed := self._lexicon.piece(text)) != ABSENT:
            return listed
        if text not in self._pieces and len(text) == 1:
            self._pieces[text] = self._add(NewUnit(ord(text), CHARACTER, text))
        elif text not in self._pieces:
            self._pieces[text] = self._add(NewUnit(next(self._fresh_ids), GROUP, text, status=PROVISIONAL))
        return self._pieces[text]

    def words(self, entries: tuple[OwnWord, ...]) -> list[int]:
        lexicon = self._lexicon
        numbers = {tag: number for number, tag in enumerate(lexicon.languages.tags)}
        languages, listed = np.array([numbers[entry.language] for entry in entries]), np.full(len(entries), ABSENT)
        for language in np.unique(languages).tolist():
            chosen = np.flatnonzero(languages == language)
            listed[chosen] = lexicon.find([entries[place].text for place in chosen], language or None)
        texts = Texts.of(entry.text for entry in entries)
        keys = zip(*(lexicon.unicode.lower(texts, turkic).strings() for turkic in (False, True)), strict=True)
        return list(map(self._word, entries, languages.tolist(), listed.tolist(), keys))

    def _word(self, entry: OwnWord, language: int, listed: int, keys: tuple[str, str]) -> int:
        """`keys` is the text in lower case, and in Turkic lower case."""
        turkic = self._lexicon.languages.turkic
        if language == NEUTRAL:
            heaviest = self._heaviest(listed, keys)
            return self.piece(entry.text) if heaviest == ABSENT else heaviest
        added, key = self._words[language], keys[turkic[language]]
        if listed != ABSENT or key in added:
            return added.get(key, listed)
        if entry.kind == "group":
            return self.piece(entry.text)
        kind = KINDS.index(entry.kind)
        added[key] = self._add(NewUnit(next(self._fresh_ids), kind, entry.text, language, PROVISIONAL))
        return added[key]

    def _heaviest(self, listed: int, keys: tuple[str, str]) -> int:
        """The reading of an entry with no language: the release's, or a word that an earlier entry added."""
        lexicon, languages = self._lexicon, self._lexicon.languages
        readings = [
            (-languages.preference[language], language, added[key])
            for language, added in self._words.items()
            if (key := keys[languages.turkic[language]]) in added
        ]
        if listed != ABSENT:
            readings.append((-lexicon.weights(np.array(listed)), lexicon.spellings["language"][listed], listed))
        return min(readings)[-1] if readings else ABSENT
