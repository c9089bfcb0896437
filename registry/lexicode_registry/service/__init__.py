"""What routes and pages share in one worker."""

import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Annotated, cast

import anyio
from fastapi import Depends, Request
from sqlalchemy import Connection

from lexicode import Tokenizer
from lexicode.errors import RegistryError
from lexicode.formats.records import Source
from lexicode_registry import releases
from lexicode_registry.browse.coverage import coverage
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals.cautions import cautions
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.service.cache import DEFAULT_PROFILE, ServerCache
from lexicode_registry.service.limits import RateLimit
from lexicode_registry.service.lookups import LookupThread
from lexicode_registry.store.database import Registry
from lexicode_registry.support.refusals import Finding

_CATALOGUE_WRITERS = 3


class Service:
    def __init__(self, registry: Registry, writes_a_minute: int) -> None:
        self.registry = registry
        self.figures = Figures()
        self.cache = ServerCache(registry)
        self.packing = anyio.Lock()
        self.writes = RateLimit(writes_a_minute, "writes an account")
        self.catalogue_writers = anyio.Semaphore(_CATALOGUE_WRITERS)
        # Comparing two releases for the first time takes a pass over all their differences.
        self.tallying = threading.Lock()
        self.lookups = LookupThread(self.reading)

    def count_ahead(self) -> None:
        """Count what the first visitor would otherwise wait for."""
        with self.snapshot() as snapshot:
            coverage(self.figures, snapshot)

    def close(self) -> None:
        self.cache.close()
        self.lookups.close()

    def reading(self) -> Connection:
        return self.registry.visitors.connect()

    @contextmanager
    def snapshot(self, release: str | None = None) -> Iterator[Snapshot]:
        with self.reading() as connection:
            yield Snapshot.of(connection, release)

    def transaction(self) -> AbstractContextManager[Connection]:
        """Commits as its block ends, and so before any answer is sent."""
        return self.registry.engine.begin()

    def admit(self, account: Account, role: str) -> Account:
        """Let an account make one write that needs this role."""
        self.writes.count(account.name)
        account.require(role)
        return account

    def cautions(self, plan: WritePlan, source: Source | None = None) -> list[Finding]:
        @lru_cache
        def tokenizer() -> Tokenizer | None:
            newest = next(iter(releases.published(plan.scope.snapshot.connection)), None)
            # A table that fails to compile is the playground's to report, and must not stop a review.
            with suppress(RegistryError):
                return self.cache.tokenizer(newest, DEFAULT_PROFILE, newest) if newest else None
            return None

        return list(cautions(plan, source, tokenizer))

    def cut(self, account: Account, version: str | None) -> releases.Published:
        return releases.cut(self.registry, version, actor=account.name)


async def _service(request: Request) -> Service:
    return cast(Service, request.app.state.service)


Shared = Annotated[Service, Depends(_service)]


async def _queue_up(service: Shared) -> AsyncIterator[None]:
    async with service.catalogue_writers:
        yield


# For routes that may wait minutes for an import to end. They queue without a thread, so that readers keep theirs.
QUEUED = [Depends(_queue_up)]
