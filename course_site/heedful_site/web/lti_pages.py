"""Arriving from an LMS. These are the only requests that another site may send."""

import asyncio

from aiohttp import web
from sqlalchemy import Connection
from yarl import URL

from heedful_site import lti
from heedful_site.errors import Refused
from heedful_site.storage import accounts, lms_links, settings, students

from .access import signed_in
from .context import database, form_fields, page, set_cookie, site_address
from .student_pages import to_own_page

routes = web.RouteTableDef()


@routes.get("/lti/keys")
async def keys(request: web.Request) -> web.Response:
    """An LMS may ask for these as it is being set up, before we know of it."""
    if not (key := (await database(request).read(settings.read)).lti_key):
        key = (await database(request).run(settings.change, lti_key=lti.new_key())).lti_key
    return web.json_response(lti.key_set(key))


@routes.get("/lti/login")
@routes.post("/lti/login")
async def login(request: web.Request) -> web.Response:
    form, read = dict(request.query) | await form_fields(request), database(request).read
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame"):  # browsers keep cookies out of an LMS's frame
        response = page(request, "new_window.html", fields=form)
        response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'self'; base-uri 'none'"
        return response
    platforms, key = await read(lms_links.platforms), (await read(settings.read)).lti_key
    address = await asyncio.to_thread(lti.login_address, platforms, key, form, f"{site_address(request)}/lti/launch")
    query, response = URL(address).query, web.Response(status=303, headers={"Location": address})
    await database(request).run(lms_links.save_nonce, query["nonce"], query["state"])
    set_cookie(request, response, query["state"], query["state"], lms_links.NONCE_SECONDS, same_site="None")
    return response


def _admit_teacher(db: Connection, launch: lti.Launch) -> tuple[str, str]:
    teacher = accounts.save_lms_teacher(db, launch.lms_user, launch.person.name)
    details = {"title": launch.title, "roster_url": launch.roster_url, "gradebook": launch.gradebook}
    link = lms_links.save_link(db, launch.platform.id, launch.context, teacher=teacher, **details)
    if link.course:
        accounts.add_to_course(db, link.course, teacher)
    return teacher, f"/courses/{link.course}" if link.course else "/"


def _admit_student(db: Connection, launch: lti.Launch) -> students.Student:
    link = lms_links.find_link(db, launch.platform.id, launch.context)
    if not (link and link.course):
        raise Refused(404, "no_course", "Your teacher has not set up Heedful for this course yet.")
    return students.save_lms_students(db, link.course, {launch.lms_user: launch.person})[0]


@routes.post("/lti/launch")
async def launch(request: web.Request) -> web.Response:
    form, store = await form_fields(request), database(request)
    if not (nonce := await store.run(lms_links.use_nonce, form.get("state", ""))):
        raise Refused(403, "lms", "This launch has been used or has expired. Open Heedful from your LMS again.")
    platforms, key = await store.read(lms_links.platforms), (await store.read(settings.read)).lti_key
    launched = await asyncio.to_thread(lti.read_launch, platforms, key, form, request.cookies, nonce)
    if launched.teaches:
        response = await signed_in(request, *await store.run(_admit_teacher, launched))
    else:
        response = to_own_page(await store.run(_admit_student, launched))
    response.del_cookie(form["state"])
    return response
