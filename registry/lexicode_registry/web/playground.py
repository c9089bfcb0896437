"""The playground: typed text as the tokens of a release."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import regex
from fastapi import APIRouter, Response

from lexicode import Token
from lexicode.errors import InputError
from lexicode.words.tags import resolve_language
from lexicode_registry import releases
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import ReadingView
from lexicode_registry.releases import Published
from lexicode_registry.service.cache import DEFAULT_PROFILE, PROFILES
from lexicode_registry.web.forms import Asked, Posted, PostedForm, about
from lexicode_registry.web.rendering import address
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()

MAX_TEXT = 5_000
# Proxies commonly refuse a longer address.
_MAX_ADDRESS = 8_000
_SAMPLE = "The bus, Bus and busses frobnicate.\nHọc sinh giỏi tiếng Việt. මම පොතක් ගත්තා."
# Scripts without spaces give no sign of where a word ends, so each of their characters is looked at by itself.
_WORD = regex.compile(
    r"(?V1)(?:\p{Lu}+\p{M}*)?[[\p{L}\p{M}\u200c\u200d]--[\p{Lu}\p{lb=SA}\p{lb=ID}\p{lb=CJ}]]+|\p{Lu}+"
)


class Missing(NamedTuple):
    """A word that has no token of its own."""

    text: str
    language: str
    tokens: range
    state: str = "No token of its own? Propose it"
    unit: ReadingView | None = None


@router.get("/playground")
def playground(visit: Visiting, form: Asked) -> Response:
    form.typed.setdefault("text", _SAMPLE)
    return _page(visit, form)


@router.post("/playground")
def playground_posted(visit: Visiting, form: Posted) -> Response:
    """Changes nothing. It is a POST so that long text fits; shorter text goes on to the address that shows it."""
    if not form["live"] and len(there := _address(form)) <= _MAX_ADDRESS:
        return see(there)
    return _page(visit, form)


def fallen_back(typed: str, tokens: Sequence[Token]) -> list[Missing]:
    ends = [token.end for token in tokens]
    missing = []
    for word in _WORD.finditer(typed):
        covering = range(bisect_right(ends, word.start()), bisect_right(ends, word.end() - 1) + 1)
        first = tokens[covering.start]
        if len(covering) > 1 or (first.kind == "group" and len(word[0]) > 1):
            missing.append(Missing(word[0], first.language or "", covering))
    return missing


def _address(form: PostedForm) -> str:
    """An empty text is said too, since no text at all stands for the sample."""
    query = address("/playground", **{name: form[name] for name in ("release", "profile", "language", "text")})
    return query if form["text"] else f"{query}{'&' if '?' in query else '?'}text="


def _page(visit: Visit, form: PostedForm) -> Response:
    form.typed["profile"] = form["profile"] or DEFAULT_PROFILE
    with visit.service.reading() as connection:
        published = releases.published(connection)
    shown = {}
    with form.checking("text"):
        if len(form["text"]) > MAX_TEXT:
            raise InputError(f"the playground takes {MAX_TEXT:,} characters; use `lexicode explain` for more")
        with about("profile"):
            if form["profile"] not in PROFILES:
                raise InputError(f"there is no such profile; choose one of {', '.join(PROFILES)}")
        with about("release"), visit.service.reading() as connection:
            release = releases.find(connection, form["release"].replace(" ", "+") or "latest")
        form.typed["release"] = release.version
        # The newest release is the default, and links from it lead to words that can be edited.
        visit.release = "" if release == published[0] else release.version
        shown = _encoded(visit, form, release, published[0]) | {"permalink": _address(form)}
    versions = [release.version for release in published]
    return visit.render("playground.html", form, profiles=PROFILES, versions=versions, limit=MAX_TEXT, **shown)


def _encoded(visit: Visit, form: PostedForm, release: Published, newest: Published) -> dict[str, Any]:
    tokenizer = visit.service.cache.tokenizer(release, form["profile"], newest)
    if tokenizer is None:
        return {"tokenizer": None}
    with about("language"):
        language = resolve_language(form["language"], tokenizer.languages, "this table") if form["language"] else None
        tokens = tokenizer.explain(form["text"], language)
    missing = fallen_back(form["text"], tokens)
    if "split" in PROFILES[form["profile"]]:
        missing = [word for word in missing if not _is_analysed([tokens[place] for place in word.tokens])]
    fragments = {place for word in missing for place in word.tokens}
    with visit.service.snapshot() as now:
        words = _with_states(now, list({word.text: word for word in missing}.values()), release, newest)
    return {
        "tokenizer": tokenizer,
        "tokens": tokens,
        "kinds": ["fragment" if place in fragments else token.kind for place, token in enumerate(tokens)],
        "defaults": {dimension.name: dimension.values[0] for dimension in tokenizer.dimensions},
        "missing": words,
    }


def _is_analysed(parts: Sequence[Token]) -> bool:
    kinds = {token.kind for token in parts}
    return "morpheme" in kinds and kinds <= {"lemma", "morpheme"}


def _with_states(now: Snapshot, words: list[Missing], release: Published, newest: Published) -> list[Missing]:
    """A word that someone has vouched for cannot be proposed again, so it is told where that word stands."""
    texts = [word.text for word in words]
    in_draft, in_newest, in_shown = (
        look_up(state, texts) for state in (now, now._replace(epoch=newest.epoch), now._replace(epoch=release.epoch))
    )
    stated = []
    for word, *readings in zip(words, in_draft, in_newest, in_shown, strict=True):
        accepted, released, shown = ({r.id: r for r in found if _is_vouched(r)} for found in readings)
        # The encoder's guess of an unknown word's language is weak, so a newer word of any language counts.
        states = {
            "Accepted, not yet released": [r for r in accepted.values() if r.id not in released],
            f"Added after this release, by {newest.version}": [r for r in released.values() if r.id not in shown],
            "In this release, but too rare for a row in this table": [
                r for r in shown.values() if r.language == word.language
            ],
        }
        stated.append(
            next((word._replace(state=state, unit=units[0]) for state, units in states.items() if units), word)
        )
    return stated


def _is_vouched(reading: ReadingView) -> bool:
    return reading.status == "active" and reading.kind not in ("group", "character")
