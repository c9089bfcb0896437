"""Language tags: their canonical form, what is known of a language, and which held language a tag or a name finds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from lexicode.formats.records import CODE, NO_LANGUAGE, Language
from lexicode.words.problems import Problem, quoted

MAX_TAG = 35

_TAG = re.compile(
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
# Where the first is not held, its words are those of the second: a macrolanguage and its main member, or two names.
_MUTUAL = {"ak": "tw", "ay": "ayr", "din": "dik", "fil": "tl", "kok": "gom", "kr": "knc", "ku": "kmr"}
_STANDS_FOR = _MUTUAL | {two: one for one, two in _MUTUAL.items()} | {"ff": "fuv", "no": "nb", "quy": "qu"}
# Scripts in which a language's own words are written, beside its default one. Any other script is a transcription.
SECOND_SCRIPTS = {"sr": ("Latn",), "zh": ("Hans", "Hant", "Hani"), "yue": ("Hans", "Hant", "Hani"), "ko": ("Hang",)}
_UNLISTED_SPEAKERS = 100_000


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


def _rows(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def _subtags() -> dict[str, dict[str, _Subtag]]:
    by_type: dict[str, dict[str, _Subtag]] = defaultdict(dict)
    for kind, subtag, *facts in _rows("subtags.tsv"):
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
    """Read a language as people write it: by its tag, or by its name in English or in itself."""
    named = _tags_by_name().get(_plain(name_or_tag))
    if named and len(name_or_tag.strip()) > 3:  # a name as short as `Ga` must not hide a tag
        return named
    try:
        return tidy_tag(name_or_tag)
    except Problem:
        if named:
            return named
        raise


def _plain(name: str) -> str:
    """Without case, accents or stray blanks, so that `espanol` finds `español`."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", " ".join(name.casefold().split())))


@cache
def _tags_by_name() -> dict[str, str]:
    names = {_plain(name): tag for tag, (_, own) in _community().items() for name in own}
    return names | {_plain(about.name): tag for tag, about in _subtags()["language"].items() if about.name}


@cache
def _community() -> dict[str, tuple[int, list[str]]]:
    return {tag: (int(thousands) * 1000, names) for tag, thousands, *names in _rows("languages.tsv")}


def names(tag: str) -> list[str]:
    """A language's English name, and then its own and its other names."""
    return [describe(tag).name, *_community().get(tag, (0, []))[1]]


def speakers(tag: str) -> int:
    """Roughly how many people use a language. A variety, and a language that is not listed, count as small."""
    return _community().get(tag, (_UNLISTED_SPEAKERS, []))[0]


def known_scripts() -> Collection[str]:
    return _subtags()["script"].keys()


def with_script(tag: str, script: str) -> str:
    return canonical_tag(str(_parsed(tag)._replace(script=script)))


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


def identity(held: str) -> str:
    """What the tags of one language share. A held tag may be older than the rules: `grc-Grek` for `grc`."""
    with suppress(Problem):
        return canonical_tag(held)
    return held


def own_tag(written: str, held: Collection[str]) -> str:
    """The held tag of this very language or variety, else its canonical tag. For one who asks to add it as such."""
    if written in held:
        return written
    tidy = tag_of(written)
    tag = canonical_tag(tidy)
    found = next((exact for exact in (tidy, tag) if exact in held), None)
    return found or min((other for other in held if identity(other) == tag), default=tag)


def filing_tag(written: str, held: Collection[str]) -> str:
    """The tag under which new words of a language belong: the held one, else that of a language that is new.

    A region makes no language of its own unless it is held, but a transcription does.

    Examples:
        >>> [filing_tag(written, ["de", "ru", "si"]) for written in ("deu", "si_LK", "tpi_PG", "ru-Latn")]
        ['de', 'si', 'tpi', 'ru-Latn']
    """
    if written in held:
        return written
    tags = [own_tag(tag, held) for tag in _widening(tag_of(written))]
    return next((tag for tag in tags if tag in held), tags[2])


def _widening(tag: str) -> Iterator[str]:
    """A tag, then without its region, then without a second script too, and then as its kin."""
    parts = _parsed(tag)
    yield tag
    yield str(parts := parts._replace(region=""))
    yield str(parts._replace(script="") if parts.script in SECOND_SCRIPTS.get(parts.language, ()) else parts)
    if kin := _STANDS_FOR.get(parts.language):
        yield str(_parsed(canonical_tag(str(parts)))._replace(language=kin))


def find_language(written: object, held: Collection[str]) -> str | None:
    """The held language in which to read a text that has this tag or name, whatever its script or variety.

    Examples:
        >>> [find_language(tag, ["de", "nb", "sr", "zh"]) for tag in ("Deutsch", "no", "sr-Latn", "zho_Hant", "xx")]
        ['de', 'nb', 'sr', 'zh', None]
    """
    return _found(written, tuple(held)) if isinstance(written, str) else None


@lru_cache(maxsize=1024)
def _found(written: str, held: tuple[str, ...]) -> str | None:
    alike = [tag for tag in held if tag.lower() == written.strip().lower().replace("_", "-")]
    if alike:
        return written if written in alike else alike[0]
    with suppress(Problem):
        language = _parsed(tag_of(written)).language
        for tag in (filing_tag(written, held), filing_tag(language, held)):
            if tag in held:
                return tag
        return min((tag for tag in held if tag.partition("-")[0] == language), default=None)
    return None


def resolve_language(written: object, held: Collection[str], holder: str) -> str:
    """As `find_language`, but a language that `holder` lacks is an error, which names the nearest few."""
    if found := find_language(written, held):
        return found
    from difflib import SequenceMatcher

    def likeness(tag: str) -> tuple[float, int]:
        sought = _plain(str(written)[:60])
        return max(SequenceMatcher(None, sought, _plain(name)).ratio() for name in (tag, *_names(tag))), speakers(tag)

    nearest = sorted(set(held) - {NO_LANGUAGE, CODE}, key=likeness, reverse=True)[:4]
    offered = ", ".join(f"{tag} ({name})" for tag in nearest for name in _names(tag)[:1] or [tag]) or "none"
    raise Problem("unknown-language", f"{holder} has no language {quoted(written)}; the nearest are {offered}")


def _names(held: str) -> list[str]:
    with suppress(Problem):
        return names(held)
    return []
