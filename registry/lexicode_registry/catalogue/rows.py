"""Checking facts, and turning them into rows that name units by id."""

from collections.abc import Iterator, Sequence
from typing import Any

from lexicode.formats import records
from lexicode.formats.ids import format_id
from lexicode.words.features import Inventory, rewrite
from lexicode.words.problems import Problem, quoted
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.directory import Directory, Known
from lexicode_registry.catalogue.spelling import MAX_SPELLING, composed, exact, prose
from lexicode_registry.catalogue.vetting import Vetted, note, vet

MAX_ZIPF = 90
MAX_RANK = 1 << 30
METHODS = ("lexicon", "corpus", "rule", "model", "guess", "contributor")
SPELLED = ("lemma", "phrase", "sentence", "morpheme", "group")
WRITTEN = (*SPELLED, "character")
DEPRECABLE = (*SPELLED, "class", "concept")

# The name of a table in `merging`, and the values of its columns.
Row = tuple[str, tuple[Any, ...]]


def references(fact: facts.Fact) -> Sequence[facts.Reference]:
    match fact:
        case facts.StatedForm() | facts.StatedUnit() | facts.StatedIdentifier() | facts.StatedNote():
            return (fact.unit,)
        case facts.Concept():
            return fact.unit, *fact.known_as
        case facts.StatedSense(unit, other) | facts.Member(unit, other):
            return unit, other
        case facts.Components(unit, others) | facts.Deprecation(unit, others):
            return unit, *others
    return ()


def _number(name: str, value: int | None, most: int) -> int | None:
    if value is not None and not 0 <= value <= most:
        shown = (
            f"{value / 10} is not from 0 to {most // 10}" if name == "zipf" else f"{value} is not from 0 to {most:,}"
        )
        raise Problem("bad-number", f"the {name} {shown}; correct it")
    return value


def _one_of(value: str, allowed: Sequence[str]) -> str:
    if value not in allowed:
        raise Problem("bad-value", f"{quoted(value)} is not one of {', '.join(allowed)}; choose one")
    return value


class Checker:
    def __init__(self, directory: Directory, inventory: Inventory, sources: dict[str, str], default: str) -> None:
        self.directory = directory
        self.inventory = inventory
        self.sources = sources
        self.default = default
        # The spellings that were cleaned or look suspect since the caller last emptied this, as they were written.
        self.noticed: dict[str, Vetted] = {}

    def rows(self, fact: facts.Fact) -> Iterator[Row]:
        stated = getattr(fact, "source", None)
        if stated is None:
            return self._schema(fact)
        source = stated or self.default
        if source not in self.sources:
            raise Problem("unknown-source", f"the source {quoted(source)} is not declared; declare it before its facts")
        return self._about_units(fact, source) if hasattr(fact, "unit") else self._about_languages(fact, source)

    def _find(self, reference: facts.Reference, source: str, kinds: Sequence[str] = (), label: str = "") -> Known:
        unit = self.directory.find(reference, source, label)
        if isinstance(reference, facts.Key) and (vetted := self.directory.naming(reference).vetted):
            # A unit that the registry already had is no longer in doubt.
            self._notice(reference.text, vetted if unit.id >= self.directory.first_id else vetted._replace(doubt=""))
        if unit.successors is not None:
            remedy = "use " + " or ".join(map(format_id, unit.successors)) if unit.successors else "it has no successor"
            raise Problem("deprecated", f"{format_id(unit.id)} {quoted(unit.key.text)} is deprecated; {remedy}")
        if kinds and unit.key.kind not in kinds:
            raise Problem("bad-kind", f"{quoted(unit.key.text)} is a {unit.key.kind}; name a {' or '.join(kinds)}")
        return unit

    def _recognize(self, name: facts.OutsideId, label: str, others: Sequence[facts.OutsideId | int]) -> None:
        """Let a name that is new stand for the concept that one of its other names has."""
        for other in others:
            unit = self.directory.known(other)
            if unit and unit.key.kind == "concept" and (not isinstance(other, int) or unit.key.text == label):
                self.directory.name(name, unit)

    def _spelling(self, text: str, language: str, kind: str) -> str:
        vetted = vet(text, language, kind, self.directory.keep_figures)
        self._notice(text, vetted)
        return vetted.text

    def _notice(self, written: str, vetted: Vetted) -> None:
        if vetted.cleaned or vetted.doubt:
            self.noticed[written] = vetted

    def _was_cleaned(self, form: str, unit: facts.Reference) -> bool:
        """Then an ending rewrite that was made from the two spellings holds their markup."""
        return any(text in self.noticed and self.noticed[text].cleaned for text in (form, getattr(unit, "text", "")))

    def _others(self, unit: Known, others: Sequence[facts.Reference], source: str) -> list[int]:
        if len(others) > MAX_SPELLING:
            raise Problem("too-long", f"{quoted(unit.key.text)} has over {MAX_SPELLING} parts; shorten the list")
        found = [self._find(other, source).id for other in others]
        if unit.id in found:
            raise Problem("self-link", f"{quoted(unit.key.text)} is linked to itself; name another unit")
        return found

    def _about_units(self, fact: facts.Fact, source: str) -> Iterator[Row]:
        match fact:
            case facts.StatedForm(reference, inflection, text, zipf, rank):
                unit = self._find(reference, source, SPELLED)
                inflection, written = self.inventory.inflection(inflection), text
                text = text if text == unit.key.text else self._spelling(text, unit.key.language, unit.key.kind)
                if inflection == facts.BY_ENDING or (inflection[:1] == "-" and self._was_cleaned(written, reference)):
                    inflection = rewrite(unit.key.text, text)
                numbers = _number("zipf", zipf, MAX_ZIPF), _number("rank", rank, MAX_RANK)
                if inflection:
                    yield "modifier_values", (unit.key.language, "inflection", inflection)
                if inflection or text != unit.key.text:
                    yield "forms", (unit.id, inflection, text, *numbers, source)
            case facts.StatedUnit(reference, status, zipf, rank):
                unit, spelled = self._find(reference, source), self.directory.naming(reference).reference
                numbers = _number("zipf", zipf, MAX_ZIPF), _number("rank", rank, MAX_RANK)
                if isinstance(spelled, facts.Key) and spelled.text != unit.key.text:
                    yield "forms", (unit.id, "", spelled.text, *numbers, source)
                    numbers = None, None
                yield "units", (unit.id, _one_of(status, ("active", "provisional")) == "active", *numbers, source)
            case facts.Concept(reference, label, _, known_as):
                self._recognize(reference, label, known_as)
                unit = self._find(reference, source, label=label)
                yield "units", (unit.id, True, None, None, source)
                if reference != facts.exported(unit.id, label):
                    yield from self._about_units(facts.StatedIdentifier(reference, *reference), source)
            case facts.StatedSense(reference, concept, rank):
                unit = self._find(reference, source, WRITTEN)
                target = self._find(concept, source, ("concept",)).id
                yield "senses", (unit.id, target, _number("rank", rank, MAX_RANK), unit.key.language, source)
            case facts.Member(reference, member):
                unit = self._find(reference, source, ("class",))
                yield "members", (unit.id, *self._others(unit, [member], source), source)
            case facts.Components(reference, parts) if parts:
                unit = self._find(reference, source, SPELLED)
                yield "components", (unit.id, self._others(unit, parts, source), source)
            case facts.Deprecation(reference, successors):
                if self.directory.find(reference, source).successors is None:
                    unit = self._find(reference, source, DEPRECABLE)
                    yield "deprecations", (unit, self._others(unit, successors, source), source)
            case facts.StatedIdentifier(reference, scheme, value):
                name = facts.OutsideId(prose(scheme, MAX_SPELLING).lower(), prose(value, MAX_SPELLING))
                yield "identifiers", (self._find(reference, source), name, source)
            case facts.StatedNote(reference, field, text):
                field = _one_of(field, ("gloss", "usage", "citation"))
                yield "notes", (self._find(reference, source).id, field, note(text), source)

    def _about_languages(self, fact: facts.Fact, source: str) -> Iterator[Row]:
        match fact:
            case facts.Frequency(language, text, zipf):
                language = self.directory.tag(language)
                text = self._spelling(text, language, "lemma")
                yield "frequencies", (language, text, _number("zipf", zipf, MAX_ZIPF), source)
            case facts.Rule(language, paradigm, inflection, strip, append):
                language, inflection = self.directory.tag(language), self.inventory.inflection(inflection)
                if inflection:
                    yield "modifier_values", (language, "inflection", inflection)
                endings = composed(exact(strip)), composed(exact(append))
                yield "paradigm_rules", (language, prose(paradigm, MAX_SPELLING), inflection, *endings, source)

    def _schema(self, fact: facts.Fact) -> Iterator[Row]:
        match fact:
            case records.Source(name, licence, method, credit, url):
                if prose(name, MAX_SPELLING) != name:
                    raise Problem("bad-value", f"the source's name {quoted(name)} has stray blanks; remove them")
                details = (prose(text, 10_000) if text.strip() else "" for text in (credit, url))
                yield "sources", (name, prose(licence, MAX_SPELLING), _one_of(method, METHODS), *details)
            case records.Language(tag, name, scripts, direction, casing):
                habits = _one_of(direction, ("ltr", "rtl")), _one_of(casing, ("default", "turkic"))
                yield "languages", (self.directory.tag(tag), prose(name, MAX_SPELLING), exact(scripts), *habits)
            case records.Feature():
                self.inventory.declare(fact)
                yield "features", fact
            case facts.StatedValue(language, dimension, value):
                value = self.inventory.inflection(value) if dimension == "inflection" else exact(value)
                yield "modifier_values", (self.directory.tag(language), prose(dimension, MAX_SPELLING), value)
            case _:
                raise TypeError(f"{fact!r} is not a fact")
