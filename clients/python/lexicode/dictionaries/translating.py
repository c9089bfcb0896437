"""The terms by which a text in one language searches texts in another."""

from functools import cached_property, lru_cache

from lexicode.dictionaries.records import Reading, Sense
from lexicode.dictionaries.sounds import SoundAlikes
from lexicode.dictionaries.volume import Volume

_SENSES, _MEMBERS, _MOST = 4, 2, 5
_SOUND_ALIKES, _LEAST_BAND = 2, 22
_SHORTEST_STEM, _LONGEST_WORD = 4, 64
_COMMON = 55  # the band from which a word is no name or loan


def senses(volume: Volume, readings: list[Reading]) -> list[Sense]:
    """Of each unit among some readings, in order."""
    units = dict.fromkeys(reading.unit_id for reading in readings if reading.unit_id is not None)
    return [sense for unit in units for sense in volume.senses(unit)]


class Target:
    """A language that is searched."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        self._of_word = lru_cache(1 << 16)(self._terms_of_word)

    @cached_property
    def _sound_alikes(self) -> SoundAlikes:
        return SoundAlikes(self._volume.common_headwords(_LEAST_BAND))

    def terms(self, text: str, source: Volume) -> list[str]:
        return [term for word in source.analyze(text) for term in self._of_word(word.text, source)]

    def _terms_of_word(self, word: str, source: Volume) -> list[str]:
        """Its translations; and the word itself and what sounds like it, as it may be a name or a loan."""
        readings = source.lookup(word, True)
        is_listed = bool(readings) and not readings[0].guessed
        words = self._translations(senses(source, readings))
        for part in readings[0].parts if readings else ():
            words += self._translations(source.senses(part))[:_MEMBERS]
        if not words and len(word) <= _LONGEST_WORD:
            words = self._of_stem(word, source)
        is_common = is_listed and readings[0].band >= _COMMON
        if not is_common or not words:
            words.append(word)
        if not is_common and len(word) <= _LONGEST_WORD and not self._volume.lookup(word, False):
            words += self._sound_alikes.of(word, _SOUND_ALIKES)
        return list(dict.fromkeys(term for each in words for term in self._volume.terms(each)))

    def _translations(self, found: list[Sense]) -> list[str]:
        members = (self._volume.members(sense.concept_id)[:_MEMBERS] for sense in found[:_SENSES])
        return list(dict.fromkeys(member.lemma for own in members for member in own))[:_MOST]

    def _of_stem(self, word: str, source: Volume) -> list[str]:
        """A word with no link may be a linked one with an ending."""
        stems = (word[:size] for size in range(len(word) - 1, max(_SHORTEST_STEM, len(word) // 2) - 1, -1))
        found = (self._translations(senses(source, source.lookup(stem, True))) for stem in stems)
        return next(filter(None, found), [])
