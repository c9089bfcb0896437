"""WN-LMF 1.0 to 1.4, the Global WordNet Association's XML. Entries and synsets may come in any order.

An extension may come after its base. Synsets with the same CILI id are one concept. Entries with one spelling and part
of speech are homographs, unless over 20 and over 2% of them repeat. Relations are not read.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from lexicode.formats.ids import parse_id
from lexicode.words.features import inflection
from lexicode.words.problems import Problem, quoted
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.catalogue.spelling import MAX_SPELLING
from lexicode_registry.importers.elements import Element, records
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry
from lexicode_registry.importers.words import NO_VALUE, from_wordnet, label, word_or_affix

NEEDS = "XML with a LexicalResource that holds a Lexicon with entries"
# The category of a Tag that holds a form's inflection.
INFLECTION_TAG = "unimorph"
# Entries with the same spelling and part of speech are homographs, unless there are so many that the wordnet must
# have made an entry for each sense.
MOST_HOMOGRAPHS = 20
MOST_HOMOGRAPH_SHARE = 0.02

_RECORDS = ("Extends", "LexicalEntry", "ExternalLexicalEntry", "Synset", "ExternalSynset")
_OWN_ID = re.compile(r"L\+[0-7]?[0-9A-F]{6,7}")
_OWN_HOMOGRAPH = re.compile(r"homograph (\d\d?)")


class _Sense(NamedTuple):
    line: int
    names: tuple[str, str]  # its own id and its entry's: a synset may list its members by either
    word: facts.Reference


@dataclass
class _Synset:
    line: int = 0
    lexicon: str = ""  # empty until the file declares the synset
    attributes: dict[str, str] = field(default_factory=dict)
    definition: str = ""
    senses: list[_Sense] = field(default_factory=list)
    left_out: str = ""


def read(resource: Resource) -> Iterator[facts.Statement]:
    reader = _Reader(resource)
    for record in records(resource, "LexicalResource", _RECORDS, NEEDS):
        yield from reader.read(record)
    for name, synset in reader.synsets.items():
        yield from _concept(name, synset, resource)


def _spelling(record: Element) -> tuple[str, ...]:
    """What homographs have in common."""
    lemma = next(iter(record.all("Lemma")), record)
    return (record.parent or record).get("id"), from_wordnet(lemma.get("writtenForm")), lemma.get("partOfSpeech")


class _Reader:
    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.synsets: dict[str, _Synset] = defaultdict(_Synset)
        self.words: dict[str, facts.Key] = {}
        self.met: Counter[tuple[str, ...]] = Counter()
        self.extends = ""
        self.has_homographs: bool | None = None

    def read(self, record: Element) -> Iterator[facts.Statement]:
        lexicon = record.parent or record
        if record.name == "Extends":
            self.extends = record.get("ref") or record.get("id")
        elif record.name.endswith("Synset"):
            self._synset(record, lexicon)
        else:
            row = entry(record.line, self._lemma, record, lexicon)
            yield row
            if isinstance(row, facts.StatedEntry) and isinstance(vouched := row.facts[0], facts.StatedUnit):
                yield from self._parts(record, vouched.unit)

    def _language(self, lexicon: Element) -> str:
        return self.resource.chosen(lexicon.get("language") or self.resource.sole_language())

    def _synset(self, record: Element, lexicon: Element) -> None:
        synset = self.synsets[record.get("id")]
        if record.name == "Synset":
            synset.lexicon, synset.attributes = lexicon.get("id") or "unnamed", record.attributes
        synset.line, synset.lexicon = synset.line or record.line, synset.lexicon or self.extends
        synset.definition = synset.definition or "".join(d.text for d in record.all("Definition")[:1]).strip()
        try:
            self._language(lexicon)
        except (LeftOut, Problem):
            synset.left_out = "a synset of another language"

    def _lemma(self, record: Element, lexicon: Element) -> list[facts.Fact]:
        language, name = self._language(lexicon), record.get("id")
        if record.name == "ExternalLexicalEntry":
            return [
                facts.StatedUnit(self.words.get(name) or facts.OutsideId(facts.WORDNET_ENTRY, f"{self.extends}/{name}"))
            ]
        if not record.all("Lemma"):
            raise Problem(MALFORMED, f"the entry {quoted(name)} has no Lemma; add it")
        written = record.all("Lemma")[0].get("writtenForm")
        if _OWN_ID.fullmatch(record.get("dc:identifier")):
            number = _OWN_HOMOGRAPH.fullmatch(record.get("note"))
            key = facts.word(language, written)._replace(homograph=int(number[1]) if number else 1)
            return [facts.StatedUnit(key, "provisional" if record.get("status") == "provisional" else "active")]
        if written.strip() in PLACEHOLDERS:
            raise LeftOut(NO_VALUE)
        if written.strip() and not any(map(str.isalpha, written)):
            raise LeftOut("figures or punctuation")
        key = self.words[name] = word_or_affix(language, from_wordnet(written), self._homograph(record))
        # An extension that is imported later finds the word by its entry's id.
        outside = f"{lexicon.get('id')}/{name}"
        named = (
            [facts.StatedIdentifier(key, facts.WORDNET_ENTRY, outside)] if name and len(outside) <= MAX_SPELLING else []
        )
        return [facts.StatedUnit(key), *named]

    def _homograph(self, record: Element) -> int:
        spelling = _spelling(record)
        self.met[spelling] += 1
        if self.met[spelling] > 1 and self.has_homographs is None:
            spellings = Counter(map(_spelling, records(self.resource, "LexicalResource", ["LexicalEntry"], NEEDS)))
            repeated = spellings.total() - len(spellings)
            self.has_homographs = repeated <= max(MOST_HOMOGRAPHS, MOST_HOMOGRAPH_SHARE * spellings.total())
            if not self.has_homographs:
                self.resource.remark(f"{repeated:,} entries repeat a word, so they are not taken for homographs")
        return self.met[spelling] if self.has_homographs else 1

    def _parts(self, record: Element, word: facts.Reference) -> Iterator[facts.Statement]:
        is_own = _OWN_ID.fullmatch(record.get("dc:identifier"))
        for form in record.all("Form"):
            written = form.get("writtenForm")
            yield entry(form.line, _form, form, word, written if is_own else from_wordnet(written))
        for sense in record.all("Sense"):
            if name := sense.get("synset"):
                self.synsets[name].senses.append(_Sense(sense.line, (sense.get("id"), record.get("id")), word))
            else:
                yield facts.Refusal(sense.line, MALFORMED, "the Sense names no synset; add one")


def _form(form: Element, word: facts.Reference, written: str) -> list[facts.Fact]:
    tagged = [tag.text for tag in form.all("Tag") if tag.get("category") == INFLECTION_TAG]
    cells = [inflection(cell, keep_unknown=True) for cell in tagged]
    return [facts.StatedForm(word, cell, written) for cell in cells or ["" if form.get("script") else facts.BY_ENDING]]


def _concept(name: str, synset: _Synset, resource: Resource) -> Iterator[facts.Statement]:
    if not synset.lexicon:
        for sense in synset.senses:
            yield facts.Refusal(sense.line, "unknown-unit", f"the file has no synset {quoted(name)}; add it")
        return
    order = {member: place for place, member in enumerate(synset.attributes.get("members", "").split())}
    senses = sorted(synset.senses, key=lambda sense: min(order.get(name, len(order)) for name in sense.names))
    names, known_id = _names(name, synset, resource)

    def declared(text: str) -> list[facts.Fact]:
        concept = facts.Concept(names[0], synset.attributes.get("dc:title", text), known_as=(*known_id, *names[1:]))
        return [concept, *(facts.StatedIdentifier(names[0], *other) for other in names[1:])]

    for line, _, word in senses:
        text = label(word) if isinstance(word, facts.Key) else synset.definition[:MAX_SPELLING] or name
        yield facts.StatedEntry(line, (*declared(text), facts.StatedSense(word, names[0])))
    if not senses and (synset.left_out or names[0].scheme != "cili"):
        yield facts.Omission(synset.line, synset.left_out or "a synset with no word and no CILI id")
    elif not senses:
        # An extension may give it words, and names it only by its id in this file.
        yield facts.StatedEntry(synset.line, declared(synset.definition[:MAX_SPELLING] or names[0].value))
    if synset.definition and not synset.left_out and (senses or names[0].scheme == "cili"):
        yield facts.StatedEntry(synset.line, (facts.StatedNote(names[0], "gloss", synset.definition),))


def _names(name: str, synset: _Synset, resource: Resource) -> tuple[list[facts.OutsideId], list[int]]:
    """A synset's identifiers, the most widely shared first, and its id in the registry that exported it."""
    ili, identifier = synset.attributes.get("ili", ""), synset.attributes.get("dc:identifier", "")
    names = [facts.OutsideId("cili", ili)] if re.fullmatch(r"i\d+", ili) else []
    if not names and ili not in ("", "in"):
        resource.remark("synsets whose `ili` is no CILI id, such as i35545, get concepts of their own")
    if not _OWN_ID.fullmatch(identifier):
        return [*names, facts.OutsideId("wn-lmf", f"{synset.lexicon}/{name}")], []
    listed = (item.partition(":") for item in synset.attributes.get("dc:relation", "").split())
    names += [facts.OutsideId(unquote(scheme), unquote(value)) for scheme, _, value in listed]
    unit = parse_id(identifier)
    return list(dict.fromkeys(names)) or [facts.exported(unit, synset.attributes.get("dc:title", ""))], [unit]
