"""A corpus as the encoder sees it: a stream of chunks, each distinct one with its count and its language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.reference.characters import CharacterData
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.fitting.merging import Numbers
from lexicode.formats import sections
from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.formats.table import Table

MAX_CHARACTERS = 128 << 20
NO_ROW = -1

_BLOCK = 1 << 17


def sample(texts: Iterable[str]) -> list[str]:
    """The text in blocks: all of them, or past the limit every second, every fourth and so on."""
    kept: list[str] = []
    stride, size = 1, 0
    for number, block in enumerate(_blocks(texts)):
        if number % stride == 0:
            kept.append(block)
            size += len(kept[-1])
            if size > MAX_CHARACTERS and len(kept) > 1:
                kept, stride = kept[::2], 2 * stride
                size = sum(map(len, kept))
    return kept


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"a document is {type(text).__name__}, not str; decode bytes, and leave out None")
        at = 0
        while at < len(text):
            stop = text.find("\n", at + _BLOCK, at + 2 * _BLOCK) + 1 or at + 2 * _BLOCK
            held.append(text[at:stop])
            size, at = size + len(held[-1]), stop
            if size >= _BLOCK:
                yield "".join(held)
                held, size = [], 0
        # No phrase may run from one document into the next.
        held += ["\n"] if held and not held[-1].endswith("\n") else []
    if held:
        yield "".join(held)


class Counts:
    """A word here is any chunk, without its leading space and in lower case."""

    def __init__(self, blocks: Iterable[str], tokenizer: Tokenizer, language: str | None) -> None:
        table = Table(tokenizer.path)
        self.characters = CharacterData(table)
        self._tokenizer, self._row_languages = tokenizer, table["rows"]["language"].astype(np.int64)
        self._tags = [NO_LANGUAGE, *tokenizer.languages, CODE]
        respelling = sum(
            (1 << each.bits) - 1 << each.shift for each in tokenizer.dimensions if each.name == "respelling"
        )
        self._listed_cell = sections.cell_mask(table.rules) & ~respelling
        self._fragment_bit = sections.FRAGMENT * bool(table.rules.fragments)
        self._respelled_bits = (respelling | sections.MARKED) * bool(table.rules.fragments)
        margins = " \t_\r\n" * bool(table.rules.endings)
        self._is_proper = cache(lambda chunk: bool(chunk.strip(margins)))
        self._listed: dict[str, str] = {}  # how the release spells the chunks that are a word typed another way
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.streams: list[NDArray[np.int32]] = []  # for each block, the number of each of its chunks
        seen = []
        for block in blocks:
            chunks = tokenizer.chunks(block)
            stream = np.fromiter(map(numbers.__getitem__, chunks), np.int32, len(chunks))
            languages, rows = self._read(block, chunks, language)
            self.streams.append(stream)
            keys, first, times = np.unique(
                stream.astype(np.int64) << 8 | languages, return_index=True, return_counts=True
            )
            seen.append(np.stack([keys >> 8, keys & 255, times, rows[first]]).astype(np.int32))
        self._fold(list(numbers), np.concatenate(seen, axis=1).astype(np.int64))

    def _read(self, block: str, chunks: list[str], hint: str | None) -> tuple[Numbers, Numbers]:
        """Each chunk's language, which is its line's unless it is a known word, and its row if it has one to itself."""
        tokens, bounds = self._tokenizer.encode(block, hint), np.cumsum([0, *map(len, chunks)])
        offsets = self._tokenizer.offsets(tokens)
        languages = self._row_languages[tokens.ids] * (tokens.modifiers & self._fragment_bit == 0)
        points = np.frombuffer(block.encode("utf-32-le", "surrogatepass"), "<u4")
        lines = np.searchsorted(np.flatnonzero(points == ord("\n")), offsets[:-1])
        votes = np.zeros((lines[-1] + 1, len(self._tags)), np.int32)
        np.add.at(votes, (lines, languages), (np.diff(offsets) ** 2 * (languages > 0)).astype(np.int32))
        holder = np.searchsorted(offsets, bounds[:-1], "right") - 1
        whole = offsets[holder + 1] >= bounds[1:]
        # Indentation and a line end ride on a word's token, without making it a phrase.
        proper = np.fromiter(map(self._is_proper, chunks), bool, len(chunks))
        aligned = np.isin(offsets, bounds)
        alone = proper & aligned[holder] & aligned[holder + 1] & (np.bincount(holder, proper)[holder] == 1)
        usual = self._tags.index(hint) if hint else votes.argmax(axis=1)[lines[holder]]
        known = whole & proper & (languages[holder] > 0)
        for place in np.flatnonzero(alone & known & (tokens.modifiers[holder] & self._respelled_bits > 0)).tolist():
            self._note_listed(chunks[place].lstrip(" "), tokens.ids[holder[place]], tokens.modifiers[holder[place]])
        return np.where(known, languages[holder], usual), np.where(alone & known, tokens.ids[holder], NO_ROW)

    def _note_listed(self, typed: str, row: int, modifiers: int) -> None:
        if typed not in self._listed:
            cell = modifiers & self._listed_cell
            self._listed[typed] = next(form.text for form in self._tokenizer.forms(row) if form.packed == cell)

    def _fold(self, chunks: list[str], seen: Numbers) -> None:
        numbers, languages, times, rows = seen
        self.spaced = np.fromiter(map(self.characters.is_spaced, chunks), bool, len(chunks))
        surfaces = [chunk[spaced:] for chunk, spaced in zip(chunks, self.spaced.tolist(), strict=True)]
        words: dict[str, int] = defaultdict(count().__next__)
        self.word_of = np.array([words[self.characters.casing.lower(text)] for text in surfaces])
        self.words = list(words)
        self.counts = np.bincount(self.word_of[numbers], times).astype(np.int64)
        self.rows = np.full(len(words), NO_ROW)
        np.maximum.at(self.rows, self.word_of[numbers], rows)
        # A line with no known word says nothing of a word's language.
        usual = _commonest(self.word_of[numbers], languages, times * (languages > 0))
        self.languages = [self._tags[number] for number in usual.tolist()]
        # A word that is often in lower case is no name, even if it opens sentences still more often.
        lower = np.array([text in words for text in surfaces])
        usual = _commonest(self.word_of[numbers], numbers, times * np.where(lower[numbers], 8, 1))
        self.spellings = [self._listed.get(surfaces[number], surfaces[number]) for number in usual.tolist()]


def _commonest(words: Numbers, values: Numbers, times: Numbers) -> Numbers:
    """For each word, the value that it has most often."""
    pairs, which = np.unique(words << 32 | values, return_inverse=True)
    ranked = pairs[np.lexsort((-np.bincount(which, times), pairs >> 32))]
    return ranked[np.unique(ranked >> 32, return_index=True)[1]] & 0xFFFFFFFF
