"""Language tags, and what subtags.tsv says of a language, so that a new one needs only its tag."""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import regex

from lexicode.formats.records import CODE, NO_LANGUAGE, Language
from lexicode_registry.catalogue.problems import Problem, quoted

MAX_TAG = 35

_TAG = regex.compile(
    r"(?P<language>[a-z]{2,3})(?:-(?P<extended>[a-z]{3}))?(?:-(?P<script>[a-z]{4}))?(?:-(?P<region>[a-z]{2}|[0-9]{3}))?"
    r"(?P<variants>(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*)"
    r"(?P<extensions>(?:-[a-wyz0-9](?:-[a-z0-9]{2,8})+)*(?:-x(?:-[a-z0-9]{1,8})+)?)"
)
# Whole tags from before BCP 47 had codes for these languages.
_GRANDFATHERED = {
    "art-lojban": "jbo",
    "cel-gaulish": "xtg",
    "el-polytoni": "el-polyton",
    "en-gb-oed": "en-gb-oxendict",
    "hy-arevela": "hy",
    "hy-arevmda": "hyw",
    "no-bok": "nb",
    "no-nyn": "nn",
    "sgn-us": "ase",
    "sv-aaland": "sv-ax",
    "zh-guoyu": "zh",
    "zh-hakka": "hak",
    "zh-min-nan": "nan",
    "zh-xiang": "hsn",
}
# ISO 15924 codes that no letter has, and the scripts that they stand for.
_WRITING_SYSTEMS = {
    "Hans": "Hani",
    "Hant": "Bopo Hani",
    "Hrkt": "Hira Kana",
    "Jpan": "Hani Hira Kana",
    "Kore": "Hang Hani",
}
_DOTTED_CAPITAL_I = ("tr", "az")


class _Subtag(NamedTuple):
    name: str = ""  # of an alias, its replacement
    detail: str = ""  # a language's default script, or "rtl" for a script


class _Parts(NamedTuple):
    language: str
    script: str
    region: str
    variants: tuple[str, ...]
    extensions: str

    def __str__(self) -> str:
        return "-".join(filter(None, (self.language, self.script, self.region, *self.variants))) + self.extensions


@cache
def _subtags() -> dict[str, dict[str, _Subtag]]:
    by_type: dict[str, dict[str, _Subtag]] = defaultdict(dict)
    for line in files(__package__).joinpath("subtags.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, subtag, *facts = line.split("\t")
            by_type[kind][subtag] = _Subtag(*facts)
    return by_type


def _about(kind: str, subtag: str) -> _Subtag:
    return _subtags()[kind].get(subtag, _Subtag())


def _parsed(written: str) -> _Parts:
    tag = written.strip().replace("_", "-").lower()
    found = _TAG.fullmatch(_GRANDFATHERED.get(tag, tag)) if len(tag) <= MAX_TAG and written.isascii() else None
    if found:
        language, region = found["extended"] or found["language"], (found["region"] or "").upper()
        variants = tuple(sorted(set(found["variants"].split("-")[1:])))
        script = (found["script"] or "").title()
        parts = _Parts(language, script, _about("alias", region).name or region, variants, found["extensions"])
        if replacement := _about("alias", language).name:
            usual = _parsed(replacement)
            return parts._replace(
                language=usual.language, script=script or usual.script, region=parts.region or usual.region
            )
        if language in _subtags()["language"] or (len(language) == 3 and language != NO_LANGUAGE) or tag == NO_LANGUAGE:
            return parts
    raise Problem("bad-language", f"{quoted(written)} is not a language tag; use BCP 47, such as si, deu or pt-BR")


@lru_cache(maxsize=4096)
def canonical_tag(tag: str) -> str:
    """The canonical BCP 47 tag: `sin`, `SI` and `si-Sinh` are all `si`."""
    parts = _parsed(tag)
    return str(parts._replace(script="") if parts.script == _about("language", parts.language).detail else parts)


@lru_cache(maxsize=4096)
def tidy_tag(tag: str) -> str:
    """Canonical but for a default script, which stays, as a registry may hold the language with it."""
    return str(_parsed(tag))


def tag_of(name_or_tag: str) -> str:
    """Read a language as people write it in a table: by its English name, or by its tag."""
    return _tags_by_name().get(name_or_tag.strip().casefold()) or tidy_tag(name_or_tag)


@cache
def _tags_by_name() -> dict[str, str]:
    # Names as short as `Ewe` or `Ga` would hide a tag.
    return {about.name.casefold(): tag for tag, about in _subtags()["language"].items() if len(about.name) > 3}


@lru_cache(maxsize=4096)
def describe(tag: str) -> Language:
    tag = canonical_tag(tag)
    if tag in (NO_LANGUAGE, CODE):
        return Language(tag, "Program code" if tag == CODE else "No language", "", "ltr", "default")
    parts = _parsed(tag)
    own = _about("language", parts.language)
    script = parts.script or _about("language", f"{parts.language}-{parts.region}").detail or own.detail
    scripts = _WRITING_SYSTEMS.get(script, script if script in _subtags()["script"] else "")
    details = (
        _about("script", parts.script).name or parts.script,
        _about("region", parts.region).name or parts.region,
        *parts.variants,
        parts.extensions.removeprefix("-x")[1:],
    )
    return Language(
        tag,
        (own.name or parts.language) + (f" ({', '.join(filter(None, details))})" if any(details) else ""),
        scripts,
        _about("script", script).detail or "ltr",
        "turkic" if parts.language in _DOTTED_CAPITAL_I else "default",
    )


@lru_cache(maxsize=4096)
def _letters_of(scripts: str) -> regex.Pattern[str] | None:
    try:
        return regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts.split())) if scripts else None
    except regex.error:
        return None


def in_own_script(tag: str, text: str) -> bool:
    """Whether any of the text is in a script of the language. True if its scripts are unknown."""
    letters = _letters_of(describe(tag).scripts)
    return letters is None or letters.search(text) is not None


@lru_cache(maxsize=1 << 14)
def script_of(letter: str) -> str:
    """Its ISO 15924 code; empty for a letter that scripts share, such as the ʻokina."""
    scripts = (script for script in _subtags()["script"] if not script.startswith("Z"))
    return next((script for script in scripts if (letters := _letters_of(script)) and letters.match(letter)), "")


def with_script_of(tag: str, text: str) -> str:
    """The tag for a spelling that may be a transcription: `ru` for `вода`, and `ru-Latn` for `voda`."""
    if in_own_script(tag, text):
        return tag
    script = next(filter(None, map(script_of, filter(str.isalpha, text))), "")
    return canonical_tag(str(_parsed(tag)._replace(script=script))) if script else tag


def lower(text: str, language: str) -> str:
    if language.partition("-")[0] in _DOTTED_CAPITAL_I:
        text = text.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı")
    return text.lower()
