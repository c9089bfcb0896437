"""JSON objects from a file of one object a line, a dump that wraps such lines in an array, or a single document."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from lexicode.errors import InputError
from lexicode.words.problems import Problem
from lexicode_registry.catalogue.facts import Omission, Refusal, Statement
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource

MAX_DOCUMENT = 64 << 20

Json = dict[str, Any]


def document(resource: Resource) -> Any:
    lines, size = [], 0
    for _, line in resource.lines():
        lines.append(line)
        size += len(line)
        if size > MAX_DOCUMENT:
            raise InputError(f"{resource.path} is one document of over {MAX_DOCUMENT:,} characters; use JSON Lines")
    try:
        return json.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{resource.path} is not valid JSON ({error}); check that it is whole") from None


def _objects(resource: Resource) -> Iterator[tuple[int, Any]]:
    start = [line for _, line in islice(resource.lines(), 3) if line != "["][:2]
    # A first line that is cut short does not make JSON Lines one document.
    is_one_a_line = any(line.startswith("{") and line.rstrip(",").endswith("}") for line in start)
    if start and start[0].lstrip().startswith(("{", "[")) and not is_one_a_line and not start[0].endswith(("}", "},")):
        whole = document(resource)
        yield from ((1, item) for item in (whole if isinstance(whole, list) else [whole]))
        return
    for place, line in resource.lines():
        if line not in ("[", "]"):
            try:
                yield place, json.loads(line.rstrip(","))
            except (ValueError, RecursionError):
                yield place, None


def read_objects(
    resource: Resource, read: Callable[[int, Json], Iterable[Statement]], what: str
) -> Iterator[Statement]:
    """What `read` makes of each object. One that has another shape than `read` expects is refused."""
    for line, value in _objects(resource):
        try:
            yield from list(read(line, value))
        except Problem as problem:
            yield Refusal(line, problem.code, problem.message)
        except LeftOut as rule:
            yield Omission(line, str(rule))
        except (KeyError, IndexError, TypeError, AttributeError):
            yield Refusal(line, MALFORMED, f"the line is not the JSON of {what}")


def text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def number(value: object) -> int:
    if not isinstance(value, int):
        raise TypeError(value)
    return value
