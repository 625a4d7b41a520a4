"""Reading and changing the store. Each change is one transaction that touches only what it names,
so that any number of hosts can share the file.
"""

import secrets
import sqlite3
import time
from pathlib import Path
from typing import NamedTuple

import msgspec

from heedful.errors import StoreError
from heedful.measurements import Signals
from heedful.student import outbox
from heedful.student.courses import DAY, Choices, Course, LastHeard, Standing, StoredTemplate
from heedful.student.outbox import Entry, SignedRequest
from heedful.student.site_api import check_not_joined
from heedful.student.timeline import Moment, PastSitting
from heedful_contract import WINDOW_SECONDS, Lecture, Summary

from .file import StoreFile

ENTRIES_A_PAGE = 500
MAX_SITTINGS = 3000  # listed; with these two, a reply stays under the browsers' 1 MB
UNSETTLED_AT_ONCE = 20
ERASED_NOTICE_DAYS = 30  # for a site that never answers again
UNSETTLED = "coalesce(outcome, 'draft') = 'draft'"
JOINED = "FROM courses WHERE student = :device AND standing = 'joined'"


class Snapshot(NamedTuple):
    """All that decides whether and how to watch."""

    courses: dict[str, Course]  # by device id
    templates: dict[str, StoredTemplate]
    choices: Choices = Choices()
    waiting: int = 0  # requests in the outbox
    records: str = ""  # differs whenever the history or the list of what was sent does

    def joined(self) -> list[Course]:
        return [course for course in self.courses.values() if course.standing == "joined"]


def _course(row: sqlite3.Row) -> Course:
    return Course(
        device=row["student"],
        site=row["site"],
        code=row["code"],
        name=row["name"],
        sharing=row["sharing"],
        meeting=row["meeting"],
        private_key=row["private_key"],
        agreed=Signals(bool(row["attention"]), bool(row["fatigue"])),
        asked=tuple(row["asked"].split()),
        personal_code=row["personal_code"],
        ends=row["ends"],
        site_key=row["site_key"],
        standing=row["standing"],
        last_heard=row["live_lecture"] and msgspec.json.decode(row["live_lecture"], type=LastHeard),
    )


def _columns(course: Course) -> dict[str, object]:
    return course._asdict() | course.agreed._asdict() | {"asked": " ".join(course.asked), "now": time.time()}


def _entry(row: sqlite3.Row) -> Entry:
    return Entry(row["id"], row["made_at"], SignedRequest(row["url"], row["body"], row["signature"]), row["outcome"])


def _choices(db: sqlite3.Connection) -> Choices:
    row = db.execute("SELECT json FROM choices").fetchone()
    return msgspec.json.decode(row["json"], type=Choices) if row else Choices()


def _save_choices(db: sqlite3.Connection, choices: Choices) -> None:
    db.execute("INSERT OR REPLACE INTO choices VALUES (1, ?)", (msgspec.json.encode(choices),))


def _post(
    db: sqlite3.Connection,
    device: str,
    request: SignedRequest,
    summary: Summary | None = None,
    outcome: str | None = None,
) -> None:
    """It replaces only a draft of the same window."""
    window = {"lecture": summary and summary.lecture, "sequence": summary and summary.sequence}
    db.execute(
        f"""INSERT INTO outbox
            SELECT NULL, student, :lecture, :sequence, :now, :url, :body, :signature, :outcome {JOINED}
            ON CONFLICT (student, lecture, sequence) DO UPDATE SET made_at = excluded.made_at, body = excluded.body,
            signature = excluded.signature, outcome = excluded.outcome WHERE outcome = 'draft'""",
        {"device": device, "now": time.time(), "outcome": outcome, **window, **request._asdict()},
    )


def _unseal(db: sqlite3.Connection, device: str) -> list[str]:
    """Erases a course's template, and gives its id. The row stays, as the record of the consent."""
    erased = db.execute("SELECT id FROM enrolments WHERE student = ? AND sealed IS NOT NULL", (device,)).fetchall()
    db.execute("UPDATE enrolments SET sealed = NULL WHERE student = ?", (device,))
    return [row["id"] for row in erased]


def _leave(db: sqlite3.Connection, device: str, notice: SignedRequest | None, standing: Standing) -> list[str]:
    erased = _unseal(db, device)
    if erased and notice:
        _post(db, device, notice)
    for entry in map(
        _entry, db.execute(f"SELECT * FROM outbox WHERE student = ? AND {UNSETTLED}", (device,)).fetchall()
    ):
        change = "UPDATE outbox SET outcome = NULL" if outbox.outlasts_leaving(entry.request) else "DELETE FROM outbox"
        db.execute(f"{change} WHERE id = ?", (entry.id,))
    db.execute("DELETE FROM enrolments WHERE student = ?", (device,))
    # The code is given up, so that the course can be joined again.
    db.execute(
        """UPDATE courses SET standing = ?, code = student, private_key = x'', meeting = '', live_lecture = NULL,
           agreed_at = ? WHERE student = ? AND standing != 'erased'""",
        (standing, time.time(), device),
    )
    return erased


class Store:
    """Every method may raise `StoreError`. Those that erase templates return their ids, for their keys to go too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = StoreFile(folder)

    def close(self) -> None:
        self.file.close()

    def snapshot(self) -> Snapshot:
        with self.file.transaction("BEGIN") as db:
            courses = map(_course, db.execute("SELECT * FROM courses ORDER BY rowid"))
            templates = (
                StoredTemplate(*row) for row in db.execute("SELECT * FROM enrolments WHERE sealed IS NOT NULL")
            )
            (waiting,) = db.execute("SELECT count(*) FROM outbox WHERE outcome IS NULL").fetchone()
            (newest,) = db.execute("SELECT max(id) FROM outbox WHERE outcome IS NOT 'draft'").fetchone()
            (moments,) = db.execute("SELECT count(*) FROM history").fetchone()
            return Snapshot(
                courses={course.device: course for course in courses},
                templates={template.device: template for template in templates},
                choices=_choices(db),
                waiting=waiting,
                records=f"{newest}.{waiting}.{moments}",
            )

    def check(self) -> None:
        with self.file.transaction() as db:
            (finding,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if finding != "ok":
                raise sqlite3.DatabaseError(" ".join(finding.split()))
        self.snapshot()

    # Choices and courses

    def choose(self, **changes: object) -> None:
        with self.file.transaction() as db:
            _save_choices(db, msgspec.structs.replace(_choices(db), **changes))

    def add_course(self, course: Course, sent: SignedRequest) -> None:
        with self.file.transaction() as db:
            joined = map(_course, db.execute("SELECT * FROM courses WHERE standing = 'joined'"))
            check_not_joined(joined, course.site, course.code)
            db.execute(
                """INSERT INTO courses (student, site, code, name, sharing, meeting, private_key, attention, fatigue,
                                        agreed_at, asked, personal_code, ends, site_key)
                   VALUES (:device, :site, :code, :name, :sharing, :meeting, :private_key, :attention, :fatigue,
                           :now, :asked, :personal_code, :ends, :site_key)""",
                _columns(course),
            )
            _post(db, course.device, sent, outcome=outbox.CONFIRMED)

    def agree(self, device: str, attention: bool | None = None, fatigue: bool | None = None) -> None:
        """None leaves a signal as it is."""
        with self.file.transaction() as db:
            db.execute(
                """UPDATE courses SET attention = coalesce(?, attention), fatigue = coalesce(?, fatigue), agreed_at = ?
                   WHERE student = ? AND standing = 'joined'""",
                (attention, fatigue, time.time(), device),
            )

    def save_offer(self, course: Course) -> None:
        with self.file.transaction() as db:
            db.execute(
                """UPDATE courses SET name = :name, asked = :asked, ends = :ends, site_key = :site_key
                   WHERE student = :device AND standing = 'joined'""",
                _columns(course),
            )

    def save_last_heard(self, device: str, heard: LastHeard | None) -> None:
        with self.file.transaction() as db:
            statement = "UPDATE courses SET live_lecture = ? WHERE student = ? AND standing = 'joined'"
            db.execute(statement, (heard and msgspec.json.encode(heard), device))

    def leave(self, device: str, notice: SignedRequest) -> list[str]:
        """`notice` tells the site that there is no template, and is sent if there was one."""
        with self.file.transaction() as db:
            return _leave(db, device, notice, "left")

    def erase(self, notices: dict[str, SignedRequest]) -> list[str]:
        """Everything, but for what a site must still be told about a template."""
        erased = []
        try:
            with self.file.transaction() as db:
                for (device,) in db.execute("SELECT student FROM courses").fetchall():
                    erased += _leave(db, device, notices.get(device), "erased")
                db.execute("UPDATE courses SET name = '', personal_code = ''")
                db.execute("DELETE FROM outbox WHERE outcome IS NOT NULL")
                db.execute("DELETE FROM enrolments")
                db.execute("DELETE FROM history")
                _save_choices(db, Choices(generation=secrets.token_hex(8)))
            self.drop_erased()
            with self.file.transaction(None) as db:
                db.execute("VACUUM")
        except StoreError as error:
            if error.code != "store_damaged":
                raise
            self.file.empty()
            self.choose(generation=secrets.token_hex(8))
        return erased

    def drop_erased(self) -> None:
        """The last trace of each erased course whose site has been told."""
        done = """SELECT student FROM courses WHERE standing = 'erased' AND (agreed_at < ? OR
                  student NOT IN (SELECT student FROM outbox WHERE outcome IS NULL))"""
        with self.file.transaction() as db:
            for (device,) in db.execute(done, (time.time() - ERASED_NOTICE_DAYS * DAY,)).fetchall():
                db.execute("DELETE FROM outbox WHERE student = ?", (device,))
                db.execute("DELETE FROM courses WHERE student = ?", (device,))

    # Face templates

    def set_template(self, device: str, template: StoredTemplate | None, notice: SignedRequest) -> list[str]:
        """Erases any earlier one. The site's notice is in the same transaction, so it never trusts a wrong one."""
        with self.file.transaction() as db:
            erased = _unseal(db, device)
            if template:
                values = ":id, :device, :consent, :agreed_at, :used_at, :sealed"
                if not db.execute(f"INSERT INTO enrolments SELECT {values} {JOINED}", template._asdict()).rowcount:
                    erased.append(template.id)  # the course was left meanwhile
            if template or erased:
                _post(db, device, notice)
            return erased

    def use_template(self, template: StoredTemplate) -> None:
        with self.file.transaction() as db:
            db.execute("UPDATE enrolments SET used_at = ? WHERE id = ?", (time.time(), template.id))

    def consents(self) -> list[tuple[str, float, str]]:
        """Each consent to a face template: the course, the time and the words."""
        with self.file.transaction("BEGIN") as db:
            return list(map(tuple, db.execute("SELECT student, agreed_at, consent FROM enrolments ORDER BY agreed_at")))

    # The outbox

    def post(self, device: str, summary: Summary, request: SignedRequest, *, draft: bool = False) -> None:
        with self.file.transaction() as db:
            _post(db, device, request, summary, outbox.DRAFT if draft else None)

    def unsettled(self, device: str) -> list[Entry]:
        with self.file.transaction("BEGIN") as db:
            query = f"SELECT * FROM outbox WHERE student = ? AND {UNSETTLED} ORDER BY id LIMIT ?"
            return list(map(_entry, db.execute(query, (device, UNSETTLED_AT_ONCE))))

    def set_outcome(self, entry: Entry, outcome: str | None) -> None:
        with self.file.transaction() as db:
            db.execute(
                "UPDATE outbox SET outcome = ? WHERE id = ? AND outcome IS ?", (outcome, entry.id, entry.outcome)
            )

    def entries_before(self, entry_id: int | None, limit: int = ENTRIES_A_PAGE) -> list[Entry]:
        with self.file.transaction("BEGIN") as db:
            query = "SELECT * FROM outbox WHERE id < ? AND outcome IS NOT 'draft' ORDER BY id DESC LIMIT ?"
            return list(map(_entry, db.execute(query, (entry_id or 2**62, limit))))

    # The student's own history

    def remember(self, generation: str, course_name: str | None, lecture: Lecture, moment: Moment) -> None:
        """Unless everything has been erased since that generation."""
        start = lecture.started + moment.sequence * WINDOW_SECONDS
        with self.file.transaction() as db:
            if _choices(db).generation == generation:
                db.execute(
                    """INSERT OR IGNORE INTO history
                       VALUES (:lecture, :sequence, :course, :start, :state, :score, :lost)""",
                    {"lecture": lecture.id, "course": course_name, "start": start, **moment._asdict()},
                )

    def sittings(self) -> list[PastSitting]:
        query = f"""SELECT lecture, course, start - sequence * {WINDOW_SECONDS} AS started, count(*) * {WINDOW_SECONDS}
                    FROM history GROUP BY lecture ORDER BY started DESC LIMIT {MAX_SITTINGS}"""
        with self.file.transaction("BEGIN") as db:
            return [PastSitting(*row) for row in db.execute(query)]

    def moments(self, sitting: str) -> list[Moment]:
        with self.file.transaction("BEGIN") as db:
            query = "SELECT sequence, state, score, lost FROM history WHERE lecture = ? ORDER BY sequence"
            return [
                Moment(sequence, state, score, bool(lost))
                for sequence, state, score, lost in db.execute(query, (sitting,))
            ]
