"""What every handler needs: the database, the site's address, forms and templates."""

import functools
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Concatenate, ParamSpec, TypeVar

import jinja2
import msgspec
from aiohttp import web
from markupsafe import Markup

from heedful_contract import MAX_NAME_LENGTH, is_secure
from heedful_site.errors import Invalid, Refused
from heedful_site.roster import EMAIL, tidy
from heedful_site.storage.database import Database

Form = TypeVar("Form")
Rest = ParamSpec("Rest")
PageHandler = Callable[Concatenate[web.Request, Rest], Awaitable[web.StreamResponse]]
Minutes = Annotated[int, msgspec.Meta(ge=1, le=360)]


@dataclass
class Address:
    public: str  # behind a proxy
    own: str = ""

    def __str__(self) -> str:
        return self.public or self.own


DATABASE = web.AppKey("database", Database)
ADDRESS = web.AppKey("address", Address)
SHOWN = web.RequestKey("shown", dict[str, object])
SESSION_COOKIE = "heedful_session"
MAX_ADDRESS_LENGTH = 2000

templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def database(request: web.Request) -> Database:
    return request.app[DATABASE]


def site_address(request: web.Request) -> str:
    return request.app[ADDRESS].public or str(request.url.origin())


def form_token(request: web.Request) -> str:
    """Proves that a form came from our own page: another site cannot read the cookie that it derives from."""
    return hashlib.sha256(f"form {request.cookies.get(SESSION_COOKIE, '')!a}".encode()).hexdigest()


def show(request: web.Request, **values: object) -> None:
    """Gives values to whichever page answers this request."""
    request[SHOWN] = request.get(SHOWN, {}) | values


def render(request: web.Request, template: str, **values: object) -> str:
    token = Markup('<input type="hidden" name="form_token" value="{}">').format(form_token(request))
    shared: dict[str, object] = {
        "token": token,
        "teacher": None,
        "error": None,
        "entered": {},
        "done": request.query.get("done"),
    }
    return templates.get_template(template).render(shared | request.get(SHOWN, {}) | values, site=site_address(request))


def page(request: web.Request, template: str, **values: object) -> web.Response:
    error = request.get(SHOWN, {}).get("error")
    status = error.status if isinstance(error, Refused) else 200
    return web.Response(text=render(request, template, **values), status=status, content_type="text/html")


def go_to(path: str, done: str | None = None) -> web.Response:
    """`done` names one of the confirmations in base.html."""
    return web.Response(status=303, headers={"Location": f"{path}?done={done}" if done else path})


def set_cookie(
    request: web.Request, response: web.Response, name: str, value: str, seconds: int, same_site: str = "Lax"
) -> None:
    secure = site_address(request).startswith("https:")
    allowed = same_site if secure or same_site != "None" else None  # browsers take "None" only with "Secure"
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite=allowed, secure=secure)


async def form_fields(request: web.Request) -> dict[str, str]:
    try:
        fields = {name: value for name, value in (await request.post()).items() if isinstance(value, str)}
        if any("\0" in value for value in fields.values()):
            raise ValueError("it holds a null character")
    except (ValueError, LookupError, AssertionError) as error:
        raise Invalid(f"The form could not be read: {error}.") from error
    return fields


async def read_form(request: web.Request, form: type[Form]) -> Form:
    try:
        return msgspec.convert(await form_fields(request), form, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(f"A field is missing or out of range: {str(error)[:200]}.".replace("$.", "")) from error


def or_back_to(form_page: PageHandler[Rest]) -> Callable[[PageHandler[Rest]], PageHandler[Rest]]:
    """A form that is turned down is shown again, with the reason and with what was typed."""

    def decorate(handler: PageHandler[Rest]) -> PageHandler[Rest]:
        @functools.wraps(handler)
        async def forgiving(request: web.Request, /, *args: Rest.args, **kwargs: Rest.kwargs) -> web.StreamResponse:
            try:
                return await handler(request, *args, **kwargs)
            except Refused as refusal:
                show(request, error=refusal, entered=await form_fields(request))
                return await form_page(request, *args, **kwargs)

        return forgiving

    return decorate


def short_text(text: str, what: str, longest: int = MAX_NAME_LENGTH) -> str:
    if not 0 < len(tidied := tidy(text)) <= longest:
        raise Invalid(f"Please give {what}, of at most {longest} characters.")
    return tidied


def normal_email(text: str) -> str:
    if not EMAIL.fullmatch(email := tidy(text).lower()):
        raise Invalid("That is not an email address.")
    return email


def secure_address(text: str, what: str, example: str) -> str:
    address = text.strip() if "://" in text else f"https://{text.strip()}"
    if len(address) > MAX_ADDRESS_LENGTH or len(address.split()) > 1 or not is_secure(address):
        raise Invalid(f"{what} should look like {example}.")
    return address
