"""The cross-entropy over the rows, which is most of a small model's work."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

# Logits are made a slice at a time on the processor, so that they stay in its cache.
_LOGITS_AT_ONCE = 1 << 19


def row_nats(hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """The loss of each target under a linear layer, in float32."""
    if torch.compiler.is_compiling() or not hidden.is_cpu:
        return nats(linear(hidden, weight, bias), targets)
    step = max(128, _LOGITS_AT_ONCE // len(weight))
    parts = zip(torch.split(hidden, step), torch.split(targets, step), strict=True)
    return torch.cat([nats(linear(states, weight, bias), wanted) for states, wanted in parts])


def nats(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.float(), targets, reduction="none")
