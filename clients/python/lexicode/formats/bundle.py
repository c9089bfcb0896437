"""The releases that come with the package: a folder each, named by its version."""

from pathlib import Path

from lexicode.errors import FormatError

FOLDER = Path(__file__).parents[1] / "releases"
LATEST = "latest"


def versions() -> list[str]:
    """Oldest first."""
    names = [manifest.parent.name for manifest in FOLDER.glob("*/manifest.json")]
    if not names:
        raise FormatError(f"there is no release in {FOLDER}; install lexicode again")
    return sorted(names, key=lambda name: [int(number) for number in name.split(".")])


def folder(version: str = LATEST) -> Path:
    return FOLDER / (versions()[-1] if version == LATEST else version)
