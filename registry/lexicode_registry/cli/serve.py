"""`lexicode-registry serve`."""

import shlex
import signal
import sys
from pathlib import Path

import click

from lexicode_registry.admin.startup import newer_bundled, open_registry
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.people import accounts
from lexicode_registry.service import limits
from lexicode_registry.store.database import is_root


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--root", is_flag=True, help="Mint standard ids. Only one registry may; every other is a mirror.")
@click.option("--workers", type=click.IntRange(1, 64), default=1, help="Processes that answer requests.")
@click.option(
    "--request-limit",
    type=click.IntRange(0),
    default=limits.REQUESTS_A_MINUTE,
    help="Requests a minute from one address, in each worker; 0 for no limit.",
)
@click.option(
    "--write-limit",
    type=click.IntRange(0),
    default=limits.WRITES_A_MINUTE,
    help="Writes a minute by one account, in each worker; 0 for no limit.",
)
@click.option("--log-level", type=click.Choice(["info", "error"]), default="info", help="`info` logs each request.")
@data_dir_option
def serve(
    port: int,
    host: str,
    root: bool,
    workers: int,
    request_limit: int,
    write_limit: int,
    log_level: str,
    data_dir: Path | None,
) -> None:
    """Migrate the database, load the bundled releases if it is empty, and serve the API and the web site."""
    from lexicode_registry.server.process import Listener, Worker, run

    # Leaving by an exception lets the private Postgres stop too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    listener = Listener(host, port)
    with listener.socket, open_registry(data_dir, root=root) as registry:
        with registry.reading() as connection:
            role = "the root registry" if is_root(connection) else "a mirror"
            has_tokens = any(not token.revoked for token in accounts.issued_tokens(connection))
            newer = newer_bundled(connection)
        click.echo(f"Serving {role} at {listener.open()}")
        where = f" --data-dir {shlex.quote(str(data_dir))}" if data_dir else ""
        if not has_tokens:
            click.echo(f"Nobody can write yet. Make a token with: lexicode-registry token NAME --role admin{where}")
        if newer:
            click.echo(f"Release {newer[-1]} is bundled. Take it up with: lexicode-registry load {newer[-1]}{where}")
        worker = Worker(registry.url, request_limit, write_limit, registry if workers == 1 else None)
        run(listener, worker, workers, log_level)
