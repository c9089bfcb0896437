"""A user's own text, counted as words and common pairs of words."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import regex

from lexicode.errors import InputError
from lexicode.fitting.counting import sample
from lexicode.stock.usage import Uses, commonest

# A script without spaces gives long runs, which are cut.
_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]{0,39}"
_CHUNK = regex.compile(rf" ?{_LETTERS}(?:['’]{_LETTERS})?|\p{{N}}{{1,12}}| ?[^\s\p{{L}}\p{{N}}]{{1,16}}\n{{0,2}}")
_LEAST_PAIRS = 3
_MOST_DISTINCT = 2_000_000
_LINES, _LINE_LENGTH, _LEAST_TO_SPARE = 400, 400, 20
# With this many words, the text counts as much as the release.
_EVEN_WORDS = 100_000


class OwnText(NamedTuple):
    uses: Uses  # as shares of its words
    words: int
    lines: list[str]  # a sample of what was counted
    held_out: list[str]  # lines that were not, to measure on

    @property
    def share(self) -> float:
        """How much it counts, where the release has the rest."""
        return self.words / (self.words + _EVEN_WORDS)


def count(texts: Iterable[str], most: int) -> OwnText:
    if isinstance(texts, str):
        raise InputError("text must be a list of documents, not one str; write [text], and read a file yourself")
    lines = [line for block in sample(texts) for line in block.splitlines(keepends=True)]
    prose = [number for number, line in enumerate(lines) if any(map(str.isalpha, line))]
    if not prose:
        raise InputError("the text has no words; check the files, or leave them out")
    spread = prose[:: max(1, len(prose) // _LINES)]
    # A short text is too dear to hold anything back.
    held_out = set(spread[5::10]) if len(prose) >= _LEAST_TO_SPARE else set()
    # A line that the text repeats would be counted after all.
    spared = {lines[number].strip() for number in held_out}
    if len(spared) > len({lines[number].strip() for number in prose}) / 2:
        held_out, spared = set(), set()
    chunks: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for line in lines:
        if line.strip() not in spared:
            found = _CHUNK.findall(line)
            chunks.update(found)
            pairs.update(pairwise(found))
            if len(pairs) > _MOST_DISTINCT:
                pairs = Counter(dict(pairs.most_common(_MOST_DISTINCT // 2)))
    words = sum(times for chunk, times in chunks.items() if _is_word(chunk))
    uses: Uses = {chunk: times / words for chunk, times in chunks.items()}
    for (left, right), times in pairs.items():
        if times >= _LEAST_PAIRS and right[0] == " " and _is_word(left) and _is_word(right):
            # Each word is in two pairs, of which only one can become a token.
            uses[left + right] = taken = times / words / 2
            for word in (left, right):
                uses[word] = max(uses[word] - taken, 1 / words)

    def shown(numbers: Iterable[int]) -> list[str]:
        return [lines[number].strip()[:_LINE_LENGTH] for number in sorted(numbers)]

    return OwnText(
        commonest(uses, most),
        words,
        shown(number for number in spread if lines[number].strip() not in spared),
        shown(held_out),
    )


def _is_word(chunk: str) -> bool:
    return chunk.lstrip(" ")[:1].isalpha()
