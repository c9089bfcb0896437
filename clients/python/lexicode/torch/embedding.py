"""A token's vector: its row's, plus one for each of its modifiers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import DecodeError, InputError, MismatchError
from lexicode.synthetic import SyntheticDimensions
from lexicode.torch.spelling import SLOTS, spelling_features
from lexicode.upgrades import ReleaseLike

INITIAL_DEVIATION = 0.02
# A synthetic dimension's vector is as long as one that has this in every coordinate.
_STRENGTH = 0.04


class Embedding(nn.Module):
    """Rows and modifiers in, vectors out.

    With `modifiers="fixed"` each feature sets a synthetic dimension, which is never trained; with `"learned"` each
    value has a trained vector. With `spelling`, a row's vector also draws on its first and last characters and their
    classes, which are read from the table's release if it is given or downloaded, and else from the bundled one.
    """

    table_digest: Tensor
    spelling: Tensor | None
    modifier_weight: Tensor
    directions: Tensor

    def __init__(
        self,
        tokenizer: Tokenizer,
        width: int,
        *,
        modifiers: str = "fixed",
        spelling: bool = True,
        release: ReleaseLike = None,
    ) -> None:
        super().__init__()
        if modifiers not in ("fixed", "learned"):
            raise InputError(f"modifiers cannot be {modifiers!r}; choose 'fixed' or 'learned'")
        self.tokenizer, self.width, self.modifiers = tokenizer, width, modifiers
        self.sizes = [len(dimension.values) for dimension in tokenizer.dimensions]
        self.starts = np.cumsum([0, *self.sizes])[:-1]
        self.weight = nn.Parameter(torch.randn(tokenizer.vocab_size, width) * INITIAL_DEVIATION)
        self.register_buffer("table_digest", torch.tensor(list(bytes.fromhex(tokenizer.digest)), dtype=torch.uint8))
        if modifiers == "fixed":
            features = torch.tensor(SyntheticDimensions.of(tokenizer).matrix, dtype=self.weight.dtype)
            self.register_buffer("directions", _directions(features.shape[1], width))
            self.register_buffer("modifier_weight", features @ self.directions)
        else:
            self.modifier_weight = nn.Parameter(torch.randn(sum(self.sizes), width) * INITIAL_DEVIATION)
        self.register_buffer("spelling", torch.zeros(len(self.weight), SLOTS, dtype=torch.int64) if spelling else None)
        if self.spelling is not None:
            self.spelling_weight = nn.Parameter(torch.zeros(4 * width, width))
            # On the meta device a checkpoint is about to fill the features in, so the release is not needed.
            if not self.spelling.is_meta:
                self.spelling.copy_(torch.from_numpy(spelling_features(tokenizer, release, len(self.spelling_weight))))

    def forward(self, ids: Tensor, modifiers: Tensor) -> Tensor:
        """float[*ids.shape, width]"""
        values = self.unpack(ids, modifiers)
        lines = torch.as_tensor(values + self.starts, device=ids.device)
        # The first value of a dimension stands for no modifier, and adds nothing.
        present = torch.as_tensor(values > 0, device=ids.device, dtype=self.modifier_weight.dtype)
        modified = embedding_bag(lines, self.modifier_weight, mode="sum", per_sample_weights=present)
        return (self.rows(ids.flatten()) + modified).view(*ids.shape, self.width)

    def rows(self, ids: Tensor | None = None) -> Tensor:
        """The vectors of some rows, or of all, without modifiers."""
        own = self.weight if ids is None else embedding(ids, self.weight)
        if self.spelling is None:
            return own
        features = self.spelling if ids is None else self.spelling[ids]
        return own + embedding_bag(features, self.spelling_weight, mode="mean", padding_idx=0)

    def scores(self, hidden: Tensor) -> Tensor:
        """`hidden @ self.rows().T`, at less cost where the states are few."""
        scores = hidden @ self.weight.T
        if self.spelling is None:
            return scores
        features = self.spelling_weight @ hidden.reshape(-1, self.width).T
        return scores + embedding_bag(self.spelling, features, mode="mean", padding_idx=0).T.reshape(scores.shape)

    def unpack(self, ids: Tensor, modifiers: Tensor) -> np.ndarray[Any, np.dtype[np.int64]]:
        """The value numbers of all the tokens: int64[tokens, dimensions]."""
        if ids.shape != modifiers.shape:
            shapes = f"ids have the shape {tuple(ids.shape)} and modifiers {tuple(modifiers.shape)}"
            raise InputError(f"{shapes}; pad and cut them together")
        rows = ids.flatten().numpy(force=True)
        values = self.tokenizer.schema.unpack(rows, modifiers.flatten().numpy(force=True))
        if (foreign := (rows < 0) | (rows >= len(self.weight)) | (values >= self.sizes).any(1)).any():
            raise DecodeError(
                f"token {foreign.argmax()} is not of table {self.tokenizer.digest}; encode with that table"
            )
        return values

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *arguments: Any, **kwargs: Any) -> None:
        if (saved := state_dict.get(f"{prefix}table_digest")) is not None:
            check_table(bytes(saved.tolist()).hex(), self.tokenizer)
        super()._load_from_state_dict(state_dict, prefix, *arguments, **kwargs)


def check_table(trained_with: str, tokenizer: Tokenizer) -> None:
    if trained_with != tokenizer.digest:
        raise MismatchError(
            f"these weights were made with table {trained_with}, not {tokenizer.digest};"
            " load them with their own table, then move them with carry()"
        )


def random_directions(count: int, width: int, seed: int) -> Tensor:
    """Fixed vectors for features that have no coordinate of their own. They are nearly orthogonal."""
    signs = np.random.RandomState(seed).choice([-1.0, 1.0], (count, width))
    return torch.tensor(signs * _STRENGTH, dtype=torch.get_default_dtype())


def _directions(count: int, width: int) -> Tensor:
    """Each synthetic dimension is one coordinate, for as long as there are coordinates."""
    directions = random_directions(count, width, 0)
    directions[:width] = torch.eye(min(count, width), width) * _STRENGTH * width**0.5
    return directions
