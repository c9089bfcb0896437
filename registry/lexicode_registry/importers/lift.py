"""LIFT, the XML in which FieldWorks and WeSay export a lexicon.

- The citation form, else the lexeme form, is the unit. A lexeme form that differs is its bound stem.
- An affix, clitic or bound root is a morpheme: `ki-`, `-ni`, `=je`. Circumfixes and zero morphemes are left out.
- A variant, or an entry that is only a variant of another, is another spelling or, by its type in any analysis language
  (`Plural`, `Liczba mnoga`), an inflected form. So is a field such as `Plural`. An unknown type gives no features.
- A part of speech makes the unit's own spelling a form (`N`). The .lift-ranges file gives the English name of `Nome`.
- The glosses, else the definitions, of senses and subsenses are one gloss, in English where there is a choice.
- The GUID, the lexeme form and the senses' ids are identifiers, which an export gives back so that FieldWorks merges.
- The commonest orthography spells the unit, unless a language is named, and others give other spellings. Another script
  is its own language (`sw-Arab`). Recordings and phonetic transcriptions are left out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from uuid import NAMESPACE_OID, uuid5

from lexicode.errors import InputError
from lexicode.formats.records import BOUND
from lexicode.words.features import inflection
from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.spelling import MAX_NOTE
from lexicode_registry.importers.elements import Element, records
from lexicode_registry.importers.resource import LeftOut, Resource, entry
from lexicode_registry.importers.terms import meaning, part_of_speech
from lexicode_registry.importers.words import NO_VALUE, is_no_form, word_or_affix
from lexicode_registry.importers.writing_systems import WritingSystems

NEEDS = "XML with a lift element that holds entries, each with a lexical-unit"
PRODUCER = "Lexicode"
# The traits in which an export keeps what LIFT has no place for.
KIND, STATUS, INFLECTION = "lexicode-kind", "lexicode-status", "lexicode-inflection"
COMPONENT = "_component-lexeme"
# The schemes of the identifiers by which FieldWorks knows an exported word again: its entry's GUID; its lexeme form,
# where the unit is spelled as the citation form; and each sense's place, gloss language and id.
GUID, LEXEME, SENSE = "lift-guid", "lift-lexeme", "lift-sense"

# How a morpheme of each morph type is written.
_AFFIXES = {
    "prefix": "{}-",
    "prefixing interfix": "{}-",
    "suffix": "-{}",
    "suffixing interfix": "-{}",
    "infix": "-{}-",
    "infixing interfix": "-{}-",
    "proclitic": "{}=",
    "enclitic": "={}",
}
_BOUND = ("bound root", "bound stem")
_UNSPELLED = ("circumfix", "simulfix", "suprafix", "discontiguous phrase")
_ZERO = ("", "0", "∅", "Ø", "^0", "&0")
_MORPH_MARKS = "-=*~ "
# FieldWorks names a type of variant in the project's analysis language. These are its own types, by their GUIDs.
_VARIANT_TYPES = {
    "a32f1d1c-4832-46a2-9732-c2276d6547e8": "Plural",
    "837ebe72-8c1d-4864-95d9-fa313c499d78": "Past",
    "01d4fbc1-3b0c-4f52-9163-7ab0d4f4711c": "Irregularly Inflected Form",
}
# And by the names that they commonly get (model-written), for an export that lists no types.
_TRANSLATED_TYPES = {
    "Plural": "plural|pluriel|meervoud|mehrzahl|liczba mnoga|множествен|множина|jamak|çoğul|wingi|số nhiều|többes|"
    "复数|複數|복수|พหูพจน์|बहुवचन|جمع",
    "Past": r"\bpast\b|passé|pas+ado|pretérito|verleden|vergangenheit|przeszły|прошедш|lampau|geçmiş|quá khứ|过去|과거",
    "Spelling": r"spelling|dialect|dialet|dialek|\bfree\b|unspecified|orth?ogr[aá][fp]|\blibre|\blivre|schreib|"
    r"\bfreie|pisown|swobodn|орфограф|диалект|свободн|ejaan|bebas|拼写|方言|自由",
}

# By writing system.
_Texts = dict[str, str]


class _Other(NamedTuple):
    """Another spelling, or an inflected form."""

    line: int
    texts: _Texts
    inflection: str | None = None  # None for an allomorph


class _Entry(NamedTuple):
    line: int
    lexeme: _Texts
    citation: _Texts
    homograph: str
    traits: dict[str, str]
    others: list[_Other]
    categories: list[str]
    notes: dict[str, str]
    variant_of: list[tuple[str, str]]  # an entry's id, and the type of variant
    components: list[str]
    has_senses: bool
    is_deleted: bool
    guid: str
    senses: list[tuple[str, str]]  # of those with a gloss: its language, and the sense's id


def read(resource: Resource) -> Iterator[facts.Statement]:
    resource = _in_folder(resource)
    entries, by_id, is_own = [], {}, False
    for element in records(resource, "lift", ["entry"], NEEDS):
        is_own = (element.parent or element).get("producer") == PRODUCER
        entries.append(_parsed(element))
        names = (element.get("id"), element.get("guid"), *(sense.get("id") for sense in _senses(element)))
        by_id.update(dict.fromkeys(filter(None, names), entries[-1]))
    systems = WritingSystems(Counter(name for e in entries for name in e.lexeme | e.citation), resource, is_own)
    lexicon = _Lexicon(resource, systems, by_id, is_own)
    for parsed in entries:
        yield from lexicon.statements(parsed)


def own_guid(key: facts.Key) -> str:
    """For a word that came from no LIFT file. FieldWorks merges by GUID, so it is the same in every export."""
    return str(uuid5(NAMESPACE_OID, "\t".join(map(str, key))))


def _in_folder(resource: Resource) -> Resource:
    """FieldWorks exports a folder, with pictures and sounds beside the lexicon."""
    if not resource.path.is_dir():
        return resource
    found = sorted(resource.path.glob("*.lift"))
    if len(found) != 1:
        raise InputError(f"{resource.path} has {len(found)} .lift files; name one")
    return replace(resource, path=found[0])


def _texts(*elements: Element) -> _Texts:
    forms = (form for element in elements for form in element.all("form"))
    # Before version 0.11, a form held its text directly.
    texts = ((form.get("lang"), (form.all("text") or [form])[0].text.strip()) for form in forms)
    return {name: text for name, text in texts if text}


def _traits(element: Element) -> dict[str, str]:
    return {trait.get("name"): trait.get("value") for trait in element.all("trait")}


def _parsed(element: Element) -> _Entry:
    senses, relations = _senses(element), [r for r in element.all("relation") if r.get("type") == COMPONENT]
    others = [_Other(v.line, _texts(v), _traits(v).get(INFLECTION)) for v in element.all("variant")]
    for field in element.all("field"):
        if (cell := meaning(_in_english(field.get("type") or field.get("name"), whole=True))).startswith("="):
            others.append(_Other(field.line, _texts(field), cell[1:]))
    relations.sort(key=lambda relation: relation.get("order").zfill(4))
    citations = [note for note in element.all("note") if note.get("type") == "bibliography"]
    notes = {
        "gloss": "; ".join(dict.fromkeys(text for _, text in map(_gloss, senses) if text))[:MAX_NOTE],
        "usage": "; ".join(dict.fromkeys(filter(None, (_traits(sense).get("usage-type") for sense in senses)))),
        "citation": next(iter(_texts(*citations).values()), "")[:MAX_NOTE],
    }
    return _Entry(
        element.line,
        _texts(*element.all("lexical-unit")),
        _texts(*element.all("citation")),
        element.get("order"),
        _traits(element),
        others,
        list(dict.fromkeys(info.get("value") for sense in senses for info in sense.all("grammatical-info"))),
        {field: text for field, text in notes.items() if text.strip()},
        [(r.get("ref"), _traits(r)["variant-type"]) for r in relations if "variant-type" in _traits(r)],
        [r.get("ref") for r in relations if "variant-type" not in _traits(r)],
        any(text for _, text in map(_gloss, senses)),
        bool(element.get("dateDeleted")),
        element.get("guid"),
        [(_gloss(sense)[0], sense.get("id")) for sense in senses if sense.get("id") and _gloss(sense)[1]],
    )


def _senses(element: Element) -> list[Element]:
    """Each sense, followed by its subsenses."""
    return [
        found for child in element.children if child.name in ("sense", "subsense") for found in (child, *_senses(child))
    ]


def _in_english(name: str, *, whole: bool = False) -> str:
    """The name of a type of variant. With `whole`, as for a field's name, it may have no further words."""
    for english, names in _TRANSLATED_TYPES.items():
        pattern = rf"^(?:{names})\w*( число| время)?$" if whole else names
        if not meaning(name) and re.search(pattern, name.casefold()):
            return english
    return name


def _gloss(sense: Element) -> tuple[str, str]:
    """Its language and text, in English if there is one. A definition serves where there is no gloss."""
    glosses = {gloss.get("lang"): gloss.text.strip() for gloss in reversed(sense.all("gloss")) if gloss.text.strip()}
    texts = dict(reversed(glosses.items())) or _texts(*sense.all("definition"))
    return ("en", texts["en"]) if "en" in texts else next(iter(texts.items()), ("", ""))


def _marked(morph: str, morph_type: str) -> str:
    bare = morph.strip(_MORPH_MARKS)
    if bare in _ZERO:
        raise LeftOut("a zero morpheme")
    return _AFFIXES.get(morph_type, "{}").format(bare)


def _ranges(resource: Resource) -> tuple[dict[str, list[str]], dict[str, str]]:
    """A project names its categories in any language, and its ranges give their English names.

    First come the parts of speech, each followed by its parents, and then the types of variant.
    """
    ranges = replace(resource, path=resource.path.with_suffix(".lift-ranges"), watchers=[])
    categories: dict[str, list[str]] = {}
    variant_types: dict[str, str] = {}
    for listed in records(ranges, "lift-ranges", ["range"], "ranges") if ranges.path.is_file() else ():
        for element in listed.all("range-element"):
            name, parent, labels = element.get("id"), element.get("parent"), _texts(*element.all("label"))
            if listed.get("id") == "grammatical-info":
                categories[name] = [labels.get("en", ""), *categories.get(parent, [parent])[:10]]
            elif listed.get("id").startswith("variant-type"):
                english = _VARIANT_TYPES.get(element.get("guid").lower()) or labels.get("en", name)
                variant_types |= dict.fromkeys((name, *labels.values()), english)
    return categories, variant_types


class _Lexicon:
    def __init__(self, resource: Resource, systems: WritingSystems, by_id: dict[str, _Entry], is_own: bool) -> None:
        self.resource, self.systems, self.by_id, self.is_own = resource, systems, by_id, is_own
        self.category_names, self.variant_types = _ranges(resource)

    def statements(self, parsed: _Entry) -> Iterator[facts.Statement]:
        if parsed.is_deleted or not (parsed.lexeme or parsed.citation):
            yield facts.Omission(parsed.line, "a deleted entry" if parsed.is_deleted else "an entry with no form")
            return
        for system in self.systems.in_order(parsed.lexeme | parsed.citation):
            yield entry(parsed.line, self._headword, parsed, system)
        for other in parsed.others:
            yield from (entry(other.line, self._other, parsed, other, system) for system in other.texts)
        # FieldWorks lists only the base of a derived word, which is no analysis.
        if len(parsed.components) > (0 if self.is_own else 1):
            yield entry(parsed.line, self._components, parsed)

    def _main_system(self, parsed: _Entry, language: str) -> str:
        """Of the entry's writing systems for a language, the one in which its unit is spelled."""
        for system in self.systems.in_order(parsed.lexeme | parsed.citation):
            if self.systems.files_under(system, language):
                return system
        raise LeftOut("a form in a writing system that its entry lacks")

    def _spelled(self, parsed: _Entry, system: str) -> facts.Key:
        language, morph_type = self.systems.language(system), parsed.traits.get("morph-type", "")
        lexeme, citation = parsed.lexeme.get(system, ""), parsed.citation.get(system, "")
        if not re.fullmatch(r"[0-9]{0,3}", parsed.homograph):
            raise Problem("bad-number", "the entry's order is not a homograph number; correct it")
        homograph = max(1, int(parsed.homograph or 1))
        if KIND in parsed.traits:
            return facts.Key(parsed.traits[KIND], language, citation or lexeme, homograph)
        if morph_type in _UNSPELLED:
            raise LeftOut("an affix or a phrase that is not written in one piece")
        if morph_type in _AFFIXES or (morph_type in _BOUND and not citation):
            return facts.Key("morpheme", language, _marked(lexeme or citation, morph_type), homograph)
        return word_or_affix(language, citation or lexeme, homograph)

    def _key(self, parsed: _Entry, language: str) -> facts.Key:
        """The entry's unit. An entry that is only a variant of another has none of its own."""
        main = self._varied(parsed) or parsed
        return self._spelled(main, self._main_system(main, language))

    def _varied(self, parsed: _Entry) -> _Entry | None:
        main = self.by_id.get(parsed.variant_of[0][0]) if parsed.variant_of and not parsed.has_senses else None
        return main if main and not main.is_deleted else None

    def _headword(self, parsed: _Entry, system: str) -> Iterator[facts.Fact]:
        spelled = self._spelled(parsed, system)
        key = self._key(parsed, spelled.language)
        if self._varied(parsed):
            yield facts.StatedForm(key, self._variant_cell(parsed, key), spelled.text)
            return
        if system != self._main_system(parsed, spelled.language):
            yield facts.StatedForm(key, "", spelled.text)
            return
        yield facts.StatedUnit(key, parsed.traits.get(STATUS, "active"))
        if key.kind != "morpheme" and (stem := self._stem(parsed, system)):
            yield facts.StatedForm(key, BOUND, stem)
        if key.kind != "morpheme" and (not self.is_own or parsed.guid != own_guid(key)):
            yield from (facts.StatedForm(key, category, key.text) for category in self._categories(parsed))
        yield from (facts.StatedNote(key, field, text) for field, text in parsed.notes.items())
        if system == self.systems.in_order(parsed.lexeme | parsed.citation)[0] and parsed.guid not in (
            "",
            own_guid(key),
        ):
            yield facts.StatedIdentifier(key, GUID, parsed.guid)
            if system in parsed.citation and system in parsed.lexeme:
                yield facts.StatedIdentifier(key, LEXEME, parsed.lexeme[system])
            for place, (language, name) in enumerate(parsed.senses, 1):
                yield facts.StatedIdentifier(key, SENSE, f"{place:02} {language or 'und'} {name}")

    def _stem(self, parsed: _Entry, system: str) -> str:
        """A lexeme form that differs from its citation form is a stem, which is not written alone."""
        stem = parsed.lexeme.get(system, "").strip(_MORPH_MARKS)
        return stem if stem != parsed.citation.get(system, stem) and " " not in stem else ""

    def _variant_cell(self, parsed: _Entry, key: facts.Key) -> str:
        name, variant_type = parsed.variant_of[0]
        english = _in_english(self.variant_types.get(variant_type, variant_type).removesuffix(" Variant"))
        if (cell := meaning(english)).startswith("="):
            return self._bundle(self.by_id[name], cell[1:])
        if english in ("Spelling", ""):
            return ""
        if "inflect" not in english.casefold():
            self.resource.remark(f"the type of variant {variant_type!r:.60} is not known, so its forms get no features")
        return facts.BY_ENDING

    def _bundle(self, parsed: _Entry, features: str) -> str:
        return inflection(";".join([*self._categories(parsed)[:1], features]))

    def _categories(self, parsed: _Entry) -> list[str]:
        found = []
        for name in filter(None, parsed.categories):
            names = [name, *self.category_names.get(name, [])]
            # `Transitive verb` and `Noun (compound)` are known by one of their words.
            words = [word for text in names for word in reversed(re.findall(r"\w{4,}", text))]
            if category := next(filter(None, map(part_of_speech, names + words)), ""):
                found.append(category)
            else:
                self.resource.remark(f"the part of speech {name!r:.60} is not known, and is left out")
        return list(dict.fromkeys(found))

    def _other(self, parsed: _Entry, other: _Other, system: str) -> Iterator[facts.Fact]:
        key, text = self._key(parsed, self.systems.language(system)), other.texts[system]
        if self.is_own:
            yield facts.StatedForm(key, inflection(other.inflection or "", keep_unknown=True), text)
        elif is_no_form(text, key.text):
            raise LeftOut(NO_VALUE)
        elif other.inflection:
            bundle = self._bundle(parsed, other.inflection)
            yield from (facts.StatedForm(key, bundle, form.strip()) for form in re.split("[,;/]", text) if form.strip())
        elif key.kind == "morpheme":
            yield facts.StatedForm(key, "", _marked(text, parsed.traits.get("morph-type", "")))
        elif self._stem(parsed, system) or text != text.strip(_MORPH_MARKS):
            yield facts.StatedForm(key, BOUND, text.strip(_MORPH_MARKS))
        else:
            yield facts.StatedForm(key, "", text)

    def _components(self, parsed: _Entry) -> Iterator[facts.Fact]:
        language = self.systems.language(self.systems.in_order(parsed.lexeme | parsed.citation)[0])
        parts = [self.by_id.get(name) for name in parsed.components]
        if not all(part and not part.is_deleted for part in parts):
            raise LeftOut("an analysis with a part that the file lacks")
        yield facts.Components(self._key(parsed, language), [self._key(part, language) for part in parts if part])
