"""Spends the profile's rows: first on those that it must have, then where they save the most tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicode.compiler.candidates import candidates
from lexicode.compiler.lexicon import Lexicon, NewUnit, is_private
from lexicode.compiler.morphemes import Splits, analyses
from lexicode.compiler.rows import Rows, lines_of_descent
from lexicode.compiler.savings import can_match
from lexicode.compiler.wanted import Wanted, not_listed, wanted
from lexicode.errors import ProfileError
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS, PROJECT_PRIVATE
from lexicode.formats.profile import Profile
from lexicode.support.arrays import Mask, Numbers, in_order_of_appearance, opens_run
from lexicode.support.texts import ABSENT
from lexicode.words.listing import CONTROL, DEPRECATED, WORD_KINDS

# In a small table many groups get no row, and their letters stand in for them. A letter gets this part of their uses.
_LETTER_SHARE = 2
_MIN_FORMS, _FORMS_A_ROW = 900_000, 4
# Accepted words are as a rule rare, so past this part of a table they must compete by frequency.
ACCEPTED_SHARE = 10


class Selection(NamedTuple):
    units: Numbers  # of each row: the controls, then by falling worth
    spellings: Numbers  # of one row after another
    rows: Numbers  # of each of those spellings
    splits: Splits
    whole_units: Mask  # by unit: every form of it should be a token

    def with_only(self, kept: Mask) -> "Selection":
        """Without the other spellings, the rows that they leave empty, and the splits that need them."""
        stays = np.bincount(self.rows, minlength=len(self.units)) == 0  # the controls
        stays[self.rows[kept]] = True
        present = set(self.spellings[kept].tolist()) if self.splits else set()
        splits = {word: parts for word, parts in self.splits.items() if present.issuperset(parts)}
        rows = (stays.cumsum(dtype=np.int32) - 1)[self.rows[kept]]
        return Selection(self.units[stays], self.spellings[kept], rows, splits, self.whole_units)


def select(lexicon: Lexicon, profile: Profile, own_words: Numbers, own_controls: Sequence[str]) -> Selection:
    controls = _add_controls(lexicon, own_controls)
    _credit_letters(lexicon)
    asked = wanted(lexicon, profile, own_words)
    splits = analyses(lexicon) if profile.split == "morphemes" else {}
    rows = candidates(lexicon, profile, splits)
    needed, whole_units = required(lexicon, profile, rows, asked, splits)
    if (least_size := len(controls) + int(needed.sum())) > profile.size:
        raise ProfileError(
            f"{profile.size:,} rows are too few for the controls, ASCII, and the included and private words;"
            f" use a size of at least {least_size:,}"
        )
    best = _best_rows(lexicon, rows, needed, profile.size - least_size)
    chosen = in_order_of_appearance(np.concatenate([rows.of(asked.margins), best]))

    numbers = np.zeros(len(rows.worth), np.int32)
    numbers[chosen] = len(controls) + np.arange(len(chosen))
    spellings = rows.members(chosen)
    spellings = spellings[np.argsort(numbers[rows.of(spellings)], kind="stable")]
    own = rows.of(spellings)
    selection = Selection(np.concatenate([controls, rows.units(chosen)]), spellings, numbers[own], splits, whole_units)
    return selection.with_only(opens_run(own) | needed[own] | _most_used(lexicon, spellings, profile))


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


def _best_rows(lexicon: Lexicon, rows: Rows, needed: Mask, free: int) -> Numbers:
    """The needed rows and `free` others, by falling worth, then by id, then in the order of their spellings."""
    optional = rows.worth[~needed & (rows.worth > 0)]
    least = np.partition(optional, -free - 1)[-free - 1] if len(optional) > free else 1
    best = in_order_of_appearance(rows.of(rows.members(np.flatnonzero(needed | (rows.worth >= least)))))
    best = best[np.argsort(lexicon.units["id"][rows.units(best)], kind="stable")]
    best = best[np.argsort(-rows.worth[best], kind="stable")]
    return np.asarray(best[needed[best] | (np.cumsum(~needed[best]) <= free)])


def _most_used(lexicon: Lexicon, spellings: Numbers, profile: Profile) -> Mask:
    """The spellings that stay where a table has too many, beside each row's first and all those of a needed row."""
    limit, uses = max(_MIN_FORMS, _FORMS_A_ROW * profile.size), lexicon.spellings["uses"][spellings]
    return np.asarray(uses > (np.partition(uses, -limit - 1)[-limit - 1] if len(uses) > limit else -1))


class Required(NamedTuple):
    rows: Mask
    whole_units: Mask  # those whose every form should be a token


def required(lexicon: Lexicon, profile: Profile, rows: Rows, wanted: Wanted, splits: Splits) -> Required:
    def rows_for(spellings: Numbers) -> Numbers:
        """The rows that it takes to give these spellings, whole or in parts."""
        parts = np.array([part for each in spellings.tolist() for part in splits.get(each, [each])], int)
        rows.join(in_order_of_appearance(parts))
        return rows.of(parts)

    def rows_for_whole(units: Mask) -> Numbers:
        spellings = _spellings_of(lexicon, units)
        as_words = rows_for(spellings[can_match(lexicon, spellings, profile.digits)])
        return np.union1d(as_words, rows.of(rows.members_of_units(units)))

    _refuse_hopeless(lexicon, profile, wanted.spellings)
    chosen, whole = np.zeros(len(rows.worth), bool), np.zeros(len(lexicon.units), bool)
    private = is_private(lexicon.units["id"])
    chosen[rows.of(rows.members_of_units(private))] = True
    chosen[rows_for(np.concatenate([wanted.margins, wanted.spellings]))] = True
    if lexicon.rules.whole_units:
        whole = private | _named(lexicon, wanted)
        chosen[rows_for_whole(whole)] = True
        if (accepted := lexicon.units["accepted"] & ~whole).any():
            own = rows_for_whole(accepted)
            order = np.argsort(-rows.worth[own], kind="stable")
            chosen[own[order[: profile.size // ACCEPTED_SHARE]]] = True
            whole |= accepted
    for unit_id, own_rows in rows.by_id(wanted.ids).items() if wanted.ids else ():
        if not own_rows and not whole[_listed(lexicon, [unit_id])].any():
            raise not_listed(wanted.ids[unit_id])
        chosen[own_rows] = True
    return Required(chosen, whole)


def _refuse_hopeless(lexicon: Lexicon, profile: Profile, spellings: Numbers) -> None:
    if len(hopeless := spellings[~can_match(lexicon, spellings, profile.digits)]):
        [text] = lexicon.texts(hopeless[:1]).strings()
        raise ProfileError(f"{text!r} can never be one token; `lexicode why` says what to drop from it")


def _listed(lexicon: Lexicon, ids: list[int]) -> Numbers:
    units = lexicon.by_id.find(np.array(ids, int))
    return np.asarray(units[units != ABSENT])


def _named(lexicon: Lexicon, wanted: Wanted) -> Mask:
    """The units with a word that is asked for, by its spelling or by its or a predecessor's id."""
    named, asked = np.zeros(len(lexicon.units), bool), np.zeros(len(lexicon.units), bool)
    named[lexicon.spellings["unit"][wanted.spellings]] = True
    if wanted.ids:
        asked[_listed(lexicon, [each for line in lines_of_descent(lexicon, wanted.ids).values() for each in line])] = (
            True
        )
        asked &= np.isin(lexicon.units["kind"], WORD_KINDS) & (lexicon.units["status"] != DEPRECATED)
    return named | asked


def _spellings_of(lexicon: Lexicon, units: Mask) -> Numbers:
    """The words that spell some units: their own readings, and those of others that go before theirs."""
    aside = lexicon.set_aside.items
    winners = aside["winner"][units[aside["unit"]] & (aside["winner"] != ABSENT)]
    return np.concatenate([*(words[units[lexicon.spellings["unit"][words]]] for words in lexicon.words), winners])
