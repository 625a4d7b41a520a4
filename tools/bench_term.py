"""How long a by-student term's pages take to arrive, with every one of its summaries in the database."""

import argparse
import asyncio
import contextlib
import json
import tempfile
import time

import aiohttp
from sqlalchemy import Connection

from heedful_site.storage import courses, lectures
from heedful_site.storage.database import Database, sql
from heedful_site.storage.summaries import STATES

from . import postgres
from .site_history import add_past
from .site_load import Class, enrol_classes, running_site

WINDOWS = 500


def add_term(db: Connection, students: int, count: int) -> tuple[Class, int]:
    (group,) = enrol_classes(db, [students], ["by_student"])
    course = courses.get(db, group.lecture.course)
    lectures.delete_lecture(db, group.lecture.id)
    for day in range(count, 0, -1):
        group.lecture = lectures.start_lecture(db, course, course.meeting, 84, int(time.time()) - day * 86_400)
        add_past(db, [group.lecture], WINDOWS)
    statement = f"""INSERT INTO summaries
                    (lecture, student, sequence, score, fatigue_alert, identity, lost, {", ".join(STATES)})
                    SELECT lecture, student, sequence, windows.score, false, 'unknown', false, 10, 0, 0, 0, 0, 0, 0
                    FROM attendance JOIN windows USING (lecture)"""
    sql(db, "UPDATE attendance SET score_sum = :sum, scored = :count", sum=80 * WINDOWS, count=WINDOWS)
    return group, sql(db, statement).rowcount


async def measure(address: str, students: int, count: int) -> dict[str, int]:
    with contextlib.closing(Database(address)) as database:
        group, stored = await database.run(add_term, students, count)
    lecture, figures = f"lectures/{group.lecture.id}", {"summaries": stored}
    pages = {"term": "term", "term_csv": "term.csv", "timeline": lecture, "attendance": f"{lecture}/attendance"}
    async with running_site(address) as site, aiohttp.ClientSession(cookies={"heedful_session": group.session}) as http:
        for name, path in pages.items():
            started = time.perf_counter()
            url = f"{site.url}/courses/{group.lecture.course}/{path}"
            async with http.get(url, raise_for_status=True, allow_redirects=False) as reply:
                assert await reply.read()
            figures[f"{name}_ms"] = round(1000 * (time.perf_counter() - started))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--lectures", type=int, default=40)
    parser.add_argument("--postgres", action="store_true")
    args = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory())
        address = cleanup.enter_context(postgres.running()).new_database() if args.postgres else f"{folder}/site"
        print(json.dumps(asyncio.run(measure(address, args.students, args.lectures))))


if __name__ == "__main__":
    main()
