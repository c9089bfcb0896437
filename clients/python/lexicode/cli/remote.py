"""What the commands that ask a registry share: their connection, and how they print what others wrote."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from lexicode.cli import options
from lexicode.cli.display import readable
from lexicode.cli.running import emit
from lexicode.formats.ids import format_id
from lexicode.registry_client import Json, RegistryClient


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its client as the first argument. The token is no option, so that `ps` never shows it."""

    @click.option(
        "--registry",
        metavar="URL",
        envvar="LEXICODE_REGISTRY",
        show_envvar=True,
        default="http://127.0.0.1:8000",
        show_default=True,
    )
    @options.json_option
    @wraps(command)
    def connecting(registry: str, **arguments: Any) -> None:
        with RegistryClient(registry, os.environ.get("LEXICODE_TOKEN")) as client:
            command(client, **arguments)

    return connecting


def plain(value: object) -> str:
    """Others' text on one line, and unable to steer the terminal."""
    return " ".join(map(readable, str(value).split(" ")))


def say(*cells: object) -> None:
    click.echo("\t".join(map(plain, cells)).rstrip("\t").encode())


def warn(message: str) -> None:
    click.echo(f"warning: {plain(message)}", err=True)


def outcome(proposal: Json, as_json: bool) -> None:
    if as_json:
        emit(proposal)
        return
    say(f"Proposal {proposal['id']} is {proposal['status']}.")
    for change, unit in zip(proposal["changes"], proposal["units"], strict=False):
        if change["op"] == "add_unit" and unit is not None:
            say(format_id(unit), change["text"])
