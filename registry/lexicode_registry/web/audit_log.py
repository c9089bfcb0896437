"""The audit log in words."""

from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from lexicode.formats.ids import format_id
from lexicode_registry.proposals import triage
from lexicode_registry.support.paging import DEFAULT_LIMIT
from lexicode_registry.web.forms import Asked
from lexicode_registry.web.rendering import address, counted
from lexicode_registry.web.visits import Visiting

router = APIRouter()

_ACTIONS = {
    "proposal.file": "proposed",
    "proposal.amend": "amended",
    "proposal.comment": "commented on",
    "proposal.accept": "accepted",
    "proposal.reject": "rejected",
    "proposal.withdraw": "withdrew",
    "release.cut": "cut",
    "release.load": "loaded",
    "import": "imported",
    "token.issue": "issued a token to",
    "token.revoke": "revoked a token of",
    "session.open": "signed in",
    "session.close": "signed out",
    "registry.root": "made this registry the root",
    "registry.restore": "restored a backup",
}
_SHOWN_UNITS = 12


class LogLine(NamedTuple):
    row: Any
    verb: str
    subject: str
    target: str  # the subject's page, if it has one
    details: list[str]
    units: list[str]


@router.get("/audit")
def audit_page(visit: Visiting, form: Asked) -> Response:
    shown = {}
    with form.checking(), visit.service.reading() as connection:
        found = triage.log(connection, form.read(triage.LogSelection), form["after"], DEFAULT_LIMIT)
        shown = {"found": found, "entries": list(map(_entry, found.items))}
    return visit.render("audit.html", form, actions=_ACTIONS, **shown)


def _entry(row: Any) -> LogLine:
    kind, _, name = row.subject.partition("/")
    subject, target = {
        "proposal": (f"#{name} {row.title}", f"/proposals/{name}"),
        "release": (f"release {name}", address("/languages", release=name)),
        "account": (name, address("/proposals", author=name, status="all")),
    }.get(kind, (row.subject.replace("/", " "), ""))
    if row.action.startswith(("session.", "registry.")):
        subject = target = ""
    units = list(dict.fromkeys(format_id(unit) for unit in row.detail.get("units", ()) if unit is not None))
    details = [told for name, value in row.detail.items() if (told := _detail(name, value))]
    if len(units) > _SHOWN_UNITS:
        details.append(f"{counted(len(units), 'unit')}, starting with")
    return LogLine(row, _ACTIONS.get(row.action, row.action), subject, target, details, units[:_SHOWN_UNITS])


def _detail(name: str, value: Any) -> str:
    match name:
        case "units" | "comment":
            return ""
        case "own_proposal":
            return "their own proposal" if value else ""
        case "replaced":
            return f"in place of {counted(len(value), 'change')}"
        case "left_out":
            return f"without {counted(len(value), 'change')}"
        case "changes":
            return counted(value, "change")
        case "digest":
            return f"digest {value[:12]}"
    if isinstance(value, dict):
        value = [f"{total} {what}" for what, total in value.items()]
    return (
        f"{name.replace('_', ' ')} {', '.join(map(str, value)) if isinstance(value, list) else value}"[:200]
        if value
        else ""
    )
