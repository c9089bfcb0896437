"""`cache`."""

import click

from lexicode.cli.options import json_option
from lexicode.cli.running import emit
from lexicode.pins import cache


@click.command("cache")
@click.option("--clear", is_flag=True, help="Delete all of it. What is needed again is then compiled or downloaded.")
@json_option
def cache_(clear: bool, as_json: bool) -> None:
    """Show where the cache is, and how much it holds."""
    contents = cache.contents()
    sizes = {kind: sum(path.stat().st_size for path in paths) for kind, paths in contents.items()}
    if clear:
        # A part belongs to a process that is writing now, or is deleted by the next one that does.
        for path in (path for paths in contents.values() for path in paths if path.suffix != ".part"):
            path.unlink(missing_ok=True)
    if as_json:
        held = {kind: {"files": len(contents[kind]), "bytes": size} for kind, size in sizes.items()}
        emit({"folder": str(cache.folder()), "cleared": clear, **held})
        return
    click.echo(f"{'Cleared' if clear else 'The cache is'} {cache.folder()}")
    for kind, size in sizes.items():
        if contents[kind]:
            click.echo(f"{kind:<13}{len(contents[kind]):>5,} files {size / 1e6:>9,.1f} MB")
    click.echo(f"{'in all':<24} {sum(sizes.values()) / 1e6:>9,.1f} MB")
