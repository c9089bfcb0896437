"""How many tokens one use of a spelling saves by having a row, in 512ths."""

from lexicode.compiler.lexicon import Lexicon, Spelling
from lexicode.formats.sections import MAX_PIECE

_TOKEN = 512
# A character is one token with or without a row. It still earns one, slowly, because a model learns it better so.
_CHARACTER = 64
# Cutting a cluster costs a model far more than a token.
_CLUSTER = 32 * _TOKEN
# For each word past the first. Runs that are merely frequent (`of the`, `(self`) overlap, mean nothing of their own
# and slow the encoder, so only the commonest earn a row. A compound that a lexicon lists is a word, with a meaning.
_FREQUENT_RUN, _CODE_RUN, _PHRASE = 8, 1, 8 * _TOKEN
_LONG_WORD_LETTER = 96


def saving(spelling: Spelling, lexicon: Lexicon) -> int:
    text = spelling.text
    if len(text) == 1:
        return _CHARACTER
    if not spelling.language:
        if lexicon.unicode.mixes_groups(text):
            return _TOKEN if spelling in lexicon.measured else _CODE_RUN
        return _CLUSTER if lexicon.unicode.is_cluster(text) else _TOKEN
    if " " in text:
        if spelling in lexicon.measured:
            return _TOKEN * text.count(" ")
        merely_frequent = lexicon.units[spelling.unit].status == "provisional"
        return (
            (_FREQUENT_RUN if merely_frequent else _PHRASE)
            * text.count(" ")
            // lexicon.languages.boosts[spelling.language]
        )
    # Longer words fall into more pieces, and a letter outside the Latin and Cyrillic blocks carries more.
    beyond = len(text) - (7 if text < "\u0590" else 4)
    return _TOKEN + beyond * _LONG_WORD_LETTER if beyond > 0 else _TOKEN


def is_piece(word: Spelling, lexicon: Lexicon) -> bool:
    """Whether a word may also stand inside a chunk: any form in an unspaced script, else a headword."""
    if lexicon.unicode.is_unspaced(word.text):
        return len(word.text) <= MAX_PIECE
    return not word.inflection and not word.variant and 1 < len(word.text) <= MAX_PIECE and " " not in word.text
