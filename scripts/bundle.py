"""Bundle a newly built release: `python scripts/bundle.py FOLDER`.

The new release is copied whole into the package, and the older ones are rewritten as what differs from it, so that the
wheel stays small. Each is read back and checked against its digest before anything is replaced. The new release's
default table is packed beside them, so that a first `load()` compiles nothing.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lexicode.cli.running import run
from lexicode.compiler import compile_table
from lexicode.errors import InputError
from lexicode.formats import bundle, packed_table
from lexicode.formats.lockfile import ReleasePin
from lexicode.formats.profile import Profile
from lexicode.formats.release import MANIFEST, Release, write_folder
from lexicode.formats.table import Table
from lexicode.pins import cache
from lexicode.pins.building import packed_path


def _order(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _pack_default_table(release: Release, into: Path, scratch: Path) -> None:
    profile = Profile.for_encoder(release.encoder)
    compile_table(release, profile, scratch, encoder=release.encoder)
    cached = cache.table_path(ReleasePin(release.version, release.digest, None, release.encoder), profile, None)
    packed_table.pack(Table(scratch), packed_path(into, cached))


@click.command()
@click.argument("built", metavar="FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option("--into", type=click.Path(file_okay=False, path_type=Path), default=bundle.FOLDER, help="The bundle.")
@click.option("--whole", metavar="VERSION", multiple=True, help="Leave this whole release as it is. Repeatable.")
def main(built: Path, into: Path, whole: tuple[str, ...]) -> None:
    """Add the release in FOLDER to the bundle, or replace the bundled one of its version."""
    new, into = Release(built), into.resolve()
    held = {manifest.parent.name: Release(manifest.parent) for manifest in into.glob(f"*/{MANIFEST}")}
    if not new.version.replace(".", "").isdecimal() or any(_order(version) > _order(new.version) for version in held):
        raise InputError(f"{new.version} cannot be the newest bundled release; build one above {', '.join(held)}")
    if wrong := [version for version in whole if version not in held or held[version].is_partial]:
        raise InputError(f"the bundle does not hold {wrong[0]} whole; leave it out of --whole")
    with TemporaryDirectory(prefix=".bundling-", dir=into.parent) as scratch:
        fresh = Path(scratch, "fresh")
        write_folder(fresh / new.version, new.whole_files())
        for version in sorted(held.keys() - {new.version, *whole}):
            write_folder(fresh / version, held[version].files_beside(Release(fresh / new.version)))
        for version in whole:
            shutil.copytree(into / version, fresh / version)
        for folder in sorted(fresh.iterdir()):
            Release(folder).verify()
        _pack_default_table(Release(fresh / new.version), fresh, Path(scratch, "default.lxc"))
        into.rename(Path(scratch, "replaced"))
        fresh.rename(into)
    for folder in sorted(filter(Path.is_dir, into.iterdir())):
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        click.echo(f"{folder.name}  {size / 1e6:.1f} MB  {'partial' if Release(folder).is_partial else 'whole'}")


if __name__ == "__main__":
    run(main)
