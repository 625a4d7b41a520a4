"""The only code on the student's side that uses the network."""

import base64
import re
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

import aiohttp
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from heedful import contract
from heedful.contract import CourseStatus, Joined, Joining, Refusal, Sharing
from heedful.errors import HeedfulError
from heedful.measurements import Signals

from .store import Course, Letter, Store

Reply = TypeVar("Reply")

JOIN_LINK = re.compile(r"(?P<site>[^\s?#]+)/join/(?P<code>[\w-]{1,64})/?(?:[?#]\S*)?", re.ASCII)
MAX_REPLY_BYTES = 64 * 1024
TIMEOUT = aiohttp.ClientTimeout(total=10)
FINAL_REFUSALS = {"malformed", "forged", "outside_lecture"}  # sending again cannot help
NO_LONGER_JOINED = {"no_student", "no_course"}  # erased, removed, or the course is gone


class SiteError(HeedfulError):
    code = "unreachable"


def parse_join_link(link: str) -> tuple[str, str]:
    """The site's address and the course's code."""
    match = JOIN_LINK.fullmatch(link.strip())
    if not match:
        raise HeedfulError("That is not a join link. It should look like https://example.edu/join/abc123.", "bad_link")
    if not contract.is_secure(match["site"]):
        raise HeedfulError("That join link does not start with https://, so Heedful will not use it.", "bad_link")
    return match["site"], match["code"]


class SiteClient:
    def __init__(self) -> None:
        self._http = aiohttp.ClientSession(
            timeout=TIMEOUT, cookie_jar=aiohttp.DummyCookieJar(), headers={"User-Agent": "Heedful"}
        )

    async def aclose(self) -> None:
        await self._http.close()

    async def status(self, site: str, code: str) -> CourseStatus:
        return await self._request(f"{site}/api/courses/{code}", CourseStatus)

    async def join(self, store: Store, link: str, name: str, agreed: Sharing, signals: Signals) -> Course:
        site, code = parse_join_link(link)
        self._check_new(store, site, code)
        status, key = await self.status(site, code), Ed25519PrivateKey.generate()
        url = f"{site}/api/courses/{code}/students"
        body = msgspec.json.encode(Joining(name.strip(), key.public_key().public_bytes_raw(), agreed))
        joined = await self._request(url, Joined, body)
        store.record_sent(joined.student, url, body)
        self._check_new(store, site, joined.course_code)
        course = Course(
            joined.student, site, joined.course_code, status.name, agreed, status.meeting, key.private_bytes_raw()
        )._replace(asked=" ".join(status.signals), personal_code=joined.personal_code, ends=status.ends or 0)
        # Agreeing to what was not asked for would let it be turned on later, unasked.
        course = course._replace(**signals.within(status.signals)._asdict())
        store.add_course(course)
        return course

    @staticmethod
    def _check_new(store: Store, site: str, code: str) -> None:
        if any(site == course.site and code in (course.code, course.personal_code) for course in store.courses()):
            raise HeedfulError("You have already joined this course. To join afresh, leave it first.", "already_joined")

    async def deliver(self, store: Store, course: Course, heard: Callable[[CourseStatus], None] | None = None) -> None:
        """Empty a course's outbox, oldest first. What cannot be sent now stays there."""
        while letter := store.next_letter(course):
            try:
                answer = await self._send(letter)
            except SiteError as error:
                if error.code in NO_LONGER_JOINED:
                    store.settle(letter, f"refused: {str(error)[:200]}")
                raise
            store.settle(letter, answer if isinstance(answer, str) else "confirmed")
            if heard and isinstance(answer, CourseStatus):
                heard(answer)

    async def _send(self, letter: Letter) -> CourseStatus | str:
        signature = {contract.SIGNATURE_HEADER: base64.b64encode(letter.signature).decode()}
        try:
            return await self._request(letter.url, CourseStatus, letter.body, signature)
        except SiteError as error:
            if error.code in FINAL_REFUSALS:
                return f"refused: {str(error)[:200]}"
            if error.code != "repeated":
                raise
        return "confirmed"

    async def _request(
        self, url: str, reply: type[Reply], body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        site = urlsplit(url).netloc
        method, content = "POST" if body else "GET", b""
        headers = {"Content-Type": "application/json", **(headers or {})} if body else None
        try:
            # A redirect could lead off HTTPS, or to a site that the student never agreed to.
            request = self._http.request(method, url, data=body, headers=headers, allow_redirects=False)
            async with request as response:
                while len(content) <= MAX_REPLY_BYTES and (chunk := await response.content.readany()):
                    content += chunk
            if response.status < 300:
                return msgspec.json.decode(content, type=reply)
            refusal = msgspec.json.decode(content, type=Refusal)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise SiteError(f"{site} cannot be reached: {str(error) or 'it did not answer in time'}.") from error
        except (ValueError, RecursionError) as error:
            raise SiteError(f"{site} did not answer as a Heedful course site does.") from error
        raise SiteError(refusal.message, refusal.code)
