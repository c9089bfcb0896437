"""What a row looks like: the characters at its two ends and their classes, and the words at the ends of a phrase."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.records import Link
from lexicode.formats.release import Release
from lexicode.upgrades import ReleaseLike, release_of

_PLACES = (0, 1, 2, -3, -2, -1)
_CLASSED_PLACES = (0, -1)
SLOTS = 12
LINES_A_WIDTH = 4  # The features share a matrix of this many lines for each unit of the model's width.


def spelling_features(tokenizer: Tokenizer, release: ReleaseLike, buckets: int) -> NDArray[np.int64]:
    classes = classes_of(release_of(tokenizer, release) or Release.bundled(), tokenizer.languages)
    rows = map(tokenizer.row, range(tokenizer.vocab_size))
    texts = (row.label if row.kind not in ("control", "concept") else "" for row in rows)
    return hashed([letter_features(text, classes) for text in texts], buckets)


def end_words(tokenizer: Tokenizer) -> NDArray[np.int64]:
    """For each row, the rows that start its first word and end its last, or zeros if it has no two words."""
    ends = np.zeros((tokenizer.vocab_size, 2), np.int64)
    for number in range(tokenizer.vocab_size):
        row = tokenizer.row(number)
        if row.kind not in ("control", "concept") and len(words := row.label.split()) > 1:
            language = row.language if row.language in tokenizer.languages else None
            ends[number] = tokenizer.encode(words[0], language).ids[0], tokenizer.encode(words[-1], language).ids[-1]
    return ends


def letter_features(text: str, classes: dict[int, list[int]]) -> list[str]:
    names = [f"{place} {text[place]}" for place in _PLACES if -len(text) <= place < len(text)]
    return names + [f"{place} class {unit}" for place in _CLASSED_PLACES if text for unit in classes[ord(text[place])]]


def hashed(rows: list[list[str]], buckets: int) -> NDArray[np.int64]:
    """For each row, up to SLOTS features hashed into 1..buckets - 1, then zeros."""
    features = np.zeros((len(rows), SLOTS), np.int64)
    for slots, names in zip(features, rows, strict=True):
        found = [zlib.crc32(name.encode(errors="surrogatepass")) % (buckets - 1) + 1 for name in names[:SLOTS]]
        slots[: len(found)] = found
    return features


def classes_of(release: Release, languages: Sequence[str]) -> dict[int, list[int]]:
    """The classes of each character, in the first of the languages that has any for it."""
    classes: dict[int, list[int]] = defaultdict(list)
    for language in reversed(languages):
        found = defaultdict(list)
        for unit, relation, _, target, _ in zip(*release.columns(Link, language), strict=True):
            if relation == "class" and target in CHARACTERS:
                found[target].append(unit)
        classes.update(found)
    return classes
