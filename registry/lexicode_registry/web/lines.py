"""A change as people read it: a word, what is done to it, and the old beside the new.

Proposals, drafts, previews and comparisons all show their changes as these lines.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lexicode.formats.ids import format_id
from lexicode.formats.records import NO_LANGUAGE
from lexicode.words.problems import Problem
from lexicode_registry.browse.senses import senses
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Difference, UnitSummary
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals import changes as c
from lexicode_registry.proposals import queue
from lexicode_registry.proposals.effects import Replaced, replaced
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.scope import Node, Scope
from lexicode_registry.support.refusals import Finding
from lexicode_registry.web.labels import in_words

LABELS = {"gloss": "meaning", "zipf": "frequency"}
RELATIONS = {"component": "part", "concept": "sense", "class": "member", "successor": "replaced by"}

_ACTIONS = {
    "add_unit": "Add a word",
    "add_form": "Add a form",
    "add_gloss": "Add a note",
    "add_link": "Add a link",
    "set_frequency": "Set the frequency",
    "apply_paradigm": "Apply a paradigm",
    "withdraw_form": "Withdraw a form",
    "withdraw_link": "Withdraw a link",
    "deprecate": "Deprecate",
    "reinstate": "Reinstate",
    "merge": "Merge",
    "split": "Split",
    "revert": "Revert",
    "add_language": "Add a language",
    "add_paradigm": "Add a paradigm",
    "add_value": "Add a modifier value",
}
Record = Mapping[str, int | str]

# The columns of a release's tables that hold a unit's id.
_ID_COLUMNS = ("id", "unit", "target", "left", "right", "result")
# For a record that is about no unit, the first of these that it has names it.
_NAMING = ("tag", "name", "paradigm", "value", "text", "listed", "rank", "first", "character")
# For a table, the column that a line always shows, and the one whose value is its label.
_MAIN = {"forms": ("text", "inflection"), "notes": ("text", "field"), "links": ("target", "relation")}
_PLAIN = {"kind": "lemma", "homograph": 1, "variant": 0, "rank": 0, "zipf": 0}
_TITLED_WORDS = 3
_TITLED_LETTERS = 40
_FILED_AS = "as"


class ShownWord(NamedTuple):
    """A spelling. One with a code links to its unit."""

    text: str
    language: str = NO_LANGUAGE
    code: str = ""
    homograph: int = 1


class ShownFact(NamedTuple):
    label: str
    value: ShownWord | str
    aside: str = ""


@dataclass
class Line:
    action: str
    subject: ShownWord
    old: list[ShownFact] = field(default_factory=list)
    new: list[ShownFact] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    numbers: tuple[int, ...] = ()  # of its changes


def of_plan(plan: WritePlan, changes: Sequence[c.Change], more: Iterable[Finding] = ()) -> list[Line]:
    """Changes that are still to be decided, against the catalogue as it is now."""
    subjects = [_word(step.unit) if step.unit else None for step in plan.steps]
    reader = _Reader(plan.scope, changes, subjects)
    lines = reader.lines(replaced(plan), [*plan.findings, *more])
    if plan.restored and plan.valid:
        return [replace(line, numbers=(0,)) for line in of_differences(plan.scope.snapshot, plan.restored)]
    for line, change, step in zip(lines, changes, plan.steps, strict=False):
        if isinstance(change, c.MergeUnits):
            line.new = [fact for fact in line.new if fact.label != _FILED_AS]
            line.new += reader.moved(step.stated, line.subject.language)
    return _with_corrections(lines)


def of_decided(snapshot: Snapshot, held: ProposalView, changes: Sequence[c.Change]) -> list[Line]:
    if isinstance(changes[0], c.Revert) and (effect := queue.effect(snapshot.connection, held.id)):
        return [replace(line, numbers=(0,)) for line in of_differences(snapshot, effect)]
    units = snapshot.units(unit for unit in held.units if unit is not None)
    words = {number: ShownWord(unit.text, unit.language, unit.code, unit.homograph) for number, unit in units.items()}
    subjects = [None if unit is None else words[unit] for unit in held.units]
    lines = _Reader(Scope(snapshot), changes, subjects).lines(held.replaced, held.warnings)
    for number in held.left_out:
        lines[number].action = f"Left out: {lines[number].action.lower()}"
    return _with_corrections(lines)


def of_amendment(
    snapshot: Snapshot, earlier: Sequence[c.Change], changes: Sequence[c.Change]
) -> tuple[list[Line], list[Line]]:
    """The lines that an amendment took out, and those that it put in."""
    old, new = (_Reader(Scope(snapshot), each, ()).lines((), ()) for each in (earlier, changes))
    said = [[repr((line.action, line.subject, line.old, line.new)) for line in lines] for lines in (old, new)]
    before, now = map(set, said)
    gone = [line for line, text in zip(old, said[0], strict=True) if text not in now]
    return gone, [line for line, text in zip(new, said[1], strict=True) if text not in before]


def title(lines: Sequence[Line]) -> str:
    actions = {line.action for line in lines}
    words = list(dict.fromkeys(line.subject.text[:_TITLED_LETTERS] for line in lines))
    others = f" and {len(words) - _TITLED_WORDS:,} more" if len(words) > _TITLED_WORDS else ""
    return f"{actions.pop() if len(actions) == 1 else 'Edit'}: {', '.join(words[:_TITLED_WORDS])}{others}"


def form_fact(text: str, inflection: str, language: str, zipf: float | None = None) -> ShownFact:
    return ShownFact(in_words(inflection, language), ShownWord(text, language), f"frequency {zipf:.1f}" if zipf else "")


def _word(node: Node) -> ShownWord:
    return ShownWord(node.key.text, node.key.language, format_id(node.id) if node.id >= 0 else "", node.key.homograph)


def _with_corrections(lines: list[Line]) -> list[Line]:
    """A form that is added to a cell next to one that is withdrawn from it reads as one correction."""
    pair = {_ACTIONS["add_form"], _ACTIONS["withdraw_form"]}
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        cells = {fact.label for fact in (*last.old, *last.new, *line.old, *line.new)}
        if {last.action, line.action} == pair and last.subject == line.subject and len(cells) == 1:
            old, new, findings = last.old + line.old, last.new + line.new, last.findings + line.findings
            joined[-1] = Line("Correct a form", line.subject, old, new, findings, last.numbers + line.numbers)
        else:
            joined.append(line)
    return joined


class _Reader:
    """`subjects` has each change's unit where that is known. A faulty change is shown as far as it can be read."""

    def __init__(self, scope: Scope, changes: Sequence[c.Change], subjects: Sequence[ShownWord | None]) -> None:
        self._scope, self._changes, self._subjects = scope, changes, dict(enumerate(subjects))
        self._senses: dict[int, str] = {}

    def lines(self, overwritten: Sequence[Replaced], findings: Iterable[Finding]) -> list[Line]:
        lines = [
            Line(_ACTIONS[change.op], self._subject(number), numbers=(number,))
            for number, change in enumerate(self._changes)
        ]
        for line, change in zip(lines, self._changes, strict=True):
            withdrawn = isinstance(change, c.WithdrawForm | c.WithdrawLink)
            (line.old if withdrawn else line.new).extend(self._facts(change, line.subject.language))
            if isinstance(change, c.AddUnit) and change.kind not in (None, "lemma"):
                line.action = f"Add a {change.kind}"
            elif isinstance(change, c.AddLink | c.WithdrawLink) and change.relation == "concept":
                line.action = "Remove a translation" if withdrawn else "Add a translation"
            elif isinstance(change, c.MergeUnits) and change.features:
                line.action = "File as a form"
            elif isinstance(change, c.AddGloss):
                line.action = (
                    f"{'Set' if change.text.strip() else 'Clear'} the {LABELS.get(change.field, change.field)}"
                )
        for line, old in zip(lines, overwritten, strict=False):
            line.old += (ShownFact(LABELS.get(name, name), text) for name, text in old.items())
        for finding in findings:
            if finding.change is not None and finding.code == "provisional":
                line = lines[finding.change]
                line.action = "Confirm a word"
                line.old.insert(0, ShownFact("status", "provisional"))
                line.new.insert(0, ShownFact("status", "active"))
            elif finding.change is not None:
                lines[finding.change].findings.append(finding)
        return lines

    def moved(self, stated: Iterable[facts.Fact], language: str) -> Iterator[ShownFact]:
        """What a merge gives to the word that stays."""
        for fact in stated:
            if isinstance(fact, facts.StatedForm):
                yield form_fact(fact.text, fact.inflection, language, (fact.zipf or 0) / 10)
            elif isinstance(fact, facts.StatedSense):
                label, other = ("member", fact.unit) if language == NO_LANGUAGE else ("sense", fact.concept)
                if isinstance(other, int):
                    yield self._named(other, label)

    def _subject(self, number: int) -> ShownWord:
        match change := self._changes[number]:
            case _ if known := self._subjects.get(number):
                return known
            case c.AddUnit():
                return ShownWord(change.text, change.language, "", change.homograph)
            case c.AddLanguage():
                return ShownWord(change.tag)
            case c.Revert():
                return ShownWord(f"proposal {change.proposal}")
            case c.AddParadigm():
                return ShownWord(change.name, change.language)
            case c.AddValue():
                return ShownWord(change.value, change.language)
            case _:
                return self._word(change.unit)

    def _word(self, reference: int | str | c.Identity) -> ShownWord:
        number = c.change_number(reference)
        if number is not None and number < len(self._changes) and isinstance(self._changes[number], c.AddUnit):
            return self._subject(number)
        with suppress(Problem):
            return _word(self._scope.resolve(reference))
        if isinstance(reference, c.Identity):
            return ShownWord(reference.text, reference.language, "", reference.homograph)
        return ShownWord(format_id(reference) if isinstance(reference, int) else reference)

    def _named(self, reference: int | str | c.Identity, label: str) -> ShownFact:
        with suppress(Problem):
            return ShownFact(label, self._word(reference), self._sense(self._scope.resolve(reference)))
        return ShownFact(label, self._word(reference))

    def _sense(self, node: Node) -> str:
        """What tells a concept from others with its label."""
        if node.key.kind == "concept" and node.id >= 0 and node.id not in self._senses:
            snapshot = self._scope.snapshot
            sense = senses(snapshot, snapshot.units([node.id]).values())[node.id]
            self._senses[node.id] = sense.concept.gloss or ", ".join(sense.names)
        return self._senses.get(node.id, "")

    def _facts(self, change: c.Change, language: str) -> Iterator[ShownFact]:
        match change:
            case c.AddUnit():
                yield from _frequency(change.zipf)
                for name in ("gloss", "usage", "citation"):
                    if getattr(change, name):
                        yield ShownFact(LABELS.get(name, name), getattr(change, name))
                yield from self._forms(change.forms, language)
                yield from self._inflected(change.paradigm, ShownWord(change.text, language))
                yield from (self._named(part, RELATIONS["component"]) for part in change.components)
                yield from (self._named(concept, RELATIONS["concept"]) for concept in change.concepts)
            case c.AddForm():
                yield from self._forms([change], language)
            case c.WithdrawForm(features=None):
                yield ShownFact("form", ShownWord(change.text, language))
            case c.WithdrawForm(features=str(features)):
                yield from self._forms([c.NewForm(text=change.text, features=features)], language)
            case c.ApplyParadigm():
                yield from self._inflected(change.paradigm, self._word(change.unit))
            case c.Reinstate():
                yield ShownFact("status", change.status or "in use again")
            case c.AddGloss() if change.text.strip():
                yield ShownFact(LABELS.get(change.field, change.field), change.text)
            case c.SetFrequency():
                yield from _frequency(change.zipf)
            case c.AddLink() | c.WithdrawLink():
                yield self._named(change.target, RELATIONS[change.relation])
                if isinstance(change, c.AddLink) and change.rank:
                    yield ShownFact("rank", str(change.rank))
            case c.Deprecate() | c.MergeUnits() | c.Split():
                heirs = change.successors if isinstance(change, c.Deprecate) else change.into
                yield ShownFact("status", "deprecated")
                for heir in heirs if isinstance(heirs, list) else [heirs]:
                    yield self._named(heir, RELATIONS["successor"])
                if isinstance(change, c.MergeUnits) and change.features:
                    yield ShownFact(_FILED_AS, in_words(self._cell(change.features), language))
            case c.AddLanguage():
                yield from self._language(change)
            case c.AddParadigm():
                for rule in change.rules:
                    yield ShownFact(
                        in_words(self._cell(rule.features), language), in_words(f"-{rule.strip}+{rule.append}")
                    )
            case c.AddValue():
                yield ShownFact(change.dimension, change.value)

    def _forms(self, forms: Iterable[c.NewForm], language: str) -> Iterator[ShownFact]:
        return (form_fact(form.text, self._cell(form.features), language, form.zipf) for form in forms)

    def _inflected(self, paradigm: str | None, word: ShownWord) -> Iterator[ShownFact]:
        if paradigm:
            yield ShownFact("paradigm", paradigm)
            with suppress(Problem):
                yield from self._forms(self._scope.inflect(word.language, paradigm, word.text), word.language)

    def _language(self, change: c.AddLanguage) -> Iterator[ShownFact]:
        """With what ICU fills in, once the scope knows the language."""
        told = {"name": change.name, "scripts": " ".join(change.scripts or ()), "direction": change.direction}
        with suppress(Problem):
            known = self._scope.language(change.tag)
            told = {name: given or getattr(known, name) for name, given in told.items()}
        return (ShownFact(name, value) for name, value in told.items() if value)

    def _cell(self, features: str) -> str:
        with suppress(Problem):
            return self._scope.inventory.inflection(features)
        return features


def _frequency(zipf: float | None) -> list[ShownFact]:
    return [] if zipf is None else [ShownFact(LABELS["zipf"], f"{zipf:.1f}")]


def of_differences(snapshot: Snapshot, found: Sequence[Difference]) -> list[Line]:
    records = [record for item in found for record in (item.old, item.new) if record]
    units = snapshot.units(int(record[column]) for record in records for column in _ID_COLUMNS if column in record)
    return [_difference_line(item, units) for item in found]


def _difference_line(item: Difference, units: Mapping[int, UnitSummary]) -> Line:
    record = item.new or item.old or {}
    naming = next(column for column in ("id", "unit", *_NAMING, *record) if column in record)
    named = _value(naming, record[naming], units, "")
    subject = named if isinstance(named, ShownWord) else ShownWord(named, str(record.get("language", NO_LANGUAGE)))
    main, labelling = _MAIN.get(item.table, ("", ""))
    said = {naming, "language", labelling, *(["text"] if item.table == "units" else [])}

    def facts(own: Record | None, other: Record | None) -> list[ShownFact]:
        """Of a changed record, only what differs."""
        made = []
        for column, value in sorted((own or {}).items(), key=lambda pair: (pair[0] != main, pair[0] == "source")):
            usual = other[column] if other else _PLAIN.get(column, "")
            if column == main or (column not in said and value != usual):
                label = str(record[labelling]) if column == main else column
                if labelling == "inflection" and column == main:
                    label = in_words(label, subject.language)
                spelled = subject.language if (item.table, column) == ("forms", "text") else ""
                made.append(ShownFact((LABELS | RELATIONS).get(label, label), _value(column, value, units, spelled)))
        return made

    thing = item.table.removesuffix("s").replace("_", " ")
    return Line(f"{thing} {item.change}".capitalize(), subject, facts(item.old, item.new), facts(item.new, item.old))


def _value(column: str, value: int | str, units: Mapping[int, UnitSummary], language: str) -> ShownWord | str:
    if column in _ID_COLUMNS:
        unit = units[int(value)]
        return ShownWord(unit.text or unit.code, unit.language, unit.code, unit.homograph)
    if column == "zipf":
        return f"{int(value) / 10:.1f}" if value else "none"
    return ShownWord(str(value), language) if language else str(value)
