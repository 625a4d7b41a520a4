"""Teachers, courses, lectures and what students' computers report."""

from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
    text,
)

from heedful_site.storage.migrations.columns import belongs_to, required

revision = "1"
down_revision = None


def state_seconds() -> list[Column[Any]]:
    states = ("attentive", "present", "distracted", "drowsy", "nobody", "several", "unknown")
    return [required(state, Float) for state in states]


def upgrade() -> None:
    op.create_table(
        "teachers",
        required("id", Text, key=True),
        required("email", Text),
        required("password_hash", Text),
        UniqueConstraint("email"),
    )
    op.create_table(
        "invitations", required("token_hash", Text, key=True), required("expires", BigInteger), Column("email", Text)
    )
    op.create_table(
        "sessions", required("token_hash", Text, key=True), required("expires", BigInteger), belongs_to("teacher")
    )
    op.create_table(
        "courses",
        required("id", Text, key=True),
        belongs_to("teacher"),
        *(required(name, Text) for name in ("name", "sharing", "meeting", "code")),
        UniqueConstraint("code"),
    )
    op.create_table(
        "students",
        required("id", Text, key=True),
        belongs_to("course"),
        required("name", Text),
        required("public_key", LargeBinary),
        required("agreed_sharing", Text),
        required("agreed_at", BigInteger),
        Column("sitting_out", Boolean, nullable=False, server_default=text("false")),
        UniqueConstraint("course", "public_key"),
    )
    op.create_table(
        "lectures",
        required("id", Text, key=True),
        belongs_to("course"),
        required("meeting", Text),
        required("started", BigInteger),
        required("ends", BigInteger),
    )
    op.create_index("lectures_of_course", "lectures", ["course", "ends"])
    # Without row ids, the order of arrival is not stored either.
    op.create_table(
        "receipts",
        belongs_to("lecture", key=True),
        required("sequence", Integer, key=True),
        belongs_to("student", key=True),
        required("scored", Boolean),
        required("in_group", Boolean),  # of the scores behind the total that the teacher was shown
        sqlite_with_rowid=False,
    )
    op.create_table(
        "window_sums",
        belongs_to("lecture", key=True),
        required("sequence", Integer, key=True),
        *(required(name, Integer) for name in ("reporting", "scored", "score", "fatigue_alerts", "lost")),
        *state_seconds(),
        Column("sealed", Boolean, nullable=False, server_default=text("false")),
        Column("shown_score", Integer),
        Column("shown_tired", Integer),
    )
    op.create_index("open_windows", "window_sums", ["sealed"])
    op.create_table(
        "summaries",
        belongs_to("lecture", key=True),
        belongs_to("student", key=True),
        required("sequence", Integer, key=True),
        Column("score", Integer),
        *state_seconds(),
        required("fatigue_alert", Boolean),
        required("identity", Text),
        required("lost", Boolean),
    )
