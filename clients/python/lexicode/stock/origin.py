"""What a vocabulary is made from: a release, the languages with their weights, and a project's extension."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lexicode.compiler.languages import ONE, Languages
from lexicode.formats import bundle, lockfile
from lexicode.formats.extension import Extension
from lexicode.formats.lockfile import Lock
from lexicode.formats.profile import Profile
from lexicode.formats.release import Release
from lexicode.pins import building, loading, releases
from lexicode.support.files import PathLike, checked_path
from lexicode.words.tags import find_language

ENGLISH = "en"


class Origin(NamedTuple):
    release: Release
    profile: Profile
    extension: Extension
    lock: Lock | None
    weights: dict[str, float]  # by language, as a table of the profile has them: preferred first, `und` and `zxx` too


def open_origin(
    lock: PathLike | None,
    release: PathLike | None,
    languages: Sequence[str] | None,
    weights: Mapping[str, float] | None,
    size: int | None = None,
) -> Origin:
    """What is given overrides the lock. Without one, that is the nearest, and else the newest release is used."""
    lock = lock or lockfile.find_lock()
    held = None if lock is None else lockfile.read_lock(loading.resolve(checked_path(lock)))
    pin = held.release if held and release is None else releases.pin_release(release or bundle.LATEST)
    pinned = held.profile if held else Profile.for_encoder(pin.encoder)
    if languages is not None and weights is None:
        # The lock may weigh languages that are no longer among them.
        weights = {
            tag: weight for tag, weight in pinned.weights.items() if any(find_language(own, [tag]) for own in languages)
        }
    given = {"languages": languages, "weights": weights, "size": size}
    fields = pinned.as_dict() | {name: value for name, value in given.items() if value is not None}
    profile = Profile.of(**fields | ({"languages": None} if fields["languages"] == ["all"] else {}))
    extension = building.open_extension(held.extension) if held and held.extension else Extension()
    opened = releases.open_release(pin)
    table = Languages(opened, profile, extension)
    weighted = {tag: weight / ONE for tag, weight in zip(table.tags, table.weights, strict=True) if weight}
    return Origin(opened, profile, extension, held, weighted)
