"""Changes as people fill them in, and back: each member of a change is one field of plain text."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from lexicode.formats.ids import format_id
from lexicode_registry.proposals.changes import Kind, Relation


class Field(NamedTuple):
    name: str
    label: str
    widget: str = "text"  # or language, paradigm, number, choice, reference, references, forms, rules, words
    hint: str = ""
    choices: tuple[str, ...] = ()
    folded: bool = False


class Operation(NamedTuple):
    label: str
    fields: tuple[Field, ...]


_NAMING = "An id such as L+20A3F1, a word such as en:bus, or #0 for the new word that is marked #0 above"
_UNIT = Field("unit", "Word", "reference", _NAMING)
_LANGUAGE = Field("language", "Language", "language", "Its tag, such as si")
_FEATURES = Field("features", "Features", hint="UniMorph, such as N;PL or V;PST; none for another spelling")
_ZIPF = Field("zipf", "Frequency", "number", "From 1, very rare, to 7, like “the”. Frequent words get a token first")
_PARADIGM = Field("paradigm", "Paradigm", "paradigm", "Gives the word its regular forms; Preview shows them")
_RELATION = Field(
    "relation", "Relation", "choice", "Whole to part, word to concept, class to member", get_args(Relation)
)
_TARGET = Field("target", "Target", "reference", _NAMING)

OPERATIONS = {
    "add_unit": Operation(
        "Add a word",
        (
            Field("text", "Spelling", hint="As a dictionary would list it"),
            _LANGUAGE,
            Field("gloss", "Meaning"),
            _ZIPF,
            Field("forms", "Other forms", "forms", "One a line, with its UniMorph features: buses = N;PL", folded=True),
            _PARADIGM._replace(folded=True),
            Field("kind", "Kind", "choice", "By default a lemma, or a phrase", ("", *get_args(Kind)), folded=True),
            Field(
                "homograph", "Homograph", "number", "2 for a distinct word with the spelling of another", folded=True
            ),
            Field("usage", "Usage", hint="Such as formal, slang or dated", folded=True),
            Field("citation", "Citation", hint="Where the word is attested", folded=True),
            Field("components", "Components", "references", f"One a line, in order. {_NAMING}", folded=True),
            Field("concepts", "Concepts", "references", "The ids of its meanings, one a line", folded=True),
        ),
    ),
    "add_form": Operation("Add a form", (_UNIT, Field("text", "Spelling"), _FEATURES, _ZIPF)),
    "set_frequency": Operation("Set the frequency", (_UNIT, _ZIPF)),
    "apply_paradigm": Operation("Apply a paradigm", (_UNIT, _PARADIGM)),
    "add_gloss": Operation(
        "Add a note",
        (_UNIT, Field("field", "Note", "choice", "", ("gloss", "usage", "citation")), Field("text", "Text")),
    ),
    "add_link": Operation("Add a link", (_UNIT, _RELATION, _TARGET, Field("rank", "Rank in a concept", "number"))),
    "withdraw_form": Operation(
        "Withdraw a form", (_UNIT, Field("text", "Spelling"), _FEATURES._replace(hint="None for every cell"))
    ),
    "withdraw_link": Operation("Withdraw a link", (_UNIT, _RELATION, _TARGET)),
    "deprecate": Operation("Deprecate", (_UNIT, Field("successors", "Successors", "references", "One a line, if any"))),
    "merge": Operation("Merge", (_UNIT, Field("into", "Into", "reference", "Takes over its spellings and concepts"))),
    "split": Operation("Split", (_UNIT, Field("into", "Into", "references", "Two or more, one a line"))),
    "add_language": Operation(
        "Add a language",
        (
            Field("tag", "Tag", hint="BCP 47, such as yo. The rest is filled in where you leave it out"),
            Field("name", "Name in English"),
            Field("scripts", "Scripts", "words", "ISO 15924 codes, such as Latn Arab"),
            Field("direction", "Direction", "choice", "", ("", "ltr", "rtl")),
        ),
    ),
    "add_paradigm": Operation(
        "Add a paradigm",
        (_LANGUAGE, Field("name", "Name"), Field("rules", "Rules", "rules", "One a line: N;PL = -y+ies, or N;PL = +s")),
    ),
    "add_value": Operation(
        "Add a modifier value",
        (
            _LANGUAGE,
            Field("dimension", "Dimension", hint="inflection, or feature for a new tag"),
            Field("value", "Value"),
        ),
    ),
}

_IDENTITY = re.compile(
    rf"(?P<language>[\w-]+):((?P<kind>{'|'.join(get_args(Kind))}):)?(?P<text>.+?)( \((?P<homograph>\d+)\))?"
)
_FORM = re.compile(r"(?P<text>.[^=]*?)( ?= ?(?P<features>[^@]*?))?( @ (?P<zipf>[\d.]+))?")
_RULE = re.compile(r"(?P<features>.*?)( ?= ?(-(?P<strip>[^+=]*))?\+?(?P<append>[^=]*))?")
_MAX_LINE = 1_000


def to_change(typed: Mapping[str, str]) -> dict[str, Any]:
    """What cannot be read is passed on as it is, for the change's model to name the fault."""
    fields = (field for field in OPERATIONS[typed["op"]].fields if typed.get(field.name, "").strip())
    return {"op": typed["op"]} | {field.name: _read(field.widget, typed[field.name]) for field in fields}


def to_fields(change: Mapping[str, Any]) -> dict[str, str]:
    fields = (field for field in OPERATIONS[change["op"]].fields if change.get(field.name) is not None)
    return {"op": change["op"]} | {field.name: _written(field.widget, change[field.name]) for field in fields}


def _read(widget: str, typed: str) -> object:
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    match widget:
        case "reference":
            return _parsed(_IDENTITY, typed.strip())
        case "references" | "forms" | "rules":
            pattern = {"references": _IDENTITY, "forms": _FORM, "rules": _RULE}[widget]
            return [_parsed(pattern, line) for line in lines]
        case "words":
            return typed.split()
        case "number":
            return typed.strip().replace(",", ".")
    return typed


def _parsed(pattern: re.Pattern[str], line: str) -> object:
    found = pattern.fullmatch(line) if len(line) <= _MAX_LINE else None
    return {name: value.strip() for name, value in found.groupdict().items() if value} if found else line


def _written(widget: str, value: Any) -> str:
    match widget:
        case "reference" if isinstance(value, dict):
            parts = value.get("language", "und"), value.get("kind"), value["text"]
            return ":".join(filter(None, parts)) + (f" ({value['homograph']})" if value.get("homograph", 1) > 1 else "")
        case "reference" if isinstance(value, int):
            return format_id(value)
        case "references":
            return "\n".join(_written("reference", reference) for reference in value)
        case "forms":
            signs = ("", "text"), (" = ", "features"), (" @ ", "zipf")
            return "\n".join("".join(f"{sign}{form[name]}" for sign, name in signs if form.get(name)) for form in value)
        case "rules":
            return "\n".join(f"{r['features']} = -{r.get('strip', '')}+{r.get('append', '')}" for r in value)
        case "words":
            return " ".join(value)
    return str(value)
