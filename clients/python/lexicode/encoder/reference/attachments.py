"""Folds function words and punctuation into the modifiers of their neighbours."""

from lexicode.encoder.reference.spelling import Draft, Speller, case_in
from lexicode.formats import sections
from lexicode.formats.sections import FIRST, HEAD, LISTED, LOWER, SPACE, UPPER

# The case of a token, from the case of a word put before it and the case that it had.
_JOINED_CASES = {
    (LISTED, LISTED): LISTED,
    (LISTED, LOWER): LOWER,
    (LISTED, HEAD): HEAD,
    (FIRST, LISTED): FIRST,
    (UPPER, UPPER): UPPER,
}
_FIRST_JOINED_CASES = _JOINED_CASES | {(LISTED, FIRST): HEAD}
_FREE = SPACE | 7 << sections.CASE_SHIFT


class Attacher:
    def __init__(self, speller: Speller) -> None:
        self._controls = speller.controls
        self._before, self._after = (
            {(form.row, form.cell, spaced): value for value, (form, spaced) in enumerate(values, 1)}
            for values in (speller.before, speller.after)
        )

    def attach(self, line: list[Draft]) -> list[Draft]:
        """Each token takes up to two words before it, then one mark or word after it."""
        kept: list[Draft] = []
        for token in line:
            row, modifiers, trace = token
            after = self._after.get((row, modifiers & ~SPACE, modifiers & SPACE))
            if after and kept and kept[-1].row not in self._controls and not kept[-1].modifiers >> sections.AFTER_SHIFT:
                kept[-1] = kept[-1]._replace(modifiers=kept[-1].modifiers | after << sections.AFTER_SHIFT)
                continue
            # A function word waits for the word that it belongs to, unless two are waiting already.
            if row not in self._controls and (not self._leads(token) or sum(map(self._leads, kept[-2:])) == 2):
                for shift, cases in (
                    (sections.BEFORE_SHIFT, _FIRST_JOINED_CASES),
                    (sections.BEFORE2_SHIFT, _JOINED_CASES),
                ):
                    before = self._before_value(kept[-1], modifiers & SPACE) if kept else None
                    if not before or (case := cases.get((case_in(kept[-1].modifiers), case_in(modifiers)))) is None:
                        break
                    space = kept.pop().modifiers & SPACE
                    modifiers = modifiers & ~_FREE | before << shift | case << sections.CASE_SHIFT | space
            kept.append(Draft(row, modifiers, trace))
        return kept

    def _before_value(self, token: Draft, spaced: int) -> int | None:
        return self._before.get((token.row, token.modifiers & ~_FREE, spaced))

    def _leads(self, token: Draft) -> bool:
        return bool(self._before_value(token, 0) or self._before_value(token, 1))
