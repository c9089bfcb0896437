"""A release's links between ids, by relation."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexicode.formats.records import Link
from lexicode.formats.release import Release
from lexicode.support.arrays import Records, records

LINK = np.dtype([("unit", "i8"), ("position", "i8"), ("target", "i8")])


def read_links(release: Release, tag: str, relations: Sequence[str], guesses: Sequence[str] = ()) -> dict[str, Records]:
    """One language's links of each relation, in the release's order, but for those of the sources in `guesses`."""
    columns = release.arrays(Link, tag)
    which = columns["relation"].places_in(relations)
    if guesses:
        which = np.where(columns["source"].places_in(guesses) < 0, which, -1)
    links = records(LINK, len(which), **{field: columns[field] for field in ("unit", "position", "target")})
    return {relation: links[which == number] for number, relation in enumerate(relations)}


def targets_by_unit(links: Records) -> dict[int, list[int]]:
    """The ids that each id is linked to, by position."""
    targets = defaultdict(list)
    for unit, _, target in sorted(links.tolist()):
        targets[unit].append(target)
    return dict(targets)
