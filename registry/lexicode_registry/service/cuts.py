"""Cutting a release in the background, one at a time, so that any worker can show how far it has come."""

import logging
import threading
import time
from contextlib import ExitStack
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, text, update

from lexicode.errors import LexicodeError
from lexicode_registry import releases
from lexicode_registry.browse.differences import ChangeCount, tally
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.models import LastCut
from lexicode_registry.releases.versions import next_version
from lexicode_registry.store.database import Registry, explain
from lexicode_registry.support.refusals import RefusalError

# Held as long as a cut runs, and so let go even if its process dies.
_CUT_LOCK = 0x4C584305
_IS_RUNNING = text(f"""SELECT EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
    WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (0, {_CUT_LOCK}, 1)
    AND datname = current_database())""")
# A small registry's release is ready within this, and needs no page of progress.
_PATIENCE_SECONDS = 1.0
_REPORT_SECONDS = 0.5
_log = logging.getLogger("lexicode.cuts")


class Progress(NamedTuple):
    version: str
    actor: str
    started: datetime
    step: str
    failure: str
    running: bool


def unreleased(figures: Figures, connection: Connection) -> list[ChangeCount]:
    """What the next release would hold that the newest does not."""
    draft = Snapshot(connection)
    return tally(figures, draft.release_before() or Snapshot(connection, 0), draft)


def progress(connection: Connection) -> Progress | None:
    """Of the last cut that was started here, unless it is published."""
    running = connection.execute(_IS_RUNNING).scalar_one()
    last = connection.execute(
        select(LastCut.version, LastCut.actor, LastCut.started, LastCut.step, LastCut.failure)
    ).first()
    return Progress._make((*last, running)) if last and not is_published(connection, last.version) else None


def is_published(connection: Connection, version: str) -> bool:
    return any(release.version == version for release in releases.published(connection))


def start(registry: Registry, actor: str, version: str, *, allow_empty: bool) -> None:
    """Starting a version that is published or being cut does nothing."""
    with ExitStack() as stack:
        holder = stack.enter_context(registry.engine.begin())
        with registry.engine.begin() as connection:
            # Until the row is written, so that whoever finds the lock taken also finds by whom.
            connection.execute(text(f"LOCK TABLE {LastCut.__tablename__} IN EXCLUSIVE MODE"))
            free = holder.scalar(select(func.pg_try_advisory_xact_lock(_CUT_LOCK)))
            running = None if free else connection.scalar(select(LastCut.version))
            if version == running or is_published(connection, version):
                return
            if running:
                raise RefusalError(409, "cutting", f"release {running} is being cut; wait until it is published")
            next_version(connection, version, None)
            if not allow_empty and not unreleased(Figures(), connection):
                raise RefusalError(
                    409, "empty", "nothing has changed since the last release, and a release is for good"
                )
            connection.execute(delete(LastCut))
            connection.execute(insert(LastCut).values(version=version, actor=actor, step="Waiting for writers"))
        cutter = threading.Thread(target=_cut, args=(registry, actor, version, stack.pop_all()), daemon=True)
    cutter.start()
    cutter.join(_PATIENCE_SECONDS)


def _cut(registry: Registry, actor: str, version: str, lock: ExitStack) -> None:
    reported = 0.0

    def note(**values: str) -> None:
        with registry.engine.begin() as connection:
            connection.execute(update(LastCut).values(values))

    def report(step: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            note(step=step)
            reported = time.monotonic()

    with lock:
        try:
            releases.cut(registry, version, actor=actor, progress=report)
        except Exception as error:
            _log.exception("cutting %s failed", version)
            known = error if isinstance(error, LexicodeError) else explain(error)
            note(failure=str(known or "the registry failed; its log has the cause"))
