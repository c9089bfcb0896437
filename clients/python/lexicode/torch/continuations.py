"""The tokens that the end of a prompt may be the start of: `học` of `học sinh`, `on the` of `on the table`."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.torch.head import Head

_BEAM = 1024
# Enough for two attached words and the start of a third, or for three words of a phrase.
_MOST_BACKED_OFF = 3
_ATTACHED = ("before", "before2")  # From the word outwards.
_LANGUAGE_SUFFIX = re.compile(r"(?<=.)\([A-Za-z0-9-]+\)$")

# The rows that a token may have (None for any), and for some dimensions the values.
_Plan = tuple[list[int] | None, dict[str, list[int]]]


class Endings(NamedTuple):
    """The ways in which a prompt may end, which all keep its tokens before `first`."""

    first: int
    tokens: list[tuple[int, int, int]]  # The place of the last token, its row and its modifiers.
    scores: Tensor  # The log-probability of each way's tokens from `first` on.


def endings(head: Head, hidden: Tensor, ids: Tensor, modifiers: Tensor, following: str = "") -> Endings:
    """The prompt as it is, and with its last tokens replaced by one that starts with their text and `following`."""
    tokenizer, length = head.tokenizer, len(ids)
    rows, packed = ids.tolist(), (modifiers & head.embedding.choices.read_bits).tolist()
    controls = set(tokenizer.controls.values())
    first = length
    while first > max(1, length - _MOST_BACKED_OFF) and rows[first - 1] not in controls:
        first -= 1
    if first == length:
        return Endings(first, [], hidden.new_zeros(0))
    continuations, found, scores = Continuations(head), [], []
    kept_nats = head(hidden[first - 1 : -1], ids[first:], modifiers[first:]).sum(1)
    for place in range(first, length):
        state, as_given = hidden[place - 1], {(rows[-1], packed[-1])} if place == length - 1 else set()
        text = tokenizer.decode(rows[place:], packed[place:]) + following
        if tokens := sorted(continuations.search(state, text) | as_given):
            candidates = torch.tensor(tokens, device=ids.device).T
            nats = head.modifier_nats(state.expand(len(tokens), -1), *candidates).sum(1)
            nats -= head.row_logits(state).float().log_softmax(0)[candidates[0]]
            scores.append(-nats - kept_nats[: place - first].sum())
            found += [(place, row, modifier) for row, modifier in tokens]
    return Endings(first, found, torch.cat(scores))


def _fold(text: str) -> str:
    """Erases at least what case and composition can change. Candidates are checked exactly afterwards."""
    return unicodedata.normalize("NFD", text).upper().casefold().replace("\u0307", "")


@lru_cache(maxsize=1)
def _spellings(tokenizer: Tokenizer) -> list[tuple[str, int]]:
    return sorted({(_fold(form.text), row) for row in range(tokenizer.vocab_size) for form in tokenizer.forms(row)})


class Continuations:
    def __init__(self, head: Head) -> None:
        self._head, self._tokenizer = head, head.tokenizer
        names = next((d.values for d in head.tokenizer.dimensions if d.name in _ATTACHED), ())
        self._words = {value: _fold(_LANGUAGE_SUFFIX.sub("", name)) for value, name in enumerate(names) if value}
        values = {dimension.name: dimension.values for dimension in head.tokenizer.dimensions}
        self._prefixes, self._has_endings = ["", *values.get("prefix", ())[1:]], "ending" in values

    def search(self, hidden: Tensor, text: str) -> set[tuple[int, int]]:
        """The likeliest tokens, as (row, modifiers), whose text starts with `text`."""
        found = set()
        for rows, values in self._within_margins(text):
            # Optional marks are not guessed at: their combinations would fill the beam.
            ids, packed = self._beam(hidden, rows, values | {"marked": [0]})
            spelled, bounds = self._tokenizer.decode(ids, packed), self._tokenizer.offsets(ids, packed).tolist()
            tokens = zip(ids.tolist(), packed.tolist(), pairwise(bounds), strict=True)
            found |= {(i, m) for i, m, (start, end) in tokens if spelled.startswith(text, start, end)}
        return found

    def _within_margins(self, text: str) -> Iterator[_Plan]:
        """A token's text is its prefix, its space, its words and its ending. `text` may stop in any of them."""
        if longer := [value for value, prefix in enumerate(self._prefixes) if prefix.startswith(text)]:
            yield None, {"prefix": longer}
        for value, prefix in enumerate(self._prefixes):
            if text.startswith(prefix) and (rest := text[len(prefix) :]):
                margins = {"prefix": [value]} | ({} if rest.startswith(" ") else {"space": [0]})
                words = _fold(rest.removeprefix(" "))
                yield from ((rows, margins | values) for rows, values in self._plans(words))
                if self._has_endings and (before_ending := words.rstrip("\r\n")) not in (words, ""):
                    yield from ((rows, margins | values) for rows, values in self._plans(before_ending))

    def _plans(self, text: str) -> Iterator[_Plan]:
        """Each way in which no, one or two attached words, and then a row's own spelling, can cover the text."""
        for count in range(len(_ATTACHED) + 1 if self._words else 1):
            unused = {slot: [0] for slot in _ATTACHED[count:]}
            yield from self._covering(text, _ATTACHED[:count][::-1], unused)

    def _covering(self, rest: str, slots: tuple[str, ...], chosen: dict[str, list[int]]) -> Iterator[_Plan]:
        if not slots:
            if rows := self._rows_starting(rest):
                yield rows, chosen
            return
        if longer := [value for value, word in self._words.items() if word.startswith(rest)]:
            yield None, chosen | {slot: list(self._words) for slot in slots} | {slots[0]: longer}
        for value, word in self._words.items():
            if rest.startswith(word) and rest != word:
                yield from self._covering(rest[len(word) :], slots[1:], chosen | {slots[0]: [value]})

    def _rows_starting(self, prefix: str) -> list[int]:
        spellings = _spellings(self._tokenizer)
        matching = spellings[bisect_left(spellings, (prefix,)) : bisect_left(spellings, (prefix + "\U0010ffff",))]
        return sorted({row for _, row in matching})

    def _beam(
        self, hidden: Tensor, rows: list[int] | None, only: dict[str, list[int]]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        head, schema = self._head, self._tokenizer.schema
        logits = head.row_logits(hidden).float()
        ids = torch.tensor(range(len(logits)) if rows is None else rows, dtype=torch.int64, device=hidden.device)
        scores, best = logits[ids].topk(min(_BEAM, len(ids)))
        ids, values = ids[best], np.zeros((len(best), len(head.sizes)), np.int64)
        state = head.state(hidden.expand(len(ids), -1), ids)
        for number, dimension in enumerate(self._tokenizer.dimensions):
            allowed = head.embedding.choices.mask(ids.numpy(force=True), values, number)
            extended = scores[:, None] + head.value_logits(state, number, allowed).float().log_softmax(1)
            if dimension.name in only:
                extended[:, np.setdiff1d(np.arange(len(dimension.values)), only[dimension.name])] = -math.inf
            scores, best = extended.flatten().topk(min(_BEAM, int(extended.isfinite().sum())))
            parents, chosen = best // len(dimension.values), best % len(dimension.values)
            ids, values = ids[parents], values[parents.numpy(force=True)]
            values[:, number] = chosen.numpy(force=True)
            state = head.given(state[parents], number, chosen)
        return ids.numpy(force=True), schema.pack(values)
