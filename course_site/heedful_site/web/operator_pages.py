"""The operator's page, and the public one that says what they chose."""

from typing import Annotated

import msgspec
from aiohttp import web

from heedful_contract import SIGNALS
from heedful_site import lti
from heedful_site.errors import Invalid
from heedful_site.roster import tidy
from heedful_site.storage import accounts, lms_links, settings
from heedful_site.storage.lms_links import Platform
from heedful_site.storage.personal_data import MIN_STUDENT_DAYS

from .access import operators_only
from .context import (
    database,
    form_fields,
    go_to,
    normal_email,
    or_back_to,
    page,
    read_form,
    secure_address,
    short_text,
    show,
)

routes = web.RouteTableDef()


class Policy(msgspec.Struct):
    retention_days: Annotated[int, msgspec.Meta(ge=1, le=3650)]
    contact: Annotated[str, msgspec.Meta(max_length=300)] = ""


class RecordStore(msgspec.Struct):
    endpoint: str
    key: str = ""
    secret: str = ""


async def ticked_signals(request: web.Request) -> tuple[str, ...]:
    fields = await form_fields(request)
    return tuple(signal for signal in SIGNALS if signal in fields)


@routes.get("/privacy")
async def privacy_page(request: web.Request) -> web.Response:
    chosen = await database(request).read(settings.read)
    return page(request, "privacy.html", settings=chosen, student_days=MIN_STUDENT_DAYS)


async def operator_page(request: web.Request) -> web.Response:
    chosen, platforms = await database(request).read(settings.read), await database(request).read(lms_links.platforms)
    return page(request, "operator.html", settings=chosen, platforms=platforms)


routes.get("/operator")(operators_only(operator_page))


@routes.post("/operator/policy")
@operators_only
@or_back_to(operator_page)
async def set_policy(request: web.Request) -> web.Response:
    form, signals = await read_form(request, Policy), await ticked_signals(request)
    first_time = not (await database(request).read(settings.read)).set_up
    choices = {"signals": signals, "retention_days": form.retention_days, "contact": tidy(form.contact)}
    await database(request).run(settings.change, set_up=True, **choices)
    return go_to("/" if first_time else "/operator", "saved")


@routes.post("/operator/invitations")
@operators_only
@or_back_to(operator_page)
async def invite_teacher(request: web.Request) -> web.Response:
    email = normal_email((await form_fields(request)).get("email", ""))
    show(request, invitation=await database(request).run(accounts.invite, email))
    return await operator_page(request)


@routes.post("/operator/platforms")
@operators_only
@or_back_to(operator_page)
async def add_platform(request: web.Request) -> web.Response:
    fields = dict.fromkeys(Platform._fields, "") | await form_fields(request)
    issuer, *urls = (
        secure_address(fields[name], "Each of the LMS's addresses", "https://lms.example.edu/…")
        for name in ("issuer", "login_url", "token_url", "keys_url")
    )
    client = short_text(fields["client_id"], "the client ID", 255)
    deployments = short_text(fields["deployments"].replace(",", " "), "the deployment IDs", 5000)
    await database(request).run(settings.change, lti_key=lti.new_key())
    await database(request).run(
        lms_links.save_platform, Platform(accounts.new_id(), issuer, client, deployments, *urls)
    )
    return go_to("/operator", "saved")


@routes.post("/operator/platforms/{platform}/remove")
@operators_only
async def remove_platform(request: web.Request) -> web.Response:
    await database(request).run(lms_links.remove_platform, request.match_info["platform"])
    return go_to("/operator", "removed")


@routes.post("/operator/record-store")
@operators_only
@or_back_to(operator_page)
async def set_record_store(request: web.Request) -> web.Response:
    form, old = await read_form(request, RecordStore), await database(request).read(settings.read)
    endpoint = form.endpoint.strip() and secure_address(form.endpoint, "The endpoint", "https://lrs.example.edu/xAPI")
    endpoint = endpoint.rstrip("/").removesuffix("/statements")
    if ":" in form.key:
        raise Invalid("The key cannot hold a colon. Put what follows it under Secret.")
    secret = form.secret or (old.record_secret if endpoint == old.record_store else "")
    await database(request).run(
        settings.change, record_store=endpoint, record_key=form.key.strip(), record_secret=secret
    )
    return go_to("/operator", "saved")
