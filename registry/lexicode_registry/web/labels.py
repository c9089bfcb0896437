"""Inflections in words: `N;GEN;PL` is "noun genitive plural"."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from lexicode.words.features import OWN

_LABELS = tomllib.loads(files(__package__).joinpath("labels.toml").read_text("utf-8"))
FEATURES: dict[str, str] = _LABELS["features"]
_BY_LANGUAGE: dict[str, list[str]] = _LABELS["own"]

_MAX_BUNDLE = 200
_REWRITE = re.compile(r"-(?P<strip>[^+]*)\+(?P<append>.*)")
_NUMBERED = re.compile(r"(?P<series>LGSPEC|BANTU|NAKH)(?P<number>\d{1,2})")
# A possessor or an argument: `PSS3SM`, `ARGAC1P`.
_PARTICIPANT = re.compile(r"(?P<role>PSS|ARG(NO|AC|AB|ER|DA|BE))(?P<person>[1-5])(?P<letters>[SDP]?[MFIE]?)")
_LAYER = re.compile(r"(?P<head>[^()]+)\((?P<inner>.*)\)")
_OUTER_COMMA = re.compile(r",(?![^()]*\))")
_ROLES = {"PSS": "owner", "ARGNO": "subject", "ARGAC": "object", "ARGAB": "absolutive", "ARGER": "ergative"}
_ROLES |= {"ARGDA": "indirect object", "ARGBE": "beneficiary"}
_LETTERS = {"S": "SG", "D": "DU", "P": "PL", "M": "MASC", "F": "FEM", "I": "INCL", "E": "EXCL"}


@lru_cache(maxsize=1 << 14)
def in_words(inflection: str, language: str = "") -> str:
    if not inflection:
        return "another spelling"
    if rewrite := _REWRITE.fullmatch(inflection):
        strip, append = rewrite.groups()
        if strip:
            return f"-{append} in place of -{strip}" if append else f"without -{strip}"
        return f"with -{append}"
    tags = inflection[:_MAX_BUNDLE].split(";")
    # A bundle has "participle past", where people say "past participle".
    return " ".join(_feature(tag, language) for tag in sorted(tags, key=lambda tag: tag.startswith("V.")))


def _feature(tag: str, language: str) -> str:
    if tag in FEATURES:
        return FEATURES[tag]
    if layer := _LAYER.fullmatch(tag):
        inner = " ".join(_feature(part, language) for part in _OUTER_COMMA.split(layer["inner"]))
        return f"({_ROLES.get(layer['head']) or _feature(layer['head'], language)}: {inner})"
    for sign, word in (("/", " or "), ("+", " and ")):
        if sign in tag:
            return word.join(_feature(part, language) for part in tag.split(sign))
    if who := _PARTICIPANT.fullmatch(tag):
        tags = who["person"], *(_LETTERS[letter] for letter in who["letters"])
        return f"({_ROLES[who['role']]}: {' '.join(FEATURES.get(part, part) for part in tags)})"
    if numbered := _NUMBERED.fullmatch(tag):
        number = int(numbered["number"])
        if numbered["series"] != "LGSPEC":
            return f"class {number}"
        return dict(enumerate(_BY_LANGUAGE.get(language, ()), 1)).get(number) or f"special form {number}"
    return tag.removeprefix(OWN).replace("_", " ").lower() if tag.startswith(OWN) else tag
