"""Text to tokens: compose, chunk, join phrases, look up, and cut what is left by the cheapest path."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from lexicode.encoder.reference.spelling import Draft, Form, Speller
from lexicode.formats import sections
from lexicode.formats.sections import CLAIMS, CONTINUES, NEUTRAL, SPACE, STARTS, WORD
from lexicode.formats.table import Table

Reading = tuple[Form, int]  # a form, and the case in which it is the text


@dataclass
class Line:
    """All the state there is. The end of a run of line feeds discards it."""

    hint: int
    language: int
    shown: int = NEUTRAL

    def preference(self, reading: Reading) -> int:
        language = reading[0].language
        return 0 if language == NEUTRAL else 2 if language == self.hint else int(language == self.language)


class Encoder:
    def __init__(self, table: Table, speller: Speller) -> None:
        self._speller, self._characters = speller, speller.characters
        self._parts: list[int] = table["parts"].tolist()
        self._bare_cost, self._cluster_cost = table["settings"][0][["bare_cost", "cluster_cost"]].tolist()
        self._forms: dict[str, list[Form]] = defaultdict(list)
        for form in speller.forms:
            self._forms[self._characters.blur(form.text)].append(form)

    def encode(self, text: str, hint: int) -> Iterator[list[Draft]]:
        for line in re.findall(r"[^\n]*\n+|[^\n]+", text):
            yield list(self._encode_line(line, Line(hint, hint)))

    def _encode_line(self, text: str, line: Line) -> Iterator[Draft]:
        """Encode the composed text, then mark each token that was written decomposed. A mixed one is cut as it is."""
        composed, origins = self._characters.compose(text)
        at = 0
        for token in self._encode_chunks(self._characters.chunks(composed), line):
            spelled = self._speller.token(token.row, token.modifiers)
            source = text[origins[at] : origins[at := at + len(spelled)]]
            if source == spelled:
                yield token
            elif source == self._characters.decompose(spelled):
                yield token._replace(modifiers=token.modifiers | sections.DECOMPOSED)
            else:
                space = token.modifiers & SPACE
                pieces = self._cut(source[space:], space, Line(line.hint, line.hint))
                yield from (piece._replace(trace=token.trace) for piece in pieces if piece.row != sections.SWITCH_ROW)

    def _readings(self, text: str, role: int) -> list[Reading]:
        """The forms with this role that can be this text: words by falling weight, pieces by rising cost."""
        forms = [form for form in self._forms.get(self._characters.blur(text), ()) if form.roles & role]
        forms.sort(key=lambda form: -form.weight if role == WORD else form.cost)
        return [(form, case) for form in forms if (case := self._speller.case_of(form, text)) is not None]

    def _encode_chunks(self, chunks: list[str], line: Line) -> Iterator[Draft]:
        spaces = [int(self._characters.is_spaced(chunk)) for chunk in chunks]

        def span(first: int, stop: int) -> str:
            return "".join(chunks[first:stop])[spaces[first] :]

        # Viterbi from the right. A phrase gains for each chunk that it joins; on a tie the longer comes first.
        best = {len(chunks): (0, 0)}
        for first in reversed(range(len(chunks))):
            best[first] = (best[first + 1][0], first + 1)
            for stop in range(first + 2, min(first + sections.MAX_PHRASE_CHUNKS, len(chunks)) + 1):
                for form, _ in self._readings(span(first, stop), WORD)[:1]:
                    gain = (stop - first - 1) * sections.CHUNK_GAIN + form.weight
                    best[first] = max(best[first], (gain + best[stop][0], stop))

        def choose(first: int, stop: int) -> Reading | None:
            return max(self._readings(span(first, stop), WORD), key=line.preference, default=None)

        first = 0
        while first < len(chunks):
            stop = best[first][1]
            spans = [(first, stop)]
            # Another language's phrase yields to words that are all of this line's language.
            if (
                stop - first > 1
                and (phrase := choose(first, stop))
                and phrase[0].language
                and not line.preference(phrase)
            ):
                words = [(chunk, chunk + 1) for chunk in range(first, stop)]
                spans = words if all((word := choose(*each)) and line.preference(word) for each in words) else spans
            for each in spans:
                yield from self._emit(span(*each), spaces[each[0]], choose(*each), line)
            first = stop

    def _emit(self, text: str, space: int, reading: Reading | None, line: Line) -> Iterator[Draft]:
        if reading:
            form = reading[0]
            yield from self._follow(form.language, self._characters.has(text[0], sections.CAPITAL), line)
            if form.row < self._speller.vocab_size:
                yield _draft(reading, space)
                return
            for number in takewhile(
                lambda part: part != sections.END_OF_PARTS, self._parts[form.cell : form.cell + 32]
            ):
                part = self._speller.forms[number]
                if (found := self._speller.case_of(part, text[: len(part.text)])) is None:
                    break
                yield _draft((part, found), space, line.language + 1)
                text, space = text[len(part.text) :], 0
        yield from self._cut(text, space, line)

    def _follow(self, language: int, capitalized: bool, line: Line) -> Iterator[Draft]:
        """A capitalized word may be a name, so it does not change a language that is already known."""
        if language != NEUTRAL:
            if self._speller.switches and line.shown not in (NEUTRAL, language):
                yield Draft(sections.SWITCH_ROW, self._speller.switches[language])
            line.shown = language
            if not capitalized or line.language == NEUTRAL or language == line.hint:
                line.language = language

    def _cut(self, text: str, space: int, line: Line) -> Iterator[Draft]:
        """The cheapest run of pieces; on a tie, the longer piece first. Any character can stand alone."""

        def pieces(at: int, length: int) -> list[Reading]:
            return self._readings(text[at : at + length], CONTINUES if at else STARTS)

        best = {len(text): (0, 0)}
        for at in reversed(range(len(text))):
            lengths = range(1, min(sections.MAX_PIECE, len(text) - at) + 1)
            costs = [(self._bare_cost, 1), *((form.cost, n) for n in lengths for form, _ in pieces(at, n)[:1])]
            cost, shortness = min((cost + best[at + n][0], -n) for cost, n in costs)
            best[at] = (cost + self._cluster_cost * self._characters.inside_cluster(text, at), -shortness)

        at = 0
        while at < len(text):
            readings = pieces(at, best[at][1])
            if not readings:
                yield Draft(sections.CHAR_ROW, ord(text[at]) << sections.CELL_SHIFT | space, line.language + 1)
            elif readings[0][0].roles & CLAIMS:
                reading = max((each for each in readings if each[0].roles & CLAIMS), key=line.preference)
                yield from self._follow(reading[0].language, False, line)
                yield _draft(reading, space)
            else:
                yield _draft(readings[0], space, line.language + 1)
            at, space = at + best[at][1], 0


def _draft(reading: Reading, space: int, trace: int = 0) -> Draft:
    form, case = reading
    return Draft(form.row, form.cell | case << sections.CASE_SHIFT | space, trace)
