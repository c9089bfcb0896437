"""Words that have no row, but are spelled as a form of another language: `casa` in Galician, beside Spanish.

They tell the encoder a line's language, and keep it from calling such a word the other language's lemma.
"""

import numpy as np

from lexicode.compiler.arrays import Numbers, Records, opens_run, records
from lexicode.compiler.lexicon import Lexicon
from lexicode.formats.sections import BORROWING, CLAIMS, WORD
from lexicode.support.texts import ABSENT, Texts

_LEAST_BAND, _MOST_WORDS = 30, 1_200_000


def borrowings(lexicon: Lexicon, spellings: Numbers, keys: Texts, firsts: Numbers, forms: Records) -> Records:
    """Each names the heaviest form that is spelled so.

    The arguments are by form: its spelling, that in lower case, the first form with the same, and its record.
    """
    languages, lenders = lexicon.spellings["language"], np.flatnonzero(forms["roles"] & (WORD | CLAIMS))
    lenders = lenders[np.argsort(~forms["weight"][lenders], kind="stable")]
    heaviest = np.full(len(forms), len(lenders), np.int32)
    np.minimum.at(heaviest, firsts[lenders], np.arange(len(lenders), dtype=np.int32))
    lender_of = np.append(lenders, ABSENT)[heaviest[firsts]]

    words = _commonest_without_rows(lexicon, spellings)
    borrowed = np.append(lender_of, ABSENT)[lexicon.keys(words).places_in(keys)]
    words, borrowed = words[borrowed != ABSENT], borrowed[borrowed != ABSENT]
    # As numbers that sort by form, language and falling band. A language's own form goes first, and so drops the rest.
    owned = lender_of[lenders] << 16 | languages[spellings[lenders]].astype(np.int64) << 8
    found = borrowed << 16 | languages[words].astype(np.int64) << 8 | ~lexicon.spellings["band"][words]
    found = np.sort(np.concatenate([owned, found]))
    found = found[opens_run(found >> 8) & (found & 255 > 0)]
    return records(BORROWING, len(found), form=found >> 16, language=found >> 8 & 255, weight=~found & 255)


def _commonest_without_rows(lexicon: Lexicon, placed: Numbers) -> Numbers:
    bands = lexicon.spellings["band"].copy()
    bands[placed] = 0
    languages = lexicon.words[1:-1]
    by_band = sum((np.bincount(bands[words], minlength=256) for words in languages), np.zeros(256, int))
    least = max(_LEAST_BAND, 256 - int(np.searchsorted(by_band[::-1].cumsum(), _MOST_WORDS, "right")))
    return np.concatenate([placed[:0], *(words[bands[words] >= least] for words in languages)])
