"""Attendance in place of receipts, several computers a student, co-teachers, schedules, settings and LMS links."""

import secrets
import time
from collections import defaultdict

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text, UniqueConstraint

from heedful_site.storage.database import insert, sql
from heedful_site.storage.migrations.columns import belongs_to, required

revision = "2"
down_revision = "1"


def upgrade() -> None:
    _create_tables()
    _carry_over()
    _change_tables()


def _create_tables() -> None:
    op.create_table("settings", required("id", Text, key=True), required("json", LargeBinary))
    op.create_table("course_teachers", belongs_to("course", key=True), belongs_to("teacher", key=True))
    op.create_table(
        "devices",
        required("id", Text, key=True),
        belongs_to("student"),
        required("public_key", LargeBinary),
        required("agreed_sharing", Text),
        required("agreed_at", BigInteger),
    )
    op.create_table(
        "slots",
        required("id", Text, key=True),
        belongs_to("course"),
        *(required(name, Integer) for name in ("weekday", "minute", "minutes")),
        required("last_day", Text),
        Column("next_start", BigInteger),
    )
    op.create_table(
        "marks",
        required("id", Text, key=True),
        belongs_to("lecture"),
        required("at", BigInteger),
        required("text", Text),
    )
    op.create_table(
        "attendance",
        belongs_to("lecture", key=True),
        belongs_to("student", key=True),
        required("seat", Integer),
        *(required(name, Text, default="'0'") for name in ("reported", "checked_in")),
        # The rest stays empty with class totals.
        Column("state", Text),
        *(Column(name, Integer) for name in ("score", "lost_in", "score_sum", "scored")),
        Column("nudged_at", BigInteger),
        sqlite_with_rowid=False,  # so that the order of arrival is not stored
    )
    op.create_table(
        "corrections",
        belongs_to("lecture", key=True),
        belongs_to("student", key=True),
        required("at", BigInteger, key=True),
        *(required(name, Text) for name in ("teacher", "status", "reason")),
        required("minutes", Integer),
    )
    shown = ("scored", "score", "attentive", "distracted", "seen", "present", "drowsy", "away", "unknown")
    op.create_table(
        "windows",
        belongs_to("lecture", key=True),
        required("sequence", Integer, key=True),
        *(required(name, Integer) for name in ("reporting", "lost")),
        *(Column(name, Integer) for name in shown),
        Column("tally", LargeBinary),
        Column("due", BigInteger),
        required("version", BigInteger, default="0"),
    )
    op.create_table(
        "platforms",
        required("id", Text, key=True),
        *(
            required(name, Text)
            for name in ("issuer", "client_id", "deployments", "login_url", "token_url", "keys_url")
        ),
        UniqueConstraint("issuer", "client_id"),
    )
    op.create_table(
        "lms_links",
        required("id", Text, key=True),
        belongs_to("platform"),
        *(required(name, Text) for name in ("context", "title")),
        belongs_to("teacher"),
        belongs_to("course", optional=True),
        *(Column(name, Text) for name in ("roster_url", "gradebook", "grades_note")),
        Column("grades_due", BigInteger),
        UniqueConstraint("platform", "context"),
    )
    op.create_table(
        "nonces", required("nonce", Text, key=True), required("state", Text), required("expires", BigInteger)
    )
    for table, column in (
        ("course_teachers", "teacher"),
        ("devices", "student"),
        ("slots", "next_start"),
        ("marks", "lecture"),
        ("attendance", "student"),
        ("corrections", "student"),
        ("windows", "due"),
        ("lectures", "ends"),
        ("lms_links", "course"),
    ):
        op.create_index(f"{table}_by_{column}", table, [column])
    op.create_index("summaries_by_student", "summaries", ["student"])
    for table, columns in {
        "teachers": [Column("name", Text), Column("lms_user", Text), required("operator", Boolean, default="false")],
        "invitations": [Column("course", Text), required("operator", Boolean, default="false")],
        "courses": [
            required("signals", Text, default="'attention fatigue'"),
            required("time_zone", Text, default="'UTC'"),
            required("open", Boolean, default="true"),
        ],
        "students": [
            *(required(name, Text, default="''") for name in ("email", "number")),
            *(Column(name, Text) for name in ("lms_user", "code")),
            required("last_active", BigInteger, default="0"),
        ],
        "lectures": [
            required("breaks", Text, default="'0'"),
            *(required(name, BigInteger, default="0") for name in ("nudged_at", "version", "seats")),
            required("reviewed", Boolean, default="false"),
            Column("export_due", BigInteger),
            Column("history", LargeBinary),
        ],
    }.items():
        for added in columns:
            op.add_column(table, added)


def _carry_over() -> None:
    db = op.get_bind()
    sql(db, "INSERT INTO settings VALUES ('site', :json)", json=b"{}")
    sql(db, "INSERT INTO course_teachers SELECT id, teacher FROM courses")
    sql(db, "INSERT INTO devices SELECT id, id, public_key, agreed_sharing, agreed_at FROM students")
    for student in sql(db, "SELECT id FROM students").scalars().all():
        statement = "UPDATE students SET code = :code, last_active = :now WHERE id = :id"
        sql(db, statement, code=secrets.token_hex(12), now=int(time.time()), id=student)
    for lecture in sql(db, "SELECT id FROM lectures").scalars().all():
        reported: dict[str, int] = defaultdict(int)
        for student, sequence in sql(db, "SELECT student, sequence FROM receipts WHERE lecture = :id", id=lecture):
            reported[student] |= 1 << sequence
        for seat, (student, moments) in enumerate(reported.items()):
            insert(db, "attendance", lecture=lecture, student=student, seat=seat, reported=f"{moments:x}")
        sql(db, "UPDATE lectures SET seats = :seats WHERE id = :id", seats=len(reported), id=lecture)
    own = "FROM summaries WHERE summaries.lecture = attendance.lecture AND summaries.student = attendance.student"
    sql(
        db,
        f"UPDATE attendance SET score_sum = (SELECT sum(score) {own}), scored = (SELECT nullif(count(score), 0) {own})",
    )
    sql(
        db,
        """INSERT INTO windows (lecture, sequence, reporting, lost, scored, score, seen, drowsy)
           SELECT lecture, sequence, reporting, lost, size, shown, size, tired FROM (
               SELECT lecture, sequence, reporting, lost,
                   CASE WHEN sharing = 'by_student' OR shown_score IS NOT NULL THEN nullif(scored, 0) END AS size,
                   CASE WHEN sharing = 'by_student' THEN (score + scored / 2) / nullif(scored, 0)
                        ELSE shown_score END AS shown,
                   CASE WHEN sharing = 'by_student' THEN fatigue_alerts ELSE shown_tired * scored / 100 END AS tired
               FROM window_sums JOIN lectures ON lectures.id = lecture JOIN courses ON courses.id = course) AS old""",
    )


def _change_tables() -> None:
    op.drop_table("receipts")
    op.drop_table("window_sums")
    with op.batch_alter_table("teachers") as teachers:  # an LMS's teachers have neither
        teachers.alter_column("email", nullable=True)
        teachers.alter_column("password_hash", nullable=True)
    with op.batch_alter_table("courses") as courses:
        courses.drop_column("teacher")
    with op.batch_alter_table("students") as students:
        for name in ("public_key", "agreed_sharing", "agreed_at", "sitting_out"):
            students.drop_column(name)
    op.create_index("teachers_by_lms_user", "teachers", ["lms_user"], unique=True)
    op.create_index("students_by_code", "students", ["code"], unique=True)
    op.create_index("students_by_course", "students", ["course", "lms_user"], unique=True)
