"""The requests that a student's computer makes of a course site, and how far their answers are believed."""

import base64
import binascii
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

import heedful_contract as contract
from heedful.errors import HeedfulError, SiteError
from heedful.measurements import Signals
from heedful_contract import CourseStatus, Joined, Joining, Refusal, Sharing

from .courses import Course
from .outbox import SignedRequest
from .ports import Http, Response, Signer

Reply = TypeVar("Reply")

JOIN_LINK = re.compile(r"(?P<site>[^\s?#]+)/join/(?P<code>[\w-]{1,64})/?(?:[?#]\S*)?", re.ASCII)
JSON = {"Content-Type": "application/json"}


class Answer(NamedTuple):
    status: CourseStatus
    site_key: bytes = b""  # that signed it, if one did


def parse_join_link(link: str) -> tuple[str, str]:
    """The site's address and the course's code."""
    match = JOIN_LINK.fullmatch(link.strip())
    if not match:
        raise HeedfulError("That is not a join link. It should look like https://example.edu/join/abc123.", "bad_link")
    if not contract.is_secure(match["site"]):
        message = "That join link does not start with https://, so Heedful will not use it."
        raise HeedfulError(message, "insecure_link")
    return match["site"], match["code"]


def check_not_joined(joined: Iterable[Course], site: str, code: str) -> None:
    if any(site == course.site and code in (course.code, course.personal_code) for course in joined):
        raise HeedfulError("You have already joined this course. To join afresh, leave it first.", "already_joined")


def _decoded(url: str, response: Response, kind: type[Reply]) -> Reply:
    """Raises the site's refusal, if it is one."""
    site = urlsplit(url).netloc
    try:
        if response.status < 300:
            return msgspec.json.decode(response.body, type=kind)
        refusal = msgspec.json.decode(response.body, type=Refusal)
    except (ValueError, RecursionError) as error:
        if response.status >= 500:  # from a proxy in front of it
            raise SiteError(f"{site} is down: it answered {response.status}.") from error
        raise SiteError(f"{site} did not answer as a Heedful course site does.", "not_a_site") from error
    raise SiteError(refusal.message, refusal.code)


class SiteApi:
    def __init__(self, http: Http, signer: Signer) -> None:
        self._http = http
        self._signer = signer

    async def preview(self, site: str, code: str) -> Answer:
        """Of a course that has not been joined."""
        url = f"{site}/api/courses/{code}"
        response = await self._http.request(url, None, {})
        return Answer(_decoded(url, response, CourseStatus), self._signing_key(url, response))

    async def join(self, link: str, name: str, sharing: Sharing, agreed: Signals) -> tuple[Course, SignedRequest]:
        """The course, and what was sent."""
        site, code = parse_join_link(link)
        if not 0 < len(name.strip()) <= contract.MAX_NAME_LENGTH:
            raise HeedfulError(f"Please give your name, in up to {contract.MAX_NAME_LENGTH} letters.", "bad_name")
        status, site_key = await self.preview(site, code)
        private_key, public_key = self._signer.new_keys()
        url = f"{site}/api/courses/{code}/students"
        body = msgspec.json.encode(Joining(name.strip(), public_key, sharing))
        joined = _decoded(url, await self._http.request(url, body, JSON), Joined)
        course = Course(
            device=joined.student,
            site=site,
            code=joined.course_code,
            name=status.name,
            sharing=sharing,
            meeting=status.meeting,
            private_key=private_key,
            agreed=agreed.within(status.signals),  # or what was not asked for could be turned on later, unasked
            asked=status.signals,
            personal_code=joined.personal_code,
            ends=status.ends or 0,
            site_key=site_key,
        )
        return course, SignedRequest(url, body, b"")

    async def status(self, course: Course) -> Answer:
        url = f"{course.site}/api/courses/{course.code}"
        return self._answer(course, url, await self._http.request(url, None, {}))

    async def send(self, course: Course, request: SignedRequest) -> Answer:
        headers = JSON | {contract.SIGNATURE_HEADER: base64.b64encode(request.signature).decode()}
        return self._answer(course, request.url, await self._http.request(request.url, request.body, headers))

    def _answer(self, course: Course, url: str, response: Response) -> Answer:
        site_key = self._signing_key(url, response)
        try:
            return Answer(_decoded(url, response, CourseStatus), site_key)
        except SiteError as refusal:
            proven = bool(site_key) and site_key == course.site_key
            # A site that has never shown a key may still turn down one request, but remove nobody.
            needs_proof = contract.REMOVALS | contract.FINAL_REFUSALS if course.site_key else contract.REMOVALS
            if refusal.code in needs_proof and not proven:
                message = (
                    f"{urlsplit(url).netloc} does not know this course or student, and may not be the site you joined."
                )
                raise SiteError(message, "wrong_site") from refusal
            raise

    def _signing_key(self, url: str, response: Response) -> bytes:
        try:
            key = base64.b64decode(response.headers[contract.SITE_KEY_HEADER])
            signature = base64.b64decode(response.headers[contract.SIGNATURE_HEADER])
        except (KeyError, binascii.Error, ValueError):
            return b""
        message = contract.signed_reply(url[url.rindex("/api/") :], response.body)
        return key if self._signer.verifies(key, message, signature) else b""
