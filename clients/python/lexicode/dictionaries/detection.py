"""The likeliest language of a word or a text."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from lexicode.dictionaries.shelves import Shelf
from lexicode.formats import dictionary as layout
from lexicode.formats.records import CODE
from lexicode.words.order import likelihood

# The start of a text tells its language as well as the whole.
_SAMPLE_LENGTH, _SAMPLE_WORDS = 1000, 60
_FINALISTS = 3
# Headwords decide if the best language has this many among the words, and this share of them. A rival must then score
# nearly as well to be a finalist.
_ENOUGH_HEADWORDS, _ENOUGH_SHARE, _CLOSE = 3, 1 / 3, 0.8
# What a word counts in a language that lacks it, and the least where it is listed, in bands.
_UNLISTED, _LEAST = 10, 25
_NO_SCRIPT = ("Zyyy", "Zinh")
_BETWEEN_WORDS = re.compile(r"[\s\d.,;:!?()\[\]\"“”«»„،؟।。、]+")


class Detector:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    @cached_property
    def _scripts(self) -> tuple[list[int], list[str]]:
        firsts, names = zip(*layout.about(self._shelf.alphabet)["scripts"], strict=True)
        return list(firsts), list(names)

    def script(self, text: str) -> str | None:
        firsts, names = self._scripts
        counts = Counter(names[bisect_right(firsts, ord(c)) - 1] for c in text[:_SAMPLE_LENGTH] if c.isalpha())
        return next((script for script, _ in counts.most_common() if script not in _NO_SCRIPT), None)

    def of_word(self, word: str) -> list[str]:
        """The languages that may list it."""
        found = self._shelf.bands([word], self.script(word) or "Latn")
        return [tag for tag, [band] in found.items() if band >= 0 and tag != CODE]

    def of_text(self, text: str) -> str | None:
        """The index ignores accents and cannot cut unspaced text, so its best few languages each read the sample."""
        sample = text.lstrip()[:_SAMPLE_LENGTH]
        script = self.script(sample) or "Latn"
        words = [word for word in _BETWEEN_WORDS.split(sample) if word][:_SAMPLE_WORDS]
        tags = [tag for tag in self._shelf.languages_written_in(script) if tag != CODE]
        if not tags:
            return None
        # A few headwords tell most texts' language, and spare the first call the index of all forms.
        bands = self._shelf.headword_bands(words, script)
        scores = _scores(tags, bands)
        best = max(scores, key=scores.__getitem__)
        if sum(band >= 0 for band in bands.get(best, [])) >= max(_ENOUGH_HEADWORDS, len(words) * _ENOUGH_SHARE):
            tags = [tag for tag in tags if scores[tag] >= _CLOSE * scores[best]]
        else:
            scores = _scores(tags, self._shelf.bands(words, script))
        finalists = sorted(tags, key=lambda tag: -scores[tag])[:_FINALISTS]
        return max(finalists, key=lambda tag: self._fit(sample, tag)) if finalists[1:] else finalists[0]

    def _fit(self, sample: str, tag: str) -> float:
        volume = self._shelf.volume(tag)
        words = volume.analyze(sample)
        listed = (word for word in words if word.lemma is not None and not word.guessed)
        # Each language cuts unspaced text in its own way, so there a word counts by its length.
        unspaced = " " not in sample.strip() or len(words) > 3 * sample.count(" ")
        gains = (_gain(volume.lookup(w.text, False)[0].band) * (len(w.text) if unspaced else 1) for w in listed)
        return likelihood(tag, sum(gains))


def _scores(tags: list[str], bands: dict[str, list[int]]) -> dict[str, float]:
    return {tag: likelihood(tag, sum(map(_gain, bands.get(tag, [])))) for tag in tags}


def _gain(band: int) -> int:
    return 0 if band < 0 else max(band, _LEAST) - _UNLISTED
