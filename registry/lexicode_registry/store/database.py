"""A registry's database: its connections, its transactions and its schema."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, cast

import psycopg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine, func, select, text
from sqlalchemy.exc import DBAPIError

from lexicode.errors import RegistryError
from lexicode_registry.store.models import State

STATEMENT_SECONDS = 10.0

_MIGRATION_LOCK = 0x4C584301
_REMEDIES = (
    (psycopg.errors.DiskFull, "make room on its disk and run this again"),
    (psycopg.errors.InsufficientPrivilege, "connect as the database's owner"),
    (psycopg.errors.ReadOnlySqlTransaction, "connect to the primary server"),
    (psycopg.IntegrityError, "nothing was changed, so mend that and run this again"),
    (psycopg.OperationalError, "check DATABASE_URL or the log in the data folder, and run this again"),
)


class Registry:
    """A pool of connections to one database. `revive` is called when the server does not answer."""

    def __init__(self, url: str, revive: Callable[[], None] | None = None) -> None:
        self.url = re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
        try:
            conninfo_to_dict(self.url)
        except psycopg.ProgrammingError:
            # The driver's message would repeat the password.
            raise RegistryError("DATABASE_URL cannot be read; write it as postgresql://user@host/name") from None
        self._revive = revive
        self.engine = create_engine(
            "postgresql+psycopg://", creator=lambda: self._connect(), pool_pre_ping=True, pool_size=2, max_overflow=8
        )
        # For what anyone may ask. Outside a transaction a read saves two round trips, and the rollback that would
        # drop its prepared statements.
        self.visitors = create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._connect(STATEMENT_SECONDS),
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            pool_size=6,
            max_overflow=12,
        )

    def _connect(self, statement_seconds: float = 0) -> psycopg.Connection[Any]:
        try:
            connection = psycopg.connect(self.url, client_encoding="UTF8")
        except psycopg.OperationalError:
            if self._revive is None:
                raise
            self._revive()
            connection = psycopg.connect(self.url, client_encoding="UTF8")
        # Compiling a query takes longer than any of ours gains by it.
        connection.execute(f"SET jit = off; SET statement_timeout = {round(1000 * statement_seconds)}")
        connection.commit()
        return connection

    def close(self) -> None:
        self.engine.dispose()
        self.visitors.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is the catalogue's only writer, so what it has read stays true until it commits."""
        with self.engine.begin() as connection:
            lock_catalogue(connection)
            yield connection

    def migrate(self) -> None:
        with self.engine.begin() as connection:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            if (connection.dialect.server_version_info or ()) < (14,):
                raise RegistryError("the database is older than Postgres 14; upgrade it")
            if not connection.scalar(text("SELECT getdatabaseencoding() = 'UTF8' AND lower('Đ') = 'đ'")):
                raise RegistryError(
                    "the database does not know Unicode letters; create it with "
                    "`createdb --template=template0 --encoding=UTF8 --locale=C.UTF-8`"
                )
            try:
                command.upgrade(migration_config(connection), "head")
            except CommandError as error:
                raise RegistryError(f"the database is of a newer registry ({error}); upgrade lexicode") from error


def migration_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("lexicode_registry") / "migrations").replace("%", "%%"))
    return config


def lock_catalogue(connection: Connection) -> None:
    """Wait for the catalogue's writer, and be it until this transaction ends."""
    connection.execute(text("SELECT lock_catalogue()"))


@contextmanager
def unhurried(connection: Connection) -> Iterator[None]:
    """Lift the time limit of a visitor's connection, for a count that is made once and then kept."""
    limit = connection.scalar(text("SHOW statement_timeout"))
    connection.execute(text("SET statement_timeout = 0"))
    try:
        yield
    finally:
        if not connection.invalidated:
            connection.execute(select(func.set_config("statement_timeout", limit, False)))


def is_root(connection: Connection) -> bool:
    return connection.execute(select(State.root)).scalar_one()


def driver(connection: Connection) -> psycopg.Connection[Any]:
    """The psycopg connection beneath, in the same transaction, for COPY."""
    return cast(psycopg.Connection[Any], connection.connection.driver_connection)


def cause(error: Exception) -> str:
    """What Postgres or its driver said, in one line and without the statement."""
    original = error.orig if isinstance(error, DBAPIError) else error
    primary = original.diag.message_primary if isinstance(original, psycopg.Error) else None
    return primary or str(original).strip().partition("\n")[0]


def explain(error: Exception) -> RegistryError | None:
    """A fault of the database that its owner can mend, as a message with a remedy. None for any other error."""
    original = error.orig if isinstance(error, DBAPIError) else error
    for kind, remedy in _REMEDIES:
        if isinstance(original, kind):
            return RegistryError(f"the database failed ({cause(error)}); {remedy}")
    return None
