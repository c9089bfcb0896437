"""Text to tokens: compose, chunk, join phrases, choose languages, look up, and cut the rest by the cheapest path.

Where versions differ, the table's `Rules` decide.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import NamedTuple

from lexicode.encoder.reference.path import choose_languages
from lexicode.encoder.reference.readings import ReadingIndex, TableReading
from lexicode.encoder.reference.spelling import DraftToken, TableForm, TokenSpeller, case_in
from lexicode.formats import sections
from lexicode.formats.sections import CLAIMS, CONTINUES, FRAGMENT, LISTED, NEUTRAL, SPACE, STARTS, WORD
from lexicode.formats.table import Table


@dataclass
class Context:
    """All the state there is. The end of a passage discards it."""

    hint: int
    language: int
    shown: int = NEUTRAL
    path: deque[int] = field(default_factory=deque)  # the languages of the words to come

    def preference(self, reading: TableReading) -> int:
        """Positive for a reading in the hinted language or the present one."""
        language = reading.form.language
        if language != NEUTRAL and language in (self.hint, self.language):
            return 2 if language == self.hint else 1
        return -reading.form.borrowed


class Span(NamedTuple):
    """A chunk or a phrase, without its space. `start` is where that text lies in the passage."""

    text: str
    start: int
    space: int
    chunks: tuple["Span", ...] = ()  # of a phrase
    rest: str = ""  # the marks that follow a phrase's final dot in its chunk


class Encoder:
    def __init__(self, table: Table, speller: TokenSpeller) -> None:
        self._speller, self._characters, self._rules = speller, speller.characters, table.rules
        self._readings = ReadingIndex(table, speller)
        self._parts: list[int] = table["parts"].tolist()
        self._row_languages: list[int] = table["rows"]["language"].tolist()
        self._groups: list[int] = table["languages"]["group"].tolist()
        self._bare_cost, self._cluster_cost = table["settings"][0][["bare_cost", "cluster_cost"]].tolist()

    def encode(self, text: str, hint: int) -> Iterator[list[DraftToken]]:
        for line in re.findall(r"[^\n]*\n+|[^\n]+", text):
            for passage in self._passages(line):
                yield list(self._encode_passage(passage, Context(hint, hint)))

    def _passages(self, line: str) -> Iterator[str]:
        """A long line is cut after a comma, so that the path over languages needs bounded memory."""
        while line:
            stop = len(line)
            if self._rules.passage:
                comma = line.find(", ", self._rules.passage - 1, sections.MAX_PASSAGE + 1)
                stop = comma + 1 or sections.MAX_PASSAGE
            yield line[:stop]
            line = line[stop:]

    def _encode_passage(self, text: str, context: Context) -> Iterator[DraftToken]:
        """Encode the composed text, then mark each token that was written decomposed. A mixed one is cut as it is."""
        composed, origins = self._characters.compose(text)
        at = 0
        for token in self._encode_composed(composed, context):
            spelled = self._speller.token(token.row, token.modifiers)
            source = text[origins[at] : origins[at := at + len(spelled)]]
            if source == spelled:
                yield token
            elif source == self._characters.decompose(spelled):
                yield token._replace(modifiers=token.modifiers | sections.DECOMPOSED)
            else:
                space = token.modifiers & SPACE
                pieces = self._emit_pieces(source[space:], space, Context(context.hint, context.hint))
                yield from (piece._replace(trace=token.trace) for piece in pieces if piece.row != sections.SWITCH_ROW)

    def _encode_composed(self, text: str, context: Context) -> Iterator[DraftToken]:
        spans = list(self._join(self._chunks(text)))
        if self._rules.switch_cost:
            evidence = [gains for span in spans for gains in self._evidence(span, context.hint) if gains]
            costs = self._readings.entry_costs
            context.path = deque(choose_languages(evidence, costs, self._rules.switch_cost, context.hint))
            context.language = context.path[0] if context.path else context.hint
        for span in spans:
            if not (readings := self._words(span)):
                yield from self._emit_pieces(span.text, span.space, context, on_path=True)
                continue
            self._advance(readings, context)
            for each in span.chunks if self._gives_way(span, text, context) else [span]:
                yield from self._emit_word(each, self._choose(each, text, context), context)
                yield from self._emit_pieces(each.rest, 0, context)

    def _chunks(self, text: str) -> list[Span]:
        chunks = self._characters.chunks(text)
        spaces = [int(self._characters.is_spaced(chunk)) for chunk in chunks]
        starts = accumulate(map(len, chunks), initial=0)
        return [Span(chunk[n:], start + n, n) for chunk, n, start in zip(chunks, spaces, starts, strict=False)]

    def _join(self, chunks: list[Span]) -> Iterator[Span]:
        """Viterbi from the right. A phrase gains for each chunk that it joins; on a tie the longer comes first."""
        gains, chosen = [0] * (len(chunks) + 1), list(chunks)
        for first in reversed(range(len(chunks))):
            gains[first] = gains[first + 1]
            for phrase in self._phrases(chunks[first : first + sections.MAX_PHRASE_CHUNKS]):
                for reading in self._words(phrase)[:1]:
                    count = len(phrase.chunks)
                    gain = (count - 1) * sections.CHUNK_GAIN + reading.form.weight + gains[first + count]
                    if gain >= gains[first]:
                        gains[first], chosen[first] = gain, phrase
        first = 0
        while first < len(chunks):
            yield chosen[first]
            first += len(chosen[first].chunks) or 1

    def _phrases(self, chunks: list[Span]) -> Iterator[Span]:
        """Each run that starts with the first chunk. Of `.,` and its like, a run takes only the dot, and ends there."""
        text, start, space, *_ = chunks[0]
        if self._holds_final_dot(chunks[0]) and chunks[0].text != ".":
            return
        for count, chunk in enumerate(chunks[1:], 2):
            if self._holds_final_dot(chunk) and chunk.text != ".":
                yield Span(text + ".", start, space, tuple(chunks[:count]), chunk.text[1:])
                return
            text += " " * chunk.space + chunk.text
            yield Span(text, start, space, tuple(chunks[:count]))

    def _holds_final_dot(self, chunk: Span) -> bool:
        return bool(self._rules.final_dots) and chunk.text[0] == "." and not chunk.space

    def _words(self, span: Span) -> list[TableReading]:
        return self._readings.of(span.text, WORD) or ([] if span.chunks else self._readings.marked(span.text))

    def _evidence(self, span: Span, hint: int) -> list[dict[int, int]]:
        """What the span's word, or else each word among its pieces, gains for the languages that have it."""
        if readings := self._words(span):
            maybe_name = bool(span.space) and self._characters.has(span.text[0], sections.CAPITAL)
            return [self._gains(readings, hint, maybe_name)]
        return [self._gains(_claiming(readings), hint, False) for _, readings in self._cut(span.text)]

    def _gains(self, readings: list[TableReading], hint: int, halved: bool) -> dict[int, int]:
        gains: dict[int, int] = {}
        for form, _ in readings:
            if language := self._speaks_for(form):
                gain = min(max(form.weight - self._rules.evidence_floor, 1), sections.MAX_EVIDENCE)
                gains.setdefault(language, (gain + halved) >> halved)
        return {hint: gains[hint]} if hint in gains else gains

    def _speaks_for(self, form: TableForm) -> int:
        return form.language or (self._rules.code_language if form.weight else NEUTRAL)

    def _advance(self, readings: list[TableReading], context: Context) -> None:
        if context.path and any(self._speaks_for(form) for form, _ in readings):
            context.language = context.path.popleft()

    def _gives_way(self, span: Span, passage: str, context: Context) -> bool:
        """Another language's phrase gives way to words that are all of this one, and perhaps a full stop."""
        phrase = self._choose(span, passage, context)
        if not (span.chunks and phrase and phrase.form.language) or context.preference(phrase) > 0:
            return False
        words = span.chunks[:-1] if self._holds_final_dot(span.chunks[-1]) else span.chunks
        return all(any(context.preference(reading) > 0 for reading in self._words(word)) for word in words)

    def _choose(self, span: Span, passage: str, context: Context) -> TableReading | None:
        """The first reading in the most preferred language, but one that is listed in this case before the others."""
        if not (readings := self._words(span)):
            return None
        own_case = self._rules.own_case and not self._characters.is_case_forced(passage, span.start, len(span.text))
        return max(readings, key=lambda each: (context.preference(each), own_case and _counts_as_listed(each)))

    def _emit_word(self, span: Span, reading: TableReading | None, context: Context) -> Iterator[DraftToken]:
        text, space = span.text, span.space
        if reading:
            reading = self._unless_stray(reading, context)
            form = reading.form
            yield from self._follow(form.language, self._characters.has(text[0], sections.CAPITAL), context)
            if form.row < self._speller.vocab_size:
                shared = self._rules.switch_cost and not form.language and not self._row_languages[form.row]
                yield _draft(reading, space, context.language + 1 if shared else 0)
                return
            numbers = self._parts[form.cell : form.cell + 32]
            for number in takewhile(lambda part: part != sections.END_OF_PARTS, numbers):
                part = self._speller.forms[number]
                if (case := self._speller.case_of(part, text[: len(part.text)])) is None:
                    break
                yield _draft(TableReading(part, case << sections.CASE_SHIFT), space, context.language + 1)
                text, space = text[len(part.text) :], 0
        yield from self._emit_pieces(text, space, context)

    def _unless_stray(self, reading: TableReading, context: Context) -> TableReading:
        """A lone word of one minor language amid another of its script is more likely a name, or an unknown word."""
        form, costs, groups = reading.form, self._readings.entry_costs, self._groups
        if form.language in (context.language, context.hint) or form.row == self._speller.vocab_size:
            return reading
        both_minor = 0 < self._rules.minor_cost <= min(costs[form.language], costs[context.language])
        if both_minor and groups[form.language] == groups[context.language]:
            return reading._replace(form=form._replace(language=context.language, borrowed=True))
        return reading

    def _follow(self, language: int, capitalized: bool, context: Context) -> Iterator[DraftToken]:
        """With no path, a word sets the language. A capitalized one may be a name, and leaves one that is known."""
        if language == NEUTRAL:
            return
        if self._speller.switches and context.shown not in (NEUTRAL, language):
            yield DraftToken(sections.SWITCH_ROW, self._speller.switches[language])
        context.shown = language
        if not self._rules.switch_cost and (not capitalized or context.language == NEUTRAL or language == context.hint):
            context.language = language

    def _emit_pieces(self, text: str, space: int, context: Context, on_path: bool = False) -> Iterator[DraftToken]:
        for piece, readings in self._cut(text):
            if not readings:
                yield DraftToken(sections.CHAR_ROW, ord(piece) << sections.CELL_SHIFT | space, context.language + 1)
            elif words := _claiming(readings):
                self._advance(words if on_path else [], context)
                reading = self._unless_stray(max(words, key=context.preference), context)
                yield from self._follow(reading.form.language, False, context)
                yield _draft(reading, space)
            else:
                role = FRAGMENT if readings[0].form.row in self._speller.word_rows else 0
                yield _draft(readings[0], space | role, context.language + 1)
            space = 0

    def _cut(self, text: str) -> Iterator[tuple[str, list[TableReading]]]:
        """The cheapest run of pieces; on a tie, the longer piece first. Any character can stand alone."""

        def pieces(at: int, length: int) -> list[TableReading]:
            return self._readings.of(text[at : at + length], CONTINUES if at else STARTS)

        best = {len(text): (0, 0)}
        for at in reversed(range(len(text))):
            lengths = range(1, min(sections.MAX_PIECE, len(text) - at) + 1)
            costs = [(self._bare_cost, 1), *((form.cost, n) for n in lengths for form, _ in pieces(at, n)[:1])]
            cost, shortness = min((cost + best[at + n][0], -n) for cost, n in costs)
            best[at] = (cost + self._cluster_cost * self._characters.inside_cluster(text, at), -shortness)

        at = 0
        while at < len(text):
            yield text[at : at + best[at][1]], pieces(at, best[at][1])
            at += best[at][1]


def _counts_as_listed(reading: TableReading) -> bool:
    """A split word's cell is an offset into `parts`. Its bits 1 to 3 count as a case too, as every lock has it so."""
    return case_in(reading.bits | reading.form.cell) == LISTED


def _claiming(readings: list[TableReading]) -> list[TableReading]:
    """A piece is a word, of a script without spaces, if its first reading is."""
    words = [reading for reading in readings if reading.form.roles & CLAIMS]
    return words if words[:1] == readings[:1] else []


def _draft(reading: TableReading, bits: int, trace: int = 0) -> DraftToken:
    form = reading.form
    if form.borrowed:
        return DraftToken(form.row, form.cell | reading.bits | bits | FRAGMENT, form.language + 1)
    return DraftToken(form.row, form.cell | reading.bits | bits, trace)
