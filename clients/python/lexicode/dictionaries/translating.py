"""The terms by which a text in one language searches texts in another."""

from collections import Counter
from functools import cached_property, lru_cache

from lexicode.dictionaries.records import Reading
from lexicode.dictionaries.sounds import SoundAlikes
from lexicode.dictionaries.volume import Volume

# A word's meaning is shared out among its first senses, and each sense's among its usual words.
_SENSES, _MEMBERS, _GUESS_SHARE = (1, 0.5, 0.3, 0.2), (1, 0.4), 0.6
_MOST_TERMS, _LEAST_BAND, _SOUND_SHARES = 5, 22, (0.7, 0.3)
_SHORTEST_STEM, _LONGEST_WORD = 4, 64
_COMMON = 55  # the band from which a word is no name or loan

Meaning = dict[str, float]


class Target:
    """A language that is searched, or translated into."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        self._of_word = lru_cache(1 << 16)(self._terms_of_word)
        self._members = lru_cache(1 << 16)(volume.members)

    @cached_property
    def _sound_alikes(self) -> SoundAlikes:
        return SoundAlikes(self._volume.common_headwords(_LEAST_BAND))

    def terms(self, text: str, source: Volume) -> list[str]:
        return [term for word in source.analyze(text) for term in self._of_word(word.text, source)]

    def _terms_of_word(self, word: str, source: Volume) -> list[str]:
        """Its translations; and the word itself and what sounds like it, as it may be a name or a loan."""
        readings = source.lookup(word, True)
        words = [*self._translations(word, readings, source)][:_MOST_TERMS]
        if not _is_common(readings):
            words += [word, *self._sounds(word)]
        return list(dict.fromkeys(term for each in words or [word] for term in self._volume.terms(each)))

    def meaning(self, word: str, source: Volume) -> Meaning:
        """The words that it may stand for, with shares that sum to 1."""
        readings = source.lookup(word, True)
        found = self._translations(word, readings, source, by_stem=False)
        if not found and not _is_common(readings):
            stem = self._translations(word, readings, source)
            sounds = self._sounds(word)
            either = {each: stem.get(each, 0) + sounds.get(each, 0) for each in stem | sounds}
            found = {word: 1.0} if self._volume.lookup(word, False) else either
        return {each: share / sum(found.values()) for each, share in found.items()}

    def _translations(self, word: str, readings: list[Reading], source: Volume, by_stem: bool = True) -> Meaning:
        """The likeliest first. A word with no link may be a linked one with an ending."""
        found: Counter[str] = Counter(self._of_units([reading.unit_id for reading in readings], source))
        for part in readings[0].parts if readings else ():
            found.update(self._of_units([part], source))
        longest = len(word) - 1 if by_stem and len(word) <= _LONGEST_WORD else 0
        for size in range(longest, max(_SHORTEST_STEM, len(word) // 2) - 1, -1):
            if not found:
                found.update(self._of_units([reading.unit_id for reading in source.lookup(word[:size], True)], source))
        return dict(found.most_common())

    def _of_units(self, units: list[int | None], source: Volume) -> Meaning:
        senses = [sense for unit in dict.fromkeys(filter(None, units)) for sense in source.senses(unit)]
        found: Meaning = {}
        for sense, of_sense in zip(senses, _SENSES, strict=False):
            for member, of_member in zip(self._members(sense.concept_id), _MEMBERS, strict=False):
                share = of_sense * of_member * (_GUESS_SHARE if sense.guessed else 1)
                found[member.lemma] = found.get(member.lemma, 0) + share
        return found

    def _sounds(self, word: str) -> Meaning:
        if len(word) > _LONGEST_WORD or self._volume.lookup(word, False):
            return {}
        return dict(zip(self._sound_alikes.of(word, len(_SOUND_SHARES)), _SOUND_SHARES, strict=False))


def _is_common(readings: list[Reading]) -> bool:
    return bool(readings) and readings[0].band >= _COMMON
