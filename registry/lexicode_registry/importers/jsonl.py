"""The JSON Lines that `export jsonl` writes. Its ids only tie its lines together: units are found by identity."""

from collections.abc import Iterator
from functools import partial

from lexicode.formats import ids
from lexicode.formats.records import Source
from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.importers.documents import Json, number, read_objects, text
from lexicode_registry.importers.resource import Resource

NEEDS = 'one JSON object a line, of the type "source" or "unit", as export writes them'

_WHAT = "a source or a unit"

_References = dict[int, facts.Reference]


def read(resource: Resource) -> Iterator[facts.Statement]:
    """Units come first, so that links find them, and deprecations last, as nothing may be said of a unit after one."""
    references: _References = {}
    malformed = set[int]()
    for statement in read_objects(resource, partial(_declaration, resource, references), _WHAT):
        if isinstance(statement, facts.Refusal | facts.Omission):
            malformed.add(statement.line)
        yield statement
    for deprecated in (False, True):
        rows = read_objects(resource, partial(_details, references, deprecated), _WHAT)
        # A line that could not be read at all is refused once.
        yield from (row for row in rows if not (isinstance(row, facts.Refusal) and row.line in malformed))


def _declaration(resource: Resource, references: _References, line: int, record: Json) -> Iterator[facts.Statement]:
    if record["type"] == "source":
        yield Source(*(text(record[name]) for name in Source._fields))
        return
    unit, source = number(record["id"]), text(record.get("source", ""))
    if record["kind"] == "concept":
        names = [facts.OutsideId(text(name["scheme"]), text(name["value"])) for name in record.get("identifiers", ())]
        first = names[0] if names else facts.exported(unit, text(record["text"]))
        yield facts.StatedEntry(line, (facts.Concept(first, text(record["text"]), source, (unit, *names[1:])),))
        references[unit] = first
        return
    language = text(record["language"])
    language = language if record["kind"] in ("group", "control") else resource.chosen(language)
    key = facts.Key(text(record["kind"]), language, text(record["text"]), number(record.get("homograph", 1)))
    if record.get("status") != "deprecated":
        yield facts.StatedEntry(line, (_unit(key, record),))
    references[unit] = key


def _unit(reference: facts.Reference, record: Json) -> facts.StatedUnit:
    status = "provisional" if record.get("status") == "provisional" else "active"
    return facts.StatedUnit(reference, status, *_numbers(record), text(record.get("source", "")))


def _numbers(record: Json) -> tuple[int | None, int | None]:
    return number(record.get("zipf", 0)) or None, number(record.get("rank", 0)) or None


def _details(references: _References, deprecated: bool, line: int, record: Json) -> Iterator[facts.Statement]:
    unit = references.get(record["id"]) if record["type"] == "unit" else None
    if unit is None or (record.get("status") == "deprecated") != deprecated:
        return
    stated = list(_facts(unit, record, references))
    if deprecated:
        links = _links(record, "successor")
        successors = [_target(link, references) for link in links]
        last = facts.Deprecation(unit, successors, _source(links[0] if links else record))
        yield facts.StatedEntry(line, (_unit(unit, record), *stated, last))
    else:
        yield from (facts.StatedEntry(line, (fact,)) for fact in stated)


def _facts(unit: facts.Reference, record: Json, references: _References) -> Iterator[facts.Fact]:
    for form in record.get("forms", ()):
        yield facts.StatedForm(unit, text(form["inflection"]), text(form["text"]), *_numbers(form), _source(form))
    for name in record.get("identifiers", ()):
        yield facts.StatedIdentifier(unit, text(name["scheme"]), text(name["value"]), _source(name))
    for note in record.get("notes", ()):
        yield facts.StatedNote(unit, text(note["field"]), text(note["text"]), _source(note))
    for link in _links(record, "concept"):
        yield facts.StatedSense(unit, _target(link, references), number(link["position"]), _source(link))
    for link in _links(record, "class"):
        yield facts.Member(unit, _target(link, references), _source(link))
    if links := _links(record, "component"):
        yield facts.Components(unit, [_target(link, references) for link in links], _source(links[0]))


def _source(record: Json) -> str:
    return text(record.get("source", ""))


def _links(record: Json, relation: str) -> list[Json]:
    links = (link for link in record.get("links", ()) if link["relation"] == relation)
    return sorted(links, key=lambda link: number(link["position"]))


def _target(link: Json, references: _References) -> facts.Reference:
    target = number(link["target"])
    if target not in references and target not in ids.CHARACTERS:
        raise Problem("unknown-unit", f"a link leads to the id {target}, which no line has; export that unit too")
    return references.get(target, target)
