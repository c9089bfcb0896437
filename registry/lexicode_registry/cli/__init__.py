"""The `lexicode-registry` command. The base install has it too, so nothing of the registry is imported up front."""

import signal
import sys
from importlib import import_module
from typing import Any

import click

from lexicode.cli.running import run
from lexicode.errors import RegistryError

_COMMANDS = {
    "serve": ("serve", "serve"),
    "token": ("token", "token"),
    "import": ("importing", "import_"),
    "export": ("releasing", "export"),
    "release": ("releasing", "release"),
    "load": ("releasing", "load"),
    "sync": ("releasing", "sync"),
    "backup": ("backups", "backup"),
    "restore": ("backups", "restore"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name]
        try:
            command: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        except ModuleNotFoundError as error:
            raise RegistryError(f"the registry needs {error.name}; run pip install 'lexicode[registry]'") from error
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Without the module, no command has run, so the error is not the database's.
            database = sys.modules.get("lexicode_registry.store.database")
            if database and (explained := database.explain(error)):
                raise explained from error
            raise


@click.group("lexicode-registry", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lexicode")
def lexicode_registry() -> None:
    """Run and administer a registry, on the Postgres at DATABASE_URL or else on a private one."""


def main() -> None:
    # Unwinding rolls back what is unfinished, and stops the private Postgres.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    run(lexicode_registry)
