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
from lexicode.stock.origin import ENGLISH, Spellings
from lexicode.stock.running import Runner
from lexicode.stock.samples import MeasuredText
from lexicode.stock.unit_map import MappedToken
from lexicode.stock.usage import Usage, commonest
from lexicode.stock.vectors import OwnHead, TokenRows
from lexicode.stock.weights import Weights
from lexicode.support.progress import Bar

_COUNTED_SPELLINGS = 60_000
# A token that only leads to longer ones still gets this part of the mean share.
_LEAST_SHARE = 0.01
_MEASURED_TOKENS = 600  # of the base's, in each sample
# Tokens to fit the head on, times the model's parameters. Few new rows need fewer.
_HEAD_BUDGET, _FEWEST_HEAD_TOKENS, _TOKENS_A_ROW = 1.8e12, 4000, 30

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

    def run(self, plain: Usage, words: Dictionary, shown: Sequence[MeasuredText], familiar: bool, bar: Bar) -> Taught:
        """`plain` is English. `familiar` says that the base's tokenizer was trained on the languages."""
        base, bpe = self._base.bpe, self._bpe
        measured = [sample.texts[: len(samples.taken(sample.texts, base, _MEASURED_TOKENS))] for sample in shown]
        bar.describe("Running the model")
        bar.update(0, None)
        runner = Runner(self._base, self._weights, bar.advance)
        before = [runner.bits_per_byte(texts, base.encode(texts)) for texts in measured]
        if self._weights.can_have_own_head and familiar and samples.are_known(runner, base, self._material, words):
            taught = self._keep_what_it_knows(runner, plain, bar)
        else:
            runner.set_rows(rows := self.first_rows())
            english, expected = samples.english_to_fit(plain, bpe), _expected(self._material, bpe, len(base.tokens))
            foreign = samples.to_fit(self._material, bpe)
            taught = Taught(calibration.calibrated(runner, rows, expected, foreign, runner.states(english)))
        runner.set_rows(taught.rows)
        after = [runner.bits_per_byte(texts, bpe.encode(texts)) for texts in measured]
        return taught._replace(bits=[*zip(before, after, strict=True)])

    def _keep_what_it_knows(self, runner: Runner, plain: Usage, bar: Bar) -> Taught:
        bar.describe("Fitting the new rows to their old pieces")
        bpe, material = self._bpe, self._material
        new = distilling.NewTokens(bpe, self._pieces, material.running_words)
        rows = self.first_rows(known=True)
        inputs, fitted = distilling.input_rows(runner, new, rows.inputs, bar.update)

        bar.describe("Fitting the head")
        bar.update(0, None)
        name = runner.untie()
        runner.set_rows(rows._replace(inputs=inputs))
        tokens = min(max(int(_HEAD_BUDGET / runner.parameters), _FEWEST_HEAD_TOKENS), _TOKENS_A_ROW * len(inputs))
        foreign, english = runner.states(samples.to_fit(material, bpe, tokens)), None
        if ENGLISH not in material.usages:
            english = runner.states(samples.english_to_fit(plain, bpe, tokens // 4))
        head = distilling.head_rows(runner, new, foreign, english)
        runner.set_old_rows(own := OwnHead(name, head.old_tokens, head.old_rows))
        note = (
            f"the base knows this language, so the commonest {fitted:,} new tokens were fitted to do what their pieces"
            f" did. The head is not tied to the embedding, and {len(own.tokens):,} of its old rows give way to them"
        )
        return Taught(
            TokenRows(inputs, head.new_rows, None if rows.bias is None else head.new_bias), own, notes=(note,)
        )


def _counts(bpe: Bpe, uses: dict[str, float]) -> np.ndarray:
    """Of each token, in these texts."""
    return bpe.counts(commonest(uses, _COUNTED_SPELLINGS))


def _expected(material: Material, bpe: Bpe, first_new: int) -> calibration.Expected:
    """A token's group is its main language, and whether it opens a word."""
    by_language = np.stack([_counts(bpe, usage.in_text)[first_new:] for usage in material.usages.values()])
    shares = by_language.mean(0)
    if material.text:
        shares += material.text.share * (_counts(bpe, material.text.uses)[first_new:] - shares)
    texts = [spelling.decode(errors="replace") for spelling in bpe.spellings[first_new:]]
    opens = np.array([text[0] == " " or text[0].isupper() for text in texts])
    return calibration.Expected(
        torch.tensor(shares + _LEAST_SHARE * shares.mean()).float(), torch.tensor(2 * by_language.argmax(0) + opens)
    )
