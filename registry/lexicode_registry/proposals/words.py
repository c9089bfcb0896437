"""Changes that add a unit, or give one forms and notes."""

from collections.abc import Sequence

from lexicode.formats.ids import format_id
from lexicode.formats.records import NO_LANGUAGE
from lexicode.words.features import cells, fills, is_bundle
from lexicode.words.problems import Problem, quoted
from lexicode_registry.browse.cells import part_of_speech
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.merging import MAX_VARIANTS
from lexicode_registry.catalogue.rows import SPELLED
from lexicode_registry.catalogue.scripts import refiling, script_of
from lexicode_registry.catalogue.spelling import composed
from lexicode_registry.catalogue.vetting import OTHER_SCRIPT, Vetted, note, vet
from lexicode_registry.proposals import changes
from lexicode_registry.proposals.links import bring_back, link, subject, usable
from lexicode_registry.proposals.plan import MAX_FACTS, WritePlan
from lexicode_registry.proposals.scope import Node

# ISO 15924 codes that no letter has, and the scripts that they stand for.
_WRITING_SYSTEMS = {"Hans": "Hani", "Hant": "Hani", "Hrkt": "Hira Kana", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}


def add_unit(plan: WritePlan, change: changes.AddUnit) -> None:
    if change.kind not in ("group", "concept"):
        with plan.at("language"):
            if (tag := plan.scope.language(change.language).tag) == NO_LANGUAGE:
                raise Problem("unknown-language", "a word needs a language; give its tag, such as si")
            if refiled := refiling(change.language, tag):
                plan.warn("normalized", refiled)
    with plan.at("text"):
        node = _new_node(plan, change)
    plan.steps[-1].unit = plan.scope.by_change[len(plan.steps) - 1] = node
    if isinstance(node.reference, facts.OutsideId):
        plan.state(facts.Concept(node.reference, node.key.text))
    else:
        plan.state(facts.StatedUnit(node.reference, zipf=_band(change.zipf)))
    for place, form in enumerate(change.forms):
        with plan.checking("forms", place):
            _add_forms(plan, usable(plan, node, SPELLED), [form])
    if change.paradigm:
        with plan.checking("paradigm"):
            _add_forms(
                plan, usable(plan, node, SPELLED), plan.scope.inflect(node.key.language, change.paradigm, node.key.text)
            )
    for field in ("gloss", "usage", "citation"):
        if text := getattr(change, field).strip():
            with plan.checking(field):
                plan.state(facts.StatedNote(node.reference, field, note(text)))
    for relation, targets in (("component", change.components), ("concept", change.concepts)):
        for place, target in enumerate(targets):
            with plan.checking(f"{relation}s", place):
                link(plan, node, relation, plan.scope.resolve(target))


def add_form(plan: WritePlan, change: changes.AddForm) -> None:
    node = subject(plan, change.unit, SPELLED)
    if not _add_forms(plan, node, [change]):
        raise Problem("duplicate-form", f"{node} already has the form {quoted(change.text)}; leave it out")


def apply_paradigm(plan: WritePlan, change: changes.ApplyParadigm) -> None:
    node = subject(plan, change.unit, SPELLED)
    with plan.at("paradigm"):
        if not _add_forms(plan, node, plan.scope.inflect(node.key.language, change.paradigm, node.key.text)):
            raise Problem("duplicate-form", f"{node} already has every form of {quoted(change.paradigm)}; leave it out")


def add_gloss(plan: WritePlan, change: changes.AddGloss) -> None:
    node = subject(plan, change.unit)
    with plan.at("text"):
        plan.state(facts.StatedNote(node.reference, change.field, note(change.text) if change.text.strip() else ""))


def set_frequency(plan: WritePlan, change: changes.SetFrequency) -> None:
    node = subject(plan, change.unit, SPELLED)
    plan.state(facts.StatedUnit(node.reference, node.status, _band(change.zipf)))


def withdraw_form(plan: WritePlan, change: changes.WithdrawForm) -> None:
    node = subject(plan, change.unit, withdrawing=True)
    with plan.at("features"):
        cell = None if change.features is None else plan.scope.inventory.inflection(change.features)
    spellings = change.text, composed(change.text.strip())
    held = plan.scope.forms(node)
    wrong = [
        form
        for form in plan.scope.filed_forms(node)
        if form in held and form[0] in spellings and cell in (None, form[1])
    ]
    if not wrong:
        raise Problem("unknown-form", f"the registry has no such form {quoted(change.text)} of {node}; check its forms")
    held[:] = [form for form in held if form not in wrong]
    plan.withdrawn_forms += [(node.id, *form) for form in wrong]


def _new_node(plan: WritePlan, change: changes.AddUnit) -> Node:
    scope, (key, vetted) = plan.scope, plan.scope.key_to_add(change)
    if key.kind == "concept":
        return scope.add(key)
    if node := scope.find(key):
        if node.status == "deprecated" and node.id not in plan.retired and _was_reverted(plan, node):
            plan.warn("reinstated", f"{node} was added before, and that was reverted; it gets its id back")
            bring_back(plan, node, "active")
            return node
        if plan.rechecking and change.is_bare and node.status == "active" and node not in scope.by_change.values():
            plan.agree(node, "confirmed")
            return node
        if usable(plan, node).status != "provisional":
            message = f"the {key.kind} {node} exists; add forms to it, or raise `homograph` for a distinct word"
            raise Problem("duplicate-unit", message)
        plan.warn("provisional", f"{node} exists as provisional; it keeps its id and becomes active")
        node.status = "active"
        return node
    if key.homograph > 1 and not scope.find(key._replace(homograph=key.homograph - 1)):
        raise Problem(
            "bad-number", f"{quoted(key.text)} has no homograph {key.homograph - 1}; use the next free number"
        )
    if key.kind != "class":
        _check_spelling(plan, key, change.text, vetted or Vetted(key.text))
    for reading in scope.readings(key) if key.homograph == 1 else ():
        if reading.status != "deprecated":
            modifiers = ", ".join(f"{name} {value}" for name, value in reading.modifiers.items()) or "no modifiers"
            unit = f"{quoted(reading.text)} ({format_id(reading.id)})"
            plan.warn("expressible", f"{unit} with {modifiers} already spells this; add it only if it is another word")
            break
    return scope.add(key)


def _was_reverted(plan: WritePlan, node: Node) -> bool:
    query = "SELECT changes -> 0 ->> 'op' AS op FROM proposals WHERE touched @> ARRAY[%(id)s::integer] ORDER BY decided"
    return [row.op for row in plan.scope.snapshot.rows(query, id=node.id)][-1:] == ["revert"]


def _add_forms(plan: WritePlan, node: Node, forms: Sequence[changes.NewForm]) -> int:
    """Add those that the unit lacks, and count them."""
    held, values, size = plan.scope.forms(node), plan.scope.values(node.key.language), plan.size
    for form in forms[: max(0, MAX_FACTS + 1 - size)]:
        vetted = vet(form.text, node.key.language, node.key.kind, keep_figures=form.text == node.key.text)
        text, inflection = vetted.text, plan.scope.inventory.inflection(form.features)
        if is_known(held, text, inflection) or (text, inflection) == (node.key.text, ""):
            continue
        _check_spelling(plan, node.key._replace(text=text), form.text, vetted)
        if sum(cell == inflection for _, cell in held) >= MAX_VARIANTS - 1:
            raise Problem(
                "too-many", f"one cell holds {MAX_VARIANTS - 1} spellings at most; give each form its features"
            )
        if inflection and ("inflection", inflection) not in values:
            plan.warn("new-value", f"no {node.key.language} word has {quoted(inflection)} yet; it will join the schema")
            values.add(("inflection", inflection))
        held.append((text, inflection))
        plan.state(_with_its_past(plan, node, facts.StatedForm(node.reference, inflection, text, _band(form.zipf))))
    return plan.size - size


def is_known(held: Sequence[tuple[str, str]], text: str, inflection: str) -> bool:
    """Whether a unit has this form. Features with no part of speech, such as `PL`, are known from `N;PL`."""
    if (text, inflection) in held:
        return True
    own = [cell for spelling, cell in held if spelling == text]
    is_vague = is_bundle(inflection) and not part_of_speech(inflection)
    return any(inflection in cells(cell) or (is_vague and fills(cell, inflection)) for cell in own)


def _with_its_past(plan: WritePlan, node: Node, form: facts.StatedForm) -> facts.StatedForm:
    """A form that is typed back gets its frequency, rank and source back, and one that changes cells its frequency."""
    gone = (row for row in plan.scope.every_form(node) if row.text == form.text)
    if former := min(gone, key=lambda row: row.inflection != form.inflection, default=None):
        form = form._replace(zipf=former.zipf if form.zipf is None else form.zipf)
        if former.inflection == form.inflection:
            return form._replace(rank=former.rank, source=former.source)
    return form


def _check_spelling(plan: WritePlan, key: facts.Key, written: str, vetted: Vetted) -> None:
    listed = plan.scope.language(key.language).scripts.split()
    own = {script for code in listed for script in _WRITING_SYSTEMS.get(code, code).split()}
    used = set(map(script_of, filter(str.isalpha, key.text))) - {""}
    if own and used - own:
        told = f"{quoted(key.text)} has {' and '.join(sorted(used - own))} letters, but {key.language} is written in"
        if not used & own:
            raise Problem("wrong-script", f"{told} {' or '.join(sorted(own))}; check the language")
        plan.warn("mixed-script", f"{told} {' or '.join(sorted(own))}; check for a look-alike")
    elif vetted.doubt and not vetted.doubt.startswith(OTHER_SCRIPT):
        plan.warn("suspect", f"{quoted(key.text)} {vetted.doubt}; check it")
    if vetted.cleaned:
        plan.warn(*next(vetted.notices(written)))
    elif key.text != written:
        plan.warn("normalized", f"{quoted(written)} is filed as {quoted(key.text)}: composed (NFC), with single blanks")


def _band(zipf: float | None) -> int | None:
    return None if zipf is None else round(10 * zipf)
