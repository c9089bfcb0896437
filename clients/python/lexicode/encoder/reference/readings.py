"""The forms that can be a text, best first."""

from collections import defaultdict
from typing import NamedTuple

from lexicode.encoder.reference.marks import marking
from lexicode.encoder.reference.spelling import TableForm, TokenSpeller
from lexicode.formats.sections import CAPITAL, CASE_SHIFT, CLAIMS, CONTINUES, STARTS, TURKIC, UPPER, WORD
from lexicode.formats.table import Table

_LONGEST_USUAL = 56


class TableReading(NamedTuple):
    """A form, and the modifiers with which it is the text: its case, and any marks."""

    form: TableForm
    bits: int


class ReadingIndex:
    def __init__(self, table: Table, speller: TokenSpeller) -> None:
        self._speller, self._fold = speller, speller.characters.casing.fold
        self.entry_costs: list[int] = table["languages"]["entry_cost"].tolist() or [0] * 256
        self._optional = frozenset("".join(speller.marks))
        borrowed = [_borrowed(speller.forms[form], *its) for form, *its, _ in table["borrowings"].tolist()]
        self._forms: dict[str, list[TableForm]] = defaultdict(list)
        for form in (*speller.forms, *borrowed):
            self._forms[self._fold(form.text)].append(form)

    def of(self, text: str, role: int) -> list[TableReading]:
        """The forms with this role that spell the text. Borrowed ones come last, and ties go by their numbers."""
        forms = [form for form in self._forms.get(self._fold(text), ()) if form.roles & role]
        forms.sort(key=self._word_order if role == WORD else lambda form: (form.borrowed, form.cost))
        cases = [self._case_of(form, text) for form in forms]
        return [
            TableReading(form, case << CASE_SHIFT) for form, case in zip(forms, cases, strict=True) if case is not None
        ]

    def _case_of(self, form: TableForm, text: str) -> int | None:
        """A split word in unusual capitals is compared with the split word at its own cell less the low five bits.

        That is seldom itself, so it is then seldom a reading. Every lock has it so.
        """
        case = self._speller.case_of(form, text)
        if form.row < self._speller.vocab_size:
            return case
        capitals = [self._speller.characters.has(character, CAPITAL) for character in text]
        usual = not any(capitals[1:]) or (all(capitals) and case == UPPER)
        if not any(capitals) or (usual and len(text) <= _LONGEST_USUAL):
            return case
        other = self._speller.form(form.row, form.cell)
        return self._speller.case_of(other, text) if other else None

    def marked(self, text: str) -> list[TableReading]:
        """The words that are this text once it loses its optional marks, in the languages that allow those."""
        if self._optional.isdisjoint(text):
            return []
        plain = self.of("".join(character for character in text if character not in self._optional), WORD)
        return [
            TableReading(form, case | marks)
            for form, case in plain
            if not form.borrowed and form.row < self._speller.vocab_size
            if (marks := marking(text, self._optional, self._speller.marks[form.language]))
        ]

    def _word_order(self, form: TableForm) -> tuple[int, ...]:
        return form.borrowed, self.entry_costs[form.language] - form.weight, form.rank


def _borrowed(form: TableForm, language: int, weight: int) -> TableForm:
    """A form as a word of a language that has no row for it. It is a piece only where pieces are words."""
    roles = form.roles & (TURKIC | WORD | (CLAIMS | STARTS | CONTINUES if form.roles & CLAIMS else 0))
    return form._replace(language=language, roles=roles, weight=weight, rank=0, borrowed=True)
