"""Enrolments, each lecture's verdicts, and a course's last day."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Text

from heedful_site.storage.migrations.columns import belongs_to, required

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("courses", required("last_day", Text, default="''"))
    op.create_table(
        "enrolments",
        required("id", Text, key=True),
        belongs_to("student"),
        Column("device", Text, ForeignKey("devices.id", ondelete="SET NULL"), unique=True),
        required("name", Text),
        required("at", BigInteger),
        Column("confirmed_by", Text),
        Column("confirmed_at", BigInteger),
    )
    op.create_table(
        "verdicts",
        belongs_to("lecture", key=True),
        belongs_to("enrolment", key=True),
        *(required(name, Integer) for name in ("verified", "not_verified")),
        sqlite_with_rowid=False,
    )
    op.create_index("enrolments_by_student", "enrolments", ["student"])
    op.create_index("verdicts_by_enrolment", "verdicts", ["enrolment"])
