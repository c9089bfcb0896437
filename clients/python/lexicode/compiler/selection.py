"""Spends the profile's rows where they save the most tokens."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from lexicode.compiler.concepts import shared_rows
from lexicode.compiler.lexicon import Headword, Lexicon, Spelling
from lexicode.compiler.morphemes import analyses
from lexicode.compiler.savings import is_piece, saving
from lexicode.errors import InputError, ProfileError
from lexicode.formats.ids import CONTROL_NAMES, CONTROLS, PROJECT_PRIVATE, REGISTRY_PRIVATE, parse_id
from lexicode.formats.profile import Profile

_ALWAYS = "\t\n\r" + "".join(chr(point) for point in range(32, 127) if not "A" <= chr(point) <= "Z")
# A piece lends its savings to a headword of the same spelling unless it has this many times as much.
_LENDING_LIMIT = 8
# Where words stay whole, a morpheme is worth this fraction of the words that it helps to form; a letter, of the groups.
_MORPHEME_SHARE, _LETTER_SHARE = 64, 2
_MIN_FORMS, _FORMS_A_ROW = 900_000, 4


@dataclass(slots=True, eq=False)
class Row:
    unit: int
    spellings: list[Spelling] = field(default_factory=list)
    value: int = 0
    required: bool = False


@dataclass
class Selection:
    rows: list[Row]  # controls first, then by falling value
    splits: dict[Spelling, list[Spelling]]  # words that are given as their parts


def select(lexicon: Lexicon, profile: Profile, own_controls: Sequence[str]) -> Selection:
    candidates = _Candidates(lexicon, profile)
    names = dict(zip(CONTROLS, CONTROL_NAMES, strict=False)) | dict(
        zip(PROJECT_PRIVATE[::-1], own_controls, strict=False)
    )
    lexicon.units.update({unit: Headword("control", name, 0, "active") for unit, name in names.items()})
    # The sort is stable, so rows of one unit and one value stay in the order of their readings.
    ranked = sorted(sorted(candidates.rows.values(), key=attrgetter("unit")), key=attrgetter("value"), reverse=True)
    required = sum(row.required for row in ranked)
    if (free := profile.size - len(names) - required) < 0:
        raise ProfileError(
            f"{profile.size:,} rows are too few for the controls, ASCII, and the included and private words;"
            f" use a size of at least {len(names) + required:,}"
        )
    chosen = set([row for row in ranked if not row.required and row.value][:free])
    rows = [row for row in ranked if row.required or row in chosen]
    _drop_rarest_forms(rows, max(_MIN_FORMS, _FORMS_A_ROW * profile.size))
    present = {spelling for row in rows for spelling in row.spellings} if candidates.splits else set()
    splits = {word: parts for word, parts in candidates.splits.items() if present.issuperset(parts)}
    return Selection([*map(Row, names), *rows], splits)


def _drop_rarest_forms(rows: list[Row], limit: int) -> None:
    """Bound the table's size. A row keeps its first spelling, and all of them if it is required."""
    uses = sorted([spelling.uses for row in rows for spelling in row.spellings])
    if len(uses) > limit:
        floor = uses[-limit - 1]
        for row in rows:
            if len(row.spellings) > 1 and not row.required:
                row.spellings[1:] = [each for each in row.spellings[1:] if each.uses > floor]


class _Candidates:
    """Every row that the table could have, with the tokens that it would save."""

    def __init__(self, lexicon: Lexicon, profile: Profile) -> None:
        self._lexicon, self._surface = lexicon, profile.share == "surface"
        self._unmatchable = re.compile(rf"\n[^\n]|\. |[0-9]{{{profile.digits + 1}}}|^ [^ \t]")
        self.rows: dict[object, Row] = {}
        self.splits = analyses(lexicon) if profile.split == "morphemes" else {}
        words = list(self._words())
        self._shared = shared_rows(lexicon, {word.unit for word in words}) if profile.share == "concept" else {}
        for word in words:
            self._add(word).value += word.uses * saving(word, lexicon)
        self._add_morphemes()
        self._add_pieces(words)
        for unit, uses in lexicon.retired.items():
            for row in self._rows_of(unit):
                row.value += uses * saving(row.spellings[0], lexicon)
        if private := {unit for unit in lexicon.units if unit in REGISTRY_PRIVATE}:
            for row in self.rows.values():
                row.required |= any(spelling.unit in private for spelling in row.spellings)
        for spelling in (*map(lexicon.character, _ALWAYS), *lexicon.required):
            self._require(spelling)
        for wanted in profile.include:
            self._include(wanted)

    def _words(self) -> Iterator[Spelling]:
        lexicon = self._lexicon
        for language, words in enumerate(lexicon.words):
            riders = {entry.text.strip() for entry in lexicon.attachments[language] if entry.slot == "before"}
            for key, word in words.items():
                if language == lexicon.languages.code and len(lexicon.words) > 2 and key in lexicon.words[1]:
                    lexicon.words[1][key].uses += word.uses
                elif (
                    riders
                    and " " in key
                    and not riders.isdisjoint(key.split(" "))
                    and lexicon.units[word.unit].status == "provisional"
                ):
                    continue  # a merely frequent run would hide a function word from the word that it attaches to
                elif word not in self.splits and (key.isalpha() or not self._unmatchable.search(key)):
                    yield word

    def _key(self, spelling: Spelling) -> object:
        whole = self._surface and self._lexicon.units[spelling.unit].kind != "morpheme"
        return spelling if whole else self._shared.get(spelling.unit, spelling.unit)

    def _add(self, spelling: Spelling) -> Row:
        key = self._key(spelling) if self._surface or self._shared else spelling.unit
        if (row := self.rows.get(key)) is None:
            row = self.rows[key] = Row(self._shared.get(spelling.unit, spelling.unit))
        row.spellings.append(spelling)
        return row

    def _row(self, spelling: Spelling) -> Row:
        row = self.rows.get(self._key(spelling))
        return row if row and spelling in row.spellings else self._add(spelling)

    def _add_morphemes(self) -> None:
        lexicon = self._lexicon
        for unit, stems in sorted(lexicon.stems.items()):
            for stem in stems if lexicon.units[unit].kind == "morpheme" else ():
                self._add(stem).value += stem.uses * saving(stem, lexicon)
        for word, parts in self.splits.items():
            for part in parts:
                self._row(part).value += word.uses * saving(word, lexicon)
        for unit, components in lexicon.links["component"].items():
            for _, target in components:
                if unit in self.rows and target in self.rows and lexicon.units[target].kind == "morpheme":
                    self.rows[target].value += self.rows[unit].value // _MORPHEME_SHARE

    def _add_pieces(self, words: list[Spelling]) -> None:
        lexicon = self._lexicon
        # In a small table many groups get no row, and their letters stand in for them.
        letters: dict[str, int] = defaultdict(int)
        for text, piece in lexicon.pieces.items():
            for letter in text if len(text) > 1 else ():
                letters[letter] += piece.uses
        for letter, uses in letters.items():
            lexicon.character(letter).uses += uses // _LETTER_SHARE
        hosts: dict[str, list[Row]] = defaultdict(list)
        for word in words:
            if word.text in lexicon.pieces and is_piece(word, lexicon):
                hosts[word.text].append(self.rows[self._key(word)])
        for text, piece in lexicon.pieces.items():
            if (piece.uses or piece.unit in REGISTRY_PRIVATE) and not self._unmatchable.search(text):
                value = piece.uses * saving(piece, lexicon)
                host = max(hosts.get(text, ()), key=lambda row: row.value, default=None)
                (host if host and value <= host.value * _LENDING_LIMIT else self._add(piece)).value += value

    def _rows_of(self, unit: int) -> list[Row]:
        """The rows of a unit or, if it is deprecated, of its successors."""
        units, seen = [unit], {unit}
        for each in units:
            units += [target for _, target in self._lexicon.links["successor"].get(each, ()) if target not in seen]
            seen.update(units)
        if self._surface:
            return [row for each in units for row in self._surface_rows.get(each, ())]
        return [self.rows[key] for each in units if (key := self._shared.get(each, each)) in self.rows]

    @cached_property
    def _surface_rows(self) -> dict[int, list[Row]]:
        rows = defaultdict(list)
        for row in self.rows.values():
            rows[row.unit].append(row)
        return rows

    def _require(self, spelling: Spelling) -> None:
        if self._unmatchable.search(spelling.text):
            raise ProfileError(
                f"{spelling.text!r} can never be one token; drop its leading space, '. ', line break or digits"
            )
        for part in self.splits.get(spelling, [spelling]):
            self._row(part).required = True

    def _include(self, wanted: str | int) -> None:
        lexicon = self._lexicon
        if isinstance(wanted, str) and not re.fullmatch(r"[Ll]\+[0-9A-Fa-f]+", wanted):
            text = lexicon.unicode.compose(wanted.strip() or wanted)
            found = lexicon.find(text) or lexicon.pieces.get(lexicon.unicode.lower_one(text))
            if found or (len(text) == 1 and not "\ud800" <= text <= "\udfff"):
                return self._require(found or lexicon.character(text))
        else:
            try:
                unit = parse_id(str(wanted))
            except InputError as error:
                raise ProfileError(f"cannot include {error}") from error
            if unit < CONTROLS.start and not 0xD800 <= unit <= 0xDFFF:
                return self._require(lexicon.character(chr(unit)))
            if (
                unit in lexicon.units
                and lexicon.units[unit].kind == "group"
                and lexicon.units[unit].text in lexicon.pieces
            ):
                return self._require(lexicon.pieces[lexicon.units[unit].text])
            for row in self._rows_of(unit):
                row.required = True
            if self._rows_of(unit):
                return None
        raise ProfileError(
            f"cannot include {wanted!r:.60}: no language of the profile has it;"
            " add it with `lexicode fit`, or propose it"
        )
