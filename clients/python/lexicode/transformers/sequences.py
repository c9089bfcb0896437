"""Tokens as lines of (row, modifiers, start, end), so that whatever cuts or joins one column does so to all."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError

Tokens = NDArray[np.int64]
ROW, MODIFIERS, START, END = range(4)


def control(row: int, start: int = 0, end: int = 0) -> Tokens:
    return np.array([[row, 0, start, end]], np.int64)


def plain(tokenizer: Tokenizer, text: str, language: str | None, offsets: bool, start: int = 0) -> Tokens:
    encoding = tokenizer.encode(text, language)
    tokens = np.zeros((len(encoding), 4), np.int64)
    tokens[:, ROW], tokens[:, MODIFIERS] = encoding.ids, encoding.modifiers
    if offsets:
        boundaries = tokenizer.offsets(encoding.ids, encoding.modifiers) + start
        tokens[:, START], tokens[:, END] = boundaries[:-1], boundaries[1:]
    return tokens


def with_controls(tokenizer: Tokenizer, text: str, language: str | None, controls: dict[str, int]) -> Tokens:
    """Encode text in which each key of `controls` stands for that row."""
    parts, start = [], 0
    for found in re.finditer("|".join(map(re.escape, sorted(controls, key=len, reverse=True))), text):
        parts.append(plain(tokenizer, text[start : found.start()], language, True, start))
        parts.append(control(controls[found[0]], *found.span()))
        start = found.end()
    return np.concatenate([*parts, plain(tokenizer, text[start:], language, True, start)])


def _windows(tokens: Tokens, length: int, stride: int, side: str) -> Iterator[Tokens]:
    for start in range(0, max(1, len(tokens) - stride), max(1, length - stride)):
        end = len(tokens) - start
        yield tokens[start : start + length] if side == "right" else tokens[max(0, end - length) : end]


def truncated(parts: list[Tokens], room: int, strategy: str, side: str, stride: int | None) -> Iterator[list[Tokens]]:
    """One or two texts cut to `room` tokens in all. With a stride, what is cut off follows in overlapping windows."""
    surplus = sum(map(len, parts)) - room
    if surplus <= 0:
        yield parts
    elif strategy == "longest_first" and len(parts) == 2 and room >= 0:
        if stride is not None:
            raise InputError("a pair cannot overflow on both sides; pass truncation='only_first' or 'only_second'")
        first = min(len(parts[0]), max(room - len(parts[1]), (room + (len(parts[0]) > len(parts[1]))) // 2))
        yield [next(_windows(parts[0], first, 0, side)), next(_windows(parts[1], room - first, 0, side))]
    else:
        cut = len(parts) - 1 if strategy == "only_second" else 0
        length = len(parts[cut]) - surplus
        if length < (0 if stride is None else stride + 1):
            raise InputError("max_length leaves no room for the text that is to be cut; raise it, or lower stride")
        for window in _windows(parts[cut], length, stride or 0, side):
            yield [*parts[:cut], window, *parts[cut + 1 :]]
            if stride is None:
                return
