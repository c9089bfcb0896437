"""Figures that take a pass over the whole catalogue, and so are not counted for each request."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar, cast

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from lexicode_registry.browse.snapshot import DRAFT_EPOCH, Snapshot
from lexicode_registry.store.database import unhurried
from lexicode_registry.store.models import StoredFigure

Json = TypeVar("Json")

# A figure of the draft is counted afresh if that is quick, and otherwise kept for a while.
_SLOW_SECONDS, _KEPT_SECONDS = 1, 60


class Figures:
    def __init__(self) -> None:
        self._of_draft: dict[str, tuple[float, object]] = {}
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, what: str, count: Callable[[], Json], *states: Snapshot) -> Json:
        """What `count` gives for these states. A release never changes, so its figures are stored for good."""
        name, epochs = _name(what, *states), [state.epoch for state in states]

        def counted() -> Json:
            with unhurried(states[0].connection):
                return count()

        with self._turns[name]:
            return self._recent(name, counted) if DRAFT_EPOCH in epochs else _stored(states[0], name, counted)

    def _recent(self, name: str, count: Callable[[], Json]) -> Json:
        expires, value = self._of_draft.get(name, (0.0, None))
        if (started := time.monotonic()) >= expires:
            value = count()
            if time.monotonic() - started > _SLOW_SECONDS:
                self._of_draft[name] = time.monotonic() + _KEPT_SECONDS, value
        return cast(Json, value)


def is_stored(what: str, state: Snapshot) -> bool:
    return state.connection.scalar(select(StoredFigure.name).filter_by(name=_name(what, state))) is not None


def _name(what: str, *states: Snapshot) -> str:
    return " ".join([what, *(str(state.epoch) for state in states)])


def _stored(snapshot: Snapshot, name: str, count: Callable[[], Json]) -> Json:
    value = snapshot.connection.scalar(select(StoredFigure.value).filter_by(name=name))
    if value is None:
        value = count()
        snapshot.connection.execute(insert(StoredFigure).values(name=name, value=value).on_conflict_do_nothing())
    return cast(Json, value)
