"""The model's part of `adapt`: first vectors, calibrated and measured if the model may be run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from lexicode.dictionaries.dictionary import Dictionary
from lexicode.stock import calibration, distilling, samples, vectors
from lexicode.stock.base import Base
from lexicode.stock.bpe import Bpe
from lexicode.stock.material import Material
from lexicode.stock.origin import ENGLISH
from lexicode.stock.running import Runner
from lexicode.stock.samples import MeasuredText
from lexicode.stock.spellings import Spellings
from lexicode.stock.unit_map import MappedToken
from lexicode.stock.usage import Usage, commonest
from lexicode.stock.vectors import OwnHead, TokenRows
from lexicode.stock.weights import Weights
from lexicode.support.progress import Bar

_COUNTED_SPELLINGS = 60_000
# A token that only leads to longer ones still gets this part of the mean share.
_LEAST_SHARE = 0.01
_MEASURED_TOKENS = 600  # of the base's, in each sample

Bits = tuple[float, float]


class Taught(NamedTuple):
    rows: TokenRows
    own_head: OwnHead | None = None
    bits: list[Bits] | None = None  # each sample's bits per byte, before and after
    notes: tuple[str, ...] = ()


def translations(base: Base, entries: Sequence[MappedToken], spellings: Spellings) -> dict[int, int]:
    """By a new token's place, the old token of its English translation."""
    first_new = len(base.bpe.tokens)
    concepts: dict[int, int] = {}
    for tag in {entry.language for entry in entries if entry.language}:
        concepts |= spellings.concepts(tag)
    # The lowest id, and so about the commonest, of each concept's English words.
    in_english = {
        concepts[entry.unit_id]: entry.id
        for entry in reversed(entries)
        if entry.id < first_new and entry.language == ENGLISH and entry.unit_id in concepts
        if entry.modifiers == {"space": "leading"}
    }
    return {
        entry.id - first_new: in_english[concepts[entry.unit_id]]
        for entry in entries
        if entry.id >= first_new and entry.unit_id in concepts and concepts[entry.unit_id] in in_english
        # Without a space before it, a short word is more often a piece of another.
        if "space" in entry.modifiers or len(entry.text) > 3 or entry.text[:1] >= "\u2e80"
    }


class Teacher:
    def __init__(self, base: Base, weights: Weights, bpe: Bpe, material: Material, in_english: dict[int, int]) -> None:
        self._base, self._weights, self._bpe, self._material = base, weights, bpe, material
        self._pieces, self._translations = vectors.old_pieces(base.bpe, bpe), in_english

    def first_rows(self, known: bool = False) -> TokenRows:
        return vectors.first_rows(self._weights.rows(), self._pieces, self._translations, known)

    def run(self, plain: Usage, words: Dictionary, shown: Sequence[MeasuredText], bar: Bar) -> Taught:
        """`plain` is English."""
        base, bpe = self._base.bpe, self._bpe
        measured = [sample.texts[: len(samples.taken(sample.texts, base, _MEASURED_TOKENS))] for sample in shown]
        bar.describe("Running the model")
        bar.update(0, None)
        runner = Runner(self._base, self._weights, bar.advance)
        before = [runner.bits_per_byte(texts, base.encode(texts)) for texts in measured]
        english, expected = samples.english_to_fit(plain, bpe), _expected(self._material, bpe, len(base.tokens))
        if self._weights.can_have_own_head and (own := samples.written_by(runner, base, self._material, words)):
            taught = self._keep_what_it_knows(runner, expected, own, english, bar)
        else:
            runner.set_rows(rows := self.first_rows())
            foreign = samples.to_fit(self._material, bpe)
            taught = Taught(calibration.calibrated(runner, rows, expected, foreign, runner.states(english)))
        runner.set_rows(taught.rows)
        after = [runner.bits_per_byte(texts, bpe.encode(texts)) for texts in measured]
        return taught._replace(bits=[*zip(before, after, strict=True)])

    def _keep_what_it_knows(
        self, runner: Runner, expected: calibration.Expected, texts: list[str], english: list[list[int]], bar: Bar
    ) -> Taught:
        bar.describe("Fitting the new rows to their old pieces")
        uses, rows = self._material.running_words(), self.first_rows(known=True)
        inputs, fitted = distilling.distilled(runner, self._bpe, uses, self._pieces, rows.inputs, bar.update)

        counts, first_new = _counts(self._bpe, uses), self._base.first_new
        taken = np.bincount([own[0] for own in self._pieces], counts[first_new:], first_new)
        alone = torch.tensor((counts[:first_new] + 1e-9) / (counts[:first_new] + taken + 1e-9)).float()
        bar.describe("Calibrating")
        rows, head = calibration.calibrated_where_known(
            runner, rows._replace(inputs=inputs), expected, alone, self._bpe.encode(texts), english
        )
        note = (
            f"the base knows this language, so the commonest {fitted:,} new tokens were fitted to do what their pieces"
            f" did. The head is not tied to the embedding, and {len(head.tokens):,} of its old rows give way to them"
        )
        return Taught(rows, head, notes=(note,))


def _counts(bpe: Bpe, uses: dict[str, float]) -> np.ndarray:
    """Of each token, in these texts."""
    return bpe.counts(commonest(uses, _COUNTED_SPELLINGS))


def _expected(material: Material, bpe: Bpe, first_new: int) -> calibration.Expected:
    """A token's group is its main language, and whether it opens a word."""
    by_language = np.stack([_counts(bpe, usage.written(power=1))[first_new:] for usage in material.usages.values()])
    shares = by_language.mean(0)
    if material.text:
        shares += material.text.share * (_counts(bpe, material.text.uses)[first_new:] - shares)
    texts = [spelling.decode(errors="replace") for spelling in bpe.spellings[first_new:]]
    opens = np.array([text[0] == " " or text[0].isupper() for text in texts])
    return calibration.Expected(
        torch.tensor(shares + _LEAST_SHARE * shares.mean()).float(), torch.tensor(2 * by_language.argmax(0) + opens)
    )
