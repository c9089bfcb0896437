"""WN-LMF 1.0 to 1.4, the Global WordNet Association's XML. Entries and synsets may come in any order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from lexicode.errors import InputError
from lexicode.formats.ids import STANDARD, parse_id
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.features import rewrite
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.catalogue.spelling import MAX_NOTE
from lexicode_registry.importers.resource import MALFORMED, Resource, entry

NEEDS = "XML with a LexicalResource that holds a Lexicon with entries"
MAX_TAG_BYTES = 1 << 20
# The category of a Tag that holds a form's inflection.
INFLECTION_TAG = "unimorph"

_UNDECLARED = re.compile(rb"<[^<>&]*(?:&(?:amp;|lt;|gt;|quot;|apos;|#)[^<>&]*)*+&(\w+);")
_OWN_ID = re.compile(r"L\+[0-9A-F]{6,7}")


@dataclass
class _Synset:
    line: int = 0
    lexicon: str = ""  # empty until the file declares the synset
    attributes: dict[str, str] = field(default_factory=dict)
    definition: str = ""
    senses: list[tuple[int, str, facts.Key]] = field(default_factory=list)


def read(resource: Resource) -> Iterator[facts.Statement]:
    reader = _Reader(resource)
    with resource.binary() as (stream, report):
        try:
            for block in iter(lambda: stream.read(4096), b""):
                reader.parser.Parse(block)
                if stream.tell() - reader.parser.CurrentByteIndex > MAX_TAG_BYTES:
                    raise InputError(f"a tag or comment of {resource.path} is past {MAX_TAG_BYTES:,} bytes; shorten it")
                yield from reader.ready
                reader.ready.clear()
                report()
            reader.parser.Parse(b"", True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise InputError(f"{resource.path} is not well-formed XML ({error}); wn-lmf needs {NEEDS}") from None
    yield from reader.ready
    for name, synset in reader.synsets.items():
        yield from _concept(name, synset, resource)


def _concept(name: str, synset: _Synset, resource: Resource) -> Iterator[facts.Statement]:
    own = facts.OutsideId("wn-lmf", f"{synset.lexicon}/{name}")
    ili, identifier = synset.attributes.get("ili", ""), synset.attributes.get("dc:identifier", "")
    concept: facts.OutsideId | int = own
    if _OWN_ID.fullmatch(identifier) and parse_id(identifier) in STANDARD:
        concept = parse_id(identifier)
    elif re.fullmatch(r"i\d+", ili):
        concept = facts.OutsideId("cili", ili)
    elif ili not in ("", "in"):
        resource.remark("synsets whose `ili` is no CILI id, such as i35545, get concepts of their own")
    order = {sense: place for place, sense in enumerate(synset.attributes.get("members", "").split())}
    for line, _, key in sorted(synset.senses, key=lambda sense: order.get(sense[1], len(order))):
        if not synset.lexicon:
            yield facts.Refusal(line, "unknown-unit", f"the file has no synset {quoted(name)}; add it")
        elif synset.attributes and isinstance(concept, facts.OutsideId):
            declared = facts.Concept(concept, key.text), facts.Identifier(concept, *own)
            yield facts.Entry(line, (*declared, facts.Sense(key, concept)))
        else:
            yield facts.Entry(line, (facts.Sense(key, concept),))
    if synset.senses and synset.definition.strip():
        yield facts.Entry(synset.line, (facts.Note(concept, "gloss", synset.definition),))


class _Reader:
    """Expat reads no external entity or DTD unless it is given a handler for them, and it is given none."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.ready: list[facts.Statement] = []
        self.synsets: dict[str, _Synset] = defaultdict(_Synset)
        self.entries: dict[str, facts.Key] = {}
        self.lexicon = self.extends = self.entry_id = self.form = self.text = ""
        self.language: str | None = None
        self.key: facts.Key | None = None
        self.synset = _Synset()
        self.inflections: list[str] = []
        self.category = ""
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._root
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity

    def _refuse_entity(self, name: str, *details: object) -> None:
        where = f"line {self.parser.CurrentLineNumber} of {self.resource.path}"
        raise InputError(f"{where} has the XML entity {quoted(name)}, which is not expanded; write the text itself")

    def _root(self, name: str, attributes: dict[str, str]) -> None:
        if name != "LexicalResource":
            raise InputError(f"{self.resource.path} starts with {quoted(name)}; wn-lmf needs {NEEDS}")
        self.parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.text = ""
        line, own_id = self.parser.CurrentLineNumber, attributes.get("id", "")
        if name in ("Lexicon", "LexiconExtension"):
            self.lexicon = own_id or "unnamed"
            self.language = self.resource.chosen(attributes.get("language") or self.resource.sole_language())
        elif name == "Extends":
            self.extends = attributes.get("ref", own_id)
        elif name in ("LexicalEntry", "ExternalLexicalEntry"):
            self.entry_id, self.key = own_id, self.entries.get(own_id) if name.startswith("External") else None
        elif name == "Synset":
            self.synset = self.synsets[own_id]
            self.synset.line, self.synset.lexicon, self.synset.attributes = line, self.lexicon, attributes
        elif name == "ExternalSynset":
            self.synset = self.synsets[own_id]
            self.synset.lexicon = self.synset.lexicon or self.extends
        elif name == "Tag":
            self.category = attributes.get("category", "")
        elif self.language and name in ("Lemma", "Form", "Sense"):
            self.ready += entry(line, self._part_of_entry, name, attributes, self.language)

    def _part_of_entry(self, name: str, attributes: dict[str, str], language: str) -> Iterator[facts.Fact]:
        # Under a DTD that it has not read, expat drops an unknown entity from an attribute without a word.
        if undeclared := _UNDECLARED.match(self.parser.GetInputContext() or b""):
            self._refuse_entity(undeclared[1].decode())
        written = attributes.get("writtenForm", "").replace("_", " ").strip()
        self.form, self.inflections = written if name == "Form" else "", []
        if name == "Lemma":
            self.key = self.entries[self.entry_id] = facts.word(language, written)
            yield facts.Unit(self.key)
        elif self.key is None:
            raise Problem("unknown-unit", f"the file gives no Lemma for the entry {quoted(self.entry_id)}; add it")
        elif name == "Sense":
            if "synset" not in attributes:
                raise Problem(MALFORMED, "the Sense names no synset")
            sense = self.parser.CurrentLineNumber, attributes.get("id", ""), self.key
            self.synsets[attributes["synset"]].senses.append(sense)

    def _characters(self, text: str) -> None:
        if len(self.text) <= 2 * MAX_NOTE:
            self.text += text

    def _end(self, name: str) -> None:
        if name == "Definition":
            self.synset.definition = self.synset.definition or self.text
        elif name == "Tag" and self.category == INFLECTION_TAG:
            self.inflections.append(self.text)
        elif name == "Form" and self.language and self.key and self.form:
            inflections = self.inflections or [rewrite(self.key.text, self.form)]
            forms = [facts.Form(self.key, inflection, self.form) for inflection in inflections]
            self.ready.append(facts.Entry(self.parser.CurrentLineNumber, forms))
