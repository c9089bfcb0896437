"""For a language that the base knows: rows that do what their tokens' old pieces did.

The base reads made-up text in old pieces, and again with the new tokens. Input rows are fitted until its states
are alike (after Dobler, Elliott and de Melo, "AweDist", 2025), and the head then shares each piece's probability out.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from lexicode.stock.bpe import Bpe
from lexicode.stock.running import Runner, States
from lexicode.stock.usage import Uses

# Steps of all input rows together, times the model's parameters: for SmolLM2-135M, three minutes of one core.
_BUDGET = 3.2e12
_FEWEST_STEPS, _MOST_STEPS = 5, 24
_BLOCK, _LINE = 128, 16  # how many rows are fitted together, and the tokens in a line of their text
_STRIDE, _MOMENTUM = 1.2, 0.6  # the first step, in old rows' lengths, if there were only one
_DAMPING, _WHITENING = 0.3, 0.6
# The last steps go through the whole model, and weigh its predictions among the language's commonest tokens.
_DEEP_SHARE, _PREDICTION_WEIGHT, _PREDICTED = 0.3, 0.3, 3000

_EPOCHS, _BATCH, _RATE, _RIDGE = 3, 512, 0.08, 20
# The base's predictions are the target, but for this share. That is the text's own token, so the lexicon's frequencies.
_TEXT_SHARE = 0.15
# How much more English counts: in the directions that a row may move in, and in the errors.
_ENGLISH_CARE, _ENGLISH_WEIGHT = 5, 3
_ENGLISH_NATS = 2  # how much less likely a new token starts there
# A word list has no names or foreign words, so an old token keeps at least this share of what started with it.
_LEAST_KEPT, _LEAST_SHARE = 0.02, 0.01
_RARE = 1e-4


class NewTokens:
    """The new tokens of `bpe`, with the old `pieces` of each, in a language whose words have these `uses`."""

    def __init__(self, bpe: Bpe, pieces: Sequence[list[int]], uses: Uses) -> None:
        self.bpe, self.pieces, self.first = bpe, pieces, len(bpe.tokens) - len(pieces)
        self._words, self._totals = bpe.encode([*uses]), [*accumulate(uses.values())]
        self._holders = defaultdict[int, list[tuple[list[int], int, float]]](list)
        self.shares = np.zeros(len(bpe.tokens))  # of all tokens in the language's text
        for word, count in zip(self._words, uses.values(), strict=True):
            for place, token in enumerate(word):
                self.shares[token] += count
                if token >= self.first:
                    self._holders[token].append((word, place, count))
        self.shares /= self.shares.sum()
        self.in_use = sorted(self._holders, key=lambda token: -self.shares[token])

    def in_pieces(self, tokens: Iterable[int]) -> list[int]:
        first = self.first
        return [old for token in tokens for old in (self.pieces[token - first] if token >= first else [token])]

    def ends(self, tokens: Iterable[int]) -> list[int]:
        """After how many pieces each token ends."""
        return [*accumulate(len(self.in_pieces([token])) for token in tokens)]

    def lines(self, tokens: Sequence[int], chance: random.Random) -> list[list[int]]:
        """Made-up text with each of these tokens once, in a word that holds it, among the pieces of other words."""

        def others(count: int) -> list[int]:
            return self.in_pieces(chain(*chance.choices(self._words, cum_weights=self._totals, k=count)))

        waiting, lines = chance.sample(tokens, len(tokens)), []
        while waiting:
            line = others(1)[:1]
            while waiting and len(line) < _LINE - 3:
                holders = self._holders[waiting.pop()]
                [(word, place, _)] = chance.choices(holders, [count for *_, count in holders])
                after = self.in_pieces(word[place + 1 :]) + others(1)
                line += [*self.in_pieces(word[:place])[-2:], word[place], *after[: chance.choice((0, 1, 1))]]
            lines.append((line + others(_LINE))[: _LINE - 1])
        return lines


def input_rows(
    runner: Runner, new: NewTokens, rows: Tensor, progress: Callable[[int, int], object]
) -> tuple[Tensor, int]:
    """Better input rows, and for how many tokens. Common tokens get more steps. In a large model rare ones get none."""
    budget = _BUDGET / runner.parameters
    chosen = new.in_use[: max(int(budget / _FEWEST_STEPS), _BLOCK)]
    blocks = [chosen[start : start + _BLOCK] for start in range(0, len(chosen), _BLOCK)]
    worth = np.array([new.shares[block].mean() ** 0.4 for block in blocks])
    steps = (worth * budget / (worth @ [*map(len, blocks)] or 1)).round().clip(_FEWEST_STEPS, _MOST_STEPS).astype(int)
    fitter, rows = _InputFitter(runner, new), rows.clone()
    for number, block in enumerate(blocks):
        progress(int(steps[:number].sum()), int(steps.sum()))
        fitter.fit(rows, block, int(steps[number]))
    return rows, len(chosen)


class _FittedLines(NamedTuple):
    lines: Tensor
    compared: Tensor  # the places from each line's first new token on
    depths: list[int]
    targets: list[Tensor]  # at each depth, the states that the old pieces give there


class _InputFitter:
    def __init__(self, runner: Runner, new: NewTokens) -> None:
        self._runner, self._new, self._chance = runner, new, random.Random(0)
        pieces = np.zeros(new.first)
        for token in np.flatnonzero(new.shares).tolist():
            pieces[new.in_pieces([token])] += new.shares[token]
        self._predicted = runner.output_rows(torch.tensor(np.argsort(-pieces, kind="stable")[:_PREDICTED]))
        width = runner.input_rows(torch.tensor([0])).shape[1]
        self._moments, self._whitening, self._steps = torch.zeros(width, width), torch.eye(width), 0

    def fit(self, rows: Tensor, block: list[int], steps: int) -> None:
        layers, places = self._runner.layers, torch.tensor(block) - self._new.first
        deep = int(_DEEP_SHARE * steps)
        # Reading the old pieces costs as much as a step, so an example serves several.
        plan = [
            *self._examples(block, [layers // 4, layers // 2 + 1], steps - deep, 3),
            *self._examples(block, [layers // 3, 2 * layers // 3, layers + 1], deep, 2),
        ]
        velocity = torch.zeros_like(rows[places])
        for step, example in enumerate(plan):
            velocity = _MOMENTUM * velocity + (gradients := normalize(self._gradients(rows, example)[places]))
            stride = _STRIDE * self._runner.row_length * (1 - step / steps) / math.sqrt(steps)
            self._learn_curvature(gradients)
            rows[places] -= stride * normalize(velocity @ self._whitening)

    def _examples(self, block: list[int], depths: list[int], steps: int, repeats: int) -> list[_FittedLines]:
        examples, new = [], self._new
        depths = sorted({max(depth, 1) for depth in depths})
        for _ in range(math.ceil(steps / repeats)):
            lines = new.lines(block, self._chance)
            compared = (torch.tensor(lines) >= new.first).cumsum(1) > 0
            ends = torch.arange(len(lines))[:, None], torch.tensor([*map(new.ends, lines)])
            with torch.no_grad():
                states = self._runner.states_at(depths, [*map(new.in_pieces, lines)])
            targets = [each[ends][compared].float() for each in states]
            examples.append(_FittedLines(torch.tensor(lines), compared, depths, targets))
        return (examples * repeats)[:steps]

    @torch.enable_grad()
    def _gradients(self, rows: Tensor, example: _FittedLines) -> Tensor:
        rows, loss = rows.detach().requires_grad_(), torch.zeros(())
        states = self._runner.states_at(example.depths, example.lines.tolist(), rows)
        for depth, each, targets in zip(example.depths, states, example.targets, strict=True):
            found = each[:, 1:][example.compared].float()
            if depth > self._runner.layers:
                wanted = (targets @ self._predicted.T).softmax(1)
                loss = loss + _PREDICTION_WEIGHT * cross_entropy(found @ self._predicted.T, wanted, reduction="sum")
            else:
                # A few of a state's dimensions are enormous, and must not be all that is fitted.
                spread = targets.std(0, correction=0)
                spread = spread.clamp(min=spread.median().clamp(min=1e-6))
                loss = loss + ((found - targets) / spread).square().mean(1).sum()
        return torch.autograd.grad(loss, rows)[0]

    def _learn_curvature(self, gradients: Tensor) -> None:
        """The model minds the same few directions in every row, and steps along those must be short."""
        self._moments += gradients.T @ gradients
        self._steps += 1
        if self._steps.bit_count() == 1:
            values, vectors = torch.linalg.eigh(self._moments)
            self._whitening = vectors * (values + _DAMPING * values.mean() + 1e-9) ** -_WHITENING @ vectors.T


class HeadRows(NamedTuple):
    old_tokens: Tensor  # the new tokens' pieces, which give up some of their probability
    old_rows: Tensor
    new_rows: Tensor
    new_bias: Tensor


def head_rows(runner: Runner, new: NewTokens, foreign: States, english: States | None) -> HeadRows:
    """The base gives a new token's probability to its first piece. That piece must give it up, but not in English."""
    shared = _SharedPieces(new)
    old, states = len(shared.pieces), States.joined([foreign, english]) if english else foreign
    hidden, is_foreign = states.hidden, torch.arange(len(states.hidden)) < len(foreign.hidden)
    before, bias = runner.output_rows(shared.pieces)[shared.firsts], runner.output_bias(shared.pieces)[shared.firsts]

    # A head has no bias for one language, but a direction serves whose product is 1 there and 0 in the other.
    moments = foreign.hidden.T @ foreign.hidden / len(foreign.hidden)
    ridge = torch.linalg.eigvalsh(moments).median().clamp(min=1e-6) * torch.eye(len(moments))
    if english:
        moments += _ENGLISH_CARE * english.hidden.T @ english.hidden / len(english.hidden)
    rows = before + shared.parts.log()[:, None] * _constant(foreign, moments + ridge / 3)
    if english:
        rows[old:] += (shared.parts.log()[old:, None] - _ENGLISH_NATS) * _constant(english, moments + ridge / 3)

    directions = torch.linalg.solve(moments + _RIDGE * ridge, hidden.T).T
    directions *= torch.where(is_foreign, 1, _ENGLISH_WEIGHT)[:, None]
    rates, velocity = _RATE / _BATCH * (shared.shares[:, None] + _RARE) ** -0.5, torch.zeros_like(rows)
    chance = torch.Generator().manual_seed(0)
    order = torch.cat([torch.randperm(len(hidden), generator=chance) for _ in range(_EPOCHS)])
    for step, batch in enumerate(batches := torch.split(order, _BATCH)):
        here = states.where(batch)
        of_pieces = (here.hidden @ before[:old].T + bias[:old] - here.old_mass[:, None]).exp()
        of_others = (1 - of_pieces.sum(1, keepdim=True)).clamp(min=1e-3)
        logits = torch.cat([here.hidden @ rows.T + bias - here.old_mass[:, None], of_others.log()], 1)
        errors = logits.softmax(1) - shared.targets(of_pieces, of_others, here, is_foreign[batch])
        velocity = 0.9 * velocity + errors[:, :-1].T @ directions[batch]
        rows -= rates * velocity * min(1, (step + 1) / 5, 2 * (1 - step / len(batches)))
    return HeadRows(shared.pieces, rows[:old], rows[old:], bias[old:])


def _constant(states: States, moments: Tensor) -> Tensor:
    """The direction whose product with these states is 1 on average, and varies least."""
    direction: Tensor = torch.linalg.solve(moments, mean := states.hidden.mean(0))
    return direction / (direction @ mean)


class _SharedPieces:
    """How tokens share their first pieces' probability. Columns are the pieces, the new tokens, and all else as one."""

    def __init__(self, new: NewTokens) -> None:
        self.pieces, self._first_new = torch.tensor(sorted({*chain(*new.pieces)})), new.first
        tokens, old = [*self.pieces.tolist(), *range(new.first, len(new.shares))], len(self.pieces)
        self._columns = torch.full([len(new.shares)], len(tokens))
        self._columns[tokens] = torch.arange(len(tokens))
        self.firsts = self._columns[[new.in_pieces([token])[0] for token in tokens]]
        self.shares = torch.tensor(new.shares).float()[tokens]

        shares = self.shares.clone()
        shares[old:] += _LEAST_SHARE * shares[old:].mean() + 1e-9
        shares[:old] += _LEAST_KEPT * torch.bincount(self.firsts, shares) + 1e-6
        self.parts = shares / torch.bincount(self.firsts, shares)[self.firsts]

        # After the left half of a merge its right half cannot come, since the two would have been joined.
        self._barred, vocab = defaultdict[int, list[int]](list), new.bpe.model["vocab"]
        for left, right in new.bpe.model["merges"][-len(new.pieces) :]:
            if vocab[left + right] >= new.first:
                self._barred[vocab[left]].append(int(self._columns[vocab[right]]))

    def targets(self, of_pieces: Tensor, of_others: Tensor, states: States, is_foreign: Tensor) -> Tensor:
        """Each column's probability at these places, given the base's."""
        parts = torch.where(is_foreign[:, None], self.parts, torch.arange(len(self.parts)) < len(self.pieces))
        targets = torch.cat([of_pieces[:, self.firsts] * parts, of_others], 1)
        for place, previous in enumerate(states.previous.tolist()):
            if previous in self._barred:
                targets[place, self._barred[previous]] = 0
        share, own = _TEXT_SHARE * is_foreign[:, None], self._columns[self._first_new + states.new[:, None]]
        return (normalize(targets, 1) * (1 - share)).scatter_add(1, own, share)
