"""What the host keeps on the student's computer: courses, keys, choices, their own history and the outbox."""

import os
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from heedful.contract import WINDOW_SECONDS, Enrolling, Lecture, Sharing, Summary
from heedful.errors import HeedfulError
from heedful.measurements import Signals, State

LETTERS_A_PAGE = 500
MAX_SITTINGS = 3000  # listed; with these two, a reply stays under the browsers' 1 MB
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
)


class Course(NamedTuple):
    student: str  # the site's name for this student in this course
    site: str
    code: str
    name: str
    sharing: Sharing
    meeting: str
    private_key: bytes
    attention: bool = True
    fatigue: bool = True
    asked: str = ""  # the signals that the course asks for and its site allows, with spaces between
    personal_code: str = ""
    ends: int = 0  # Unix time, if the course has a last day


class Enrolment(NamedTuple):
    """Its row outlasts its template, as the record of the consent."""

    id: str
    student: str
    consent: str  # the words that were agreed to
    agreed_at: float
    used_at: float
    sealed: bytes


class Letter(NamedTuple):
    id: int
    made_at: float
    url: str
    body: bytes
    signature: bytes
    outcome: str | None  # None while it waits


class Sitting(NamedTuple):
    """A lecture or, with no course, a study session."""

    id: str
    course: str | None
    started: int
    seconds: int


class Moment(NamedTuple):
    sequence: int
    state: State
    score: int | None
    lost: bool


class Heard(msgspec.Struct):
    """The site's last word of a live lecture."""

    lecture: Lecture
    heard_at: float
    clock_error: float
    on_break: bool = False


class Claim(msgspec.Struct):
    """The student's word that the call in a tab is part of a lecture."""

    lecture: str
    tab: int
    url: str


class Choices(msgspec.Struct):
    paused: bool = False
    nudges: bool = True
    break_minutes: int = 50
    claim: Claim | None = None
    second_screens: list[tuple[float, float]] = []


def data_folder() -> Path:
    return Path(os.environ.get("HEEDFUL_HOME") or platformdirs.user_data_path("heedful", appauthor=False))


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / "student.sqlite3"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._db = sqlite3.connect(path, isolation_level=None)
            self._db.executescript("PRAGMA secure_delete = ON; BEGIN IMMEDIATE")  # two browsers may start at once
            with self._db:
                (version,) = self._db.execute("PRAGMA user_version").fetchone()
                if version > len(MIGRATIONS):
                    raise HeedfulError(f"{path} was written by a newer Heedful. Update this one.")
                for reached, step in enumerate(MIGRATIONS[version:], version + 1):
                    for statement in (*step.split(";"), f"PRAGMA user_version = {reached}"):
                        self._db.execute(statement)
        except (OSError, sqlite3.Error) as error:
            raise HeedfulError(f"Heedful's data in {path} cannot be opened: {error}") from error

    def close(self) -> None:
        self._db.close()

    def courses(self) -> list[Course]:
        return [Course(*row) for row in self._db.execute(f"SELECT {', '.join(Course._fields)} FROM courses")]

    def add_course(self, course: Course) -> None:
        statement = f"INSERT INTO courses ({', '.join(Course._fields)}, agreed_at) VALUES ({'?, ' * len(course)}?)"
        self._db.execute(statement, (*course, time.time()))

    def save_offer(self, course: Course) -> None:
        statement = "UPDATE courses SET name = ?, asked = ?, ends = ? WHERE student = ?"
        self._db.execute(statement, (course.name, course.asked, course.ends, course.student))

    def set_signals(self, student: str, signals: Signals) -> None:
        statement = "UPDATE courses SET attention = ?, fatigue = ?, agreed_at = ? WHERE student = ?"
        self._db.execute(statement, (*signals, time.time(), student))

    def live_lecture(self, course: Course) -> Heard | None:
        row = self._db.execute("SELECT live_lecture FROM courses WHERE student = ?", (course.student,)).fetchone()
        return msgspec.json.decode(row[0], type=Heard) if row and row[0] else None

    def save_live_lecture(self, course: Course, heard: Heard | None) -> None:
        saved = msgspec.json.encode(heard) if heard else None
        self._db.execute("UPDATE courses SET live_lecture = ? WHERE student = ?", (saved, course.student))

    def remove_course(self, student: str) -> None:
        """What was sent stays on record. What was still waiting is never sent."""
        self._db.execute("DELETE FROM outbox WHERE student = ? AND coalesce(outcome, 'draft') = 'draft'", (student,))
        self._db.execute("DELETE FROM enrolments WHERE student = ?", (student,))
        self._db.execute("DELETE FROM courses WHERE student = ?", (student,))

    def enrolments(self) -> dict[str, Enrolment]:
        """Those that still have their template, by course."""
        rows = self._db.execute("SELECT * FROM enrolments WHERE sealed IS NOT NULL")
        return {row[1]: Enrolment(*row) for row in rows}

    def consents(self) -> list[tuple[str, float, str]]:
        """Each consent to a face template: the course, the time and the words."""
        return self._db.execute("SELECT student, agreed_at, consent FROM enrolments ORDER BY agreed_at").fetchall()

    def set_enrolment(self, course: Course, enrolment: Enrolment | None) -> None:
        """Erases any earlier template. The site is told in the same transaction, so it never trusts a wrong one."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            self._db.execute("UPDATE enrolments SET sealed = NULL WHERE student = ?", (course.student,))
            if enrolment:
                statement = "INSERT INTO enrolments SELECT ?, ?, ?, ?, ?, ? FROM courses WHERE student = ?"
                self._db.execute(statement, (*enrolment, course.student))
            self._post(course, "enrolment", Enrolling(enrolment.id if enrolment else None), (None, None), None)

    def use_enrolment(self, enrolment: Enrolment) -> Enrolment:
        used = enrolment._replace(used_at=time.time())
        self._db.execute("UPDATE enrolments SET used_at = ? WHERE id = ?", (used.used_at, used.id))
        return used

    def erase(self) -> None:
        tables = ("courses", "enrolments", "outbox", "history", "choices")
        deletions = "".join(f"DELETE FROM {table};" for table in tables)
        self._db.executescript(f"BEGIN IMMEDIATE; {deletions} COMMIT; VACUUM;")

    def choices(self) -> Choices:
        row = self._db.execute("SELECT json FROM choices").fetchone()
        return msgspec.json.decode(row[0], type=Choices) if row else Choices()

    def save_choices(self, choices: Choices) -> None:
        self._db.execute("INSERT OR REPLACE INTO choices VALUES (1, ?)", (msgspec.json.encode(choices),))

    def post(self, course: Course, summary: Summary, *, draft: bool = False) -> None:
        """Sign a summary and put it in the outbox, where it replaces only a draft of the same window."""
        self._post(course, "summaries", summary, (summary.lecture, summary.sequence), "draft" if draft else None)

    def _post(
        self, course: Course, kind: str, message: object, window: tuple[object, object], outcome: str | None
    ) -> None:
        body = msgspec.json.encode(message)
        signature = Ed25519PrivateKey.from_private_bytes(course.private_key).sign(body)
        url = f"{course.site}/api/students/{course.student}/{kind}"
        self._db.execute(
            """INSERT INTO outbox SELECT NULL, student, ?, ?, ?, ?, ?, ?, ? FROM courses WHERE student = ?
               ON CONFLICT (student, lecture, sequence) DO UPDATE SET made_at = excluded.made_at, body = excluded.body,
               signature = excluded.signature, outcome = excluded.outcome WHERE outcome = 'draft'""",
            (*window, time.time(), url, body, signature, outcome, course.student),
        )

    def release_drafts(self) -> None:
        """A draft that was never finished is all that a killed host knew of its window."""
        statement = "UPDATE outbox SET outcome = NULL WHERE outcome = 'draft' AND abs(made_at - ?) > ?"
        self._db.execute(statement, (time.time(), 1.5 * WINDOW_SECONDS))

    def record_sent(self, student: str, url: str, body: bytes) -> None:
        statement = "INSERT INTO outbox VALUES (NULL, ?, NULL, NULL, ?, ?, ?, x'', 'confirmed')"
        self._db.execute(statement, (student, time.time(), url, body))

    def _letters(self, condition: str, value: object) -> list[Letter]:
        return [
            Letter(*row)
            for row in self._db.execute(f"SELECT {', '.join(Letter._fields)} FROM outbox {condition}", (value,))
        ]

    def next_letter(self, course: Course) -> Letter | None:
        return next(
            iter(self._letters("WHERE student = ? AND outcome IS NULL ORDER BY id LIMIT 1", course.student)), None
        )

    def letters_before(self, letter_id: int | None) -> list[Letter]:
        return self._letters(
            f"WHERE id < ? AND outcome IS NOT 'draft' ORDER BY id DESC LIMIT {LETTERS_A_PAGE}", letter_id or 2**62
        )

    def settle(self, letter: Letter, outcome: str) -> None:
        """The letter stays, as the record of what was sent."""
        self._db.execute("UPDATE outbox SET outcome = ? WHERE id = ?", (outcome, letter.id))

    def waiting(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM outbox WHERE outcome IS NULL").fetchone()[0])

    def remember(self, course: str | None, summary: Summary) -> None:
        row = (
            summary.lecture,
            summary.sequence,
            course,
            summary.start,
            summary.seconds.longest(),
            summary.score,
            summary.lost,
        )
        self._db.execute("INSERT OR IGNORE INTO history VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def sittings(self) -> list[Sitting]:
        query = f"""SELECT lecture, course, start - sequence * {WINDOW_SECONDS} AS started, count(*) * {WINDOW_SECONDS}
                    FROM history GROUP BY lecture ORDER BY started DESC LIMIT {MAX_SITTINGS}"""
        return [Sitting(*row) for row in self._db.execute(query)]

    def moments(self, sitting: str) -> list[Moment]:
        rows = self._db.execute(
            "SELECT sequence, state, score, lost FROM history WHERE lecture = ? ORDER BY sequence", (sitting,)
        )
        return [Moment(sequence, state, score, bool(lost)) for sequence, state, score, lost in rows]
