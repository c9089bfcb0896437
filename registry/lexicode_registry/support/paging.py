"""Lists in pages. A cursor says where a page ended, so rows added meanwhile neither repeat nor hide others."""

import base64
import json
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field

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
