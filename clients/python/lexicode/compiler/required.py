"""The rows that a table has whatever they are worth."""

from typing import NamedTuple

import numpy as np

from lexicode.compiler.lexicon import Lexicon, is_private
from lexicode.compiler.morphemes import Splits
from lexicode.compiler.rows import Rows, lines_of_descent
from lexicode.compiler.savings import can_match
from lexicode.compiler.wanted import Wanted, not_listed
from lexicode.errors import ProfileError
from lexicode.formats.profile import Profile
from lexicode.support.arrays import Mask, Numbers, in_order_of_appearance
from lexicode.support.texts import ABSENT
from lexicode.words.listing import DEPRECATED, WORD_KINDS

# Accepted words are as a rule rare, so past this part of a table they must compete by frequency.
ACCEPTED_SHARE = 10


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
