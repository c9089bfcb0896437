"""Logits for a loss that `Trainer` computes itself, as it does for label smoothing and `compute_loss_func`.

It keeps the labels back and looks each one up in the logits. With the rows' logits, no modifier would be trained.
"""

import math

import torch
from torch import Tensor

from lexicode.torch.head import Head


def token_logits(
    head: Head, hidden: Tensor, ids: Tensor, modifiers: Tensor, predicted: Tensor, extra: Tensor
) -> Tensor:
    """Log-probabilities in which the next token's row stands for the whole token, made less likely by `extra` nats.

    The chance of that row with other modifiers goes to UNK, which no text gives, so each line still sums to one.
    `predicted` says which tokens but the first have anything to be predicted from.
    """
    rows = head.row_logits(hidden).float().log_softmax(-1)
    before, targets = rows[:, :-1], ids[:, 1:, None].long()
    lost = head.modifier_nats(hidden[:, :-1], ids[:, 1:], modifiers[:, 1:]).sum(1).view_as(targets) + extra
    of_row, unknown = before.gather(-1, targets), torch.full_like(targets, head.tokenizer.controls["UNK"])
    rest = of_row + (-torch.expm1(-lost.clamp_min(1e-9))).log()
    tokens = before.scatter(-1, unknown, before.gather(-1, unknown).logaddexp(rest)).scatter(-1, targets, of_row - lost)
    # Trainer counts a label that follows padding. It gets the mean loss and no gradient, and so changes nothing.
    mean = (of_row - lost).detach()[predicted].mean().nan_to_num(-1.0)
    spread = (-torch.expm1(mean)).clamp_min(1e-30).log() - math.log(rows.shape[-1] - 1)
    neutral = spread.expand_as(before).scatter(-1, targets, mean.expand_as(targets))
    return torch.cat([tokens.where(predicted[..., None], neutral), rows[:, -1:]], dim=1)
