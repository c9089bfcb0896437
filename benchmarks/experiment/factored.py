"""Lexicode's arms: a table for the corpus's language, with the embedding and head of `lexicode.torch`."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

import lexicode
from benchmarks.experiment.corpus import Corpus
from benchmarks.experiment.model import Ends, Tokens
from lexicode.fitting import fit
from lexicode.formats import checksummed
from lexicode.formats.release import Release
from lexicode.torch import Embedding, Head

CHECKED_ROWS, MOST_LISTED = 4, 50_000


class FactoredEnds(Ends):
    def __init__(self, head: Head) -> None:
        super().__init__()
        self.head = head

    def start_from(self, ids: Tensor, modifiers: Tensor) -> None:
        self.head.start_from(ids, modifiers)

    def embed(self, ids: Tensor, modifiers: Tensor) -> Tensor:
        vectors: Tensor = self.head.embedding(ids, modifiers)
        return vectors

    def nats(self, hidden: Tensor, ids: Tensor, modifiers: Tensor) -> Tensor:
        nats = self.head(hidden, ids, modifiers)
        return torch.stack([nats[:, 0], nats[:, 1:].sum(1)], dim=1)

    @torch.no_grad()
    def checks(self) -> dict[str, float]:
        """For a random state and a few rows, the mean of the sum of the probabilities of a row's valid tokens."""
        head, tokenizer, device = self.head, self.head.tokenizer, self.head.row_bias.device
        ids = np.linspace(len(tokenizer.controls) + 2, tokenizer.vocab_size - 1, CHECKED_ROWS).astype(np.int64)
        values = np.zeros((len(ids), len(tokenizer.dimensions)), np.int64)
        for dimension in range(len(tokenizer.dimensions)):
            parents, chosen = head.embedding.choices.mask(ids, values, dimension).nonzero()
            if len(parents) > MOST_LISTED:  # Attachments and marks make too many.
                return {}
            ids, values = ids[parents], values[parents]
            values[:, dimension] = chosen
        hidden = torch.randn(head.embedding.width, device=device)
        tokens = torch.tensor(np.stack([ids, tokenizer.schema.pack(values)]), device=device)
        nats = head.modifier_nats(hidden.expand(len(ids), -1), *tokens).sum(1)
        return {"total_probability": round((-nats).double().exp().sum().item() / CHECKED_ROWS, 6)}


class Factored:
    """With `fitted`, the table is fitted to the text that the BPE is trained on."""

    def __init__(
        self,
        corpus: Corpus,
        rows: int,
        release: Release,
        folder: Path,
        *,
        fitted: bool,
        phrases: bool,
        modifiers: str,
        spelling: bool,
        inner: int | None,
        roles: bool,
        **fields: Any,
    ) -> None:
        self._options: dict[str, Any] = {
            "modifiers": modifiers,
            "spelling": spelling,
            "roles": roles,
            "release": release,
        }
        self._inner = inner
        self._language = corpus.languages[0] if len(corpus.languages) == 1 else None
        profile = {"release": release.path, "languages": corpus.languages, "size": rows, **fields}
        self.tokenizer = lexicode.load(**profile)
        if fitted:
            extension = folder / f"{checksummed.digest([corpus.digest, self.tokenizer.digest, phrases])[:16]}.fit"
            if not extension.exists():
                folder.mkdir(parents=True, exist_ok=True)
                fit([corpus.pool], self.tokenizer, phrases=phrases, language=self._language).write(extension)
            self.tokenizer = lexicode.load(extension=extension, **profile)
        self.rows = self.tokenizer.vocab_size
        self.provenance = {"table_digest": self.tokenizer.digest}

    def encode(self, text: str) -> Tokens:
        encoding = self.tokenizer.encode(text, self._language)
        return Tokens(torch.tensor(encoding.ids).long(), torch.tensor(encoding.modifiers), len(text.encode()))

    def decode(self, tokens: Tokens) -> str:
        return self.tokenizer.decode(tokens.ids.numpy(), tokens.modifiers.numpy())

    def ends(self, width: int) -> Ends:
        return FactoredEnds(Head(Embedding(self.tokenizer, width, **self._options), inner=self._inner))
