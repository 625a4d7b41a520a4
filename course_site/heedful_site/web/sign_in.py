"""Accounts: made by invitation, signed in by password, kept in a cookie."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import argon2
import msgspec
from aiohttp import web

from heedful_site.errors import Invalid, Refused
from heedful_site.storage import accounts

from .access import TEACHER, signed_in, signed_in_teacher, teachers_only
from .context import SESSION_COOKIE, database, go_to, normal_email, or_back_to, page, read_form
from .limits import limit

MIN_PASSWORD_LENGTH = 10

routes = web.RouteTableDef()
_hasher = argon2.PasswordHasher()
_hashing = ThreadPoolExecutor(1)  # each hash takes 64 MB


class Credentials(msgspec.Struct):
    email: str
    password: str


def _password_matches(password_hash: str | None, password: str) -> bool:
    if password_hash is None:
        _hasher.hash(password)  # as slow as a real check, so that timing shows no account
        return False
    try:
        return _hasher.verify(password_hash, password)
    except (argon2.exceptions.VerificationError, argon2.exceptions.InvalidHashError):
        return False


@routes.get("/sign-in")
async def sign_in_page(request: web.Request) -> web.Response:
    return page(request, "sign_in.html")


@routes.post("/sign-in")
@or_back_to(sign_in_page)
async def sign_in(request: web.Request) -> web.Response:
    form = await read_form(request, Credentials)
    email = normal_email(form.email)
    limit(request, "passwords from an address")
    limit(request, "passwords for an account", email)
    teacher = await database(request).read(accounts.find_teacher, email)
    matches = _hashing.submit(_password_matches, teacher.password_hash if teacher else None, form.password)
    if not await asyncio.wrap_future(matches) or not teacher:
        raise Refused(403, "wrong_password", "That email address and password do not match.")
    return await signed_in(request, teacher.id)


@routes.post("/sign-out")
@teachers_only
async def sign_out(request: web.Request) -> web.Response:
    await database(request).run(accounts.end_session, request.cookies[SESSION_COOKIE])
    return go_to("/sign-in")


@routes.get("/welcome/{token}")
async def invitation_page(request: web.Request) -> web.Response:
    invitation = await database(request).read(accounts.invitation, request.match_info["token"])
    values = {"invitation": invitation, "path": request.path, "min_length": MIN_PASSWORD_LENGTH}
    return page(request, "welcome.html", teacher=await signed_in_teacher(request), **values)


@routes.post("/welcome/{token}")
@or_back_to(invitation_page)
async def accept_with_password(request: web.Request) -> web.Response:
    token = request.match_info["token"]
    await database(request).read(accounts.invitation, token)  # before a hash is spent on a stranger
    limit(request, "passwords from an address")
    form = await read_form(request, Credentials)
    if len(form.password) < MIN_PASSWORD_LENGTH:
        raise Invalid(f"The password needs at least {MIN_PASSWORD_LENGTH} characters.")
    email, password_hash = (
        normal_email(form.email),
        await asyncio.wrap_future(_hashing.submit(_hasher.hash, form.password)),
    )
    return await signed_in(
        request, await database(request).run(accounts.accept_with_password, token, email, password_hash)
    )


@routes.post("/welcome/{token}/accept")
@teachers_only
async def accept_as_signed_in(request: web.Request) -> web.Response:
    token = request.match_info["token"]
    if (await database(request).read(accounts.invitation, token)).email:
        raise Invalid("This invitation is for one email address. Open its link again, and choose a password.")
    await database(request).run(accounts.accept_as, token, request[TEACHER].id)
    return go_to("/")
