"""How many tokens one use of a spelling saves by having a row, in 512ths, and where a spelling can be a token."""

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, Records
from lexicode.compiler.characters import BROKEN, CLUSTER, DENSE, MIXED, UNSPACED
from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.listing import PROVISIONAL
from lexicode.formats.sections import MAX_PIECE, NEUTRAL

_TOKEN = 512
# A character is one token with or without a row. It still earns one, slowly, because a model learns it better so.
_CHARACTER = 64
# Cutting a cluster costs a model far more than a token.
_CLUSTER = 32 * _TOKEN
# For each word past the first. Runs that are merely frequent (`of the`, `(self`) overlap, mean nothing of their own
# and slow the encoder, so only the commonest earn a row. A compound that a lexicon lists is a word, with a meaning.
_FREQUENT_RUN, _CODE_RUN, _PHRASE = 8, 1, 8 * _TOKEN
# Longer words fall into more pieces: this much for each letter past seven, or past four in a dense script.
_LONG_WORD_LETTER, _SHORT_WORD, _SHORT_DENSE_WORD = 96, 7, 4


def savings(lexicon: Lexicon, spellings: Records) -> Numbers:
    shapes, languages, measured = spellings["shape"], spellings["language"], spellings["measured"]
    lengths, spaces, marks = shapes["length"].astype(np.int32), shapes["spaces"].astype(np.int32), shapes["marks"]
    merely_frequent = lexicon.units["status"][spellings["unit"]] == PROVISIONAL
    boosts = np.array(lexicon.languages.boosts, np.int32)[languages]
    is_group, is_phrase = languages == NEUTRAL, spaces > 0
    extra_letters = (lengths - np.where(marks & DENSE, _SHORT_DENSE_WORD, _SHORT_WORD)).clip(0)
    first_that_holds = [
        (lengths == 1, _CHARACTER),
        (is_group & (marks & MIXED > 0), np.where(measured, _TOKEN, _CODE_RUN)),
        (is_group, np.where(marks & CLUSTER, _CLUSTER, _TOKEN)),
        (is_phrase & measured, _TOKEN * spaces),
        (is_phrase, np.where(merely_frequent, _FREQUENT_RUN, _PHRASE) * spaces // boosts),
    ]
    conditions, values = zip(*first_that_holds, strict=True)
    return np.select(conditions, values, _TOKEN + extra_letters * _LONG_WORD_LETTER)


def serves_as_piece(words: Records) -> Mask:
    """Whether a word may also stand inside a chunk: any form in an unspaced script, else a headword."""
    shapes = words["shape"]
    is_headword = (words["inflection"] == 0) & (words["variant"] == 0)
    whole = (shapes["marks"] & UNSPACED > 0) | (is_headword & (shapes["length"] > 1) & (shapes["spaces"] == 0))
    return np.asarray(whole & (shapes["length"] <= MAX_PIECE))


def can_match(shapes: Records, digits: int) -> Mask:
    """Whether an encoder could give a text as one token, where a number has at most `digits` digits."""
    return np.asarray((shapes["marks"] & BROKEN == 0) & (shapes["digits"] <= digits))
