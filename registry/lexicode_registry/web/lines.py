"""A change as people read it: a word, what is done to it, and the old beside the new.

Proposals, drafts, previews and comparisons all show their changes as these lines.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from lexicode.formats.ids import format_id
from lexicode.formats.records import NO_LANGUAGE
from lexicode.words.problems import Problem
from lexicode_registry.browse.senses import senses
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals import changes as c
from lexicode_registry.proposals.effects import Replaced, replaced
from lexicode_registry.proposals.plan import Plan
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.scope import Node, Scope
from lexicode_registry.support.refusals import Finding
from lexicode_registry.web.change_forms import OPERATIONS
from lexicode_registry.web.labels import in_words

LABELS = {"gloss": "meaning", "zipf": "frequency"}
RELATIONS = {"component": "part", "concept": "sense", "class": "member", "successor": "replaced by"}

_TITLED_WORDS = 3
_TITLED_LETTERS = 40


class Word(NamedTuple):
    """A spelling. One with a code links to its unit."""

    text: str
    language: str = NO_LANGUAGE
    code: str = ""
    homograph: int = 1


class Fact(NamedTuple):
    label: str
    value: Word | str
    aside: str = ""


@dataclass
class Line:
    action: str
    subject: Word
    old: list[Fact] = field(default_factory=list)
    new: list[Fact] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    number: int | None = None  # of its first change


def of_plan(plan: Plan, changes: Sequence[c.Change], more: Iterable[Finding] = ()) -> list[Line]:
    """Changes that are still to be decided, against the catalogue as it is now."""
    subjects = [_word(step.unit) if step.unit else None for step in plan.steps]
    lines = _Reader(plan.scope, changes, subjects).lines(replaced(plan), [*plan.findings, *more])
    for line, change, step in zip(lines, changes, plan.steps, strict=False):
        if isinstance(change, c.Merge):
            forms = (fact for fact in step.stated if isinstance(fact, facts.Form))
            line.new += (form_fact(form.text, form.inflection, line.subject.language) for form in forms)
    return _with_corrections(lines)


def of_decided(snapshot: Snapshot, held: ProposalView, changes: Sequence[c.Change]) -> list[Line]:
    units = snapshot.units(unit for unit in held.units if unit is not None)
    words = {number: Word(unit.text, unit.language, unit.code, unit.homograph) for number, unit in units.items()}
    subjects = [None if unit is None else words[unit] for unit in held.units]
    return _with_corrections(_Reader(Scope(snapshot), changes, subjects).lines(held.replaced, held.warnings))


def title(lines: Sequence[Line]) -> str:
    actions = {line.action for line in lines}
    words = list(dict.fromkeys(line.subject.text[:_TITLED_LETTERS] for line in lines))
    others = f" and {len(words) - _TITLED_WORDS:,} more" if len(words) > _TITLED_WORDS else ""
    return f"{actions.pop() if len(actions) == 1 else 'Edit'}: {', '.join(words[:_TITLED_WORDS])}{others}"


def form_fact(text: str, inflection: str, language: str, zipf: float | None = None) -> Fact:
    return Fact(in_words(inflection, language), Word(text, language), f"frequency {zipf:.1f}" if zipf else "")


def _word(node: Node) -> Word:
    return Word(node.key.text, node.key.language, format_id(node.id) if node.id >= 0 else "", node.key.homograph)


def _with_corrections(lines: list[Line]) -> list[Line]:
    """A form that is added to a cell next to one that is withdrawn from it reads as one correction."""
    pair = {OPERATIONS["add_form"].label, OPERATIONS["withdraw_form"].label}
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        cells = {fact.label for fact in (*last.old, *last.new, *line.old, *line.new)}
        if {last.action, line.action} == pair and last.subject == line.subject and len(cells) == 1:
            old, new, findings = last.old + line.old, last.new + line.new, last.findings + line.findings
            joined[-1] = Line("Correct a form", line.subject, old, new, findings, last.number)
        else:
            joined.append(line)
    return joined


class _Reader:
    """`subjects` has each change's unit where that is known. A faulty change is shown as far as it can be read."""

    def __init__(self, scope: Scope, changes: Sequence[c.Change], subjects: Sequence[Word | None]) -> None:
        self._scope, self._changes, self._subjects = scope, changes, dict(enumerate(subjects))
        self._senses: dict[int, str] = {}

    def lines(self, overwritten: Sequence[Replaced], findings: Iterable[Finding]) -> list[Line]:
        lines = [
            Line(OPERATIONS[change.op].label, self._subject(number), number=number)
            for number, change in enumerate(self._changes)
        ]
        for line, change in zip(lines, self._changes, strict=True):
            withdrawn = isinstance(change, c.WithdrawForm | c.WithdrawLink)
            (line.old if withdrawn else line.new).extend(self._facts(change, line.subject.language))
            if isinstance(change, c.AddUnit) and change.kind not in (None, "lemma"):
                line.action = f"Add a {change.kind}"
            elif isinstance(change, c.AddLink | c.WithdrawLink) and change.relation == "concept":
                line.action = "Remove a translation" if withdrawn else "Add a translation"
            elif isinstance(change, c.AddGloss):
                line.action = f"Set the {LABELS.get(change.field, change.field)}"
        for line, old in zip(lines, overwritten, strict=False):
            line.old += (Fact(LABELS.get(name, name), text) for name, text in old.items())
        for finding in findings:
            if finding.change is not None and finding.code == "provisional":
                line = lines[finding.change]
                line.action = "Confirm a word"
                line.old.insert(0, Fact("status", "provisional"))
                line.new.insert(0, Fact("status", "active"))
            elif finding.change is not None:
                lines[finding.change].findings.append(finding)
        return lines

    def _subject(self, number: int) -> Word:
        match change := self._changes[number]:
            case _ if known := self._subjects.get(number):
                return known
            case c.AddUnit():
                return Word(change.text, change.language, "", change.homograph)
            case c.AddLanguage():
                return Word(change.tag)
            case c.AddParadigm():
                return Word(change.name, change.language)
            case c.AddValue():
                return Word(change.value, change.language)
            case _:
                return self._word(change.unit)

    def _word(self, reference: int | str | c.Identity) -> Word:
        number = c.change_number(reference)
        if number is not None and number < len(self._changes) and isinstance(self._changes[number], c.AddUnit):
            return self._subject(number)
        with suppress(Problem):
            return _word(self._scope.resolve(reference))
        if isinstance(reference, c.Identity):
            return Word(reference.text, reference.language, "", reference.homograph)
        return Word(format_id(reference) if isinstance(reference, int) else reference)

    def _named(self, reference: int | str | c.Identity, label: str) -> Fact:
        with suppress(Problem):
            return Fact(label, self._word(reference), self._sense(self._scope.resolve(reference)))
        return Fact(label, self._word(reference))

    def _sense(self, node: Node) -> str:
        """What tells a concept from others with its label."""
        if node.key.kind == "concept" and node.id >= 0 and node.id not in self._senses:
            snapshot = self._scope.snapshot
            sense = senses(snapshot, snapshot.units([node.id]).values())[node.id]
            self._senses[node.id] = sense.concept.gloss or ", ".join(sense.names)
        return self._senses.get(node.id, "")

    def _facts(self, change: c.Change, language: str) -> Iterator[Fact]:
        match change:
            case c.AddUnit():
                yield from _frequency(change.zipf)
                for name in ("gloss", "usage", "citation"):
                    if getattr(change, name):
                        yield Fact(LABELS.get(name, name), getattr(change, name))
                yield from self._forms(change.forms, language)
                yield from self._inflected(change.paradigm, Word(change.text, language))
                yield from (self._named(part, RELATIONS["component"]) for part in change.components)
                yield from (self._named(concept, RELATIONS["concept"]) for concept in change.concepts)
            case c.AddForm():
                yield from self._forms([change], language)
            case c.WithdrawForm(features=None):
                yield Fact("form", Word(change.text, language))
            case c.WithdrawForm(features=str(features)):
                yield from self._forms([c.NewForm(text=change.text, features=features)], language)
            case c.ApplyParadigm():
                yield from self._inflected(change.paradigm, self._word(change.unit))
            case c.AddGloss():
                yield Fact(LABELS.get(change.field, change.field), change.text)
            case c.SetFrequency():
                yield from _frequency(change.zipf)
            case c.AddLink() | c.WithdrawLink():
                yield self._named(change.target, RELATIONS[change.relation])
                if isinstance(change, c.AddLink) and change.rank:
                    yield Fact("rank", str(change.rank))
            case c.Deprecate() | c.Merge() | c.Split():
                heirs = change.successors if isinstance(change, c.Deprecate) else change.into
                yield Fact("status", "deprecated")
                for heir in heirs if isinstance(heirs, list) else [heirs]:
                    yield self._named(heir, RELATIONS["successor"])
            case c.AddLanguage():
                yield from self._language(change)
            case c.AddParadigm():
                for rule in change.rules:
                    yield Fact(in_words(self._cell(rule.features), language), in_words(f"-{rule.strip}+{rule.append}"))
            case c.AddValue():
                yield Fact(change.dimension, change.value)

    def _forms(self, forms: Iterable[c.NewForm], language: str) -> Iterator[Fact]:
        return (form_fact(form.text, self._cell(form.features), language, form.zipf) for form in forms)

    def _inflected(self, paradigm: str | None, word: Word) -> Iterator[Fact]:
        if paradigm:
            yield Fact("paradigm", paradigm)
            with suppress(Problem):
                yield from self._forms(self._scope.inflect(word.language, paradigm, word.text), word.language)

    def _language(self, change: c.AddLanguage) -> Iterator[Fact]:
        """With what ICU fills in, once the scope knows the language."""
        told = {"name": change.name, "scripts": " ".join(change.scripts or ()), "direction": change.direction}
        with suppress(Problem):
            known = self._scope.language(change.tag)
            told = {name: given or getattr(known, name) for name, given in told.items()}
        return (Fact(name, value) for name, value in told.items() if value)

    def _cell(self, features: str) -> str:
        with suppress(Problem):
            return self._scope.inventory.inflection(features)
        return features


def _frequency(zipf: float | None) -> list[Fact]:
    return [] if zipf is None else [Fact(LABELS["zipf"], f"{zipf:.1f}")]
