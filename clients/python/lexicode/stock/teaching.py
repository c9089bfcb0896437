"""The model's part of `adapt`: first vectors, calibrated and measured if the model may be run."""

from collections.abc import Sequence

import numpy as np
import torch

from lexicode.stock import calibration, samples, vectors
from lexicode.stock.base import Base
from lexicode.stock.bpe import Bpe
from lexicode.stock.lexicon import Lexicon
from lexicode.stock.material import Material
from lexicode.stock.running import Runner
from lexicode.stock.samples import Sample
from lexicode.stock.source import ENGLISH
from lexicode.stock.units import Entry
from lexicode.stock.usage import Usage, commonest
from lexicode.stock.vectors import Rows
from lexicode.stock.weights import Weights
from lexicode.support.progress import Bar

_COUNTED_SPELLINGS = 60_000
# A token that only leads to longer ones still gets this part of the mean share.
_LEAST_SHARE = 0.01
_MEASURED_TOKENS = 600  # of the base's, in each sample

Bits = tuple[float, float]


def first_rows(base: Base, weights: Weights, bpe: Bpe, entries: Sequence[Entry], lexicon: Lexicon) -> Rows:
    first_new = len(base.bpe.tokens)
    concepts: dict[int, int] = {}
    for tag in {entry.language for entry in entries if entry.language}:
        concepts |= lexicon.concepts(tag)
    # The lowest id, and so about the commonest, of each concept's English words.
    in_english = {
        concepts[entry.unit_id]: entry.id
        for entry in reversed(entries)
        if entry.id < first_new and entry.language == ENGLISH and entry.unit_id in concepts
        if entry.modifiers == {"space": "leading"}
    }
    translations = {
        entry.id - first_new: in_english[concepts[entry.unit_id]]
        for entry in entries
        if entry.id >= first_new and entry.unit_id in concepts and concepts[entry.unit_id] in in_english
        # Without a space before it, a short word is more often a piece of another.
        if "space" in entry.modifiers or len(entry.text) > 3 or entry.text[:1] >= "\u2e80"
    }
    return vectors.first_rows(weights.rows(), vectors.old_pieces(base.bpe, bpe), translations)


def calibrate(
    base: Base,
    weights: Weights,
    bpe: Bpe,
    rows: Rows,
    material: Material,
    plain: Usage,
    shown: Sequence[Sample],
    bar: Bar,
) -> tuple[Rows, list[Bits]]:
    """Better rows, and each sample's bits per byte before and after. `plain` is English."""
    first_new = len(base.bpe.tokens)
    foreign, english = samples.to_fit(material, bpe), samples.english_to_fit(plain, bpe)
    measured = [sample.texts[: len(samples.taken(sample.texts, base.bpe, _MEASURED_TOKENS))] for sample in shown]
    before, after = ([tokenizer.encode(texts) for texts in measured] for tokenizer in (base.bpe, bpe))
    bar.describe("Running the model")
    bar.update(0, sum(len(text) for texts in (foreign, english, *before, *after) for text in texts))

    runner = Runner(base, weights, bar.advance)
    bits_before = [*map(runner.bits_per_byte, measured, before)]
    runner.set_rows(rows)
    rows = calibration.calibrated(runner, rows, _expected(material, bpe, first_new), foreign, runner.states(english))
    runner.set_rows(rows)
    return rows, [*zip(bits_before, map(runner.bits_per_byte, measured, after), strict=True)]


def _expected(material: Material, bpe: Bpe, first_new: int) -> calibration.Expected:
    """A token's group is its main language, and whether it opens a word."""

    def counted(uses: dict[str, float]) -> np.ndarray:
        uses = commonest(uses, _COUNTED_SPELLINGS)
        cuts = bpe.cut(uses)
        counts = np.bincount(cuts.symbols + 1, np.array([*uses.values()])[cuts.texts], len(bpe.tokens) + 1)
        return counts[1 + first_new :]

    by_language = np.stack([counted(usage.written(power=1)) for usage in material.usages.values()])
    shares = by_language.mean(0)
    if material.text:
        shares += material.text.share * (counted(material.text.uses) - shares)
    texts = [spelling.decode(errors="replace") for spelling in bpe.spellings[first_new:]]
    opens = np.array([text[0] == " " or text[0].isupper() for text in texts])
    return calibration.Expected(
        torch.tensor(shares + _LEAST_SHARE * shares.mean()).float(), torch.tensor(2 * by_language.argmax(0) + opens)
    )
