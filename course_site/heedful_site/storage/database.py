"""Opening the database, and running work in a transaction off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import alembic.command
import alembic.config
import alembic.util
import sqlalchemy
from sqlalchemy import Connection, CursorResult

from heedful.errors import HeedfulError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def sql(connection: Connection, statement: str, /, **values: object) -> CursorResult[Any]:
    return connection.execute(sqlalchemy.text(statement), values)


def _sqlite_engine(address: str) -> sqlalchemy.Engine:
    url = sqlalchemy.make_url(address if "://" in address else f"sqlite:///{address}")
    if url.get_backend_name() != "sqlite":
        raise HeedfulError(f"The site runs on SQLite, not {url.get_backend_name()}. Try sqlite:///site.sqlite3.")
    if url.database and url.database != ":memory:":
        Path(url.database).touch(mode=0o600)
    engine = sqlalchemy.create_engine(url, connect_args={"isolation_level": None})
    pragmas = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON"
    sqlalchemy.event.listen(engine, "connect", lambda raw, _: raw.executescript(pragmas))
    # Python's driver would begin only at the first write, leaving reads and migrations outside the transaction.
    sqlalchemy.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


def _migrate(connection: Connection) -> None:
    config = alembic.config.Config(attributes={"connection": connection})
    config.set_main_option("script_location", "heedful_site.storage:migrations")
    alembic.command.upgrade(config, "head")


class Database:
    def __init__(self, address: str) -> None:
        self._thread = ThreadPoolExecutor(1)  # SQLite has one writer anyway
        try:
            self._engine = _sqlite_engine(address)
            self._thread.submit(self._transact, _migrate).result()
        except alembic.util.CommandError as error:
            raise HeedfulError(f"{address} was written by a newer Heedful. Update this one.") from error
        except (OSError, sqlalchemy.exc.SQLAlchemyError) as error:
            raise HeedfulError(f"The database {address} cannot be opened: {getattr(error, 'orig', error)}") from error

    def _transact(self, work: Callable[[Connection], Result]) -> Result:
        with self._engine.begin() as connection:
            return work(connection)

    async def run(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await asyncio.wrap_future(self._thread.submit(self._transact, lambda db: work(db, *args, **kwargs)))

    def close(self) -> None:
        self._thread.submit(self._engine.dispose)
        self._thread.shutdown()
