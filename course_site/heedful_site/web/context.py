"""What every handler needs: the database, the site's address, forms and templates."""

import hashlib
from datetime import UTC, datetime
from typing import TypeVar

import jinja2
import msgspec
from aiohttp import web

from heedful_site.errors import Refused
from heedful_site.storage.database import Database

Form = TypeVar("Form")

DATABASE = web.AppKey("database", Database)
PUBLIC_URL = web.AppKey("public_url", str)
SESSION_COOKIE = "heedful_session"

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
templates.filters["utc"] = lambda seconds: datetime.fromtimestamp(seconds, UTC)


def site_address(request: web.Request) -> str:
    return request.app[PUBLIC_URL] or str(request.url.origin())


def form_token(request: web.Request) -> str:
    """Proves that a form came from our own page: another site cannot read the cookie that it derives from."""
    return hashlib.sha256(f"form {request.cookies.get(SESSION_COOKIE, '')!a}".encode()).hexdigest()


def page(request: web.Request, template: str, status: int = 200, **values: object) -> web.Response:
    shared: dict[str, object] = {"form_token": form_token(request), "teacher": None, "error": None, "entered": {}}
    return web.Response(
        text=templates.get_template(template).render(shared | values), status=status, content_type="text/html"
    )


async def read_form(request: web.Request, form: type[Form]) -> Form:
    try:
        return msgspec.convert(dict(await request.post()), form)
    except (msgspec.ValidationError, ValueError, LookupError) as error:
        raise Refused(400, "malformed", str(error)) from error
