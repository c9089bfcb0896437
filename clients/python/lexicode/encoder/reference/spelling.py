"""What a token says. Encoding is defined by this: a modifier is used only if it gives back the exact text."""

from typing import NamedTuple

from lexicode.encoder.reference.characters import CharacterData
from lexicode.encoder.reference.marks import are_valid_steps, with_marks
from lexicode.formats import sections
from lexicode.formats.records import KINDS
from lexicode.formats.sections import FIRST, HEAD, LISTED, UPPER
from lexicode.formats.table import Table


class TableForm(NamedTuple):
    row: int
    cell: int
    text: str
    language: int
    roles: int
    weight: int
    cost: int
    rank: int
    borrowed: bool = False


class DraftToken(NamedTuple):
    """A token. `trace` is 0 for a word, and for a piece 1 + the language of its line."""

    row: int
    modifiers: int
    trace: int = 0


def case_in(modifiers: int) -> int:
    return modifiers >> sections.CASE_SHIFT & 7


class Surroundings(NamedTuple):
    """The values that a token has taken from beside it."""

    outer: int = 0  # the farther word before
    inner: int = 0
    after: int = 0
    prefix: int = 0
    ending: int = 0


class TokenSpeller:
    def __init__(self, table: Table) -> None:
        self.characters = CharacterData(table)
        pool = table["text"].tobytes()
        self.forms = [
            TableForm(row, cell, pool[2 * at : 2 * (at + length)].decode("utf-16-le"), *its)
            for row, cell, _, at, length, *its in table["forms"].tolist()
        ]
        self._by_cell = {form[:2]: form for form in self.forms}
        kinds = table["rows"]["kind"][:-1].tolist()
        self.vocab_size = len(kinds)
        self.controls = {row for row, kind in enumerate(kinds) if KINDS[kind] == "control"} - {sections.CHAR_ROW}
        self.before = [(self.forms[form], spaced) for form, spaced in table["before"].tolist()]
        self.after = [(self.forms[form], spaced) for form, spaced in table["after"].tolist()]
        markers, _, shift, _, _, languages = table["settings"][0].tolist()
        self.switches = [language << shift for language in range(languages)] if markers else []

        rules = table.rules
        self._cell_mask = sections.cell_mask(rules)
        self.marked_bit = sections.MARKED * rules.fragments
        self.word_rows = {row for row, kind in enumerate(kinds) if rules.fragments and kind in sections.WORD_KINDS}
        self.marks = ["".join(map(chr, filter(None, marks))) for marks in table["languages"]["marks"].tolist()]
        self._prefixes, self._endings = table.margins()

    def form(self, row: int, modifiers: int) -> TableForm | None:
        return self._by_cell.get((row, modifiers & self._cell_mask))

    def spell(self, form: TableForm, case: int) -> str:
        return self.characters.casing.in_case(form.text, case, bool(form.roles & sections.TURKIC))

    def case_of(self, form: TableForm, text: str) -> int | None:
        return self.characters.casing.case_of(form.text, text, bool(form.roles & sections.TURKIC))

    def token(self, row: int, modifiers: int) -> str:
        if row in self.controls:
            return ""
        case, cell, taken = case_in(modifiers), modifiers & self._cell_mask, self._neighbours(modifiers)
        text = ""
        for form, spaced in (self.before[value - 1] for value in (taken.outer, taken.inner) if value):
            text += self.spell(form, case if case == UPPER or (case == FIRST and not text) else LISTED) + " " * spaced
        if text:
            case = {FIRST: LISTED, HEAD: FIRST}.get(case, case)
        if row == sections.CHAR_ROW:
            own = chr(cell >> sections.CELL_SHIFT)
        else:
            own = self.spell(form := self._by_cell[row, cell], case)
            if modifiers & self.marked_bit:
                own = with_marks(own, modifiers, self.marks[form.language])
        text += self.characters.decompose(own) if modifiers & sections.DECOMPOSED else own
        if taken.after:
            form, spaced = self.after[taken.after - 1]
            text += " " * spaced + form.text
        prefix, ending = ["", *self._prefixes][taken.prefix], ["", *self._endings][taken.ending]
        return prefix + " " * (modifiers & sections.SPACE) + text + ending

    def is_valid(self, row: int, modifiers: int) -> bool:
        if not 0 <= row < self.vocab_size or modifiers < 0:
            return False
        if row in self.controls:
            return modifiers == 0 or (row == sections.SWITCH_ROW and modifiers in self.switches)
        cell, marked = modifiers & self._cell_mask, modifiers & self.marked_bit
        if modifiers & sections.FRAGMENT & ~cell and row not in self.word_rows:
            return False
        if row == sections.CHAR_ROW and cell >> sections.CELL_SHIFT < 0x110000 and not marked:
            cases, decomposes = 1 << LISTED, True
        elif form := self._by_cell.get((row, cell)):
            length = len(form.text.encode("utf-16-le")) // 2
            if marked and not are_valid_steps(modifiers, length, self.marks[form.language]):
                return False
            spellings = [self.spell(form, case) for case in range(UPPER + 1)]
            cases = sum(1 << spellings.index(text) for text in set(spellings))
            decomposes = any(self.characters.decompose(text) != text for text in spellings)
        else:
            return False
        taken = self._neighbours(modifiers)
        most = Surroundings(
            len(self.before), len(self.before), len(self.after), len(self._prefixes), len(self._endings)
        )
        if any(value > limit for value, limit in zip(taken, most, strict=True)) or (taken.outer and not taken.inner):
            return False
        cases = sections.attached_cases(cases) if taken.inner else cases
        return bool(cases >> case_in(modifiers) & 1) and (decomposes or not modifiers & sections.DECOMPOSED)

    def _neighbours(self, modifiers: int) -> Surroundings:
        if modifiers & self.marked_bit:
            return Surroundings()
        ending, rest = divmod(modifiers, 1 << sections.ENDING_SHIFT) if self._endings else (0, modifiers)
        if self._prefixes:
            return Surroundings(prefix=rest >> sections.PREFIX_SHIFT, ending=ending)
        mask = (1 << sections.ATTACHMENT_BITS) - 1
        outer, inner = rest >> sections.BEFORE2_SHIFT & mask, rest >> sections.BEFORE_SHIFT & mask
        return Surroundings(outer, inner, rest >> sections.AFTER_SHIFT, ending=ending)
