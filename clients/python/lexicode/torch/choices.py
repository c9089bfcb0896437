"""What the table says of a batch of tokens: their modifiers' values, and the values that they could have had.

This is numpy's work. `torch.compile` sees it as two operators, which find their `Choices` by name.
"""

from typing import NamedTuple
from weakref import WeakSet

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lexicode.encoder.schema import CODE_POINT, STEPS
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import DecodeError, InputError
from lexicode.formats.sections import CHAR_ROW, FRAGMENT

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

# Dimensions with at most this many values are scored together, since an operation costs more than their logits.
_FEW_VALUES = 16

_in_use: WeakSet["Choices"] = WeakSet()


class Block(NamedTuple):
    """Some choices, each one token's in one dimension, and the values that any of them may take.

    A value is named by its line in a matrix that has one for each value of each dimension.
    """

    tokens: Numbers
    dimensions: Numbers
    lines: Numbers
    allowed: Mask  # [choices, lines]
    chosen: Numbers  # For each choice, the place of the token's value in `lines`.


class Plan(NamedTuple):
    """All the choices of a batch. Most dimensions leave most tokens none, and then cost nothing."""

    blocks: list[Block]
    tokens: Numbers
    dimensions: Numbers
    given_lines: Numbers
    given: Mask  # [choices, given_lines]: the token's modifiers in the dimensions before the choice's.


class Choices:
    """Without `roles`, a fragment is taken for the same token as a word, and the `role` dimension offers no choice."""

    def __init__(self, tokenizer: Tokenizer, roles: bool) -> None:
        self._tokenizer, self._digest = tokenizer, tokenizer.digest
        self.sizes = [len(dimension.values) for dimension in tokenizer.dimensions]
        self.starts = np.cumsum([0, *self.sizes])[:-1]
        self._dimension_of = np.repeat(np.arange(len(self.sizes)), self.sizes)
        numbers = {dimension.name: number for number, dimension in enumerate(tokenizer.dimensions)}
        self._idle = None if roles else numbers.get("role")
        self.read_bits = -1 if self._idle is None else ~FRAGMENT
        self._name = f"{self._digest} {self.read_bits}"
        # Only a character without a row has a code point, and only a marked token has steps. Most batches have neither.
        self._code_point, self._steps = ([numbers[n] for n in names if n in numbers] for names in (CODE_POINT, STEPS))
        self._marked = [numbers["marked"]] if self._steps else []
        usual = [number for number in numbers.values() if number not in self._code_point + self._steps]
        self._large = [number for number in usual if self.sizes[number] > _FEW_VALUES]
        self._small = np.array([number for number in usual if number not in self._large])
        self._small_lines = np.flatnonzero(np.isin(self._dimension_of, self._small))
        _in_use.add(self)

    def unpack(self, ids: Tensor, modifiers: Tensor) -> Numbers:
        """The value numbers of all the tokens: int64[tokens, dimensions]."""
        check_shapes(ids, modifiers)
        rows = ids.numpy(force=True).ravel()
        values = self._tokenizer.schema.unpack(rows, modifiers.numpy(force=True).ravel() & self.read_bits)
        if (foreign := (rows < 0) | (rows >= self._tokenizer.vocab_size) | (values >= self.sizes).any(1)).any():
            raise DecodeError(f"token {foreign.argmax()} is not of table {self._digest}; encode with that table")
        return values

    def unpack_valid(self, ids: Tensor, modifiers: Tensor) -> Numbers:
        """`unpack`, for tokens that must also decode: a row that was replaced cannot keep another's modifiers."""
        values = self.unpack(ids, modifiers)
        self._tokenizer.decode(ids.numpy(force=True).ravel(), modifiers.numpy(force=True).ravel() & self.read_bits)
        return values

    def values(self, ids: Tensor, modifiers: Tensor) -> Tensor:
        """`unpack_valid`, as a tensor."""
        if not torch.compiler.is_compiling():
            return torch.as_tensor(self.unpack_valid(ids, modifiers), device=ids.device)
        check_shapes(ids, modifiers)
        values: Tensor = _values(self._name, ids, modifiers)
        return values

    def allowed(self, ids: Tensor, modifiers: Tensor) -> tuple[Tensor, ...]:
        """For each dimension, bool[tokens, values]. Unlike a plan, these have shapes that a compiled graph can know."""
        return tuple(_allowed(self._name, ids, modifiers).split(self.sizes, dim=1))

    def mask(self, rows: Numbers, values: Numbers, number: int) -> Mask:
        """The values that a model may give one dimension, after each row's values of the dimensions before."""
        if number == self._idle:
            return np.tile(np.arange(self.sizes[number]) == 0, (len(rows), 1))
        return self._tokenizer.schema.allowed(rows, values, number)

    def plan(self, ids: Tensor, modifiers: Tensor) -> Plan:
        values, rows = self.unpack(ids, modifiers), ids.numpy(force=True).ravel()
        large = self._large + self._code_point * (CHAR_ROW in rows) + self._steps * bool(values[:, self._marked].any())
        # The first block stays even if it is empty: distributed training wants a gradient for every parameter.
        blocks = [self._small_block(rows, values)]
        blocks += [block for number in large if len((block := self._large_block(rows, values, number)).tokens)]
        tokens = np.concatenate([block.tokens for block in blocks])
        dimensions = np.concatenate([block.dimensions for block in blocks])
        holders, held = values.nonzero()
        lines, columns = np.unique(self.starts[held] + values[holders, held], return_inverse=True)
        holds = np.zeros((len(rows), len(lines)), bool)
        holds[holders, columns] = True
        return Plan(
            blocks, tokens, dimensions, lines, holds[tokens] & (self._dimension_of[lines] < dimensions[:, None])
        )

    def _small_block(self, rows: Numbers, values: Numbers) -> Block:
        lines, small = self._small_lines, self._small
        allowed = np.hstack([self._checked(rows, values, number) for number in small.tolist()])
        starts = lines.searchsorted(self.starts[small])
        tokens, which = (np.add.reduceat(allowed, starts, axis=1, dtype=np.uint8) > 1).nonzero()
        dimensions = small[which]
        allowed = allowed[tokens] & (self._dimension_of[lines] == dimensions[:, None])
        return Block(tokens, dimensions, lines, allowed, starts[which] + values[tokens, dimensions])

    def _large_block(self, rows: Numbers, values: Numbers, number: int) -> Block:
        allowed, chosen = self._checked(rows, values, number), values[:, number]
        allowed[np.arange(len(rows)), chosen] = False
        tokens = np.flatnonzero(allowed.any(1))
        allowed, chosen = allowed[tokens], chosen[tokens]
        allowed[np.arange(len(tokens)), chosen] = True
        used = np.flatnonzero(allowed.any(0))
        dimensions = np.full(len(tokens), number)
        return Block(tokens, dimensions, self.starts[number] + used, allowed[:, used], used.searchsorted(chosen))

    def _checked(self, rows: Numbers, values: Numbers, number: int) -> Mask:
        allowed = self.mask(rows, values, number)
        if not (valid := allowed[np.arange(len(rows)), values[:, number]]).all():
            raise DecodeError(
                f"row {rows[valid.argmin()]} does not take the {self._tokenizer.dimensions[number].name} it is given;"
                f" keep ids and modifiers aligned, and encode with table {self._digest}"
            )
        return allowed


def check_shapes(ids: Tensor, modifiers: Tensor) -> None:
    if ids.shape != modifiers.shape:
        shapes = f"ids have the shape {tuple(ids.shape)} and modifiers {tuple(modifiers.shape)}"
        raise InputError(f"{shapes}; pad and cut them together")


def _named(name: str) -> Choices:
    return next(choices for choices in _in_use if choices._name == name)


@torch.library.custom_op("lexicode::values", mutates_args=())
def _values(name: str, ids: Tensor, modifiers: Tensor) -> Tensor:
    return torch.as_tensor(_named(name).unpack_valid(ids, modifiers), device=ids.device).contiguous()


@torch.library.custom_op("lexicode::allowed", mutates_args=())
def _allowed(name: str, ids: Tensor, modifiers: Tensor) -> Tensor:
    choices = _named(name)
    rows, values = ids.numpy(force=True).ravel(), choices.unpack(ids, modifiers)
    allowed = np.hstack([choices._checked(rows, values, number) for number in range(len(choices.sizes))])
    return torch.as_tensor(allowed, device=ids.device).contiguous()


@_values.register_fake
def _shape_of_values(name: str, ids: Tensor, modifiers: Tensor) -> Tensor:
    return ids.new_empty(ids.numel(), len(_named(name).sizes), dtype=torch.int64)


@_allowed.register_fake
def _shape_of_allowed(name: str, ids: Tensor, modifiers: Tensor) -> Tensor:
    return ids.new_empty(ids.numel(), sum(_named(name).sizes), dtype=torch.bool)
