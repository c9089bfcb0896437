"""Giving the head's new rows their frequencies, in their own language and not in English.

Most heads have no bias to hold a frequency. But adding a direction to a row adds that direction's product with the
hidden state to the logit, so a direction whose product is 1 in the new languages and 0 in English serves as one.
"""

import math
from operator import itemgetter
from typing import NamedTuple

import torch
from torch import Tensor

from lexicode.stock.running import Runner, States
from lexicode.stock.vectors import TokenRows

# Large ridges keep the directions short, since in a tied model they also change what it reads.
_BIAS_RIDGE, _GROUP_RIDGE, _GROUP_PENALTY = 4.0, 20.0, 0.007
# A mistake in English counts this many times, so that the model loses next to nothing there.
_ENGLISH_WEIGHT = 15
_KEPT_SHARES, _MOST_EXCESS = (1, 0.1, 0.01), 3.0
_LEAST_STATES, _MOST_STATES = 20, 1000
_STEPS = 60


class Expected(NamedTuple):
    """For each new token: its share of text, and its group. A group's tokens suit the same places."""

    shares: Tensor
    groups: Tensor


def calibrated(
    runner: Runner, rows: TokenRows, expected: Expected, foreign: list[list[int]], english: States
) -> TokenRows:
    """`foreign` is text of the new languages, as tokens.

    A base that hardly ever met a script may have wild rows for its bytes, and lose its way when it reads them. If it
    does much worse than frequencies alone would, the new rows start again from nearer the mean row.
    """
    tried = []
    for kept in _KEPT_SHARES:
        start = rows if kept == 1 else rows.towards(runner.mean_rows(), 1 - kept)
        runner.set_rows(start)
        states = runner.states(foreign)
        # Before a text's first token nothing tells the languages apart, and that place stays English.
        calibration = _Calibration(expected, states.where(states.previous >= 0), english, rows.bias)
        head = calibration.fitted(start.outputs)
        tried.append((calibration.excess(head), start._replace(**{"inputs" if rows.head is None else "head": head})))
        if tried[-1][0] < _MOST_EXCESS:
            break
    return min(tried, key=itemgetter(0))[1]


class _Calibration:
    def __init__(self, expected: Expected, foreign: States, english: States, bias: Tensor | None) -> None:
        self._foreign, self._shares = foreign, expected.shares
        self._bias = torch.zeros(len(expected.shares)) if bias is None else bias
        self._states = states = States.joined([foreign, english])
        is_foreign = torch.arange(len(states.hidden)) < len(foreign.hidden)
        self._weights = torch.where(is_foreign, 1, _ENGLISH_WEIGHT) / len(foreign.hidden)
        kinds, self._numbers = torch.unique(expected.groups, return_inverse=True)
        self._groups = [self._numbers == number for number in range(len(kinds))]
        # The group of each place's token, from 1. The old tokens are group 0.
        self._labels = torch.where(states.new >= 0, self._numbers[states.new.clamp(min=0)] + 1, 0)

        moments = states.hidden.T @ states.hidden / len(states.hidden)
        # A few of a hidden state's dimensions may be enormous, so the ridges go by the median one.
        ridge = states.hidden.var(0).median() * torch.eye(len(moments))
        self._constant = torch.linalg.solve(moments + _BIAS_RIDGE * ridge, foreign.hidden.sum(0) / len(states.hidden))
        values, vectors = torch.linalg.eigh(moments + _GROUP_RIDGE * ridge)
        self._whitening: Tensor = vectors / values.sqrt()

    def fitted(self, rows: Tensor) -> Tensor:
        """First each token gets its share of its group, then each group its share of each place."""
        head, hidden = rows.clone(), self._states.hidden
        masses = [self._states.old_mass]
        for label, group in enumerate(self._groups, 1):
            here = hidden[self._labels == label]
            here = (here if len(here) > _LEAST_STATES else self._foreign.hidden)[:_MOST_STATES]
            shifts = _frequency_shifts(here @ head[group].T + self._bias[group], self._shares[group])
            head[group] += shifts[:, None] * self._constant / (here @ self._constant).mean().clamp(min=0.5)
            masses.append((hidden @ head[group].T + self._bias[group]).logsumexp(1))
        whitened = _regression(hidden @ self._whitening, torch.stack(masses, 1), self._labels, self._weights)
        return head + (self._whitening @ whitened).T[self._numbers]

    def excess(self, head: Tensor) -> float:
        """How many more nats a new token costs than it would by its frequency alone."""
        states = self._foreign.where(self._foreign.new >= 0)
        logits = states.hidden @ head.T + self._bias
        own = logits.gather(1, states.new[:, None])[:, 0] - (self._shares / self._shares.sum()).log()[states.new]
        return float((torch.logaddexp(states.old_mass, logits.logsumexp(1)) - own).sum() / max(1, len(own)))


def _frequency_shifts(logits: Tensor, shares: Tensor) -> Tensor:
    """What to add to each token's logit for its mean probability to be its share. The common tokens move least."""
    shares = shares / shares.sum()
    shifts = shares.log() - (logits.log_softmax(1).logsumexp(0) - math.log(len(logits)))
    return shifts - shares @ shifts


def _regression(features: Tensor, masses: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """For each group a direction that moves its mass to the places where it is the label. The old tokens stay."""
    with torch.enable_grad():
        directions = torch.zeros(features.shape[1], masses.shape[1] - 1, requires_grad=True)
        optimizer = torch.optim.LBFGS([directions], max_iter=_STEPS, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimizer.zero_grad()
            logits = masses + torch.nn.functional.pad(features @ directions, (1, 0))
            nats = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
            total = nats @ weights + _GROUP_PENALTY * directions.square().sum()
            total.backward()  # type: ignore[no-untyped-call]
            return total

        optimizer.step(loss)  # type: ignore[no-untyped-call]
    return directions.detach()
