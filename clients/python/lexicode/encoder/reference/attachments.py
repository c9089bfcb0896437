"""Folds function words, punctuation, indentation and line ends into the modifiers of their neighbours."""

from lexicode.encoder.reference.spelling import DraftToken, TokenSpeller, case_in
from lexicode.formats import sections
from lexicode.formats.sections import FIRST, HEAD, LISTED, LOWER, SPACE, UPPER, Rules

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
    def __init__(self, speller: TokenSpeller) -> None:
        self._controls, self._marked = speller.controls, speller.marked_bit
        self._before, self._after = (
            {(form.row, form.cell, spaced): value for value, (form, spaced) in enumerate(values, 1)}
            for values in (speller.before, speller.after)
        )

    def attach(self, line: list[DraftToken]) -> list[DraftToken]:
        """Each token takes up to two words before it, then one mark or word after it."""
        kept: list[DraftToken] = []
        for token in line:
            row, modifiers, trace = token
            after = self._after.get((row, modifiers & ~SPACE, modifiers & SPACE))
            if after and kept and self._hosts(kept[-1]) and not kept[-1].modifiers >> sections.AFTER_SHIFT:
                kept[-1] = kept[-1]._replace(modifiers=kept[-1].modifiers | after << sections.AFTER_SHIFT)
                continue
            # A function word waits for the word that it belongs to, unless two are waiting already.
            if self._hosts(token) and (not self._leads(token) or sum(map(self._leads, kept[-2:])) == 2):
                for shift, cases in (
                    (sections.BEFORE_SHIFT, _FIRST_JOINED_CASES),
                    (sections.BEFORE2_SHIFT, _JOINED_CASES),
                ):
                    before = self._before_value(kept[-1], modifiers & SPACE) if kept else None
                    if not before or (case := cases.get((case_in(kept[-1].modifiers), case_in(modifiers)))) is None:
                        break
                    space = kept.pop().modifiers & SPACE
                    modifiers = modifiers & ~_FREE | before << shift | case << sections.CASE_SHIFT | space
            kept.append(DraftToken(row, modifiers, trace))
        return kept

    def _hosts(self, token: DraftToken) -> bool:
        return token.row not in self._controls and not token.modifiers & self._marked

    def _before_value(self, token: DraftToken, spaced: int) -> int | None:
        return self._before.get((token.row, token.modifiers & ~_FREE, spaced))

    def _leads(self, token: DraftToken) -> bool:
        return bool(self._before_value(token, 0) or self._before_value(token, 1))


def fold_margins(tokens: list[DraftToken], rules: Rules) -> list[DraftToken]:
    """A prefix joins the token after it, and an ending the one before, unless that is a margin, marked, or SWITCH."""
    prefixes = range(rules.first_margin, rules.first_margin + rules.prefixes)
    endings = range(prefixes.stop, prefixes.stop + rules.endings)
    hosts = {
        at: token
        for at, token in enumerate(tokens)
        if token.row not in range(prefixes.start, endings.stop)
        if token.row != sections.SWITCH_ROW and not token.modifiers & sections.MARKED
    }
    folded = set()
    for at, (row, modifiers, _) in enumerate(tokens):
        for values, host, shift in (prefixes, at + 1, sections.PREFIX_SHIFT), (endings, at - 1, sections.ENDING_SHIFT):
            if row in values and not modifiers and host in hosts:
                hosts[host] = hosts[host]._replace(modifiers=hosts[host].modifiers | values.index(row) + 1 << shift)
                folded.add(at)
    return [hosts.get(at, token) for at, token in enumerate(tokens) if at not in folded]
