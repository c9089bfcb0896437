"""The playground: typed text as the tokens of the newest release."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import regex
from fastapi import APIRouter, Response

from lexicode import Token
from lexicode.errors import InputError
from lexicode_registry import releases
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.views import Reading
from lexicode_registry.service.tokenizers import PROFILES
from lexicode_registry.web.visits import Posted, Visit, Visiting, text

router = APIRouter()

MAX_TEXT = 5_000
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


@router.get("/playground")
def playground(visit: Visiting, text: str = _SAMPLE, profile: str = "words", language: str = "") -> Response:
    return _page(visit, text, profile, language)


@router.post("/playground")
def playground_posted(visit: Visiting, form: Posted) -> Response:
    """Changes nothing. It is a POST so that long text fits, and stays out of proxies' logs."""
    return _page(visit, text(form, "text"), text(form, "profile") or "words", text(form, "language"))


def fallen_back(typed: str, tokens: Sequence[Token]) -> list[Missing]:
    ends = [token.end for token in tokens]
    missing = []
    for word in _WORD.finditer(typed):
        covering = range(bisect_right(ends, word.start()), bisect_right(ends, word.end() - 1) + 1)
        first = tokens[covering.start]
        if len(covering) > 1 or (first.kind == "group" and len(word[0]) > 1):
            missing.append(Missing(word[0], first.language or "", covering))
    return missing


def _vouched(readings: Sequence[Reading], language: str) -> Reading | None:
    """The unit of a word that lacks only a row, so that proposing it again would be refused."""
    return next((found for found in readings if (found.status, found.language) == ("active", language)), None)


def _page(visit: Visit, typed: str, profile: str, language: str) -> Response:
    if len(typed) > MAX_TEXT:
        raise InputError(f"the playground takes {MAX_TEXT:,} characters; use `lexicode explain` for more")
    if profile not in PROFILES:
        raise InputError(f"the playground has no such profile; choose one of {', '.join(PROFILES)}")
    with visit.service.reading() as connection:
        release = releases.find(connection, "latest")
    tokenizer = visit.service.tables.get(release, profile)
    tokens = tokenizer.explain(typed, optional_tag(language)) if tokenizer else []
    missing = fallen_back(typed, tokens) if tokenizer else []
    words = list({word.text: word for word in missing}.values())
    with visit.service.snapshot() as snapshot:
        readings = look_up(snapshot, [word.text for word in words])
    return visit.render(
        "playground.html",
        asked={"text": typed, "profile": profile, "language": language},
        profiles=PROFILES,
        limit=MAX_TEXT,
        release=release,
        tokenizer=tokenizer,
        tokens=tokens,
        defaults={dimension.name: dimension.values[0] for dimension in tokenizer.dimensions} if tokenizer else {},
        missing=[(word, _vouched(found, word.language)) for word, found in zip(words, readings, strict=True)],
        fallback={place for word in missing for place in word.tokens},
    )
