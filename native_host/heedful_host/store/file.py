"""The store's SQLite file: its format, opening it, and what to call it when that fails."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from heedful.errors import StoreError

FILE_NAME = "student.sqlite3"
WAIT_SECONDS = 1  # for another host's write; after a failure nothing is waited for, so that watching goes on

# "student" is the site's id for this computer in a course.
FIRST_TABLES = """
CREATE TABLE IF NOT EXISTS courses (
    student TEXT PRIMARY KEY, site TEXT NOT NULL, code TEXT NOT NULL, name TEXT NOT NULL, sharing TEXT NOT NULL,
    meeting TEXT NOT NULL, private_key BLOB NOT NULL, attention INTEGER NOT NULL, fatigue INTEGER NOT NULL,
    agreed_at REAL NOT NULL, live_lecture BLOB, UNIQUE (site, code));
CREATE TABLE IF NOT EXISTS outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL, lecture TEXT, sequence INTEGER, made_at REAL NOT NULL,
    url TEXT NOT NULL, body BLOB NOT NULL, signature BLOB NOT NULL, outcome TEXT, UNIQUE (student, lecture, sequence));
CREATE INDEX IF NOT EXISTS waiting ON outbox (student) WHERE outcome IS NULL;
CREATE INDEX IF NOT EXISTS drafts ON outbox (student) WHERE outcome = 'draft';
CREATE TABLE IF NOT EXISTS history (
    lecture TEXT NOT NULL, sequence INTEGER NOT NULL, course TEXT, start INTEGER NOT NULL, state TEXT NOT NULL,
    score INTEGER, lost INTEGER NOT NULL, PRIMARY KEY (lecture, sequence)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS choices (one INTEGER PRIMARY KEY CHECK (one = 1), json BLOB NOT NULL);
"""
# Step n takes a file from version n to the next.
MIGRATIONS = (
    FIRST_TABLES,
    """ALTER TABLE courses ADD COLUMN asked TEXT NOT NULL DEFAULT 'attention fatigue';
       ALTER TABLE courses ADD COLUMN personal_code TEXT NOT NULL DEFAULT ''""",
    """ALTER TABLE courses ADD COLUMN ends INTEGER NOT NULL DEFAULT 0;
       CREATE TABLE enrolments (
           id TEXT PRIMARY KEY, student TEXT NOT NULL, consent TEXT NOT NULL, agreed_at REAL NOT NULL,
           used_at REAL NOT NULL, sealed BLOB)""",
    """ALTER TABLE courses ADD COLUMN site_key BLOB NOT NULL DEFAULT x'';
       ALTER TABLE courses ADD COLUMN standing TEXT NOT NULL DEFAULT 'joined';
       DROP INDEX drafts;
       CREATE INDEX unsettled ON outbox (student, id) WHERE coalesce(outcome, 'draft') = 'draft'""",
)


def _explained(error: Exception, path: Path) -> StoreError:
    cause = getattr(error, "sqlite_errorname", "")
    if cause.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return StoreError(f"Another program has locked {path}. Close it; Heedful keeps trying.", "store_locked")
    if isinstance(error, OSError) or cause.startswith(
        ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READ")
    ):
        fix = "Free some disk space, and check that the folder is yours; Heedful keeps trying."
        return StoreError(f"{path} cannot be written ({error}). {fix}", "store_unwritable")
    fix = "Use “Erase everything” on My Heedful, or move that file away. Then join your courses again."
    return StoreError(f"{path} is damaged ({error}). {fix}", "store_damaged")


class StoreFile:
    """It is opened when first needed and again after any failure, so that a passing fault is only that."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._connection: sqlite3.Connection | None = None
        self._wait_seconds = WAIT_SECONDS
        self._openings = 0

    @contextlib.contextmanager
    def transaction(self, begin: str | None = "BEGIN IMMEDIATE") -> Iterator[sqlite3.Connection]:
        try:
            db = self._connection or self._open()
            with db:
                if begin:
                    db.execute(begin)
                yield db
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            self.close()
            self._wait_seconds = 0
            raise _explained(error, self.path) from error

    def revision(self) -> tuple[int, int, int]:
        """It differs after any write, by this host or another."""
        with self.transaction(None) as db:
            (others_writes,) = db.execute("PRAGMA data_version").fetchone()
            return self._openings, others_writes, db.total_changes

    def wait_again(self) -> None:
        if not self._wait_seconds:
            self._wait_seconds = WAIT_SECONDS
            self.close()

    def empty(self) -> None:
        """In place, since other hosts have the file open. SQLite takes an empty file for a new database."""
        self.close()
        try:
            self.path.write_bytes(b"")
            self.path.with_name(f"{FILE_NAME}-journal").unlink(missing_ok=True)
        except OSError as error:
            raise _explained(error, self.path) from error

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists():  # closing any other handle to it would drop SQLite's locks
            self.path.touch(mode=0o600)
        self._connection = db = sqlite3.connect(self.path, self._wait_seconds, isolation_level=None)
        self._openings += 1
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA secure_delete = ON")
        if self._version(db) < len(MIGRATIONS):
            db.execute("BEGIN IMMEDIATE")
            with db:
                version = self._version(db)  # two browsers may start at once
                for reached, step in enumerate(MIGRATIONS[version:], version + 1):
                    for statement in (*step.split(";"), f"PRAGMA user_version = {reached}"):
                        db.execute(statement)
        return db

    def _version(self, db: sqlite3.Connection) -> int:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self.close()
            raise StoreError(f"{self.path} was written by a newer Heedful. Update this one.", "store_newer")
        return int(version)
