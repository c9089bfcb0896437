"""`lexicode-registry token`."""

from pathlib import Path

import click

from lexicode.cli.options import refuse_options
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.people import accounts


@click.command()
@click.argument("name", required=False)
@click.option("--role", type=click.Choice(accounts.ROLES), help="What the token allows.")
@click.option("--revoke", is_flag=True, help="Revoke NAME's tokens: all of them, or those of --role.")
@click.option("--list", "listing", is_flag=True, help="Show who has tokens.")
@data_dir_option
def token(name: str | None, role: str | None, revoke: bool, listing: bool, data_dir: Path | None) -> None:
    """Print a new bearer token for the account NAME. It cannot be shown again."""
    if not listing and not (name and (role or revoke)):
        raise click.UsageError("give NAME and --role, or NAME and --revoke, or --list")
    if listing:
        refuse_options("with --list", "name", "role", "revoke")
    creates = not listing and not revoke
    with open_registry(data_dir, seed=False, create=creates) as registry, registry.engine.begin() as connection:
        if listing or not name:
            answer = "\n".join(map(_line, accounts.issued_tokens(connection)))
        elif revoke or not role:
            answer = f"Revoked {accounts.revoke_tokens(connection, name, role)} of {name}'s tokens."
        else:
            answer = accounts.issue_token(connection, name, role)
    click.echo(answer)


def _line(issued: accounts.Issued) -> str:
    state = f"revoked {issued.revoked:%Y-%m-%d}" if issued.revoked else "valid"
    return f"{issued.account}\t{issued.role}\t{issued.created:%Y-%m-%d}\t{state}"
