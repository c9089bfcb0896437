"""How many tokens one use of a spelling saves by having a row, in 512ths, and where a spelling can be a token."""

import numpy as np

from lexicode.compiler.characters import CLUSTER, DENSE, MIXED, UNSPACED
from lexicode.compiler.lexicon import Lexicon
from lexicode.formats.sections import MAX_PHRASE_CHUNKS, MAX_PIECE, NEUTRAL
from lexicode.support.arrays import Mask, Numbers, Records
from lexicode.words.listing import PROVISIONAL

_TOKEN = 512
# A character is one token with or without a row. It still earns one, slowly, because a model learns it better so.
_CHARACTER = 64
# Cutting a cluster costs a model far more than a token.
_CLUSTER = 32 * _TOKEN
# For each word past the first. Runs that are merely frequent (`of the`, `(self`) overlap, mean nothing of their own
# and slow the encoder, so only the commonest earn a row. A compound that a lexicon lists is a word, with a meaning.
_CODE_RUN, _PHRASE = 1, 8 * _TOKEN
# Longer words fall into more pieces: this much for each letter past seven, or past four in a dense script.
_LONG_WORD_LETTER, _SHORT_WORD, _SHORT_DENSE_WORD = 96, 7, 4


def savings(lexicon: Lexicon, spellings: Numbers) -> Numbers:
    shapes, languages = lexicon.spellings["shape"][spellings], lexicon.spellings["language"][spellings]
    measured = np.isin(spellings, lexicon.measured)
    lengths, spaces, marks = shapes["length"].astype(np.int32), shapes["spaces"].astype(np.int32), shapes["marks"]
    merely_frequent = lexicon.of_unit("status", spellings) == PROVISIONAL
    boosts = np.array(lexicon.languages.boosts, np.int32)[languages]
    is_group, is_phrase = languages == NEUTRAL, spaces > 0
    if lexicon.rules.abbreviations:  # `z. B.` is a word, whoever vouches for it
        runs = np.flatnonzero(merely_frequent & is_phrase)
        merely_frequent[runs] = [not text.endswith(".") for text in lexicon.texts(spellings[runs]).strings()]
    extra_letters = (lengths - np.where(marks & DENSE, _SHORT_DENSE_WORD, _SHORT_WORD)).clip(0)
    first_that_holds = [
        (lengths == 1, _CHARACTER),
        (is_group & (marks & MIXED > 0), np.where(measured, _TOKEN, _CODE_RUN)),
        (is_group, np.where(marks & CLUSTER, _CLUSTER, _TOKEN)),
        (is_phrase & measured, _TOKEN * spaces),
        (is_phrase, np.where(merely_frequent, lexicon.rules.frequent_run_saving, _PHRASE) * spaces // boosts),
    ]
    conditions, values = zip(*first_that_holds, strict=True)
    return np.asarray(np.select(conditions, values, _TOKEN + extra_letters * _LONG_WORD_LETTER))


def serves_as_piece(words: Records) -> Mask:
    """Whether a word may also stand inside a chunk: any form in an unspaced script, else a headword."""
    shapes = words["shape"]
    is_headword = (words["inflection"] == 0) & (words["variant"] == 0)
    whole = (shapes["marks"] & UNSPACED > 0) | (is_headword & (shapes["length"] > 1) & (shapes["spaces"] == 0))
    return np.asarray(whole & (shapes["length"] <= MAX_PIECE))


def can_match(lexicon: Lexicon, spellings: Numbers, digits: int) -> Mask:
    """Whether the encoder could give each spelling as one token, where a number has at most `digits` digits."""
    rules, shapes = lexicon.rules, lexicon.spellings["shape"][spellings]
    matches = (shapes["marks"] & rules.broken == 0) & (shapes["digits"] <= digits)
    if rules.whole_units:  # which must know of every form that is lost
        too_long = (shapes["marks"] & UNSPACED > 0) & (shapes["length"] > MAX_PIECE)
        matches &= ~too_long & (shapes["spaces"] < MAX_PHRASE_CHUNKS)
    return np.asarray(matches)
