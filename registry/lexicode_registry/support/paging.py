"""Lists in pages.

A cursor says where a page ended, so a late page costs no more than the first, and rows added meanwhile neither repeat
nor hide others. Short lists on the site are a `Paged`: a numbered page with a total.
"""

import base64
import json
from collections.abc import Sequence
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


def page(
    placed: Sequence[tuple[Sequence[int | str], Item]], limit: int, unfinished: Sequence[int | str] | None = None
) -> Page[Item]:
    """`placed` pairs each item with its place in the order, and holds more than `limit` if another page follows.

    A page may also end short, at the place `unfinished`, if reading on would take too long.
    """
    end = placed[limit - 1][0] if len(placed) > limit else unfinished
    cursor = base64.urlsafe_b64encode(json.dumps(list(end)).encode()).decode().rstrip("=") if end else None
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
        if list(map(type, parts)) == list(map(type, first)) and all(map(storable, parts)):
            return list(parts)
    except (ValueError, TypeError, RecursionError):
        pass
    raise bad_cursor()


def bad_cursor() -> RefusalError:
    return RefusalError(422, "bad-cursor", "the cursor is not one of this list; pass the `next` of its last page")


def storable(part: int | str) -> bool:
    return 0 <= part < 1 << 31 if isinstance(part, int) else b"\0" not in part.encode()


class Paged(NamedTuple, Generic[Item]):
    items: Sequence[Item]
    total: int
    number: int
    size: int

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))


def sliced(items: Sequence[Item], number: int, size: int) -> Paged[Item]:
    blank = _blank(len(items), number, size)
    return blank._replace(items=items[blank.skipped : blank.skipped + size])


def selected(connection: Connection, query: Select[*tuple[Any, ...]], number: int, size: int) -> Paged[Any]:
    total = connection.execute(select(func.count()).select_from(query.order_by(None).subquery())).scalar_one()
    blank = _blank(total, number, size)
    return blank._replace(items=connection.execute(query.offset(blank.skipped).limit(size)).all())


def _blank(total: int, number: int, size: int) -> Paged[Any]:
    """A number past the end gives the last page, since a list may have shrunk after its link was made."""
    blank = Paged[Any]([], total, number, size)
    return blank._replace(number=min(number, blank.last))
