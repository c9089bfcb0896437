"""What a token says. Encoding is defined by this: a modifier is used only if it gives back the exact text."""

from typing import NamedTuple

from lexicode.encoder.reference.characters import Characters
from lexicode.formats import sections
from lexicode.formats.records import KINDS
from lexicode.formats.sections import FIRST, HEAD, LISTED, UPPER
from lexicode.formats.table import Table


class Form(NamedTuple):
    row: int
    cell: int
    text: str
    language: int
    roles: int
    weight: int
    cost: int


class Draft(NamedTuple):
    """A token. `trace` is 0 for a word, and for a piece 1 + the language of its line."""

    row: int
    modifiers: int
    trace: int = 0


def case_in(modifiers: int) -> int:
    return modifiers >> sections.CASE_SHIFT & 7


def attachments_in(modifiers: int) -> tuple[int, int, int]:
    """The outer word before, the inner one, and what comes after."""
    mask = (1 << sections.ATTACHMENT_BITS) - 1
    return (
        modifiers >> sections.BEFORE2_SHIFT & mask,
        modifiers >> sections.BEFORE_SHIFT & mask,
        modifiers >> sections.AFTER_SHIFT,
    )


class Speller:
    def __init__(self, table: Table) -> None:
        self.characters = Characters(table)
        pool = table["text"].tobytes()
        self.forms = [
            Form(row, cell, pool[2 * at : 2 * (at + length)].decode("utf-16-le"), language, roles, weight, cost)
            for row, cell, _, at, length, language, roles, weight, cost, _ in table["forms"].tolist()
        ]
        self._by_cell = {form[:2]: form for form in self.forms}
        kinds = table["rows"]["kind"][:-1].tolist()
        self.vocab_size = len(kinds)
        self.controls = {row for row, kind in enumerate(kinds) if KINDS[kind] == "control"} - {sections.CHAR_ROW}
        self.before = [(self.forms[form], spaced) for form, spaced in table["before"].tolist()]
        self.after = [(self.forms[form], spaced) for form, spaced in table["after"].tolist()]
        markers, _, shift, _, _, languages = table["settings"][0].tolist()
        self.switches = [language << shift for language in range(languages)] if markers else []

    def spell(self, form: Form, case: int) -> str:
        return self.characters.in_case(form.text, case, bool(form.roles & sections.TURKIC))

    def case_of(self, form: Form, text: str) -> int | None:
        """The first case in which a form is exactly this text."""
        return next((case for case in range(UPPER + 1) if self.spell(form, case) == text), None)

    def token(self, row: int, modifiers: int) -> str:
        if row in self.controls:
            return ""
        case, cell = case_in(modifiers), modifiers & sections.CELL_MASK
        *before, after = attachments_in(modifiers)
        text = ""
        for form, spaced in (self.before[value - 1] for value in before if value):
            text += self.spell(form, case if case == UPPER or (case == FIRST and not text) else LISTED) + " " * spaced
        if text:
            case = {FIRST: LISTED, HEAD: FIRST}.get(case, case)
        own = (
            chr(cell >> sections.CELL_SHIFT) if row == sections.CHAR_ROW else self.spell(self._by_cell[row, cell], case)
        )
        text += self.characters.decompose(own) if modifiers & sections.DECOMPOSED else own
        if after:
            form, spaced = self.after[after - 1]
            text += " " * spaced + form.text
        return " " * (modifiers & sections.SPACE) + text

    def is_valid(self, row: int, modifiers: int) -> bool:
        if not 0 <= row < self.vocab_size or modifiers < 0:
            return False
        if row in self.controls:
            return modifiers == 0 or (row == sections.SWITCH_ROW and modifiers in self.switches)
        cell = modifiers & sections.CELL_MASK
        if row == sections.CHAR_ROW and cell >> sections.CELL_SHIFT < 0x110000:
            cases, decomposes = 1 << LISTED, True
        elif form := self._by_cell.get((row, cell)):
            spellings = [self.spell(form, case) for case in range(UPPER + 1)]
            cases = sum(1 << spellings.index(text) for text in set(spellings))
            decomposes = any(self.characters.decompose(text) != text for text in spellings)
        else:
            return False
        outer, inner, after = attachments_in(modifiers)
        if max(outer, inner) > len(self.before) or (outer and not inner) or after > len(self.after):
            return False
        cases = sections.attached_cases(cases) if inner else cases
        return bool(cases >> case_in(modifiers) & 1) and (decomposes or not modifiers & sections.DECOMPOSED)
