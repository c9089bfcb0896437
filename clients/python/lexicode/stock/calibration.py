"""Giving the head's new rows their frequencies, in their own language and not in English.

Most heads have no bias to hold a frequency. But adding a direction to a row adds that direction's product with the
hidden state to the logit, so a direction whose product is 1 in the new languages and 0 in English serves as one.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from lexicode.stock.running import States
from lexicode.stock.vectors import Rows

# Large ridges keep the directions short, since in a tied model they also change what it reads.
_BIAS_RIDGE, _GROUP_RIDGE, _GROUP_PENALTY = 3.0, 15.0, 0.007
# A mistake in English counts this many times, so that the model loses next to nothing there.
_ENGLISH_WEIGHT = 15
_MOST_STATES = 1000
_STEPS = 60


class Expected(NamedTuple):
    """For each new token: its share of text, and its group. A group's tokens suit the same places."""

    shares: Tensor
    groups: Tensor


def calibrated(rows: Rows, expected: Expected, first_new: int, foreign: States, english: States) -> Rows:
    """`foreign` are the model's states in text of the new languages, when it reads with `rows`."""
    # Before a text's first token nothing tells the languages apart, and that place stays English.
    foreign = foreign.where(~foreign.first)
    states = States.joined([foreign, english])
    moments = states.hidden.T @ states.hidden / len(states.hidden)
    # A few of a hidden state's dimensions may be enormous, so the ridges go by the median one.
    ridge = moments.diagonal().median() * torch.eye(len(moments))
    constant = torch.linalg.solve(moments + _BIAS_RIDGE * ridge, foreign.hidden.sum(0) / len(states.hidden))

    head, bias = rows.outputs.clone(), torch.zeros(len(rows.outputs)) if rows.bias is None else rows.bias
    kinds, numbers = torch.unique(expected.groups, return_inverse=True)
    labels = torch.cat([torch.zeros(first_new, dtype=torch.long), numbers + 1])[states.tokens]
    groups = [numbers == number for number in range(len(kinds))]
    for label, group in enumerate(groups, 1):
        here = states.hidden[labels == label]
        here = (here if len(here) > 20 else foreign.hidden)[:_MOST_STATES]
        shifts = _frequency_shifts(here @ head[group].T + bias[group], expected.shares[group])
        head[group] += shifts[:, None] * constant / (here @ constant).mean().clamp(min=0.5)

    masses = [states.old_mass, *((states.hidden @ head[group].T + bias[group]).logsumexp(1) for group in groups)]
    weights = torch.where(torch.arange(len(labels)) < len(foreign.hidden), 1, _ENGLISH_WEIGHT) / len(foreign.hidden)
    values, vectors = torch.linalg.eigh(moments + _GROUP_RIDGE * ridge)
    whitening = vectors / values.sqrt()
    directions = whitening @ _regression(states.hidden @ whitening, torch.stack(masses, 1), labels, weights)
    head += directions.T[numbers]
    return rows._replace(inputs=head) if rows.head is None else rows._replace(head=head)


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
