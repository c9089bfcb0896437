"""Synthetic dimensions: modifiers as fixed vectors that are never trained. Plain numpy, for any framework."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexicode.encoder.tokenizer import Tokenizer

# A modifier with more values than this that are no feature bundles sets the bits of a value's number.
_MOST_NAMED = 16


class SyntheticDimensions(NamedTuple):
    """`matrix` has a line for each value of each of the table's dimensions, in order, and a column for each name.

    A synthetic dimension is one coordinate, which a feature sets: `N;PL` sets `N` and `PL`. A modifier with over 16
    values that are no feature bundles, such as ending rewrites, sets the bits of the value's number.

    Examples:
        >>> tok = load(languages=["en"], size=4096)
        >>> synthetic, encoding = SyntheticDimensions.of(tok), tok.encode("dogs")
        >>> [features] = synthetic.vectors(tok, encoding.ids, encoding.modifiers)
        >>> [name for name, value in zip(synthetic.names, features) if value]
        ['inflection=N', 'inflection=PL']
    """

    names: tuple[str, ...]
    matrix: NDArray[np.float32]
    starts: NDArray[np.int64]  # The line of each dimension's first value.

    @classmethod
    def of(cls, tokenizer: Tokenizer) -> "SyntheticDimensions":
        lines = [features for d in tokenizer.dimensions for features in _features(d.name, d.values)]
        columns = {name: column for column, name in enumerate(dict.fromkeys(n for line in lines for n in line))}
        matrix = np.zeros((len(lines), len(columns)), np.float32)
        for line, features in zip(matrix, lines, strict=True):
            line[[columns[name] for name in features]] = 1
        return cls(tuple(columns), matrix, np.cumsum([0, *(len(d.values) for d in tokenizer.dimensions)])[:-1])

    def vectors(self, tokenizer: Tokenizer, ids: ArrayLike, modifiers: ArrayLike) -> NDArray[np.float32]:
        """float32[tokens, len(names)]: 1 for each feature that a token has."""
        vectors: NDArray[np.float32] = self.matrix[tokenizer.schema.unpack(ids, modifiers) + self.starts].sum(1)
        return vectors


def _features(dimension: str, values: tuple[str, ...]) -> list[list[str]]:
    """The features of each value. The first value means no modifier, and has none."""
    # An inflection that starts with a hyphen is an ending rewrite.
    bundles = {value for value in values if dimension == "inflection" and not value.startswith("-")}
    numbers = {value: n for n, value in enumerate((v for v in values[1:] if v not in bundles), 1)}

    def features(value: str) -> list[str]:
        if value in bundles:
            return [f"{dimension}={feature}" for feature in value.split(";")]
        if len(numbers) <= _MOST_NAMED:
            return [f"{dimension}={value}"]
        return [f"{dimension} bit {bit}" for bit in range(numbers[value].bit_length()) if numbers[value] >> bit & 1]

    return [[], *map(features, values[1:])]
