"""The measures. Each is taken over all of a file's tokens together."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode.errors import InputError
from lexicode.evaluation.contenders import Contender
from lexicode.support.extras import require

RENYI_ALPHA = 2.5
ALL_FILES = "all files"


class ContenderScore(NamedTuple):
    file: str
    tokenizer: str
    rows: int
    documents: int
    bytes: int
    words: int
    tokens: int
    bits_per_byte: float
    tokens_per_word: float | None
    bytes_per_token: float | None
    parity: float | None
    renyi_rows: float | None
    renyi_tokens: float | None
    fallback: float | None
    cuts_inside_clusters: float | None
    round_trips: float


@dataclass
class Tally:
    tokens: Counter[tuple[int, int]] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)

    def score(self, file: str, contender: Contender, english: "Tally | None") -> ContenderScore:
        totals, tokens = self.totals, self.tokens.total()
        rows: Counter[int] = Counter()
        for (row, _), count in self.tokens.items():
            rows[row] += count
        parallel = english is not None and english.totals["lines"] == totals["lines"]
        return ContenderScore(
            file,
            contender.name,
            contender.size,
            totals["documents"],
            totals["bytes"],
            totals["words"],
            tokens,
            bits_per_byte=sum(count * math.log2(tokens / count) for count in self.tokens.values()) / totals["bytes"],
            tokens_per_word=_share(tokens, totals["words"]),
            bytes_per_token=_share(totals["bytes"], tokens),
            parity=_share(tokens, english.tokens.total()) if english and parallel else None,
            renyi_rows=renyi_efficiency(rows.values()),
            renyi_tokens=renyi_efficiency(self.tokens.values()),
            fallback=_share(totals["fallbacks"], tokens),
            cuts_inside_clusters=_share(totals["cuts"], tokens),
            round_trips=totals["intact"] / totals["documents"],
        )


def renyi_efficiency(counts: Collection[int]) -> float | None:
    """Rényi entropy over its greatest value for as many types as occur (Zouhar et al., 2023)."""
    if len(counts) < 2:
        return None
    shares = np.fromiter(counts, float) / sum(counts)
    return float(np.log2(np.sum(shares**RENYI_ALPHA)) / (1 - RENYI_ALPHA) / np.log2(len(counts)))


def evaluate(
    files: Mapping[str, Iterable[str]],
    contenders: Sequence[Contender],
    english: str | None = None,
    advance: Callable[[], None] = lambda: None,
) -> list[ContenderScore]:
    """Score each file's documents, then all together. A file with as many lines as `english` is taken as parallel."""
    overall = [Tally() for _ in contenders]
    reference: Sequence[Tally | None] = [None] * len(contenders)
    scores = {}
    for file in sorted(files, key=lambda name: name != english):
        tallies = _tally(files[file], contenders)
        if not tallies[0].totals["bytes"]:
            raise InputError(f"{file} has no text; leave it out")
        reference = tallies if file == english else reference
        scores[file] = [t.score(file, c, r) for t, c, r in zip(tallies, contenders, reference, strict=True)]
        for total, tally in zip(overall, tallies, strict=True):
            total.tokens.update(tally.tokens)
            total.totals.update(tally.totals)
        advance()
    together = [t.score(ALL_FILES, c, None) for t, c in zip(overall, contenders, strict=True)] if len(files) > 1 else []
    return [*(score for file in files for score in scores[file]), *together]


def _tally(texts: Iterable[str], contenders: Sequence[Contender]) -> list[Tally]:
    tallies = [Tally() for _ in contenders]
    for text in texts:
        size, lines = len(text.encode(errors="surrogatepass")), sum(bool(line.strip()) for line in text.split("\n"))
        sizes = {"documents": 1, "bytes": size, "words": len(text.split()), "lines": lines}
        boundaries = _cluster_starts(text)
        for contender, tally in zip(contenders, tallies, strict=True):
            cut = contender.cut(text)
            tally.tokens.update(zip(cut.rows, cut.modifiers, strict=True))
            cuts = len(cut.rows) - int(boundaries[cut.starts].sum())
            tally.totals.update(sizes, fallbacks=cut.fallbacks, cuts=cuts, intact=int(cut.intact))
    return tallies


def _cluster_starts(text: str) -> NDArray[np.bool_]:
    """One flag a code point, one for the text's end, and a last one that INSIDE indexes."""
    starts = np.zeros(len(text) + 2, bool)
    starts[np.cumsum([0, *map(len, _cluster().findall(text))])] = True
    return starts


@cache
def _cluster() -> Any:
    # Not the table's own clusters, so that it is judged as the others are. A virama with a joiner does not end one.
    return require("regex", "eval").compile(r"\X(?:(?<=\p{ccc=9}\u200d|\u200d\p{ccc=9})(?=\p{L})\X)*")


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
