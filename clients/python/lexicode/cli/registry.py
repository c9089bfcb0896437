"""Commands that ask a registry over HTTP: `search`, `show`, `propose` and `review`."""

import json
from itertools import islice
from typing import Any

import click

from lexicode.cli.options import refuse_options
from lexicode.cli.proposing import propose
from lexicode.cli.remote import connected, outcome, say
from lexicode.cli.running import emit
from lexicode.registry_client import RegistryClient

_release_option = click.option("--release", metavar="VERSION", help="Read this release.  [default: the draft]")
_limit_option = click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="Most lines.")
_reason_option = click.option("--reason", default="", help="Shown with the decision.")
_number_argument = click.argument("number", type=click.IntRange(1))

_RELATED = ("components", "concepts", "equivalents", "classes", "members", "successors", "predecessors")


@click.command()
@click.argument("query", nargs=-1)
@click.option("--match", type=click.Choice(["exact", "prefix", "near"]), help="[default: prefix, else near]")
@click.option("--kind", help="Such as lemma, phrase or concept.")
@click.option("--language", "-l", metavar="TAG")
@click.option("--status", type=click.Choice(["active", "provisional", "deprecated"]))
@_release_option
@_limit_option
@connected
def search(client: RegistryClient, query: tuple[str, ...], limit: int, as_json: bool, **filters: str | None) -> None:
    """Find a registry's units, with or without accents or in Latin letters."""
    if not query:
        refuse_options("without a QUERY", "match")
    found = list(islice(client.search(" ".join(query), **filters), limit))
    if as_json:
        emit(found)
    else:
        for unit in found:
            say(unit["code"], unit["text"], unit["kind"], unit["language"], unit["status"], unit["gloss"])


@click.command()
@click.argument("unit_id", metavar="ID")
@_release_option
@connected
def show(client: RegistryClient, unit_id: str, release: str | None, as_json: bool) -> None:
    """Show a registry's unit, with its forms, links, sources and history."""
    unit = client.unit(unit_id, release=release)
    if as_json:
        emit(unit)
        return
    say(unit["code"], unit["text"], unit["kind"], unit["language"], unit["status"], unit["gloss"])
    for form in unit["forms"]:
        say("forms", form["text"], form["features"])
    for relation in _RELATED:
        for other in unit[relation]:
            say(relation, other["text"], other["language"], other["code"])
    for source in unit["sources"]:
        say("sources", source["name"], source["license"])
    for event in unit["history"]:
        say("history", event["release"] or "draft", "; ".join(event["changes"]))


@click.group()
def review() -> None:
    """Read, discuss and decide a registry's proposals. The token is read from LEXICODE_TOKEN."""


@review.command("list")
@click.option("--status", type=click.Choice(["open", "accepted", "rejected", "withdrawn", "all"]), default="open")
@click.option("--author")
@_limit_option
@connected
def list_proposals(client: RegistryClient, status: str, author: str | None, limit: int, as_json: bool) -> None:
    """The open proposals, or others, newest first."""
    found = list(islice(client.proposals(status=None if status == "all" else status, author=author), limit))
    if as_json:
        emit(found)
    else:
        for proposal in found:
            say(proposal["id"], proposal["status"], proposal["author"], proposal["title"])


@review.command("show")
@_number_argument
@connected
def show_proposal(client: RegistryClient, number: int, as_json: bool) -> None:
    """One proposal, with its changes, warnings and comments."""
    proposal = client.proposal(number)
    if as_json:
        emit(proposal)
        return
    say(proposal["id"], proposal["status"], proposal["author"], proposal["title"], f"revision {proposal['revision']}")
    for name in ("description", "source", "decided_by", "reason"):
        if proposal[name]:
            say(name, proposal[name])
    for place, change in enumerate(proposal["changes"]):
        say(f"#{place}", json.dumps(change, ensure_ascii=False))
    for warning in proposal["warnings"]:
        say("warning", warning["pointer"], warning["message"])
    for said in proposal["comments"]:
        say("comment", said["author"], said["text"])


@review.command()
@_number_argument
@click.argument("text")
@connected
def comment(client: RegistryClient, number: int, text: str, as_json: bool) -> None:
    """Comment on a proposal."""
    made = client.comment(number, text)
    emit(made) if as_json else say(f"Commented on proposal {number}.")


@review.command()
@_number_argument
@_reason_option
@click.option("--revision", type=int, help="Refuse if it has been amended since this revision.")
@click.option("--without", metavar="N", type=click.IntRange(0), multiple=True, help="Leave change #N out. Repeatable.")
@connected
def accept(client: RegistryClient, number: int, as_json: bool, **decision: Any) -> None:
    """Accept a proposal, which mints its ids."""
    outcome(client.accept(number, **decision), as_json)


@review.command()
@_number_argument
@_reason_option
@connected
def revert(client: RegistryClient, number: int, reason: str, as_json: bool) -> None:
    """Propose the reverse of an accepted proposal."""
    outcome(client.revert(number, reason=reason), as_json)


@review.command()
@_number_argument
@_reason_option
@connected
def reject(client: RegistryClient, number: int, reason: str, as_json: bool) -> None:
    """Reject a proposal."""
    outcome(client.reject(number, reason=reason), as_json)


@review.command()
@_number_argument
@connected
def withdraw(client: RegistryClient, number: int, as_json: bool) -> None:
    """Withdraw a proposal of your own."""
    outcome(client.withdraw(number), as_json)


@review.command()
@click.argument("version", required=False)
@connected
def release(client: RegistryClient, version: str | None, as_json: bool) -> None:
    """Cut a release of all that has been accepted: VERSION, or the next one. Needs an admin's token."""
    made = client.cut_release(version)
    emit(made) if as_json else say(f"Released {made['version']}.")


COMMANDS = (search, show, propose, review)
