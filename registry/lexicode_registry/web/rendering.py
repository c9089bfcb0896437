"""Filling templates. Jinja escapes every value, and no template marks one as safe."""

from typing import Any
from urllib.parse import urlencode

import jinja2
import regex
from fastapi import Request
from fastapi.responses import HTMLResponse

from lexicode.formats.ids import format_id
from lexicode_registry.support.refusals import RefusalError

_UNSEEN = regex.compile(r"(?V1)^ +| +$|[\p{Cc}\p{Cf}\p{Cs}\p{Z}--[ \u200c\u200d]]")
_SIGNS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def visible(text: str) -> str:
    """Show blanks at either end, and characters that have no shape or would reorder the page."""
    return _UNSEEN.sub(lambda found: "".join(_SIGNS.get(c, f"‹{ord(c):04X}›") for c in found[0]), text)


def link(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "visible": visible,
    "code": format_id,
    "thousands": "{:,}".format,
    "when": "{:%Y-%m-%d %H:%M %Z}".format,
}
_TEMPLATES.globals |= {"link": link}


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    visit = request.scope.get("visit")
    shared = {"account": visit and visit.account, "csrf": visit and visit.csrf, "languages": visit and visit.languages}
    page = _TEMPLATES.get_template(template).render(shared | context, path=request.scope["path"])
    return HTMLResponse(page, status, {"Cache-Control": "private, no-cache"})


def error_page(request: Request, title: str, refused: RefusalError) -> HTMLResponse:
    page = render(request, "error.html", refused.status, title=title, refused=refused)
    page.headers.update(refused.headers)
    return page
