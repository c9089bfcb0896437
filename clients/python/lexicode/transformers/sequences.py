"""Tokens as lines of (row, modifiers, start, end, word, text), so that whatever cuts one column cuts them all."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError

Tokens = NDArray[np.int64]
ROW, MODIFIERS, START, END, WORD, SEQUENCE = range(6)
NOTHING = -1  # The word and the text of a token that was added.
Text = str | Sequence[str]  # Whole, or split into words.


def row_name(tokenizer: Tokenizer, number: int) -> str:
    row = tokenizer.row(number)
    return (
        f"<|{row.label}|>"
        if row.label != "SWITCH" and tokenizer.controls.get(row.label) == number
        else f"{row.label}#{number}"
    )


def control(row: int, start: int = 0, end: int = 0) -> Tokens:
    return np.array([[row, 0, start, end, NOTHING, NOTHING]], np.int64)


def plain(tokenizer: Tokenizer, text: str, language: str | None, start: int = 0) -> Tokens:
    encoding = tokenizer.encode(text, language)
    tokens = np.full((len(encoding), SEQUENCE + 1), NOTHING, np.int64)
    boundaries = tokenizer.offsets(encoding) + start
    tokens[:, ROW], tokens[:, MODIFIERS] = encoding.ids, encoding.modifiers
    tokens[:, START], tokens[:, END] = boundaries[:-1], boundaries[1:]
    return tokens


def with_controls(tokenizer: Tokenizer, text: str, language: str | None, controls: dict[str, int]) -> Tokens:
    """Encode text in which each key of `controls` stands for that row."""
    parts, start = [], 0
    for found in re.finditer("|".join(map(re.escape, sorted(controls, key=len, reverse=True))), text):
        parts.append(plain(tokenizer, text[start : found.start()], language, start))
        parts.append(control(controls[found[0]], *found.span()))
        start = found.end()
    return np.concatenate([*parts, plain(tokenizer, text[start:], language, start)])


def of_words(words: Sequence[str], encode: Callable[[str], Tokens]) -> Tokens:
    """Each word by itself, so that no token spans two, with spaces between them. Offsets are within the word."""
    parts = [encode("")]
    for number, word in enumerate(words):
        gap = " " if number and word and not word[0].isspace() else ""
        tokens = encode(gap + word)
        tokens[:, [START, END]] = (tokens[:, [START, END]] - len(gap)).clip(0)
        tokens[:, WORD] = number
        parts.append(tokens)
    return np.concatenate(parts)


def samples(text: Any, text_pair: Any, split: bool) -> tuple[list[tuple[Text, ...]], bool]:
    """A call's texts as single texts or pairs, and whether they came as a batch."""

    def is_text(given: Any) -> bool:
        if split:
            return isinstance(given, list | tuple) and all(isinstance(word, str) for word in given)
        return isinstance(given, str)

    batched = isinstance(text, Iterable) and not isinstance(text, str) and not is_text(text)
    if not batched:
        text, text_pair = [text], None if text_pair is None else [text_pair]
    if text_pair is not None and (isinstance(text_pair, str) or len(text_pair) != len(text)):
        raise InputError("text and text_pair differ in length; give one second text for each first")
    items = text if text_pair is None else zip(text, text_pair, strict=True)
    found = [tuple(item) if isinstance(item, list | tuple) and not is_text(item) else (item,) for item in items]
    if not all(len(sample) in (1, 2) and all(map(is_text, sample)) for sample in found):
        wanted = "lists of words, or pairs of such lists" if split else "strings, or pairs of strings"
        raise InputError(f"a batch holds something that is no text; give {wanted}")
    return found, batched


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
