"""The fair baseline: a BPE whose rows draw on whatever Lexicode's do that needs no lexicon."""

from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from benchmarks.experiment.baselines import Bpe, PlainEnds
from benchmarks.experiment.model import Ends
from lexicode.formats.release import Release
from lexicode.torch.bags import Bags, mean_shares
from lexicode.torch.spelling import LINES_A_WIDTH, classes_of, hashed, letter_features

SHAPES = ("space", "capital", "capitals")


class Features(NamedTuple):
    """Of each row. Where it has no relative or no end words, they are the row itself."""

    letters: list[list[str]]
    shapes: list[list[bool]]
    relatives: list[int]
    first_words: list[int]
    last_words: list[int]


class SpelledEnds(PlainEnds):
    """One matrix holds the features' vectors and the rows' own. The rows are summed once a step, for both ends."""

    def __init__(self, width: int, features: Features) -> None:
        super().__init__(len(features.letters), width)
        buckets = LINES_A_WIDTH * width
        own = buckets + len(SHAPES) + torch.arange(len(self.weight))
        self.weight = nn.Parameter(torch.cat([torch.zeros(buckets + len(SHAPES), width), self.weight.detach()]))
        spelling = torch.from_numpy(hashed(features.letters, buckets))
        shapes = (buckets + torch.arange(len(SHAPES))).expand(len(own), -1)
        relatives = own[features.relatives]
        members = torch.column_stack([spelling, shapes, own, relatives])
        shares = torch.column_stack([mean_shares(spelling), torch.tensor(features.shapes), own > 0, relatives != own])
        first, last = own[features.first_words], own[features.last_words]
        self._bags_of = [
            (torch.column_stack([members, words]), torch.column_stack([shares, words != own]))
            for words in ([first] if first.equal(last) else [first, last])
        ]

    @cached_property
    def _bags(self) -> list[Bags]:
        """Those of the output, and those of the input if they differ."""
        return [Bags(members.to(self.weight.device), shares, len(self.weight)) for members, shares in self._bags_of]

    def embed(self, ids: Tensor, modifiers: Tensor) -> Tensor:
        self._rows = [bags(self.weight) for bags in self._bags]
        return embedding(ids, self._rows[-1])

    def rows(self) -> Tensor:
        scored, self._rows = self._rows[0], []
        return scored


class Spelled:
    """With `related`, ` The` also draws on the whole vector of the first row that is `the` in any case and spacing."""

    def __init__(self, bpe: Bpe, release: Release, languages: list[str], related: bool) -> None:
        self.rows, self.encode, self.decode, self.provenance = bpe.rows, bpe.encode, bpe.decode, bpe.provenance
        self._features, classes, first_of = Features([], [], [], [], []), classes_of(release, languages), {}
        for row, spelling in enumerate(bpe.spellings):
            # A row may hold part of a character, whose bytes then count as characters.
            text = spelling.decode(errors="surrogateescape")
            word = text.removeprefix(" ") or text
            self._features.letters.append(letter_features(word.lower(), classes))
            self._features.shapes.append([text != word, word[0].isupper(), len(word) > 1 and word.isupper()])
            self._features.relatives.append(first_of.setdefault(word.lower(), row) if related else row)
            self._features.first_words.append(bpe.parts[row][0])
            self._features.last_words.append(bpe.parts[row][-1])

    def ends(self, width: int) -> Ends:
        return SpelledEnds(width, self._features)
