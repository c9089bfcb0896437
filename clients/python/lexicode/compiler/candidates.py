"""Every row that a table could have, with its spellings and the tokens that it would save."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, in_order_of_appearance, opens_run
from lexicode.compiler.concepts import shared_rows
from lexicode.compiler.lexicon import Lexicon, targets_by_unit
from lexicode.compiler.listing import MORPHEME, PROVISIONAL
from lexicode.compiler.morphemes import analyses
from lexicode.compiler.savings import can_match, savings, serves_as_piece
from lexicode.compiler.wanted import Wanted, not_listed
from lexicode.errors import ProfileError
from lexicode.formats.ids import REGISTRY_PRIVATE
from lexicode.formats.profile import Profile
from lexicode.support.texts import ABSENT

# A piece lends its savings to a headword of the same spelling unless it has this many times as much.
_LENDING_LIMIT = 8
# Where words stay whole, a morpheme is worth this fraction of the words that it helps to form.
_MORPHEME_SHARE = 64


class Candidates:
    """A row is numbered as its unit. Where each spelling has its own, those follow, numbered as the spellings."""

    def __init__(self, lexicon: Lexicon, profile: Profile, wanted: Wanted) -> None:
        self._lexicon, self._digits, self._surface = lexicon, profile.digits, profile.share == "surface"
        size = len(lexicon.units) + self._surface * len(lexicon.spellings)
        self.worth: Numbers = np.zeros(size, np.int64)
        self._rough_worth = np.zeros(size, np.float32)
        self.required, self._exists = np.zeros(size, bool), np.zeros(size, bool)
        self._members: list[Numbers] = []  # the spellings that have a row, in the order in which they joined
        self._joined = np.zeros(len(lexicon.spellings), bool)

        self.splits = analyses(lexicon) if profile.split == "morphemes" else {}
        words = self._usable_words()
        self._shared = None
        if profile.share == "concept":
            self._shared = shared_rows(lexicon, self._units_of(words))
        for of_language in words:
            self._add(of_language)
        self._add_morphemes()
        self._add_pieces(words)
        self._credit_successors()
        self._require_private()
        self._require(wanted)

    def rows_of(self, spellings: Numbers) -> Numbers:
        lexicon = self._lexicon
        units: Numbers = lexicon.spellings["unit"][spellings]
        if self._surface:
            return np.where(lexicon.units["kind"][units] == MORPHEME, units, len(lexicon.units) + spellings)
        return units if self._shared is None else self._shared[units]

    def units_of(self, rows: Numbers) -> Numbers:
        spellings = rows - len(self._lexicon.units)
        return np.where(spellings < 0, rows, self._lexicon.spellings["unit"][spellings.clip(0)])

    def members(self, rows: Numbers) -> Numbers:
        """The spellings of some rows, in the order in which they joined."""
        chosen = np.zeros(len(self.worth), bool)
        chosen[rows] = True
        return np.concatenate([joined[chosen[self.rows_of(joined)]] for joined in self._members])

    def _units_of(self, batches: Iterable[Numbers]) -> Mask:
        found = np.zeros(len(self._lexicon.units), bool)
        for spellings in batches:
            found[self._lexicon.spellings["unit"][spellings]] = True
        return found

    def _join(self, spellings: Numbers) -> None:
        """Give each spelling, of which none is named twice, its place in a row."""
        self._members.append(spellings[~self._joined[spellings]])
        self._joined[spellings] = self._exists[self.rows_of(spellings)] = True

    def _credit(self, rows: Numbers, uses: Numbers, saved: Numbers | int = 1) -> None:
        np.add.at(self._rough_worth, rows, uses.astype(np.float32) * np.float32(saved))
        if self._rough_worth[rows].max(initial=0) > 2.0**62:
            # Only extreme weights outgrow 64 bits. Python's integers are slow, but keep the order of the rows exact.
            self.worth = self.worth.astype(object, copy=False)
        np.add.at(self.worth, rows, uses.astype(self.worth.dtype) * np.asarray(saved, self.worth.dtype))

    def _credit_as(self, rows: Numbers, spellings: Numbers) -> None:
        """Credit each row with what a spelling saves."""
        records = self._lexicon.spellings.take(spellings)
        self._credit(rows, records["uses"], savings(self._lexicon, records))

    def _add(self, spellings: Numbers) -> None:
        self._join(spellings)
        self._credit_as(self.rows_of(spellings), spellings)

    def _usable_words(self) -> list[Numbers]:
        """For each language, the words that can be a token of their own."""
        lexicon, is_split = self._lexicon, np.zeros(len(self._joined), bool)
        is_split[list(self.splits)] = True
        usable = []
        for language, words in enumerate(lexicon.words):
            if language == lexicon.languages.code > 1:
                words = self._without_first_language(words)
            words = words[~is_split[words] & can_match(lexicon.spellings["shape"][words], self._digits)]
            usable.append(self._without_runs_over_riders(words, language))
        return usable

    def _without_first_language(self, code_words: Numbers) -> Numbers:
        """A word of program code that the first language has too is that language's, and adds to its uses."""
        lexicon, uses = self._lexicon, self._lexicon.spellings["uses"]
        twins = lexicon.keys(code_words, lexicon.languages.code).places_in(lexicon.keys(lexicon.words[1], 1))
        np.add.at(uses, lexicon.words[1][twins[twins != ABSENT]], uses[code_words[twins != ABSENT]])
        return np.asarray(code_words[twins == ABSENT])

    def _without_runs_over_riders(self, words: Numbers, language: int) -> Numbers:
        """A merely frequent run would hide a function word from the word that it attaches to."""
        lexicon = self._lexicon
        riders = {entry.text.strip() for entry in lexicon.attachments[language] if entry.slot == "before"}
        if not riders:
            return words
        is_run = (lexicon.spellings["shape"]["spaces"][words] > 0) & (lexicon.of_unit("status", words) == PROVISIONAL)
        hides = np.zeros(len(words), bool)
        hides[is_run] = [
            not riders.isdisjoint(run.split(" ")) for run in lexicon.keys(words[is_run], language).strings()
        ]
        return words[~hides]

    def _add_morphemes(self) -> None:
        lexicon = self._lexicon
        self._add(lexicon.stems[lexicon.of_unit("kind", lexicon.stems) == MORPHEME])
        parts = np.fromiter(chain.from_iterable(self.splits.values()), int)
        words = np.repeat(np.fromiter(self.splits, int), [*map(len, self.splits.values())] or 0)
        self._join(in_order_of_appearance(parts))
        self._credit_as(self.rows_of(parts), words)

        wholes, morphemes = (lexicon.by_id.find(lexicon.links["component"][end]) for end in ("unit", "target"))
        kinds = lexicon.units["kind"]
        counts = (wholes != ABSENT) & (morphemes != ABSENT) & (kinds[morphemes] == MORPHEME)
        counts &= self._exists[wholes] & self._exists[morphemes]
        wholes, morphemes = wholes[counts], morphemes[counts]
        # A morpheme that is made of others passes on what it has been given so far.
        for batch in np.split(np.arange(len(wholes)), np.flatnonzero(kinds[wholes] == MORPHEME)):
            self._credit(morphemes[batch], self.worth[wholes[batch]] // _MORPHEME_SHARE)

    def _add_pieces(self, words: list[Numbers]) -> None:
        lexicon, pieces = self._lexicon, self._lexicon.pieces
        used = (lexicon.spellings["uses"][pieces] > 0) | _is_private(lexicon.of_unit("id", pieces))
        pieces = pieces[used & can_match(lexicon.spellings["shape"][pieces], self._digits)]
        hosts = self._hosts(pieces, words)
        self._add(pieces[hosts == ABSENT])
        self._credit_as(hosts[hosts != ABSENT], pieces[hosts != ABSENT])

    def _hosts(self, pieces: Numbers, words: list[Numbers]) -> Numbers:
        """For each piece, the row of a word that is spelled the same and will stand in for it, or ABSENT."""
        lexicon = self._lexicon
        able = np.concatenate([each[serves_as_piece(lexicon.spellings.take(each))] for each in words])
        twins = lexicon.texts(able).places_in(lexicon.texts(pieces))
        rows, offers = self.rows_of(able[twins != ABSENT]), defaultdict(list)
        for twin, row in zip(twins[twins != ABSENT].tolist(), rows.tolist(), strict=True):
            offers[twin].append(row)

        worth = dict(zip(rows.tolist(), self.worth[rows].tolist(), strict=True))
        hosts, places = np.full(len(pieces), ABSENT), sorted(offers)
        offered = lexicon.spellings.take(pieces[places])
        for place, uses, saved in zip(
            places, offered["uses"].tolist(), savings(lexicon, offered).tolist(), strict=True
        ):
            host = max(offers[place], key=worth.__getitem__)
            if uses * saved <= worth[host] * _LENDING_LIMIT:
                hosts[place] = host
                worth[host] += uses * saved
        return hosts

    def _credit_successors(self) -> None:
        """What a deprecated unit was worth goes to the rows of its successors."""
        lexicon = self._lexicon
        if heirs := [(row, lexicon.retired[unit]) for unit, rows in self._rows_by_id(lexicon.retired) for row in rows]:
            rows, uses = map(np.array, zip(*heirs, strict=True))
            members = self.members(rows)
            members = members[np.argsort(self.rows_of(members), kind="stable")]
            firsts = members[opens_run(self.rows_of(members))]
            first_of_each = firsts[np.searchsorted(self.rows_of(firsts), rows)]
            self._credit(rows, uses, savings(lexicon, lexicon.spellings.take(first_of_each)))

    def _rows_by_id(self, ids: Iterable[int]) -> list[tuple[int, list[int]]]:
        """The rows of each unit and, if it is deprecated, of its successors."""
        lexicon = self._lexicon
        successors = targets_by_unit(lexicon.links["successor"])
        lines = {unit_id: _with_descendants(unit_id, successors) for unit_id in ids}
        units = lexicon.by_id.find(np.fromiter(set().union(*lines.values()), int))
        units = units[units != ABSENT]
        if self._surface:
            rows = np.flatnonzero(self._exists)
            rows = rows[np.isin(self.units_of(rows), units)]
            units = self.units_of(rows)
        else:
            rows = units if self._shared is None else self._shared[units]
        found = defaultdict(list)
        for unit_id, row in np.stack([lexicon.units["id"][units], rows], axis=1)[self._exists[rows]].tolist():
            found[unit_id].append(row)
        return [(unit_id, [row for each in line for row in found[each]]) for unit_id, line in lines.items()]

    def _require_private(self) -> None:
        if (private := _is_private(self._lexicon.units["id"])).any():
            for members in self._members:
                self.required[self.rows_of(members[private[self._lexicon.spellings["unit"][members]]])] = True

    def _require(self, wanted: Wanted) -> None:
        lexicon, spellings = self._lexicon, wanted.spellings
        if len(hopeless := spellings[~can_match(lexicon.spellings["shape"][spellings], self._digits)]):
            [text] = lexicon.texts(hopeless[:1]).strings()
            raise ProfileError(f"{text!r} can never be one token; drop its leading space, '. ', line break or digits")
        parts = np.array(
            [*dict.fromkeys(part for each in spellings.tolist() for part in self.splits.get(each, [each]))]
        )
        self._join(parts)
        self.required[self.rows_of(parts)] = True
        for unit_id, rows in self._rows_by_id(wanted.ids) if wanted.ids else ():
            if not rows:
                raise not_listed(wanted.ids[unit_id])
            self.required[rows] = True


def _is_private(ids: Numbers) -> Mask:
    return np.asarray((ids >= REGISTRY_PRIVATE.start) & (ids < REGISTRY_PRIVATE.stop))


def _with_descendants(unit_id: int, successors: dict[int, list[int]]) -> list[int]:
    """A successor may have been deprecated in its turn."""
    line = [unit_id]
    for each in line:
        line += [heir for heir in successors.get(each, ()) if heir not in line]
    return line
