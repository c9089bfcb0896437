"""The records that give a table its meaning, and the bits of a modifier. native/table.hpp declares the same."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode.formats.records import KINDS

Meaning = dict[str, NDArray[Any]]  # sections by name

_U32, _U8 = "<u4", "u1"

# Each section ends with one record that stands for nothing, so that none is empty.
MEANING: dict[str, np.dtype[np.generic]] = {
    "settings": np.dtype(
        [(name, _U32) for name in ("markers", "attach", "language_shift", "bare_cost", "cluster_cost", "languages")]
    ),
    "ranges": np.dtype([("first", _U32), ("last", _U32), ("group", _U8), ("traits", _U8), ("unused", "<u2")]),
    "casings": np.dtype([("character", _U32), ("lower", _U32), ("upper", _U32)]),
    "composites": np.dtype([("base", _U32), ("mark", _U32), ("character", _U32)]),
    "rows": np.dtype(
        [(name, _U32) for name in ("unit", "first_form", "baked", "label")]
        + [(name, _U8) for name in ("label_length", "kind", "language", "unused")]
    ),
    "forms": np.dtype(
        [(name, _U32) for name in ("row", "cell", "unit", "text")]
        + [(name, _U8) for name in ("length", "language", "roles", "weight")]
        + [("cost", "<u2"), ("rank", "<u2")]
    ),
    "text": np.dtype("<u2"),
    "parts": np.dtype(_U32),
    "before": np.dtype([("form", _U32), ("spaced", _U32)]),
    "after": np.dtype([("form", _U32), ("spaced", _U32)]),
    "schema": np.dtype(_U8),
}


class Rules(NamedTuple):
    """All that the encoder does differently since version 1, where each of these is 0."""

    switch_cost: int = 0  # of changing language on the path through a passage
    evidence_floor: int = 0  # the weight at which a word starts to speak for its language
    code_language: int = 0  # that for which a neutral form with a weight speaks
    minor_cost: int = 0  # the entry cost from which a language is too rare to lend a lone word to another such
    passage: int = 0  # the length from which a line is cut into passages
    own_case: int = 0  # a reading that is listed in the text's case comes first
    final_dots: int = 0  # a phrase may end with the first dot of a run of marks
    fragments: int = 0  # the bits FRAGMENT and MARKED exist
    first_margin: int = 0  # the first of the rows that are also modifiers: the prefixes, then the endings
    prefixes: int = 0
    endings: int = 0


MAX_MARKS = 14
BORROWING = np.dtype([("form", _U32), ("language", _U8), ("weight", _U8), ("unused", "<u2")])
# A table of encoder 1 lacks these, and is read as if they held zeros.
ADDED_MEANING: dict[str, np.dtype[np.generic]] = {
    "rules": np.dtype([(name, _U32) for name in Rules._fields]),
    "languages": np.dtype([("entry_cost", "<u2"), ("group", "<u2"), ("marks", _U32, MAX_MARKS)]),
    "borrowings": BORROWING,
}

SPACE, CASE_SHIFT, DECOMPOSED, CELL_SHIFT = 1, 1, 16, 5
CELL_MASK = 0xFFFFFFFF >> CELL_SHIFT << CELL_SHIFT
BEFORE_SHIFT, BEFORE2_SHIFT, AFTER_SHIFT, ATTACHMENT_BITS = 32, 42, 52, 10
CASES = ("listed", "lower", "first", "each", "upper", "head")
LISTED, LOWER, FIRST, EACH, UPPER, HEAD = range(len(CASES))

# Since encoder 2. A cell has the bits of a listed form, and below them those of its respelling.
FRAGMENT, MARKED = 1 << 30, 1 << 31
WORD_KINDS = [KINDS.index(kind) for kind in ("lemma", "phrase", "sentence", "concept")]  # only these have fragments
LISTED_CELL_BITS = 22
RESPELLINGS = ("width", "ligature", "encoding", "bare", "neighbour", "substitute", "alternative")
PREFIX_SHIFT, ENDING_SHIFT = 32, 60
PREFIXES = (*(" " * length for length in range(1, 41)), *("\t" * length for length in range(1, 9)), "_", "__")
ENDINGS = ("\n", "\n\n", "\r\n", "\n\n\n")
# A MARKED token's upper bits are steps along its letters: a skip, or mark n after the next letter (FIRST_MARK + 2n) or
# after the same letter as the last mark (one more).
STEP_SHIFT, STEP_BITS, MAX_STEPS = 32, 5, 6
SKIPS, FIRST_MARK = (0, 1, 2, 4), 4

SWITCH_ROW, CHAR_ROW = 6, 7
NEUTRAL = 0  # the language of what has none, and of program code
END_OF_PARTS = 0xFFFFFFFF
TRACE_SHIFT = 20  # a traced piece has 1 + its line's language above its row

# Groups: a chunk is a run of one. Those above LATIN are the other scripts.
INHERITS, SYMBOL, BLANK, DIGIT, LATIN = range(5)
LINE_BREAK = 250  # of LF and CR, since encoder 2
# Traits of a character.
EXTENDS, LINKER, VIRAMA, CONSONANT, SMALL, CAPITAL = 1, 2, 4, 8, 64, 128
# Roles of a form: it matches whole chunks, opens a chunk, continues one, sets the language as a piece, is Turkic.
WORD, STARTS, CONTINUES, CLAIMS, TURKIC = 1, 2, 4, 8, 16
# A form's shape has a bit for each case that gives a spelling of its own, and this one if it can be decomposed.
DECOMPOSES = 32

MAX_PIECE, MAX_PHRASE_CHUNKS, CHUNK_GAIN = 32, 24, 1024
MAX_PASSAGE, MAX_EVIDENCE = 65536, 63
# A heading is known by this many other capitals, within this many characters on either side.
HEADING_CAPITALS, HEADING_REACH = 5, 32


def cell_mask(rules: Rules) -> int:
    return CELL_MASK & ~(FRAGMENT | MARKED) if rules.fragments else CELL_MASK


def attached_cases(shape: Any) -> Any:
    """The cases of a token with a word before it, as bits, from the shape (or array of shapes) of its own form."""
    return shape & (1 << LISTED | 1 << LOWER) | 1 << FIRST | 1 << UPPER | (shape >> FIRST & 1) << HEAD
