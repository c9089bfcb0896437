"""Gives each spelling that can be a token its row, and each row its worth: the tokens that it would save."""

from collections import defaultdict
from itertools import chain

import numpy as np

from lexicode.compiler.characters import SCORED
from lexicode.compiler.concepts import shared_rows
from lexicode.compiler.lexicon import Lexicon, is_private
from lexicode.compiler.morphemes import Splits
from lexicode.compiler.rows import Rows
from lexicode.compiler.savings import can_match, savings, serves_as_piece
from lexicode.formats.profile import Profile
from lexicode.support.arrays import Numbers, best_of_each, in_order_of_appearance
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import MORPHEME, PROVISIONAL

# A piece lends its savings to a headword of the same spelling unless it has this many times as much.
_LENDING_LIMIT = 8
# Where words stay whole, a morpheme is worth this fraction of the words that it helps to form.
_MORPHEME_SHARE = 64


def candidates(lexicon: Lexicon, profile: Profile, splits: Splits) -> Rows:
    words = _usable_words(lexicon, profile, splits)
    rows = Rows(
        lexicon, profile.share == "surface", shared_rows(lexicon, words) if profile.share == "concept" else None
    )
    for of_language in words:
        rows.add(of_language)
    _add_morphemes(lexicon, rows, splits)
    _add_pieces(lexicon, rows, _usable_pieces(lexicon, profile), words)
    _credit_successors(lexicon, rows)
    return rows


def _usable_words(lexicon: Lexicon, profile: Profile, splits: Splits) -> list[Numbers]:
    """For each language, the words that can be a token of their own."""
    left_out = np.zeros(len(lexicon.spellings), bool)
    left_out[list(splits)] = left_out[lexicon.full_stops] = True
    if lexicon.languages.code > 1:
        left_out[_lend_code_words(lexicon)] = True
    usable = (words[~left_out[words] & can_match(lexicon, words, profile.digits)] for words in lexicon.words)
    return [_without_runs_over_riders(lexicon, words, language) for language, words in enumerate(usable)]


def _lend_code_words(lexicon: Lexicon) -> Numbers:
    """A word of program code that the first language has too is that language's, and adds to its uses."""
    code, first, uses = lexicon.words[-1], lexicon.words[1], lexicon.spellings["uses"]
    first = first[np.argsort(lexicon.spellings["rank"][first], kind="stable")]
    twins = lexicon.keys(code).places_in(lexicon.keys(first))
    code, twins = code[twins != ABSENT], first[twins[twins != ABSENT]]
    np.add.at(uses, twins, uses[code])
    if lexicon.rules.language_path:  # so that `import os` is not taken for Portuguese
        np.maximum.at(lexicon.spellings["band"], twins, lexicon.spellings["band"][code])
    return np.asarray(code)


def _without_runs_over_riders(lexicon: Lexicon, words: Numbers, language: int) -> Numbers:
    """A merely frequent run would hide a function word from the word that it attaches to."""
    riders = {entry.text.strip() for entry in lexicon.attachments[language] if entry.slot == "before"}
    if not riders:
        return words
    is_run = (lexicon.spellings["shape"]["spaces"][words] > 0) & (lexicon.of_unit("status", words) == PROVISIONAL)
    hides = np.zeros(len(words), bool)
    hides[is_run] = [not riders.isdisjoint(run.split(" ")) for run in lexicon.keys(words[is_run]).strings()]
    return words[~hides]


def _add_morphemes(lexicon: Lexicon, rows: Rows, splits: Splits) -> None:
    rows.add(lexicon.stems[lexicon.of_unit("kind", lexicon.stems) == MORPHEME])
    parts = np.fromiter(chain.from_iterable(splits.values()), int)
    words = np.fromiter((word for word, own in splits.items() for _ in own), int)
    rows.join(in_order_of_appearance(parts))
    rows.credit_savings(rows.of(parts), words)

    wholes, morphemes = (lexicon.by_id.find(lexicon.links["component"][end]) for end in ("unit", "target"))
    kinds = lexicon.units["kind"]
    counts = (wholes != ABSENT) & (morphemes != ABSENT) & (kinds[morphemes] == MORPHEME)
    counts &= rows.exists[wholes] & rows.exists[morphemes]
    wholes, morphemes = wholes[counts], morphemes[counts]
    # A morpheme that is made of others passes on what it has been given so far.
    for batch in np.split(np.arange(len(wholes)), np.flatnonzero(kinds[wholes] == MORPHEME)):
        rows.credit(morphemes[batch], rows.worth[wholes[batch]] // _MORPHEME_SHARE)


def _usable_pieces(lexicon: Lexicon, profile: Profile) -> Numbers:
    pieces, spellings = lexicon.pieces, lexicon.spellings
    matches = can_match(lexicon, pieces, profile.digits)
    asked_for = is_private(lexicon.of_unit("id", pieces)) | np.isin(pieces, lexicon.measured)
    if lexicon.rules.margins:
        # The line end of `):\n` will be a modifier of `):`, and the underscore of `_name` one of `name`.
        ended = pieces[~matches]
        bare = Texts.of(text.rstrip("\r\n") for text in lexicon.texts(ended).strings())
        heirs = bare.places_in(lexicon.texts(pieces))
        np.add.at(spellings["uses"], pieces[heirs[heirs != ABSENT]], spellings["uses"][ended[heirs != ABSENT]])
        matches &= asked_for | (spellings["shape"]["marks"][pieces] & SCORED == 0)
    return np.asarray(pieces[matches & (asked_for | (spellings["uses"][pieces] > 0))])


def _add_pieces(lexicon: Lexicon, rows: Rows, pieces: Numbers, words: list[Numbers]) -> None:
    hosts = _hosts(lexicon, rows, pieces, words)
    rows.add(pieces[hosts == ABSENT])
    rows.credit_savings(hosts[hosts != ABSENT], pieces[hosts != ABSENT])


def _hosts(lexicon: Lexicon, rows: Rows, pieces: Numbers, words: list[Numbers]) -> Numbers:
    """For each piece, the row of a word that is spelled the same and will stand in for it, or ABSENT."""
    able = np.concatenate([each[serves_as_piece(lexicon.spellings.take(each))] for each in words])
    twins = lexicon.texts(able).places_in(lexicon.texts(pieces))
    offered, twins = rows.of(able[twins != ABSENT]), twins[twins != ABSENT]
    # A row's worth grows with each piece that it takes, so one with several may overtake the best.
    contending = np.bincount(offered)[offered] > 1
    richest_first = np.argsort(-rows.worth[offered], kind="stable")
    contending[richest_first[np.unique(twins[richest_first], return_index=True)[1]]] = True
    offered, offers = offered[contending], defaultdict(list)
    for twin, row in zip(twins[contending].tolist(), offered.tolist(), strict=True):
        offers[twin].append(row)

    worth = dict(zip(offered.tolist(), rows.worth[offered].tolist(), strict=True))
    hosts, places = np.full(len(pieces), ABSENT), sorted(offers)
    own_worth = lexicon.spellings["uses"][pieces[places]].astype(object) * savings(lexicon, pieces[places])
    for place, own in zip(places, own_worth, strict=True):
        host = max(offers[place], key=worth.__getitem__)
        if own <= worth[host] * _LENDING_LIMIT:
            hosts[place] = host
            worth[host] += own
    return hosts


def _credit_successors(lexicon: Lexicon, rows: Rows) -> None:
    """The uses of a deprecated unit go to each row of its successors, and save what that row's first spelling does."""
    heirs = [(row, lexicon.retired[unit]) for unit, own in rows.by_id(lexicon.retired).items() for row in own]
    if heirs:
        credited, uses = map(np.array, zip(*heirs, strict=True))
        members = rows.members(credited)
        firsts = members[best_of_each(rows.of(members))]
        rows.credit(credited, uses, savings(lexicon, firsts[np.searchsorted(rows.of(firsts), credited)]))
