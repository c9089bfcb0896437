"""Giving out ids: standard ones on the root, private-use ones on a mirror."""

from sqlalchemy import Connection, func, select

from lexicode.errors import RegistryError
from lexicode.formats import ids
from lexicode_registry.store.database import is_root, lock_catalogue
from lexicode_registry.store.models import UNITS


def mint(connection: Connection, count: int = 1) -> range:
    """The next free ids. Inserting their units is what takes them, so do that before minting again."""
    lock_catalogue(connection)
    own = ids.STANDARD if is_root(connection) else ids.REGISTRY_PRIVATE
    last = connection.scalar(select(func.max(UNITS.c.id)).where(UNITS.c.id.between(own[0], own[-1])))
    first = own.start if last is None else last + 1
    if first + count > own.stop:
        raise RegistryError(f"this registry has {own.stop - first:,} ids left, not {count:,}; add fewer units")
    return range(first, first + count)
