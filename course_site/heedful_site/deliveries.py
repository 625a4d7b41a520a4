"""Sending attendance on, to the LMS's gradebook and to a learning record store. What fails is tried again."""

import asyncio
import logging
import time
from typing import Any

import aiohttp
from sqlalchemy import Connection, Row

from . import lti, xapi
from .errors import Refused
from .storage import courses, lectures, lms_links, reports, settings
from .storage.database import Database, sql, update

RETRY_SECONDS = 600  # also how long one process has a job to itself
STATEMENTS_AT_ONCE = 200
log = logging.getLogger(__name__)


def _claim(db: Connection, table: str, column: str) -> Row[*tuple[Any, ...]] | None:
    now = int(time.time())
    statement = f"""UPDATE {table} SET {column} = :later WHERE {column} <= :now
                    AND id = (SELECT id FROM {table} WHERE {column} <= :now LIMIT 1) RETURNING id, course, {column}"""
    return sql(db, statement, now=now, later=now + RETRY_SECONDS).first()


def _finish(db: Connection, table: str, column: str, job: Row[*tuple[Any, ...]]) -> None:
    """Unless it was asked for again meanwhile."""
    sql(db, f"UPDATE {table} SET {column} = NULL WHERE id = :id AND {column} = :held", id=job.id, held=job[2])


async def send_grades(database: Database) -> bool:
    """Only reviewed lectures count, and "no data" never counts against anybody. Returns whether there was a job."""
    if not (job := await database.run(_claim, "lms_links", "grades_due")):
        return False
    course, link = await database.read(courses.get, job.course), await database.read(lms_links.link_of, job.course)
    assert link and link.gradebook
    platform = await database.read(lms_links.platform_of, link)
    term, key = (
        await database.read(reports.term, course, reviewed_only=True),
        (await database.read(settings.read)).lti_key,
    )
    known = {line.student.lms_user: line for line in term.students if line.student.lms_user}
    counts = {
        user: (line.statuses["attended"], line.statuses["attended"] + line.statuses["absent"])
        for user, line in known.items()
    }
    try:
        refused = await asyncio.to_thread(lti.send_attendance, platform, key, link.gradebook, counts)
    except Refused as error:
        note = f"{error} It is tried again every {RETRY_SECONDS // 60} minutes."
    else:
        note = f"Sent for {len(counts) - len(refused)} of {len(term.students)} students"
        note += f", {course.local(time.time()):%d %b %H:%M}."
        note += f" The LMS turned down: {', '.join(known[user].student.name for user in refused)}." if refused else ""
        await database.run(_finish, "lms_links", "grades_due", job)
    await database.run(update, "lms_links", job.id, grades_note=note)
    return True


async def _post(http: aiohttp.ClientSession, url: str, statements: list[xapi.Statement]) -> None:
    async with http.post(url, json=statements, allow_redirects=False) as reply:
        if reply.status not in (200, 204, 409):
            raise aiohttp.ClientError(f"it answered {reply.status}")
    if reply.status == 409 and len(statements) > 1:  # it has some of them, and may have dropped the rest
        for each in statements:
            await _post(http, url, [each])


async def send_statements(database: Database, site: str) -> bool:
    if not (job := await database.run(_claim, "lectures", "export_due")):
        return False
    if (chosen := await database.read(settings.read)).record_store:
        course, lecture = (
            await database.read(courses.get, job.course),
            await database.read(lectures.find, job.course, job.id),
        )
        statements = xapi.statements(site, course, lecture, await database.read(reports.sheet, lecture))
        login = aiohttp.encode_basic_auth(chosen.record_key, chosen.record_secret)
        headers = {"X-Experience-API-Version": "1.0.3", "Authorization": login}
        try:
            async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(30)) as http:
                for first in range(0, len(statements), STATEMENTS_AT_ONCE):
                    await _post(
                        http, f"{chosen.record_store}/statements", statements[first : first + STATEMENTS_AT_ONCE]
                    )
        except (aiohttp.ClientError, TimeoutError) as error:
            log.error("The learning record store did not take a lecture's attendance: %r", error)
            return True
    await database.run(_finish, "lectures", "export_due", job)
    return True
