"""Words that have no row, but are spelled as a form of another language: `casa` in Galician, beside Spanish.

They tell the encoder a line's language, and keep it from calling such a word the other language's lemma.
"""

import numpy as np

from lexicode.compiler.arrays import Numbers, Records, best_of_each, records
from lexicode.compiler.lexicon import Lexicon
from lexicode.formats.sections import BORROWING, CLAIMS, WORD
from lexicode.support.texts import ABSENT

_LEAST_BAND, _MAX_BORROWINGS = 30, 500_000


def borrowings(lexicon: Lexicon, spellings: Numbers, forms: Records) -> Records:
    """`spellings` are those of the table's `forms`. Each borrowing names the heaviest form that is spelled so."""
    lenders = np.flatnonzero(forms["roles"] & (WORD | CLAIMS))
    lenders = lenders[np.argsort(-forms["weight"][lenders].astype(int), kind="stable")]
    keys, bands, languages = lexicon.keys(spellings[lenders]), lexicon.spellings["band"], lexicon.spellings["language"]
    placed = np.zeros(len(lexicon.spellings), bool)
    placed[spellings] = True
    words = np.concatenate([own[(bands[own] >= _LEAST_BAND) & ~placed[own]] for own in lexicon.words[:-1]])
    words = words[languages[words] > 0]

    places = lexicon.keys(words).places_in(keys)
    words, places = words[places != ABSENT], places[places != ABSENT].astype(np.int64)
    pairs = places << 8 | languages[words]
    own_pairs = keys.firsts().astype(np.int64) << 8 | languages[spellings[lenders]]
    chosen = best_of_each(pairs, -bands[words].astype(int))
    chosen = chosen[~np.isin(pairs[chosen], own_pairs)]  # its language has it in another case
    chosen = chosen[np.argsort(-bands[words[chosen]].astype(int), kind="stable")[:_MAX_BORROWINGS]]
    words = words[chosen]
    found = records(BORROWING, len(words), form=lenders[places[chosen]], language=languages[words], weight=bands[words])
    return found[np.lexsort((found["language"], found["form"]))]
