"""What tells the encoder a line's language: the weights of the table's words, and the common words that have no row.

Among two hundred languages most have a few hundred rows, which are too few to tell neighbours apart. So a common word
with no row still counts for its language, in one of two ways:

- A **borrowing** is spelled as another language's form: `casa` in Galician, beside Spanish. That form is its lender.
- A **witness** is spelled as no form. It is listed for its language's sake alone, and is still cut into pieces.

The commonest 1,200,000 words with no row, from Zipf 3, are considered. A witness is one chunk, from Zipf 4, of a
language that weighs under 1, and a table has at most as many witnesses as rows.
"""

import re
from typing import NamedTuple

import numpy as np

from lexicode.compiler import respellings
from lexicode.compiler.characters import MIXED, UNSPACED
from lexicode.compiler.languages import ONE
from lexicode.compiler.lexicon import Lexicon
from lexicode.formats.records import Respelling
from lexicode.formats.sections import ADDED_MEANING, BLANK, BORROWING, NEUTRAL, SYMBOL, Meaning
from lexicode.support.arrays import Mask, Numbers, Records, best_of_each, records
from lexicode.support.texts import ABSENT

_LEAST_BAND, _MOST_WORDS = 30, 1_200_000
_LEAST_WITNESS_BAND = 40
# A passage is less likely to be in any language but the first, and less again each time that its weight halves. The
# steps grow, since the rarest languages are far rarer than their weights say, and their short lists give high bands.
_ENTRY_COSTS = (3, 6, 9, 12, 21, 30)
# Programs are written in English, so their words, operators and indentation speak for it. Otherwise `size` alone on a
# line would be Turkish, and an identifier's id would change from line to line.
CODE_LANGUAGE = "en"
_CODE_WEIGHTS = {re.compile(r"[=_{}\\]|\(\)|\):"): 45, re.compile(r"^(   |\t)"): 35}


class LanguageEvidence(NamedTuple):
    weights: Numbers  # of the table's forms, and then of the witnesses
    borrowings: Records
    witnesses: Numbers  # spellings


def gather(lexicon: Lexicon, forms: Numbers, are_words: Mask, most_witnesses: int) -> LanguageEvidence:
    """`forms` are the spellings of the table's forms."""
    keys = lexicon.keys(forms)
    first_alike = keys.firsts()
    weights = _weights(lexicon, forms, first_alike)
    lenders = _heaviest_alike(first_alike, weights, are_words)

    rowless = _commonest_without_rows(lexicon, forms)
    lender = np.append(lenders, ABSENT)[lexicon.keys(rowless).places_in(keys)]
    is_lent = lender != ABSENT
    owned = _pairs(lexicon, lenders[are_words], forms[are_words])
    witnesses = _witnesses(lexicon, rowless[~is_lent], most_witnesses)
    return LanguageEvidence(
        np.concatenate([weights, lexicon.spellings["band"][witnesses]]),
        _borrowings(lexicon, lender[is_lent], rowless[is_lent], owned),
        witnesses,
    )


def _weights(lexicon: Lexicon, forms: Numbers, first_alike: Numbers) -> Numbers:
    """A word weighs its band, and a language's readings that differ only in case weigh as their commonest."""
    languages, bands, ranks = (lexicon.spellings[field][forms] for field in ("language", "band", "rank"))
    weights = np.where(languages == NEUTRAL, 0, bands.clip(1))
    cased = np.flatnonzero(np.isin(first_alike, first_alike[ranks > 0]))
    _, group = np.unique(_pairs(lexicon, first_alike[cased], forms[cased]), return_inverse=True)
    highest = np.zeros(len(cased), weights.dtype)
    np.maximum.at(highest, group, weights[cased])
    weights[cased] = highest[group]
    return weights


def _pairs(lexicon: Lexicon, forms: Numbers, words: Numbers) -> Numbers:
    """One number for each form and its word's language."""
    return np.asarray(forms.astype(np.int64) << 8 | lexicon.spellings["language"][words])


def _heaviest_alike(first_alike: Numbers, weights: Numbers, are_words: Mask) -> Numbers:
    """For each form, the heaviest word that is spelled as it is, or ABSENT."""
    words = np.flatnonzero(are_words)
    heaviest_first = words[np.argsort(~weights[words], kind="stable")]
    place = np.full(len(first_alike), len(words), np.int32)
    np.minimum.at(place, first_alike[heaviest_first], np.arange(len(words), dtype=np.int32))
    return np.append(heaviest_first, ABSENT)[place[first_alike]]


def _commonest_without_rows(lexicon: Lexicon, placed: Numbers) -> Numbers:
    """Whole bands of words, from the top, as many as fit the limit."""
    bands = lexicon.spellings["band"].copy()
    bands[placed] = bands[lexicon.full_stops] = 0
    languages = lexicon.words[1:-1]
    by_band = sum((np.bincount(bands[words], minlength=256) for words in languages), np.zeros(256, int))
    fitting = int(np.searchsorted(by_band[::-1].cumsum(), _MOST_WORDS, "right"))
    least = max(_LEAST_BAND, len(by_band) - fitting)
    return np.concatenate([placed[:0], *(words[bands[words] >= least] for words in languages)])


def _borrowings(lexicon: Lexicon, lenders: Numbers, words: Numbers, owned: Numbers) -> Records:
    """The commonest word for each lender and language, but none where the language has the spelling in another case."""
    pairs, bands = _pairs(lexicon, lenders, words), lexicon.spellings["band"][words]
    best = best_of_each(pairs, ~bands)
    best = best[~np.isin(pairs[best], owned)]
    languages = lexicon.spellings["language"][words[best]]
    return records(BORROWING, len(best), form=lenders[best], language=languages, weight=bands[best])


def _witnesses(lexicon: Lexicon, words: Numbers, most: int) -> Numbers:
    """The commonest that are one chunk. Languages of full weight have rows enough."""
    bands, marks = lexicon.spellings["band"][words], lexicon.spellings["shape"]["marks"][words]
    minor = (np.array(lexicon.languages.weights) < ONE)[lexicon.spellings["language"][words]]
    able = minor & (bands >= _LEAST_WITNESS_BAND) & (marks & (MIXED | UNSPACED) == 0)
    return np.sort(words[able][np.argsort(~bands[able], kind="stable")[:most]])


def language_records(lexicon: Lexicon, meaning: Meaning, by_language: list[list[Respelling]]) -> Records:
    """Each language's cost of entry, its script and its optional marks."""
    weights = lexicon.languages.weights[:-1]
    languages = records(ADDED_MEANING["languages"], len(weights))
    for number, weight in enumerate(weights[2:], 2):
        halvings = (max(weights[1:]) // max(weight, 1)).bit_length() - 1
        languages["entry_cost"][number] = _ENTRY_COSTS[min(max(halvings, 0), len(_ENTRY_COSTS) - 1)]
    # A language's script is the group that most of its forms start in.
    pairs = meaning["forms"]["language"].astype(np.int32) << 8 | _first_groups(lexicon, meaning)
    languages["group"] = np.bincount(pairs, minlength=len(weights) << 8).reshape(-1, 256).argmax(axis=1)
    for number, own in enumerate(by_language):
        respellings.check(own)
        marks = respellings.marks_of(own)
        languages["marks"][number, : len(marks)] = marks
    return languages


def weigh_code(lexicon: Lexicon, meaning: Meaning) -> None:
    forms = meaning["forms"]
    is_sign = np.isin(_first_groups(lexicon, meaning), (SYMBOL, BLANK)) & (forms["language"] == NEUTRAL)
    for number in np.flatnonzero(is_sign).tolist():
        start, length = forms[["text", "length"]][number].tolist()
        text = meaning["text"][start : start + length].tobytes().decode("utf-16-le")
        forms["weight"][number] = max(weight * bool(sign.search(text)) for sign, weight in _CODE_WEIGHTS.items())


def _first_groups(lexicon: Lexicon, meaning: Meaning) -> Numbers:
    """Of each form. One that starts beyond the first plane counts as a symbol."""
    return np.asarray(lexicon.unicode.groups[meaning["text"][meaning["forms"]["text"]]])
