"""A backup is a SQLite file with every table, whichever kind of database it came from or goes to."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import sqlalchemy

from heedful.errors import HeedfulError

from .database import Database, sql

ROWS_AT_ONCE = 5000


def _has_accounts(db: sqlalchemy.Connection) -> bool:
    return sql(db, "SELECT 1 FROM teachers").first() is not None


def _copy(source: Database, target: Database) -> None:
    with source.reader.begin() as old, target.writer.begin() as new:
        if _has_accounts(new):
            raise HeedfulError("That database is in use. Restore into a new, empty one, so that nothing is lost.")
        tables = sqlalchemy.MetaData()
        tables.reflect(new)
        for table in tables.sorted_tables:
            new.execute(table.delete())
            rows = old.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE))
            for some in rows.mappings().partitions():
                new.execute(table.insert(), list(map(dict, some)))


def back_up(address: str, path: Path) -> None:
    """One moment's state, taken while the site runs."""
    if path.exists():
        raise HeedfulError(f"{path} exists already. Give the backup a new name.")
    with contextlib.closing(Database(address)) as source, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with source.reader.begin() as db:
            if not _has_accounts(db):
                raise HeedfulError("That database has no account in it, so it is not the site's. Check --database.")
        with contextlib.closing(Database(f"{folder}/partial")) as target:
            _copy(source, target)
        Path(folder, "partial").rename(path)


def restore(path: Path, address: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(path, f"{folder}/{path.name}")  # an older backup is migrated, and must itself stay as it is
        with contextlib.closing(Database(f"{folder}/{path.name}")) as source:
            with source.reader.begin() as db:
                if not _has_accounts(db):
                    raise HeedfulError(f"{path} is not a backup of a course site.")
            with contextlib.closing(Database(address)) as target:
                _copy(source, target)
