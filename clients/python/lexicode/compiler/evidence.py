"""What tells the encoder a line's language: the weights of the table's words, and the common words that have no row.

Among two hundred languages most have a few hundred rows, which are too few to tell neighbours apart.
"""

import numpy as np

from lexicode.compiler.characters import MIXED, UNSPACED
from lexicode.compiler.languages import ONE
from lexicode.compiler.lexicon import Lexicon
from lexicode.formats.sections import BORROWING, NEUTRAL
from lexicode.support.arrays import Mask, Numbers, Records, opens_run, records
from lexicode.support.texts import ABSENT

_LEAST_BAND, _MOST_WORDS = 30, 1_200_000
_LEAST_WITNESS_BAND, _WITNESSES_A_ROW = 40, 1


class Evidence:
    """`weights` are those of the given forms, and then of the witnesses.

    A borrowing is a word with no row that is spelled as another language's form: `casa` in Galician, beside Spanish.
    A witness is one that no form spells. It is listed for its language's sake alone, and is still cut into pieces.
    """

    def __init__(self, lexicon: Lexicon, forms: Numbers, are_words: Mask, size: int) -> None:
        """`forms` are the spellings of the table's forms."""
        self._languages, self._bands = lexicon.spellings["language"], lexicon.spellings["band"]
        keys = lexicon.keys(forms)
        firsts = keys.firsts()
        weights = self._weights(forms, firsts, lexicon.spellings["rank"][forms])
        lenders = _heaviest_alike(firsts, weights, are_words)

        rowless = _commonest_without_rows(lexicon, forms)
        lent = np.append(lenders, ABSENT)[lexicon.keys(rowless).places_in(keys)]
        owned = self._packed(lenders[are_words], forms[are_words]) & ~255
        self.borrowings = _unless_owned(self._packed(lent[lent != ABSENT], rowless[lent != ABSENT]), owned)
        self.witnesses = _witnesses(lexicon, rowless[lent == ABSENT], size)
        self.weights = np.concatenate([weights, self._bands[self.witnesses]])

    def _weights(self, forms: Numbers, firsts: Numbers, ranks: Numbers) -> Numbers:
        """A word weighs its band, and readings that differ only in case weigh alike."""
        languages = self._languages[forms]
        weights = np.where(languages == NEUTRAL, 0, self._bands[forms].clip(1))
        cased = np.flatnonzero(np.isin(firsts, firsts[ranks > 0]))
        _, alike = np.unique(firsts[cased].astype(np.int64) << 8 | languages[cased], return_inverse=True)
        highest = np.zeros(len(cased), weights.dtype)
        np.maximum.at(highest, alike, weights[cased])
        weights[cased] = highest[alike]
        return weights

    def _packed(self, lenders: Numbers, words: Numbers) -> Numbers:
        """Borrowings as numbers that sort by form, language and falling band."""
        return np.asarray(lenders << 16 | self._languages[words].astype(np.int64) << 8 | ~self._bands[words])


def _heaviest_alike(firsts: Numbers, weights: Numbers, are_words: Mask) -> Numbers:
    """For each form, the heaviest word that is spelled as it is, or ABSENT."""
    words = np.flatnonzero(are_words)
    words = words[np.argsort(~weights[words], kind="stable")]
    heaviest = np.full(len(firsts), len(words), np.int32)
    np.minimum.at(heaviest, firsts[words], np.arange(len(words), dtype=np.int32))
    return np.append(words, ABSENT)[heaviest[firsts]]


def _unless_owned(borrowings: Numbers, owned: Numbers) -> Records:
    """One for each form and language, but none where the language has the spelling in another case."""
    found = np.sort(np.concatenate([owned, borrowings]))
    found = found[opens_run(found >> 8) & (found & 255 > 0)]
    return records(BORROWING, len(found), form=found >> 16, language=found >> 8 & 255, weight=~found & 255)


def _commonest_without_rows(lexicon: Lexicon, placed: Numbers) -> Numbers:
    bands = lexicon.spellings["band"].copy()
    bands[placed] = bands[lexicon.full_stops] = 0
    languages = lexicon.words[1:-1]
    by_band = sum((np.bincount(bands[words], minlength=256) for words in languages), np.zeros(256, int))
    least = max(_LEAST_BAND, 256 - int(np.searchsorted(by_band[::-1].cumsum(), _MOST_WORDS, "right")))
    return np.concatenate([placed[:0], *(words[bands[words] >= least] for words in languages)])


def _witnesses(lexicon: Lexicon, words: Numbers, size: int) -> Numbers:
    """The commonest that are one chunk. Languages of full weight have rows enough."""
    bands, marks = lexicon.spellings["band"][words], lexicon.spellings["shape"]["marks"][words]
    minor = (np.array(lexicon.languages.weights) < ONE)[lexicon.spellings["language"][words]]
    able = minor & (bands >= _LEAST_WITNESS_BAND) & (marks & (MIXED | UNSPACED) == 0)
    return np.sort(words[able][np.argsort(~bands[able], kind="stable")[: _WITNESSES_A_ROW * size]])
