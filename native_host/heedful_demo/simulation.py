"""Made-up students, with real keys and signatures, for the demo and for load tests."""

import asyncio
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import Connection

from heedful_contract import WINDOW_SECONDS, Joining, StateSeconds, Summary
from heedful_site.storage import lectures, students, summaries
from heedful_site.storage.courses import Course
from heedful_site.storage.database import Database
from heedful_site.storage.lectures import Lecture
from heedful_site.storage.summaries import SignedRequest

PAST_WINDOWS = 120  # the demo's lecture is 20 minutes old
STORY_WINDOWS = 150
DRIFT = range(48, 72)
TIRING = range(108, 135)
MARKERS = {6: "Simulated: a recap", 45: "Simulated: a hard proof", 72: "Simulated: a worked example"}


class Classmate(NamedTuple):
    device: str
    key: Ed25519PrivateKey

    def signed_summary(self, lecture: Lecture, sequence: int) -> SignedRequest:
        """Each keeps a mood for a minute or so. The class drifts over a proof, and tires later."""
        seed = int(self.device, 16)
        place = sequence % STORY_WINDOWS
        mood = hash((seed, (sequence + seed) // 6)) % 997 / 997
        jitter = hash((sequence, seed)) % 101
        state: Literal["attentive", "distracted", "drowsy", "nobody", "unknown"] = "attentive"
        if mood > 0.94:
            state = "nobody" if mood > 0.965 else "unknown"
        elif mood > (0.6 if place in TIRING else 0.92):
            state = "drowsy"
        elif mood < (0.5 if place in DRIFT else 0.08):
            state = "distracted"
        score = {"attentive": 80, "drowsy": 70, "distracted": 20}.get(state)
        summary = Summary(
            lecture.id,
            sequence,
            lecture.started + sequence * WINDOW_SECONDS,
            score and score + jitter // 5,
            StateSeconds(**{state: 10}),
            state == "drowsy",
            "unknown",
            jitter < 4 * (place in DRIFT),
        )
        body = msgspec.json.encode(summary)
        return SignedRequest(self.device, body, self.key.sign(body))


def enrol(db: Connection, course: Course, count: int) -> list[Classmate]:
    classmates = []
    for number in range(1, count + 1):
        key = Ed25519PrivateKey.generate()
        joining = Joining(f"Simulated {number:0{len(str(count))}}", key.public_key().public_bytes_raw(), course.sharing)
        classmates.append(Classmate(students.add_device(db, course.code, joining).student, key))
    return classmates


async def gather(database: Database, course: Course, count: int) -> list[Classmate]:
    """Enrols a class, and gives it a lecture that is well under way."""
    if not count:
        return []
    run = database.run
    started = int(time.time()) - PAST_WINDOWS * WINDOW_SECONDS
    classmates = await run(enrol, course, count)
    lecture = await run(lectures.start_lecture, course, course.meeting, started=started)
    for sequence in range(PAST_WINDOWS):
        await run(summaries.receive, [each.signed_summary(lecture, sequence) for each in classmates])
        if sequence in MARKERS:
            await run(lectures.add_mark, lecture, MARKERS[sequence], lecture.time_of(sequence))
    return classmates


async def attend(database: Database, lecture: Lecture, classmates: Sequence[Classmate]) -> None:
    sequence = PAST_WINDOWS
    while classmates and lecture.live:
        await asyncio.sleep(lecture.time_of(sequence + 1) - time.time())
        await database.run(summaries.receive, [each.signed_summary(lecture, sequence) for each in classmates])
        sequence += 1
