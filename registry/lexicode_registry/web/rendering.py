"""Filling templates. Jinja escapes every value, and no template marks one as safe."""

import secrets
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
import regex
from fastapi import Request
from fastapi.responses import HTMLResponse

from lexicode.formats.ids import format_id
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.labels import in_words

_UNSEEN = regex.compile(r"(?V1)^ +| +$|[\p{Cc}\p{Cf}\p{Cs}\p{Z}--[ \u200c\u200d]]")
_SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def visible(text: str) -> str:
    """Show blanks at either end, and characters that have no shape or would reorder the page."""
    return _UNSEEN.sub(lambda found: "".join(_SIGNS.get(c, f"‹{ord(c):04X}›") for c in found[0]), text)


def address(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{quote(path, '/+')}?{given}".removesuffix("?")


def sentence(message: str) -> str:
    """A message that was written to follow `error: `, as it reads on a page."""
    return message[:1].upper() + message[1:].replace("`", "").removesuffix(".") + "."


def counted(number: int, thing: str, things: str = "") -> str:
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"


def share(part: int, whole: int) -> str:
    """Only none is 0%, and only all is 100%."""
    if not 0 < part < whole:
        return "100%" if part else "0%"
    return f"{min(99, max(1, round(100 * part / whole)))}%"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "visible": visible,
    "sentence": sentence,
    "counted": counted,
    "share": share,
    "in_words": in_words,
    "code": format_id,
    "thousands": "{:,}".format,
    "when": "{:%Y-%m-%d %H:%M %Z}".format,
}
_TEMPLATES.globals |= {"address": address, "new_key": secrets.token_urlsafe}


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    """There is no visit if the request was refused before its page was reached."""
    visit = request.scope.get("visit")
    shared = {
        "visit": visit,
        "account": visit and visit.account,
        "languages": visit.languages if visit else {},
        "link": visit.link if visit else address,
        "path": visit.path if visit else request.scope["path"],
        "origin": str(request.base_url).rstrip("/"),
    }
    page = _TEMPLATES.get_template(template).render(shared | context)
    return HTMLResponse(page, status, {"Cache-Control": "private, no-cache"})


def error_page(request: Request, title: str, refused: RefusalError) -> HTMLResponse:
    page = render(request, "error.html", refused.status, title=title, refused=refused, sent=request.method == "POST")
    page.headers.update(refused.headers)
    return page
