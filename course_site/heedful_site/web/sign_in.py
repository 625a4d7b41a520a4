"""Accounts: made by invitation, signed in by password, kept in a cookie."""

import asyncio
import functools
import hmac
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

import argon2
import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from heedful_site.errors import Refused
from heedful_site.storage import accounts
from heedful_site.storage.accounts import Teacher

from .context import DATABASE, SESSION_COOKIE, form_token, page, read_form, site_address

MIN_PASSWORD_LENGTH = 10
MAX_TRIES, TRY_PERIOD_SECONDS = 10, 300

routes = web.RouteTableDef()
_hasher = argon2.PasswordHasher()
_hashing = ThreadPoolExecutor(1)  # each hash takes 64 MB


class Tries:
    """Sign-in attempts for each email address, in the current period."""

    def __init__(self) -> None:
        self._period, self._counts = 0.0, Counter[str]()

    def count(self, email: str) -> None:
        if (period := time.time() // TRY_PERIOD_SECONDS) != self._period:
            self._period, self._counts = period, Counter()
        self._counts[email] += 1
        if self._counts[email] > MAX_TRIES:
            raise Refused(429, "too_many", "Too many tries. Wait five minutes.")


TRIES = web.AppKey("tries", Tries)


def normal_email(text: str) -> str:
    email = text.strip().lower()
    if "@" not in email.strip("@") or len(email) > 254:
        raise Refused(400, "malformed", "That is not an email address.")
    return email


class Credentials(msgspec.Struct):
    email: str
    password: str


def teachers_only(handler: Callable[[web.Request, Teacher], Awaitable[web.StreamResponse]]) -> Handler:
    @functools.wraps(handler)
    async def guarded(request: web.Request) -> web.StreamResponse:
        teacher = await signed_in_teacher(request)
        if not teacher:
            raise web.HTTPSeeOther("/sign-in")
        if request.method == "POST":
            sent = (await read_form(request, dict[str, str])).get("form_token", "")
            if not hmac.compare_digest(ascii(sent), ascii(form_token(request))):
                raise Refused(403, "stale_form", "This form is out of date. Go back, reload the page and try again.")
        return await handler(request, teacher)

    return guarded


async def signed_in_teacher(request: web.Request) -> Teacher | None:
    return await request.app[DATABASE].run(accounts.session_teacher, request.cookies.get(SESSION_COOKIE, ""))


async def signed_in(request: web.Request, teacher: str, destination: str = "/") -> web.Response:
    token = await request.app[DATABASE].run(accounts.start_session, teacher)
    response = web.Response(status=303, headers={"Location": destination})
    secure = site_address(request).startswith("https:")
    response.set_cookie(
        SESSION_COOKIE, token, max_age=accounts.SESSION_SECONDS, httponly=True, samesite="Lax", secure=secure
    )
    return response


def _password_matches(teacher: Teacher | None, password: str) -> bool:
    if teacher is None:
        _hasher.hash(password)  # as slow as a real check, so that timing shows no account
        return False
    try:
        return _hasher.verify(teacher.password_hash, password)
    except (argon2.exceptions.VerificationError, argon2.exceptions.InvalidHashError):
        return False


@routes.get("/sign-in")
async def sign_in_page(request: web.Request) -> web.Response:
    return page(request, "sign_in.html")


@routes.post("/sign-in")
async def sign_in(request: web.Request) -> web.Response:
    form = await read_form(request, Credentials)
    try:
        email = normal_email(form.email)
        request.app[TRIES].count(email)
        teacher = await request.app[DATABASE].run(accounts.find_teacher, email)
        if not await asyncio.wrap_future(_hashing.submit(_password_matches, teacher, form.password)) or not teacher:
            raise Refused(403, "wrong_password", "That email address and password do not match.")
    except Refused as refusal:
        return page(request, "sign_in.html", refusal.status, error=refusal, entered={"email": form.email})
    return await signed_in(request, teacher.id)


@routes.post("/sign-out")
@teachers_only
async def sign_out(request: web.Request, _: Teacher) -> web.Response:
    await request.app[DATABASE].run(accounts.end_session, request.cookies[SESSION_COOKIE])
    raise web.HTTPSeeOther("/sign-in")


async def invitation_page(request: web.Request, status: int = 200, **values: object) -> web.Response:
    invited = await request.app[DATABASE].run(accounts.invited_email, request.match_info["token"])
    return page(request, "welcome.html", status, invited=invited, min_length=MIN_PASSWORD_LENGTH, **values)


routes.get("/welcome/{token}")(invitation_page)


@routes.post("/welcome/{token}")
async def accept_invitation(request: web.Request) -> web.Response:
    database, token = request.app[DATABASE], request.match_info["token"]
    await database.run(accounts.invited_email, token)  # before a hash is spent on a stranger
    form = await read_form(request, Credentials)
    try:
        if len(form.password) < MIN_PASSWORD_LENGTH:
            raise Refused(400, "malformed", f"The password needs at least {MIN_PASSWORD_LENGTH} characters.")
        password_hash = await asyncio.wrap_future(_hashing.submit(_hasher.hash, form.password))
        teacher = await database.run(accounts.accept_invitation, token, normal_email(form.email), password_hash)
    except Refused as refusal:
        return await invitation_page(request, refusal.status, error=refusal, entered={"email": form.email})
    return await signed_in(request, teacher)
