"""A lecture's attendance as statements of xAPI's virtual classroom profile. They say nothing of attention."""

import json
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from .storage.attendance import Record
from .storage.courses import Course
from .storage.lectures import Lecture
from .storage.students import Student

PROFILE = "https://w3id.org/xapi/virtual-classroom"
VERBS = {
    "initialized": "http://adlnet.gov/expapi/verbs/initialized",
    "joined": "http://activitystrea.ms/join",
    "left": "http://activitystrea.ms/leave",
    "terminated": "http://adlnet.gov/expapi/verbs/terminated",
}
Statement = dict[str, Any]


def _actor(site: str, student: Student) -> dict[str, object]:
    if student.email and not student.lms_user:
        return {"mbox": f"mailto:{student.email}"}
    home, name = student.lms_user.split(" ", 1) if student.lms_user else (site, student.id)
    return {"account": {"homePage": home, "name": name}}


def statements(site: str, course: Course, lecture: Lecture, sheet: Iterable[tuple[Student, Record]]) -> list[Statement]:
    address = f"{site}/courses/{course.id}/lectures/{lecture.id}"
    session = str(uuid.uuid5(uuid.NAMESPACE_URL, address))

    def statement(actor: dict[str, object], verb: str, at: int) -> Statement:
        extensions: dict[str, object] = {"https://w3id.org/xapi/cmi5/context/extensions/sessionid": session}
        if verb != "left":
            extensions["http://id.tincanapi.com/extension/planned-duration"] = (
                None  # Ralph wants it, but as no duration
            )
        category = {"id": PROFILE, "definition": {"type": "http://adlnet.gov/expapi/activities/profile"}}
        return {
            # From the event itself, so that sending it again cannot double it.
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps([address, actor, verb, at]))),
            "actor": {"objectType": "Agent", **actor},
            "verb": {"id": VERBS[verb], "display": {"en-US": verb}},
            "object": {
                "id": address,
                "definition": {"type": f"{PROFILE}/activity-types/virtual-classroom", "name": {"und": course.name}},
            },
            "context": {
                "registration": session,
                "contextActivities": {"category": [category]},
                "extensions": extensions,
            },
            "timestamp": datetime.fromtimestamp(at, UTC).isoformat(),
        }

    host: dict[str, object] = {"account": {"homePage": site, "name": f"course-{course.id}"}}
    found = [statement(host, "initialized", lecture.started)]
    for student, record in sheet:
        if record.status == "attended":
            joined = record.joined or lecture.started
            left = record.left or min(lecture.ends, joined + 60 * record.minutes)
            found += [
                statement(_actor(site, student), "joined", joined),
                statement(_actor(site, student), "left", left),
            ]
    return [*found, statement(host, "terminated", lecture.ends)]
