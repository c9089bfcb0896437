"""For a language that the base knows: input rows that do to the model what their tokens' old pieces did.

A row is fitted so that the states of an early layer, at its token and just after it, are those that the pieces gave
(Dobler, Elliott and de Melo, "AweDist", 2025). Deeper layers and longer contexts cost more and do no better.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from lexicode.stock.bpe import Bpe
from lexicode.stock.running import Runner
from lexicode.stock.usage import Uses

_BEFORE, _AFTER = 2, 2  # old tokens around a new one
_CONTEXTS, _STEPS, _BATCH = 6, 14, 128
_RATE = 0.45  # in units of the old rows' standard deviation
# Tokens fitted, times the parameters that they pass through. It is about five minutes of one core.
_BUDGET = 6e10


class _Contexts:
    """Made-up places for new tokens: in a word that holds the token, between words drawn by their frequency."""

    def __init__(self, bpe: Bpe, uses: Uses, pieces: Sequence[list[int]]) -> None:
        self._first_new, self._pieces, self._chance = len(bpe.tokens) - len(pieces), pieces, random.Random(0)
        self._words, self._totals = bpe.encode([*uses]), [*accumulate(uses.values())]
        self.holders = defaultdict[int, list[tuple[list[int], int, float]]](list)
        for word, count in zip(self._words, uses.values(), strict=True):
            for place, token in enumerate(word):
                if token >= self._first_new:
                    self.holders[token - self._first_new].append((word, place, count))

    def _old(self, tokens: list[int]) -> list[int]:
        first = self._first_new
        return [old for token in tokens for old in (self._pieces[token - first] if token >= first else [token])]

    def _others(self, count: int) -> list[int]:
        return [
            token for word in self._chance.choices(self._words, cum_weights=self._totals, k=count) for token in word
        ]

    def around(self, new: int) -> tuple[list[int], list[int]]:
        [(word, place, _)] = self._chance.choices(self.holders[new], [count for *_, count in self.holders[new]])
        before, after = self._others(_BEFORE) + word[:place], word[place + 1 :] + self._others(_AFTER)
        return self._old(before)[-_BEFORE:], self._old(after)[:_AFTER]


def distilled(
    runner: Runner,
    bpe: Bpe,
    uses: Uses,
    pieces: Sequence[list[int]],
    rows: Tensor,
    progress: Callable[[int, int], object],
) -> tuple[Tensor, int]:
    """Better input rows, and for how many tokens. The commonest are fitted, as far as the time allows."""
    contexts, rows = _Contexts(bpe, uses, pieces), rows.clone()
    commonest = sorted(contexts.holders, key=lambda new: -sum(count for *_, count in contexts.holders[new]))
    chosen = commonest[: max(int(_BUDGET / runner.early_parameters), 1)]
    for start in range(0, len(chosen), _BATCH):
        progress(start, len(chosen))
        batch = chosen[start : start + _BATCH]
        rows[batch] = _fitted(runner, contexts, batch, [pieces[new] for new in batch], rows[batch])
    return rows, len(chosen)


def _fitted(runner: Runner, contexts: _Contexts, batch: list[int], pieces: list[list[int]], start: Tensor) -> Tensor:
    examples = [_example(runner, [contexts.around(new) for new in batch], pieces) for _ in range(_CONTEXTS)]
    # A few of a state's dimensions are enormous, and must not be all that is fitted.
    spread = torch.cat([targets for *_, targets in examples]).flatten(0, 1).std(0)
    spread = spread.clamp(min=spread.median().clamp(min=1e-6))
    rows, rate = start.clone().requires_grad_(), _RATE * runner.row_spread
    optimizer = torch.optim.Adam([rows], rate, betas=(0.8, 0.95))
    for step in range(_STEPS):
        before, after, targets = examples[step % _CONTEXTS]
        with torch.enable_grad():
            states = runner.early_states(torch.cat([before, rows[:, None], after], 1))[:, _BEFORE:]
            optimizer.zero_grad()
            ((states - targets) / spread).square().mean(2).sum().backward()  # type: ignore[no-untyped-call]
        optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - step / _STEPS))
        optimizer.step()
    return rows.detach()


@torch.no_grad()
def _example(
    runner: Runner, places: list[tuple[list[int], list[int]]], pieces: list[list[int]]
) -> tuple[Tensor, Tensor, Tensor]:
    """The rows before and after each token, and the states that its pieces give there."""
    before, after = (runner.input_rows(torch.tensor(side)) for side in zip(*places, strict=True))
    targets = before.new_zeros(len(pieces), 1 + _AFTER, runner.width)
    for length in set(map(len, pieces)):
        alike = [number for number, own in enumerate(pieces) if len(own) == length]
        middle = runner.input_rows(torch.tensor([pieces[number] for number in alike]))
        targets[alike] = runner.early_states(torch.cat([before[alike], middle, after[alike]], 1))[:, -1 - _AFTER :]
    return before, after, targets
