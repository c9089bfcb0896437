"""First vectors for new tokens from the old ones, without running the model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from lexicode.stock.bpe import Bpe

# A model reads a word mostly at its last piece and predicts it by its first, so a row takes this much more of that one.
_EMPHASIS, _KNOWN_EMPHASIS = 0.3, 0.5
# The share of its English translation's vector that a word gets.
_TRANSLATION = 0.3


class TokenRows(NamedTuple):
    """Rows of the input embedding and of the head, and the head's bias. A tied model has no head of its own."""

    inputs: Tensor
    head: Tensor | None
    bias: Tensor | None

    @property
    def outputs(self) -> Tensor:
        return self.inputs if self.head is None else self.head

    def towards(self, means: tuple[Tensor, Tensor], part: float) -> "TokenRows":
        head = None if self.head is None else self.head.lerp(means[1], part)
        return TokenRows(self.inputs.lerp(means[0], part), head, self.bias)


class OwnHead(NamedTuple):
    """A head that is not tied to the embedding, in which some old tokens have new rows."""

    name: str
    tokens: Tensor
    rows: Tensor


def old_pieces(base: Bpe, adapted: Bpe) -> list[list[int]]:
    """The old tokens that each new one stands for."""
    vocab, first_new = adapted.model["vocab"], len(base.tokens)
    parts = {left + right: (left, right) for left, right in adapted.model["merges"]}
    pieces: list[list[int]] = []
    for token in adapted.tokens[first_new:]:
        if token in parts:
            halves = (vocab[half] for half in parts[token])
            pieces.append(
                [old for half in halves for old in ([half] if half < first_new else pieces[half - first_new])]
            )
        else:
            pieces.append([vocab[f"<0x{byte:02X}>"] for byte in token.encode()])
    return pieces


def first_rows(
    old: TokenRows, pieces: Sequence[list[int]], translations: Mapping[int, int], known: bool = False
) -> TokenRows:
    """Each new token's rows, in float32. `translations` gives, by a new token's place, the English word's old token.

    A base that has `known` these pieces for long leans on one of them the more.
    """

    def blend(table: Tensor, emphasised: int | None) -> Tensor:
        rows = torch.stack([table[each].float().mean(0) for each in pieces])
        if emphasised is not None:
            rows = rows.lerp(
                table[[each[emphasised] for each in pieces]].float(),
                _KNOWN_EMPHASIS if known else _EMPHASIS,
            )
        if translations:
            english = table[list(translations.values())].float()
            rows[list(translations)] += _TRANSLATION * (english - english.mean(0))
        return rows

    bias = None if old.bias is None else blend(old.bias, 0)
    if old.head is None and not known:
        return TokenRows(blend(old.inputs, None), None, bias)
    return TokenRows(blend(old.inputs, -1), blend(old.outputs, 0), bias)
