"""Lines up a word's analysis with its letters."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.links import targets_by_unit
from lexicode.support.arrays import Numbers
from lexicode.words.listing import LEMMA

_MAX_PARTS = 12

Splits = dict[int, list[int]]  # words that are given as their parts


class _Written(NamedTuple):
    spelling: int
    key: str  # in lower case
    unit_id: int
    inflected: bool


def analyses(lexicon: Lexicon) -> Splits:
    """The parts of every spelling that its lemma's components join into, with one more suffix if it is inflected."""
    aligner, found = _Aligner(lexicon), {}
    analysed = np.isin(lexicon.units["id"], lexicon.links["component"]["unit"]) & (lexicon.units["kind"] == LEMMA)
    for language, words in enumerate(lexicon.words):
        for word in _written(lexicon, words[analysed[lexicon.spellings["unit"][words]]]):
            if parts := aligner.align(word, language):
                found[word.spelling] = parts
    return found


def _written(lexicon: Lexicon, spellings: Numbers) -> Iterator[_Written]:
    keys, ids = lexicon.keys(spellings).strings(), lexicon.of_unit("id", spellings).tolist()
    return map(_Written, spellings.tolist(), keys, ids, (lexicon.spellings["inflection"][spellings] > 0).tolist())


class _Aligner:
    def __init__(self, lexicon: Lexicon) -> None:
        self._links = targets_by_unit(lexicon.links["component"])
        self._components = cache(self._expand)
        self._spellings: dict[int, dict[str, int]] = defaultdict(dict)  # by a part's id, then by its key
        self._suffixes: dict[tuple[int, str], int] = {}  # by language and key
        spellings, is_part = lexicon.spellings, np.isin(lexicon.units["id"], lexicon.links["component"]["target"])
        all_stems = lexicon.stems[np.argsort(lexicon.of_unit("id", lexicon.stems), kind="stable")]
        for language, words in enumerate(lexicon.words):
            uninflected = words[is_part[spellings["unit"][words]] & (spellings["inflection"][words] == 0)]
            for word in _written(lexicon, uninflected):
                self._spellings[word.unit_id].setdefault(word.key, word.spelling)
            stems = all_stems[spellings["language"][all_stems] == language]
            headwords = lexicon.headwords(spellings["unit"][stems]).strings()
            for stem, headword in zip(_written(lexicon, stems), headwords, strict=True):
                self._spellings[stem.unit_id].setdefault(stem.key, stem.spelling)
                if headword.startswith("-"):
                    self._suffixes.setdefault((language, stem.key), stem.spelling)

    def _expand(self, unit_id: int) -> list[int]:
        """A unit's components, and theirs in turn."""
        parts = [unit_id]
        for _ in range(_MAX_PARTS):
            if len(parts) > _MAX_PARTS or not any(part in self._links for part in parts):
                break
            parts = [target for part in parts for target in self._links.get(part, [part])]
        return parts

    def align(self, word: _Written, language: int) -> list[int] | None:
        if not 1 < len(parts := self._components(word.unit_id)) <= _MAX_PARTS:
            return None
        ways: dict[int, list[int]] = {0: []}  # by how much of the word they spell
        for part in parts:
            ways = {
                at + len(key): [*way, spelling]
                for at, way in sorted(ways.items())
                for key, spelling in self._spellings.get(part, {}).items()
                if word.key.startswith(key, at)
            }
        for at, way in sorted(ways.items(), reverse=True):
            if at == len(word.key):
                return way
            if word.inflected and (language, word.key[at:]) in self._suffixes:
                return [*way, self._suffixes[language, word.key[at:]]]
        return None
