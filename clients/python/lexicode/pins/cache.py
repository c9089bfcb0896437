"""Where compiled tables and downloaded releases are kept. Anything in the cache can be made again."""

import os
import sys
from _blake2 import blake2b  # hashlib's own, without the milliseconds that it spends loading OpenSSL
from pathlib import Path

from lexicode.formats import sealed
from lexicode.formats.lockfile import ExtensionPin, ReleasePin
from lexicode.formats.profile import Profile
from lexicode.formats.table import ENCODER_VERSION, FORMAT


def folder() -> Path:
    if chosen := os.environ.get("LEXICODE_CACHE"):
        return Path(chosen).expanduser().absolute()
    # Not platformdirs, whose import takes longer than opening a table and encoding with it.
    home = os.environ.get("XDG_CACHE_HOME", "")
    if not Path(home).is_absolute():
        home = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(home, "lexicode").expanduser()


def table_path(release: ReleasePin, profile: Profile, extension: ExtensionPin | None) -> Path:
    key = sealed.canonical([release.digest, profile.as_dict(), extension and extension.digest, ENCODER_VERSION, FORMAT])
    return folder() / "tables" / f"{blake2b(key, digest_size=16).hexdigest()}.lxc"


def copied_table_path(digest: str) -> Path:
    """For a table that came ready made, so that only its own digest is known."""
    return folder() / "tables" / f"{digest}.{FORMAT}.lxc"


def archive_path(digest: str) -> Path:
    return folder() / "releases" / f"{digest}.zip"
