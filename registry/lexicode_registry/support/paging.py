"""Lists in pages.

Programs follow a cursor, which says where a page ended, so rows added meanwhile neither repeat nor hide others.
People get a `Listing`: a numbered page with a total, from which they can go either way.
"""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Select, func, select

from lexicode_registry.support.refusals import RefusalError

DEFAULT_LIMIT = 50
MAX_LIMIT = 500

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(default=None, description="Pass as `cursor` for the next page; null on the last")


def page(placed: Sequence[tuple[Sequence[int | str], Item]], limit: int) -> Page[Item]:
    """`placed` pairs each item with its place in the order, and holds more than `limit` if another page follows."""
    cursor = None
    if len(placed) > limit:
        cursor = base64.urlsafe_b64encode(json.dumps(list(placed[limit - 1][0])).encode()).decode().rstrip("=")
    return Page(items=[item for _, item in placed[:limit]], next=cursor)


def page_of(items: Sequence[Item], cursor: str | None, limit: int) -> Page[Item]:
    """A page of a list that is short enough to have been read whole."""
    (start,) = place(cursor, 0)
    return page([((end,), item) for end, item in enumerate(items[start : start + limit + 1], start + 1)], limit)


def place(cursor: str | None, *first: int | str) -> list[Any]:
    """Where a cursor points. `first` is the place before the first item, and gives the cursor's shape."""
    if not cursor:
        return list(first)
    try:
        parts = json.loads(base64.urlsafe_b64decode(cursor + "=="))
        if list(map(type, parts)) == list(map(type, first)) and all(map(_storable, parts)):
            return list(parts)
    except (ValueError, TypeError, RecursionError):
        pass
    raise RefusalError(422, "bad-cursor", "the cursor is not one of this list; pass the `next` of its last page")


def _storable(part: int | str) -> bool:
    return 0 <= part < 1 << 31 if isinstance(part, int) else b"\0" not in part.encode()


class Listing(NamedTuple, Generic[Item]):
    items: Sequence[Item]
    total: int
    number: int
    size: int
    uncounted: bool = False  # counting stopped at `total`, and there are more

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))


def joined(
    totals: Sequence[int], read: Callable[[int, int, int], Sequence[Item]], number: int, size: int
) -> Listing[Item]:
    """A page of several lists, end to end. `read` is given a list's index, and how many items to skip and to take.

    A number past the end gives the last page, since a list may have shrunk after its link was made.
    """
    blank = Listing[Item]([], sum(totals), number, size)
    blank = blank._replace(number=min(number, blank.last))
    items: list[Item] = []
    skipped = blank.skipped
    for part, total in enumerate(totals):
        if (wanted := min(total - skipped, size - len(items))) > 0:
            items += read(part, skipped, wanted)
        skipped = max(0, skipped - total)
    return blank._replace(items=items)


def sliced(items: Sequence[Item], number: int, size: int) -> Listing[Item]:
    return joined([len(items)], lambda _, skipped, wanted: items[skipped : skipped + wanted], number, size)


def selected(connection: Connection, query: Select[*tuple[Any, ...]], number: int, size: int) -> Listing[Any]:
    def read(_: int, skipped: int, wanted: int) -> Sequence[Any]:
        return connection.execute(query.offset(skipped).limit(wanted)).all()

    total = connection.execute(select(func.count()).select_from(query.order_by(None).subquery())).scalar_one()
    return joined([total], read, number, size)
