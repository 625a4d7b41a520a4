"""What the host keeps on the student's computer: courses, keys, choices and the outbox."""

import os
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from heedful.contract import Sharing, Summary
from heedful.errors import HeedfulError

FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS courses (
    student TEXT PRIMARY KEY, site TEXT NOT NULL, code TEXT NOT NULL, name TEXT NOT NULL, sharing TEXT NOT NULL,
    meeting TEXT NOT NULL, private_key BLOB NOT NULL, agreed_at REAL NOT NULL, UNIQUE (site, code));
CREATE TABLE IF NOT EXISTS outbox (
    id INTEGER PRIMARY KEY, student TEXT NOT NULL REFERENCES courses ON DELETE CASCADE, lecture TEXT NOT NULL,
    sequence INTEGER NOT NULL, body BLOB NOT NULL, signature BLOB NOT NULL, outcome TEXT,
    UNIQUE (student, lecture, sequence));
CREATE INDEX IF NOT EXISTS waiting ON outbox (student) WHERE outcome IS NULL;
CREATE TABLE IF NOT EXISTS choices (one INTEGER PRIMARY KEY CHECK (one = 1), json BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Course(NamedTuple):
    student: str  # the site's name for this student in this course
    site: str
    code: str
    name: str
    sharing: Sharing
    meeting: str
    private_key: bytes


class Letter(NamedTuple):
    id: int
    body: bytes
    signature: bytes


class Choices(msgspec.Struct):
    paused: bool = False
    second_screens: list[tuple[float, float]] = []


def data_folder() -> Path:
    return Path(os.environ.get("HEEDFUL_HOME") or platformdirs.user_data_path("heedful", appauthor=False))


class Store:
    def __init__(self, folder: Path) -> None:
        path = folder / "student.sqlite3"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._db = sqlite3.connect(path, isolation_level=None)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise HeedfulError(f"{path} was written by a newer Heedful. Update this one.")
            self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;" + ("" if version else SCHEMA))
        except (OSError, sqlite3.Error) as error:
            raise HeedfulError(f"Heedful's data in {path} cannot be opened: {error}") from error

    def close(self) -> None:
        self._db.close()

    def courses(self) -> list[Course]:
        return [Course(*row) for row in self._db.execute(f"SELECT {', '.join(Course._fields)} FROM courses")]

    def add_course(self, course: Course) -> None:
        self._db.execute("INSERT INTO courses VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*course, time.time()))

    def remove_course(self, student: str) -> None:
        self._db.execute("DELETE FROM courses WHERE student = ?", (student,))

    def choices(self) -> Choices:
        row = self._db.execute("SELECT json FROM choices").fetchone()
        return msgspec.json.decode(row[0], type=Choices) if row else Choices()

    def save_choices(self, choices: Choices) -> None:
        self._db.execute("INSERT OR REPLACE INTO choices VALUES (1, ?)", (msgspec.json.encode(choices),))

    def post(self, course: Course, summary: Summary) -> None:
        """Sign a summary and put it in the outbox. A window that is already there stays as it is."""
        body = msgspec.json.encode(summary)
        signature = Ed25519PrivateKey.from_private_bytes(course.private_key).sign(body)
        self._db.execute(
            "INSERT OR IGNORE INTO outbox (student, lecture, sequence, body, signature)"
            " SELECT student, ?, ?, ?, ? FROM courses WHERE student = ?",
            (summary.lecture, summary.sequence, body, signature, course.student),
        )

    def next_letter(self, course: Course) -> Letter | None:
        query = "SELECT id, body, signature FROM outbox WHERE student = ? AND outcome IS NULL ORDER BY id LIMIT 1"
        row = self._db.execute(query, (course.student,)).fetchone()
        return Letter(*row) if row else None

    def settle(self, letter: Letter, outcome: str) -> None:
        """The letter stays, as the record of what was sent."""
        self._db.execute("UPDATE outbox SET outcome = ? WHERE id = ?", (outcome, letter.id))

    def waiting(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM outbox WHERE outcome IS NULL").fetchone()[0])
