"""What every form that sends a proposal has: a title, a word to the reviewer, and a source."""

from collections.abc import Sequence

from sqlalchemy import Connection

from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import review
from lexicode_registry.proposals.changes import Change, Draft, NewSource
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import Finding
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Form, about


def heading_fields(held: ProposalView) -> dict[str, str]:
    """An automatic title is left out, so that it is made again."""
    source = dict(held.source) if isinstance(held.source, NewSource) else {"name": held.source or ""}
    title = "" if held.automatic_title else held.title
    return {"title": title, "description": held.description} | {f"source.{k}": v for k, v in source.items()}


def heading_field(finding: Finding) -> str:
    if finding.pointer.startswith("/source"):
        return "source.license" if finding.code == "bad-source" and "licence" in finding.message else "source.name"
    return ""


def proposal(snapshot: Snapshot, form: Form, changes: Sequence[Change]) -> Draft:
    title = form["title"].strip() or lines.title(lines.of_plan(validate(snapshot, changes), changes))
    return Draft(title=title, description=form["description"], source=_source(form), changes=list(changes))


def file(connection: Connection, account: Account, form: Form, changes: Sequence[Change], key: str) -> int:
    draft = proposal(Snapshot(connection), form, changes)
    return review.file(connection, account, draft, key, automatic_title=not form["title"].strip()).id


def amend(connection: Connection, account: Account, form: Form, changes: Sequence[Change], number: int) -> int:
    """Only over the revision that the form was filled from, unless its sender has chosen to replace a newer one."""
    draft, revision = proposal(Snapshot(connection), form, changes), form.number("replace") or form.number("revision")
    return review.amend(connection, account, number, draft, revision, automatic_title=not form["title"].strip()).id


def _source(form: Form) -> str | NewSource | None:
    given = {name: typed for name in NewSource.model_fields if (typed := form[f"source.{name}"].strip())}
    if given.keys() <= {"name"}:
        return given.get("name")
    with about("source"):
        return NewSource.model_validate(given)
