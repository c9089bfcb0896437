"""Weighted sums of a matrix's lines, with a gradient that costs no more than the sums.

PyTorch's `embedding_bag` sorts its indices in every backward pass. Here the gradient is the same kind of sum, over
indices that are sorted once.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag


class Bags:
    """Each line of `members` names some of a matrix's `lines`, which count by their `shares`."""

    def __init__(self, members: Tensor, shares: Tensor, lines: int) -> None:
        self._lines, self._device = lines, members.device
        weights = shares.numpy(force=True)
        places = np.flatnonzero(weights)
        self._bag_of = places // members.shape[1]
        self._sizes = np.bincount(self._bag_of, minlength=len(members))
        self._line_of, self._shares = members.numpy(force=True).take(places), weights.take(places)

    def __call__(self, matrix: Tensor) -> Tensor:
        """float[bags, width]"""
        sums: Tensor = _Sums.apply(matrix, self, False)  # type: ignore[no-untyped-call]
        return sums

    def _sums(self, matrix: Tensor, transposed: bool) -> Tensor:
        indices, starts, shares = self._by_line if transposed else self._by_bag
        matrix = matrix.detach().contiguous()
        return embedding_bag(indices, matrix, starts, mode="sum", per_sample_weights=shares.to(matrix.dtype))

    @cached_property
    def _by_bag(self) -> list[Tensor]:
        return self._tensors(self._line_of, self._sizes, self._shares)

    @cached_property
    def _by_line(self) -> list[Tensor]:
        # numpy sorts small integers in linear time.
        order = self._line_of.astype(np.min_scalar_type(self._lines)).argsort(kind="stable")
        sizes = np.bincount(self._line_of, minlength=self._lines)
        return self._tensors(self._bag_of[order], sizes, self._shares[order])

    def _tensors(self, indices: NDArray[Any], sizes: NDArray[Any], shares: NDArray[Any]) -> list[Tensor]:
        parts = indices, sizes.cumsum() - sizes, shares.astype(np.float32)
        return [torch.as_tensor(part, device=self._device) for part in parts]


class _Sums(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Tensor, bags: Bags, transposed: bool) -> Tensor:
        context.bags, context.transposed = bags, transposed
        return bags._sums(matrix, transposed)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _Sums.apply(gradient, context.bags, not context.transposed), None, None  # type: ignore[no-untyped-call]


def bag_sums(members: Tensor, shares: Tensor, matrix: Tensor) -> Tensor:
    """The sums of bags that are used once."""
    if torch.compiler.is_compiling():
        return (embedding(members, matrix) * shares[..., None].to(matrix.dtype)).sum(1)
    if not (matrix.is_cpu and matrix.requires_grad and torch.is_grad_enabled()):  # A GPU sorts quickly enough.
        return embedding_bag(members, matrix, mode="sum", per_sample_weights=shares.to(matrix.dtype))
    return Bags(members, shares, len(matrix))(matrix)


def mean_shares(members: Tensor) -> Tensor:
    """The shares that give the mean of the members other than 0."""
    present = members.clamp_max(1).float()
    return present / present.sum(1, keepdim=True).clamp_min(1)
