"""The elements of an XML file, one record at a time. No entity is expanded, and no other file is read."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from lexicode.errors import InputError
from lexicode.words.problems import quoted
from lexicode_registry.importers.resource import Resource

MAX_TAG_BYTES = 1 << 20
MAX_DEPTH = 100
MAX_TEXT = 10_000

_UNDECLARED = re.compile(rb"<[^<>&]*(?:&(?:amp;|lt;|gt;|quot;|apos;|#)[^<>&]*)*+&(\w+);")


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    line: int
    parent: "Element | None"
    children: list["Element"] = field(default_factory=list)
    text: str = ""  # with that of the elements within it, cut at MAX_TEXT

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def all(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]


def records(resource: Resource, root: str, wanted: Collection[str], needs: str) -> Iterator[Element]:
    """Each outermost element that has one of the wanted names, whole. Those around it have only their attributes."""
    builder = _Builder(resource, root, wanted, needs)
    with resource.binary() as (stream, report):
        try:
            size = 0
            for block in iter(lambda: stream.read(4096), b""):
                builder.parser.Parse(block)
                size += len(block)
                if size - builder.parser.CurrentByteIndex > MAX_TAG_BYTES:
                    raise InputError(f"a tag or comment of {resource.path} is past {MAX_TAG_BYTES:,} bytes; shorten it")
                yield from builder.ready
                builder.ready.clear()
                report()
            builder.parser.Parse(b"", True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise InputError(f"{resource.path} is not well-formed XML ({error}); the format needs {needs}") from None
    yield from builder.ready


class _Builder:
    """Expat reads no external entity or DTD unless it is given a handler for them, and it is given none."""

    def __init__(self, resource: Resource, root: str, wanted: Collection[str], needs: str) -> None:
        self.resource, self.root, self.wanted, self.needs = resource, root, wanted, needs
        self.ready: list[Element] = []
        self.open: list[Element] = []
        self.record: Element | None = None
        self.has_dtd = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartDoctypeDeclHandler = self._doctype
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity

    def _doctype(self, *details: object) -> None:
        self.has_dtd = True

    def _refuse_entity(self, name: str, *details: object) -> None:
        where = f"line {self.parser.CurrentLineNumber} of {self.resource.path}"
        raise InputError(f"{where} has the XML entity {quoted(name)}, which is not expanded; write the text itself")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self.open and name != self.root:
            raise InputError(f"{self.resource.path} starts with {quoted(name)}; the format needs {self.needs}")
        if len(self.open) >= MAX_DEPTH:
            raise InputError(f"the elements of {self.resource.path} nest over {MAX_DEPTH} deep; flatten them")
        # Under a DTD that it has not read, expat drops an unknown entity from an attribute without a word.
        if self.has_dtd and attributes and (undeclared := _UNDECLARED.match(self.parser.GetInputContext() or b"")):
            self._refuse_entity(undeclared[1].decode())
        element = Element(name, attributes, self.parser.CurrentLineNumber, self.open[-1] if self.open else None)
        if self.record:
            self.open[-1].children.append(element)
        elif name in self.wanted:
            self.record = element
        self.open.append(element)

    def _characters(self, text: str) -> None:
        if self.record and len(self.open[-1].text) < MAX_TEXT:
            self.open[-1].text += text

    def _end(self, name: str) -> None:
        element = self.open.pop()
        if element is self.record:
            self.ready.append(element)
            self.record = None
        else:
            self._characters(element.text)
