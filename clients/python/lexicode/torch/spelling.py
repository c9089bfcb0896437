"""What a row looks like: the characters at its two ends, and their classes."""

import zlib
from collections import defaultdict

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


def spelling_features(tokenizer: Tokenizer, release: ReleaseLike, buckets: int) -> NDArray[np.int64]:
    """For each row, up to SLOTS features hashed into 1..buckets - 1, then zeros."""
    classes = _classes(tokenizer, release_of(tokenizer, release) or Release.bundled())
    features = np.zeros((tokenizer.vocab_size, SLOTS), np.int64)
    for number, slots in enumerate(features):
        row = tokenizer.row(number)
        text = row.label if row.kind not in ("control", "concept") else ""
        names = [f"{place} {text[place]}" for place in _PLACES if -len(text) <= place < len(text)]
        names += [f"{place} class {unit}" for place in _CLASSED_PLACES if text for unit in classes[ord(text[place])]]
        hashed = [zlib.crc32(name.encode(errors="surrogatepass")) % (buckets - 1) + 1 for name in names[:SLOTS]]
        slots[: len(hashed)] = hashed
    return features


def _classes(tokenizer: Tokenizer, release: Release) -> dict[int, list[int]]:
    """The classes of each character, in the first of the table's languages that has any for it."""
    classes: dict[int, list[int]] = defaultdict(list)
    for language in reversed(tokenizer.languages):
        found = defaultdict(list)
        for unit, relation, _, target, _ in zip(*release.columns(Link, language), strict=True):
            if relation == "class" and target in CHARACTERS:
                found[target].append(unit)
        classes.update(found)
    return classes
