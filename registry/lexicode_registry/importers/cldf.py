"""A CLDF word list: its metadata file, the folder that holds it, or a forms.csv with no metadata."""

import re
from collections import Counter
from collections.abc import Iterator

from lexicode.errors import InputError
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import canonical_tag
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.catalogue.orthography import orthography
from lexicode_registry.catalogue.scripts import with_script_of
from lexicode_registry.importers.cldf_tables import Cells, CldfTable, tables
from lexicode_registry.importers.resource import LeftOut, Resource, entry
from lexicode_registry.importers.words import NO_VALUE, label, word_or_affix

NEEDS = "a FormTable with the columns Language_ID, Parameter_ID and Form"
# A language's forms are a phonetic transcription if over this share has signs that no settled spelling uses.
PHONETIC_SHARE = 0.1

_PHONETIC = re.compile("[ɐɑɒɕɘɜɞɟɡɤɦɨɪɫɬɭɯɱɳɴɵɸɹɻɽɾʀʁʂʃʈʉʊʌʎʏʐʑʔʕʝʰʲʷˈˌːˠˤ\u0361]")


def read(resource: Resource) -> Iterator[facts.Statement]:
    components = tables(resource)
    forms = components.get("FormTable")
    if forms is None or not {"form", "languageReference"} <= set(forms.properties()):
        raise InputError(f"{resource.path} is no CLDF word list: it lacks {NEEDS}")
    languages, parameters = (_by_id(components.get(name)) for name in ("LanguageTable", "ParameterTable"))
    transcribed = _transcribed(forms)
    for line, row in forms.rows():
        if not isinstance(row, dict):
            yield row
            continue
        names, separator = row.get("parameterReference", ""), forms.separator("parameterReference")
        meanings = [parameters.get(name.strip(), {}) for name in (names.split(separator) if separator else [names])]
        name = row.get("languageReference", "")
        variety = languages.get(name) or {
            "glottocode" if re.fullmatch(r"[a-z0-9]{4}\d{4}", name) else "iso639P3code": name
        }
        yield entry(line, _form, row, variety, name in transcribed, meanings, resource)


def _by_id(table: CldfTable | None) -> dict[str, Cells]:
    return {row.get("id", ""): row for _, row in table.rows() if isinstance(row, dict)} if table else {}


def _transcribed(forms: CldfTable) -> set[str]:
    listed, phonetic = Counter[str](), Counter[str]()
    for _, row in forms.rows():
        if isinstance(row, dict):
            name = row.get("languageReference", "")
            listed[name] += 1
            phonetic[name] += bool(_PHONETIC.search(row.get("form", "")))
    return {name for name in listed if phonetic[name] > PHONETIC_SHARE * listed[name]}


def _form(
    row: Cells, variety: Cells, is_transcribed: bool, meanings: list[Cells], resource: Resource
) -> Iterator[facts.Fact]:
    if not variety.get("iso639P3code") and not variety.get("glottocode"):
        name = quoted(row.get("languageReference", ""))
        raise Problem("bad-language", f"the language {name} has no ISO 639-3 code or Glottocode; add one")
    language = resource.chosen(variety.get("iso639P3code") or f"mis-x-{variety['glottocode']}")
    if not row.get("form") or row["form"] in PLACEHOLDERS:
        raise LeftOut(NO_VALUE)
    form = row["form"].replace("_", " ")
    if is_transcribed and orthography(language).settled:
        language = canonical_tag(f"{with_script_of(language, 'a')}-fonipa")
    key = word_or_affix(with_script_of(language, form), form)
    yield facts.StatedUnit(key)
    for meaning in meanings:
        if meaning.get("concepticonReference"):
            concept = facts.OutsideId("concepticon", meaning["concepticonReference"])
            yield from (facts.Concept(concept, meaning.get("name") or label(key)), facts.StatedSense(key, concept))
        elif meaning.get("name"):
            yield facts.StatedNote(key, "gloss", meaning["name"])
