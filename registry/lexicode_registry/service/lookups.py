"""A thread and a connection of their own for single look-ups, the one read that programs make in a loop.

Taken in turn there, a look-up costs about half as much as through the pools, and never queues behind slow requests.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psycopg
import sqlalchemy.exc
from sqlalchemy import Connection

Result = TypeVar("Result")


class LookupThread:
    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._connection: Connection | None = None
        self._thread = ThreadPoolExecutor(1)

    async def read(self, query: Callable[[Connection], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._read, query)

    def close(self) -> None:
        self._thread.shutdown()
        self._drop()

    def _read(self, query: Callable[[Connection], Result]) -> Result:
        if self._connection is not None:
            try:
                return query(self._connection)
            except psycopg.errors.QueryCanceled:
                raise
            except (psycopg.OperationalError, sqlalchemy.exc.OperationalError):
                # The database may have restarted since the last look-up.
                self._drop()
        self._connection = self._connect()
        return query(self._connection)

    def _drop(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()
            self._connection.close()
            self._connection = None
