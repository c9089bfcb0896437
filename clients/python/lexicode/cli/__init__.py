"""The `lexicode` command."""

from importlib import import_module

import click

from lexicode.cli.running import run

# A module is imported only when one of its commands runs.
_MODULES = {
    "pinning": ("pin", "compile", "verify", "cache"),
    "words": ("lookup", "analyze", "dictionary"),
    "tokens": ("explain", "why"),
    "streams": ("encode", "decode"),
    "fit": ("fit",),
    "stock": ("adapt", "export", "vocabulary", "gguf"),
    "corpus": ("corpus",),
    "evaluate": ("eval",),
    "diff": ("diff",),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*(name for names in _MODULES.values() for name in names), *_defined_in("registry")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in _MODULES.items() if cmd_name in names), "registry")
        return _defined_in(module).get(cmd_name)


def _defined_in(name: str) -> dict[str, click.Command]:
    members = vars(import_module(f"{__name__}.{name}"))
    found = members.get("COMMANDS", members.values())
    return {command.name: command for command in found if isinstance(command, click.Command) and command.name}


@click.group("lexicode", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lexicode")
def lexicode() -> None:
    """Unicode for words: text as permanent unit ids plus modifiers.

    Commands use the nearest lexicode.lock, else the newest bundled release with the default profile.
    """


def main() -> None:
    run(lexicode)
