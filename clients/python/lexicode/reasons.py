"""Why a word has no token of its own in a table, and what would give it one."""

import re
import shlex
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexicode.compiler.characters import UNSPACED, Unicode
from lexicode.compiler.rules import RULES
from lexicode.compiler.usable import MAX_VARIANTS, Usable
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.encoder.tokens import Token
from lexicode.errors import InputError
from lexicode.formats.extension import MAX_SPELLING
from lexicode.formats.ids import format_id
from lexicode.formats.records import CODE, NO_LANGUAGE, Language, Link
from lexicode.formats.release import Release
from lexicode.formats.sections import MAX_PHRASE_CHUNKS, MAX_PIECE
from lexicode.formats.table import Table
from lexicode.upgrades import ReleaseLike, release_of
from lexicode.words.tags import resolve_language

_SHORTEN = "give its parts a token each instead"


class Reason(NamedTuple):
    """`code` is `token` if the word has one. Otherwise it is one of these:

    | code | the word |
    |---|---|
    | `long` | is past a limit of characters or chunks |
    | `digits` | has a longer number than the profile's `digits` allows |
    | `line-end`, `dot` | goes on past a line end, or past a dot that ends a token |
    | `unlisted` | is not in the release |
    | `language` | is of a language that the profile lacks |
    | `rare` | has a unit that won no row |
    | `form`, `inflection` | has a row, but the table had no room for this form or its inflection |
    | `case` | is listed in a case that no modifier turns into this one, as `GitHub` of `github` |
    | `full-stop` | is more often another word at the end of a sentence, as `no.` |
    | `split` | is given as its morphemes |
    | `deprecated`, `bound`, `variant` | is retired, occurs only inside words, or is past its cell's 64th spelling |
    | `unknown` | cannot be explained without the release |
    """

    code: str
    reason: str
    remedy: str = ""

    def __str__(self) -> str:
        return "; ".join(filter(None, self[1:]))


def why(tokenizer: Tokenizer, word: str, language: str | None = None, release: ReleaseLike = None) -> Reason:
    """`release` is the table's own. A bundled or downloaded one need not be named.

    Examples:
        >>> why(load(languages=["en"], size=8000), "zeppelins").code
        'rare'
    """
    if not isinstance(word, str) or not word:
        raise InputError(f"{word!r:.40} is no word; give some text")
    word, source = unicodedata.normalize("NFC", word.strip() or word), release_of(tokenizer, release)
    language = language and _tag(language, tokenizer, source)
    token = tokenizer.lookup(word, language if language in tokenizer.languages else None)
    if token and _is_own(token, language):
        return _has_token(word, token)
    if not token and (found := obstacle(tokenizer, word)):
        return found
    if source is None:
        return Reason("unknown", "the table's release is not at hand", "name its lock, or pass it as release=")
    listed = _first_listed(_Search(source, word), tokenizer, language)
    if listed:
        return _explained(listed, word, tokenizer, source)
    if token and token.kind != "fragment" and not token.language:
        return _has_token(word, token)
    return Reason(
        "unlisted",
        f"release {source.version} does not list {word!r}" + (f" in {language}" if language else ""),
        f"add it to this project with `lexicode fit --word {shlex.quote(word)}`, or for all with `lexicode propose`",
    )


def obstacle(tokenizer: Tokenizer, text: str) -> Reason | None:
    """What in a spelling keeps it from being one token, in any release, with the table's encoder and profile."""
    digits, chunks, encoder = tokenizer.profile.digits, tokenizer.chunks(text), tokenizer.metadata["encoder"]
    if len(text) > MAX_SPELLING:
        return Reason("long", f"it has {len(text):,} characters, and a token at most {MAX_SPELLING}", _SHORTEN)
    if len(chunks) > MAX_PHRASE_CHUNKS:
        reason = f"it has {len(chunks)} words, marks and changes of case, and a token at most {MAX_PHRASE_CHUNKS}"
        return Reason("long", reason, _SHORTEN)
    if re.search(f"[0-9]{{{digits + 1}}}", text):
        remedy = f"pin with `--digits {digits + 1}`" if digits < 3 else _SHORTEN
        return Reason("digits", f"a token of this table has at most {digits} digits in a row", remedy)
    if re.search("\n[^\n]" if encoder == 1 else "(?s)[\r\n].|.[\r\n]", text):
        return Reason("line-end", "no word goes past the end of a line", "remove the line break")
    if encoder == 1 and ". " in text:
        return Reason("dot", "encoder 1 matches nothing past a dot and a space", "pin release 2.0.0 or a later one")
    if encoder > 1 and any(len(chunk) > 1 and chunk[0] == "." for chunk in chunks[1:]):
        return Reason("dot", "a word ends at a dot that other marks follow", "drop the marks after the dot")
    return None


def _tag(given: str, tokenizer: Tokenizer, release: Release | None) -> str:
    held = (*tokenizer.languages, *(release.folders if release else ()))
    return resolve_language(given, held, "the table's release" if release else "this table")


def _is_own(token: Token, language: str | None) -> bool:
    """A group of letters, or another language's word, is one token without being this word."""
    return token.kind not in ("group", "fragment") and (not language or token.language in (language, None))


def _has_token(word: str, token: Token) -> Reason:
    unit = " ".join(filter(None, [token.language, token.kind, repr(token.label), format_id(token.unit_id)]))
    return Reason("token", f"{word!r} is one token, the {unit}")


class _Listed(NamedTuple):
    """A release's best reading of a word in one language."""

    language: str
    unit_id: int
    headword: str
    text: str
    inflection: str
    band: int
    flaw: str  # "" or why no table has it: deprecated, bound, variant, long or full-stop


class _Search:
    def __init__(self, release: Release, word: str) -> None:
        self.release, self._word, self._unicode = release, word, Unicode(release)
        self._turkic = {language.tag for language in release.read(Language) if language.casing == "turkic"}

    def in_language(self, tag: str, encoder: int) -> _Listed | None:
        listing, rules = Usable(self.release, tag, self._unicode, tag in self._turkic), RULES[encoder]
        if not len(found := listing.spelled_as(self._word)):
            return None
        readings = listing.readings(rules.cased_readings)
        usable = np.isin(readings.words, found)
        best = readings.words[usable][np.argsort(readings.ranks[usable])] if usable.any() else found
        texts = listing.texts[best].strings()
        text = self._word if self._word in texts else texts[0]
        spelling = best[texts.index(text)]
        shape = listing.shapes[spelling]
        flaws = {
            "deprecated": listing.retired[spelling],
            "bound": listing.bound[spelling],
            "variant": listing.variants[spelling] >= MAX_VARIANTS,
            "long": shape["marks"] & UNSPACED and shape["length"] > MAX_PIECE,
            "full-stop": rules.abbreviations and spelling in readings.words[listing.likely_full_stops(readings.words)],
        }
        if not (usable.any() or any(flaws.values())):
            return None  # a concept's or a class's label
        owner = listing.owners[[spelling]]
        return _Listed(
            tag,
            int(listing.ids[owner[0]]),
            listing.texts[owner].strings()[0],
            text,
            listing.inflection_names[listing.inflections[spelling]],
            int(listing.bands[spelling]),
            next((flaw for flaw, holds in flaws.items() if holds), ""),
        )


def _first_listed(search: _Search, tokenizer: Tokenizer, language: str | None) -> _Listed | None:
    """A usable reading in the earliest of the table's languages, else a flawed one, else another language's."""

    def readings(tags: list[str]) -> Iterator[_Listed]:
        return filter(None, (search.in_language(tag, tokenizer.metadata["encoder"]) for tag in tags))

    flawed = None
    for listed in readings([language] if language else [*tokenizer.languages, CODE]):
        if not listed.flaw:
            return listed
        flawed = flawed or listed
    others = [tag for tag in search.release.folders if tag not in (*tokenizer.languages, CODE, NO_LANGUAGE)]
    return flawed or next(readings([] if language else others), None)


def _explained(listed: _Listed, word: str, tokenizer: Tokenizer, release: Release) -> Reason:
    language, headword, table = listed.language, listed.headword, Table(tokenizer.path)
    include = f"pin with `--include {shlex.quote(word)}`"
    about = f"{word!r} is {'a form of ' * (listed.text != headword)}the {language} word {headword!r}"
    if language not in (*tokenizer.languages, CODE):
        languages = ",".join([*tokenizer.languages, language])
        return Reason("language", f"{about}, and the table lacks that language", f"pin with `--languages {languages}`")
    links = [link for link in release.read(Link, language) if link.unit == listed.unit_id]
    match listed.flaw:
        case "deprecated":
            heirs = ", ".join(format_id(link.target) for link in links if link.relation == "successor")
            remedy = f"propose it as a form of {heirs}, which succeeds it" if heirs else "add it with `lexicode fit`"
            return Reason("deprecated", f"{about}, which is deprecated", remedy)
        case "bound":
            return Reason("bound", f"{about}, listed only as a part of words", "propose it as a word of its own")
        case "variant":
            reason = f"{about}, past the {MAX_VARIANTS} spellings that a table has for one inflection"
            return Reason("variant", reason, "propose to withdraw a rarer spelling")
        case "long":
            return Reason("long", f"a token in a script without spaces has at most {MAX_PIECE} characters", _SHORTEN)
        case "full-stop":
            return Reason("full-stop", f"{about}, but is more often another word and a full stop", include)

    if tokenizer.profile.split == "morphemes" and any(link.relation == "component" for link in links):
        return Reason("split", f"{about}, and this table gives words as their morphemes", "pin with `--split words`")
    frequency = f"a Zipf frequency of {listed.band / 10}" if listed.band else "no frequency"
    forms = table["forms"]
    if listed.unit_id not in forms["unit"][forms["row"] < tokenizer.vocab_size] or tokenizer.profile.share == "surface":
        reason = f"{about}, and with {frequency} it wins none of the table's {tokenizer.vocab_size:,} rows"
        return Reason("rare", reason, f"{include}, a larger `--size` or fewer `--languages`")
    mends_all = RULES[tokenizer.metadata["encoder"]].whole_units
    if listed.text != word and tokenizer.lookup(listed.text, None if language == CODE else language):
        remedy = include if mends_all else f"propose {word!r} as a spelling, or pin release 2.0.0 and include it"
        return Reason("case", f"{about}, but no case modifier makes it of the listed {listed.text!r}", remedy)
    inflections = next(dimension.values for dimension in tokenizer.dimensions if dimension.name == "inflection")
    if listed.inflection and listed.inflection not in inflections:
        reason = f"{about}, but its inflection {listed.inflection} is too rare for the table"
        return Reason("inflection", reason, include if mends_all else "pin with fewer `--languages`")
    return Reason("form", f"{about}, which has a row, but with {frequency} it is not among the forms kept", include)
