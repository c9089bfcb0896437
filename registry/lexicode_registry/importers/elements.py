"""The elements of an XML file, one record at a time. No entity is expanded, and no other file is read."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from xml.sax import SAXException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import EntitiesForbidden
from defusedxml.expatreader import create_parser

from lexicode.errors import InputError
from lexicode.words.problems import quoted
from lexicode_registry.importers.resource import Resource

MAX_TAG_BYTES = 1 << 20
MAX_DEPTH = 100
MAX_TEXT = 10_000

_BLOCK = 4096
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
            for block in iter(lambda: stream.read(_BLOCK), b""):
                builder.unparsed += len(block)
                builder.parser.feed(block)
                if builder.unparsed > MAX_TAG_BYTES:
                    raise InputError(f"a tag or comment of {resource.path} is past {MAX_TAG_BYTES:,} bytes; shorten it")
                yield from builder.ready
                builder.ready.clear()
                report()
            builder.parser.close()
        except EntitiesForbidden as forbidden:
            builder.skippedEntity(forbidden.name)
        except (SAXException, ValueError, LookupError) as error:
            cause = str(error).removeprefix("<unknown>:")
            raise InputError(f"{resource.path} is not well-formed XML ({cause}); the format needs {needs}") from None
    yield from builder.ready


class _Builder(ContentHandler):
    def __init__(self, resource: Resource, root: str, wanted: Collection[str], needs: str) -> None:
        super().__init__()
        self.resource, self.root, self.wanted, self.needs = resource, root, wanted, needs
        self.ready: list[Element] = []
        self.open: list[Element] = []
        self.record: Element | None = None
        self.unparsed = 0  # bytes since the last tag or text
        # A wordnet names its DTD by an address, which is allowed but never read.
        self.parser = create_parser(forbid_external=False)
        self.parser.setContentHandler(self)

    def skippedEntity(self, name: str) -> None:
        where = f"line {self.parser.getLineNumber()} of {self.resource.path}"
        raise InputError(f"{where} has the XML entity {quoted(name)}, which is not expanded; write the text itself")

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if not self.open and name != self.root:
            raise InputError(f"{self.resource.path} starts with {quoted(name)}; the format needs {self.needs}")
        if len(self.open) >= MAX_DEPTH:
            raise InputError(f"the elements of {self.resource.path} nest over {MAX_DEPTH} deep; flatten them")
        # Under a DTD that it has not read, expat drops an unknown entity from an attribute without a word.
        if attrs and (undeclared := _UNDECLARED.match(self.parser._parser.GetInputContext() or b"")):
            self.skippedEntity(undeclared[1].decode())
        self.unparsed = 0
        element = Element(name, dict(attrs), self.parser.getLineNumber(), self.open[-1] if self.open else None)
        if self.record:
            self.open[-1].children.append(element)
        elif name in self.wanted:
            self.record = element
        self.open.append(element)

    def characters(self, content: str) -> None:
        self.unparsed = 0
        if self.record and len(self.open[-1].text) < MAX_TEXT:
            self.open[-1].text += content

    def endElement(self, name: str) -> None:
        element = self.open.pop()
        if element is self.record:
            self.ready.append(element)
            self.record = None
        else:
            self.characters(element.text)
