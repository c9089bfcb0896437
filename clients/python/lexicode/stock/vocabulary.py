"""The vocabulary builder that `adapt` and `export` share: continue a BPE on weighted words."""

import codecs
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from lexicode.fitting.merging import Amounts, Merger, SymbolRun
from lexicode.stock.bpe import SPACE_MARK, Bpe

_JOINERS = "\u200c\u200d"
_LONGEST = 64  # bytes
# The nth commonest merge has about this share of all uses, divided by n. Characters and clusters that are commoner
# than the last merge will be are made first, so that nothing else cuts through them.
_ZIPF = 0.05
# A merge that would change protected text needs this many times as many uses as it has there.
_PROTECTION = 1000
# A round takes the pairs this nearly as frequent as the first. Where all will be made anyway, their order matters less.
_ROUND, _ROUGH_ROUND = 0.85, 0.3
# The power of its certainty that a cautious merge is weighted by: at the start of a word, and inside one.
_CAUTION_AT_START, _CAUTION_INSIDE = 0.8, 4


def build(
    base: Bpe,
    uses: Mapping[str, float],
    add: int,
    protected: Mapping[str, float] | None = None,
    *,
    most_digits: int,
    cautious: bool = False,
    progress: Callable[[int], object] = lambda _added: None,
) -> Bpe:
    """Add up to `add` tokens, to shorten the texts of `uses` and leave those of `protected` as they are.

    A `cautious` build prefers pairs whose left half is seldom followed by anything else. A base that knows the language
    then loses little, since it had no choice to make between the two.
    """
    protected = protected or {}
    first_new = len(base.tokens)
    common = _ZIPF * sum(uses.values()) / add
    if not base.byte_level:
        base = base.extended(characters=_lacking_characters(base, uses, protected, common)[: (add + 1) // 2])
    cuts = base.cut([*uses, *protected])
    wanted = np.array([*uses.values(), *[0.0] * len(protected)])
    objections = np.array([*[0.0] * len(uses), *protected.values()]) * _PROTECTION
    spellings = list(base.spellings)
    rules = _AllowedTokens(spellings, len(spellings) if protected else 0, most_digits)
    merger = Merger(cuts.symbols, wanted[cuts.texts], spellings, rules.may_join, objections[cuts.texts])

    def room() -> int:
        progress(len(spellings) - first_new)
        return first_new + add - len(spellings)

    attaches: list[bool] = []
    while room() > add // 2:
        attaches += map(_attaches, spellings[len(attaches) :])
        if not merger.merge(_ROUGH_ROUND, room() - add // 2, common, np.array(attaches, float)[merger.runs[:, 1]]):
            break
    while room() and merger.merge(_ROUND, room(), appeal=_certainty(merger) if cautious else 1):
        pass
    return base.extended(merges=merger.merges)


def _certainty(merger: Merger[bytes]) -> Amounts:
    """Inside a word, the pieces before a pair tell the base much about its right half, so certainty counts more."""
    lefts = merger.runs[:, 0]
    powers = np.array([_CAUTION_AT_START if each[:1] == b" " else _CAUTION_INSIDE for each in merger.spellings])
    certainty: Amounts = (merger.run_uses() / (merger.symbol_uses()[lefts] + 1e-30)).clip(max=1) ** powers[lefts]
    return certainty


class _AllowedTokens:
    """Which tokens may be made. Those below `old` belong to a trained model."""

    def __init__(self, spellings: list[bytes], old: int, most_digits: int) -> None:
        self._spellings, self._old, self._most_digits = spellings, old, most_digits
        self._taken = set(spellings)

    def may_join(self, merge: SymbolRun, joined: bytes) -> bool:
        left, right = map(self._spellings.__getitem__, merge)
        if joined in self._taken or len(joined) > _LONGEST or _ends_inside_character(joined):
            return False
        if _starts_inside_character(left) and not _starts_inside_character(right):
            return False
        text = joined.decode(errors="ignore")
        if sum(map(str.isdecimal, text)) > self._most_digits:
            return False
        if text.endswith(("'", "’")) and any(map(str.isalpha, text)):
            # It would take a closing quotation mark in llama.cpp, which does not cut there.
            return False
        if right.endswith(b" ") or joined.isspace():
            # A space belongs to the word after it.
            return False
        # Any two English words may meet, so no list of protected text could have all such pairs.
        return not (self._old and right.startswith(b" ") and joined.isascii() and max(merge) < self._old)


def _lacking_characters(
    base: Bpe, uses: Mapping[str, float], protected: Mapping[str, float], least: float
) -> list[str]:
    """Those that a BPE with byte fallback spells as bytes, commonest first."""
    known = {*base.model["vocab"], *base.added.values(), " ", SPACE_MARK}
    counts: Counter[str] = Counter()
    for texts, factor in ((uses, 1), (protected, -_PROTECTION)):
        for text, count in texts.items():
            for character in text if not known.issuperset(text) else ():
                counts[character] += count * factor  # type: ignore[assignment]
    return [c for c, count in counts.most_common() if count > least / 10 and c not in known and not c.isascii()]


def _starts_inside_character(spelling: bytes) -> bool:
    return b"\x80" <= spelling < b"\xc0"


def _ends_inside_character(spelling: bytes) -> bool:
    return codecs.utf_8_decode(spelling[-4:], "replace", False)[1] < len(spelling[-4:])


def _attaches(spelling: bytes) -> bool:
    """Whether it completes what stands before it: the rest of a character, a vowel sign or a joiner."""
    first = spelling.decode(errors="replace")[:1] or " "
    return _starts_inside_character(spelling) or first in _JOINERS or unicodedata.category(first)[0] == "M"
