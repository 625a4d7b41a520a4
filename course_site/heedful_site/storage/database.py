"""Opening SQLite or PostgreSQL, and running work in a transaction off the event loop."""

import asyncio
import functools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import alembic.command
import alembic.config
import alembic.util
import sqlalchemy
from sqlalchemy import Connection, CursorResult, Dialect
from sqlalchemy.sql.compiler import SQLCompiler

from heedful.errors import HeedfulError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

UNAVAILABLE = (sqlalchemy.exc.OperationalError, sqlalchemy.exc.InterfaceError, sqlalchemy.exc.InternalError)
Rows = CursorResult[*tuple[Any, ...]]
READERS, POSTGRES_WRITERS = 2, 3
MIGRATION_LOCK = 0x48454544
# A list is one value, so that a statement's text, and with it the database's plan, is the same at any length.
IN_LIST = {"sqlite": r"IN (SELECT value FROM json_each(\1))", "postgresql": r"= ANY(\1)"}


@functools.lru_cache(512)
def _for_driver(statement: str, dialect: Dialect) -> tuple[str, Sequence[str] | None]:
    """The text in the driver's own style, and the values' order if it takes them by place."""
    compiled = sqlalchemy.text(re.sub(r"\bIN (:\w+)", IN_LIST[dialect.name], statement)).compile(dialect=dialect)
    assert isinstance(compiled, SQLCompiler)
    return compiled.string, compiled.positiontup


def sql(db: Connection, statement: str, /, **values: object) -> Rows:
    """A list fills an `IN :name`."""
    text, order = _for_driver(statement, db.dialect)
    if order is None:
        return db.exec_driver_sql(text, values)
    given = (values[name] for name in order)
    return db.exec_driver_sql(text, tuple(json.dumps(each) if isinstance(each, list) else each for each in given))


def sql_many(db: Connection, statement: str, rows: Sequence[Mapping[str, object]]) -> None:
    text, order = _for_driver(statement, db.dialect)
    if rows:
        db.exec_driver_sql(text, rows if order is None else [tuple(map(row.__getitem__, order)) for row in rows])


def insert_statement(table: str, columns: Sequence[str], key: Sequence[str] = ()) -> str:
    """With a key, a row that is already there is replaced, though it keeps its id."""
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(f':{name}' for name in columns)})"
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns if name not in (*key, "id"))
    return f"{statement} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}" if key else statement


def insert(db: Connection, table: str, /, **values: object) -> None:
    sql(db, insert_statement(table, list(values)), **values)


def update(db: Connection, table: str, row: str, /, **values: object) -> None:
    sql(db, f"UPDATE {table} SET {', '.join(f'{name} = :{name}' for name in values)} WHERE id = :id", id=row, **values)


def locking(db: Connection, query: str) -> str:
    """Keeps other processes from changing the rows. A SQLite writer has the whole file to itself already."""
    return f"{query} FOR NO KEY UPDATE" if db.dialect.name == "postgresql" else query


def _begin_sqlite(db: Connection) -> None:
    # Python's driver would begin only at the first write, leaving reads and migrations outside the transaction.
    options = db.get_execution_options()
    if options.get("migrating"):  # a table is changed by copying it, and dropping the old one must not cascade
        db.exec_driver_sql("PRAGMA foreign_keys = OFF")
    db.exec_driver_sql("BEGIN" if options.get("reading") else "BEGIN IMMEDIATE")


def _engine(address: str) -> sqlalchemy.Engine:
    url = sqlalchemy.make_url(address if "://" in address else f"sqlite:///{address}")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,  # or an error's message would put scores in the log
            pool_pre_ping=True,
            pool_size=READERS + POSTGRES_WRITERS,
            connect_args={"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5},
        )
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise HeedfulError("The database should be like sqlite:///site.sqlite3 or postgresql://user@host/name.")
    Path(str(url.database)).touch(mode=0o600)
    engine = sqlalchemy.create_engine(url, hide_parameters=True, connect_args={"isolation_level": None})
    pragmas = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
    sqlalchemy.event.listen(engine, "connect", lambda raw, _: raw.executescript(pragmas))
    sqlalchemy.event.listen(engine, "begin", _begin_sqlite)
    return engine


def migrate(engine: sqlalchemy.Engine, revision: str = "head") -> None:
    with engine.execution_options(migrating=True).begin() as db:
        if db.dialect.name == "postgresql":  # several processes may start at once
            sql(db, "SELECT pg_advisory_xact_lock(:key)", key=MIGRATION_LOCK)
        config = alembic.config.Config(attributes={"connection": db})
        config.set_main_option("script_location", "heedful_site.storage:migrations")
        alembic.command.upgrade(config, revision)
    engine.dispose()


class Database:
    def __init__(self, address: str, revision: str = "head") -> None:
        named = address
        try:
            if "://" in address:
                named = "that was given"  # until it is known where its password is
                named = sqlalchemy.make_url(address).difference_update_query(["password"]).render_as_string()
            self.writer = _engine(address)
            migrate(self.writer, revision)
        except alembic.util.CommandError as error:
            raise HeedfulError(f"The database {named} was written by a newer Heedful. Update this one.") from error
        except (OSError, ValueError, sqlalchemy.exc.SQLAlchemyError) as error:
            raise HeedfulError(f"The database {named} cannot be opened: {getattr(error, 'orig', error)}") from error
        postgres = self.writer.dialect.name == "postgresql"
        snapshot: dict[str, Any] = {"isolation_level": "REPEATABLE READ"} if postgres else {"reading": True}
        self._head_start, self._overrunning = 0 if postgres else 0.03, 0
        self.reader = self.writer.execution_options(**snapshot)
        self._writers, self._readers = (
            ThreadPoolExecutor(POSTGRES_WRITERS if postgres else 1),
            ThreadPoolExecutor(READERS),
        )

    @staticmethod
    def _transact(engine: sqlalchemy.Engine, work: Callable[..., Any], *args: object, **kwargs: object) -> Any:
        with engine.begin() as db:
            return work(db, *args, **kwargs)

    async def _outcome(self, job: Future[Result]) -> Result:
        # SQLite's driver hands the interpreter's lock over at every row. With the event loop held still for a moment,
        # nobody takes it, and a busy site spends a quarter less CPU. A job that must queue gets no such start.
        if self._head_start and not self._overrunning:
            wait([job], self._head_start)
        if job.done():
            return job.result()
        self._overrunning += 1
        try:
            return await asyncio.wrap_future(job)
        finally:
            self._overrunning -= 1

    async def run(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._outcome(self._writers.submit(self._transact, self.writer, work, *args, **kwargs))

    async def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """On a snapshot, beside the writers, so that a long report delays no summary."""
        return await self._outcome(self._readers.submit(self._transact, self.reader, work, *args, **kwargs))

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.writer.dispose()
