"""Spends the profile's rows where they save the most tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, in_order_of_appearance, opens_run
from lexicode.compiler.candidates import Candidates
from lexicode.compiler.lexicon import Lexicon, NewUnit
from lexicode.compiler.listing import CONTROL
from lexicode.compiler.wanted import wanted
from lexicode.errors import ProfileError
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS, PROJECT_PRIVATE
from lexicode.formats.profile import Profile

# In a small table many groups get no row, and their letters stand in for them. A letter gets this part of their uses.
_LETTER_SHARE = 2
_MIN_FORMS, _FORMS_A_ROW = 900_000, 4


class Selection(NamedTuple):
    units: Numbers  # of each row: the controls, then by falling worth
    spellings: Numbers  # of one row after another
    rows: Numbers  # of each of those spellings
    splits: dict[int, list[int]]  # words that are given as their parts


def select(lexicon: Lexicon, profile: Profile, own_words: Numbers, own_controls: Sequence[str]) -> Selection:
    controls = _add_controls(lexicon, own_controls)
    _credit_letters(lexicon)
    candidates = Candidates(lexicon, profile, wanted(lexicon, profile, own_words))
    required = int(candidates.required.sum())
    if (free := profile.size - len(controls) - required) < 0:
        raise ProfileError(
            f"{profile.size:,} rows are too few for the controls, ASCII, and the included and private words;"
            f" use a size of at least {len(controls) + required:,}"
        )
    chosen = _best_rows(lexicon, candidates, free)

    numbers = np.zeros(len(candidates.worth), np.int32)
    numbers[chosen] = np.arange(len(chosen))
    spellings = candidates.members(chosen)
    spellings = spellings[np.argsort(numbers[candidates.rows_of(spellings)], kind="stable")]
    rows = candidates.rows_of(spellings)
    kept = opens_run(rows) | candidates.required[rows] | _most_used(lexicon, spellings, profile)
    present = set(spellings[kept].tolist()) if candidates.splits else set()
    return Selection(
        units=np.concatenate([controls, candidates.units_of(chosen)]),
        spellings=spellings[kept],
        rows=numbers[rows[kept]] + len(controls),
        splits={word: parts for word, parts in candidates.splits.items() if present.issuperset(parts)},
    )


def _add_controls(lexicon: Lexicon, own_controls: Sequence[str]) -> Numbers:
    named = [*zip(CONTROLS, CONTROL_NAMES, strict=False), *zip(PROJECT_PRIVATE[::-1], own_controls, strict=False)]
    added = lexicon.add_units([NewUnit(unit_id, CONTROL, name) for unit_id, name in named])
    return np.asarray(lexicon.spellings["unit"][added])


def _credit_letters(lexicon: Lexicon) -> None:
    groups = lexicon.pieces[lexicon.spellings["shape"]["length"][lexicon.pieces] > 1]
    points = lexicon.texts(groups).code_points()
    uses = np.zeros(points.max(initial=0) + 1, np.int64)
    np.add.at(uses, points, np.repeat(lexicon.spellings["uses"][groups], lexicon.spellings["shape"]["length"][groups]))
    letters = in_order_of_appearance(points)
    characters = lexicon.characters(letters)
    lexicon.spellings["uses"][characters] += uses[letters] // _LETTER_SHARE


def _best_rows(lexicon: Lexicon, candidates: Candidates, free: int) -> Numbers:
    """The required rows and `free` others, by falling worth, then by id, then in the order of their spellings."""
    worth, required = candidates.worth, candidates.required
    optional = worth[~required & (worth > 0)]
    least = np.partition(optional, -free - 1)[-free - 1] if len(optional) > free else 1
    rows = in_order_of_appearance(candidates.rows_of(candidates.members(np.flatnonzero(required | (worth >= least)))))
    rows = rows[np.argsort(lexicon.units["id"][candidates.units_of(rows)], kind="stable")]
    rows = rows[np.argsort(-worth[rows], kind="stable")]
    return np.asarray(rows[required[rows] | (np.cumsum(~required[rows]) <= free)])


def _most_used(lexicon: Lexicon, spellings: Numbers, profile: Profile) -> Mask:
    """Bounds the table's size."""
    limit, uses = max(_MIN_FORMS, _FORMS_A_ROW * profile.size), lexicon.spellings["uses"][spellings]
    return np.asarray(uses > (np.partition(uses, -limit - 1)[-limit - 1] if len(uses) > limit else -1))
