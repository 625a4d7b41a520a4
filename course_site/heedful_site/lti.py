"""LTI 1.3 through PyLTI1p3, which blocks: call all of this in a thread."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.cookie import CookieService
from pylti1p3.exception import LtiException, LtiServiceException, OIDCException, ToolConfException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration
from pylti1p3.request import Request
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.session import SessionService
from pylti1p3.tool_config.dict import ToolConfDict

from heedful_contract import MAX_NAME_LENGTH, is_secure

from .errors import Refused
from .roster import Entry, tidy
from .storage.lms_links import Platform

TIMEOUT_SECONDS = 10
MAX_PAGES = 500
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
# Roles in the course. Somebody who teaches elsewhere in the institution may well be a student here.
TEACHING = re.compile(r"(http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?Instructor(#\w+)?")
LEARNING = re.compile(r"(http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?Learner(#\w+)?")
LINE_ITEM_TAG = "heedful-attendance"


class Launch(NamedTuple):
    platform: Platform
    lms_user: str
    person: Entry
    teaches: bool
    context: str
    title: str
    roster_url: str | None
    gradebook: str | None


def new_key() -> str:
    key, form = rsa.generate_private_key(65537, 2048), serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode()


def _public(key: str) -> str:
    public = serialization.load_pem_private_key(key.encode(), None, unsafe_skip_rsa_key_validation=True).public_key()
    return public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def key_set(key: str) -> dict[str, object]:
    return {"keys": [Registration.get_jwk(_public(key))]}


class _Http(requests.Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not is_secure(request.url or ""):
            raise requests.RequestException(f"{request.url} is not an HTTPS address")
        options["timeout"] = TIMEOUT_SECONDS
        response = super().send(request, **options)
        if following := response.links.get("next"):  # the library finds it only in this spelling
            response.headers["Link"] = f'<{following["url"]}>; rel="next"'
        return response


class _Connector(ServiceConnector):
    """Keeps its tokens for one job, which is shorter than their life."""

    def __init__(self, registration: Registration, http: requests.Session) -> None:
        super().__init__(registration, http)
        self._tokens: dict[str, str] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self._tokens.get(scope_key)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token


class _Request(Request, CookieService):
    def __init__(self, form: Mapping[str, str], cookies: Mapping[str, str]) -> None:
        self._form, self._cookies, self._session = form, cookies, dict[str, object]()

    @property
    def session(self) -> dict[str, object]:
        return self._session

    def is_secure(self) -> bool:
        return True

    def get_param(self, key: str) -> str:
        return self._form.get(key, "")

    def get_cookie(self, name: str) -> str | None:
        return self._cookies.get(name)

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        """The caller sets it, from the state in the address."""


class _Launch(MessageLaunch[Any, Any, Any, Any]):
    def _get_request_param(self, key: str) -> str:
        return str(self._request.get_param(key))


class _Login(OIDCLogin[Any, Any, Any, Any, str]):
    def get_redirect(self, url: str) -> Any:
        return url


def _configuration(platforms: Sequence[Platform], key: str) -> ToolConfDict:
    by_issuer: dict[str, Any] = {each.issuer: [] for each in platforms}
    for each in platforms:
        urls = {"auth_login_url": each.login_url, "auth_token_url": each.token_url, "key_set_url": each.keys_url}
        by_issuer[each.issuer].append({"client_id": each.client_id, "deployment_ids": each.deployments.split(), **urls})
    configuration = ToolConfDict(by_issuer)
    for each in platforms:
        configuration.set_private_key(each.issuer, key, each.client_id)
        configuration.set_public_key(each.issuer, _public(key), each.client_id)
    return configuration


@contextlib.contextmanager
def _explained(status: int, what: str) -> Iterator[None]:
    try:
        yield
    except LtiServiceException as error:
        raise Refused(status, "lms", f"{what}: the LMS answered {error.response.status_code}.") from error
    except (LtiException, OIDCException, ToolConfException, requests.RequestException) as error:
        raise Refused(status, "lms", f"{what}: {str(error)[:300]}") from error
    except (KeyError, TypeError, AttributeError, ValueError) as error:  # the library trusts the shape of what it reads
        raise Refused(status, "lms", f"{what}: the LMS's message is malformed ({error!r:.100}).") from error


def login_address(platforms: Sequence[Platform], key: str, form: Mapping[str, str], launch_url: str) -> str:
    """Where to send the browser. Its query holds the new state and nonce."""
    request = _Request(form, {})
    with _explained(400, "This LMS is not set up here. Ask the site's operator"):
        services: dict[str, Any] = {"session_service": SessionService(request), "cookie_service": request}
        return str(_Login(request, _configuration(platforms, key), **services).get_redirect_object(launch_url))


def _person(member: Mapping[str, Any]) -> Entry:
    name = member.get("name") or f"{member.get('given_name') or ''} {member.get('family_name') or ''}"
    email = tidy(member.get("email") or "").lower()[:254]
    return Entry((tidy(name) or email or "Name withheld by the LMS")[:MAX_NAME_LENGTH], email)


def read_launch(
    platforms: Sequence[Platform], key: str, form: Mapping[str, str], cookies: Mapping[str, str], nonce: str
) -> Launch:
    request = _Request(form, cookies)
    session = SessionService(request)
    session.save_nonce(nonce)
    with _explained(403, "The launch from the LMS was refused"), _Http() as http:
        configuration = _configuration(platforms, key)
        launch = _Launch(request, configuration, session_service=session, cookie_service=request, requests_session=http)
        launch.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp", "sub"]})
        claims: Mapping[str, Any] = launch.get_launch_data()
        (platform,) = (
            each for each in platforms if (each.issuer, each.client_id) == (claims["iss"], launch.get_client_id())
        )
        roles, context = claims[f"{CLAIM}roles"], claims.get(f"{CLAIM}context")
        teaches = any(map(TEACHING.fullmatch, roles))
        if not (launch.is_resource_launch() and context and (teaches or any(map(LEARNING.fullmatch, roles)))):
            raise Refused(403, "lms", "Heedful opens from a link inside a course, for its teachers and students.")
        gradebook = claims.get("https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")
        roster = claims.get("https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", {})
        return Launch(
            platform,
            f"{platform.issuer} {claims['sub']}",
            _person(claims),
            teaches,
            json.dumps([claims[f"{CLAIM}deployment_id"], context["id"]]),
            tidy(context.get("title") or context.get("label") or "Your course")[:MAX_NAME_LENGTH],
            roster.get("context_memberships_url"),
            json.dumps(gradebook) if gradebook else None,
        )


def _connect(platform: Platform, key: str, http: requests.Session) -> _Connector:
    return _Connector(_configuration([platform], key).find_registration_by_params(*platform[1:3]), http)


def fetch_roster(platform: Platform, key: str, url: str) -> dict[str, Entry]:
    """The active students, by `lms_user`."""
    with _explained(502, "The roster could not be fetched"), _Http() as http:
        service = NamesRolesProvisioningService(_connect(platform, key, http), {"context_memberships_url": url})
        pages, following = list[list[Any]](), str(url) or None
        while following:
            if len(pages) == MAX_PAGES:
                raise LtiException(f"it has over {MAX_PAGES} pages.")
            members, following = service.get_members_page(following)
            pages.append(members)
        return {
            f"{platform.issuer} {member['user_id']}": _person(member)
            for member in itertools.chain(*pages)
            if member.get("status", "Active") == "Active" and any(map(LEARNING.fullmatch, member["roles"]))
        }


def send_attendance(platform: Platform, key: str, gradebook: str, counts: Mapping[str, tuple[int, int]]) -> list[str]:
    """Lectures attended and lectures that count, by `lms_user`. Returns those whom the LMS turned down."""
    refused = []
    with _explained(502, "Attendance could not be sent"), _Http() as http:
        service = AssignmentsGradesService(_connect(platform, key, http), json.loads(gradebook))
        column = None  # the link's own, where we may not make one
        if service.can_create_lineitem():
            wanted = LineItem().set_tag(LINE_ITEM_TAG).set_label("Attendance").set_score_maximum(100)
            column = service.find_or_create_lineitem(wanted)
        for lms_user, (attended, counted) in counts.items():
            grade = Grade().set_user_id(lms_user.removeprefix(f"{platform.issuer} ")).set_activity_progress("Completed")
            grade.set_timestamp(datetime.now(UTC).isoformat(timespec="milliseconds"))
            grade.set_grading_progress("FullyGraded" if counted else "NotReady")
            if counted:
                grade.set_score_given(round(100 * attended / counted, 1)).set_score_maximum(100)
                grade.set_comment(f"Attended {attended} of {counted} lectures")
            try:
                service.put_grade(grade, column)
            except LtiServiceException as error:
                if error.response.status_code not in (400, 404, 409, 422) or error.response.url == platform.token_url:
                    raise
                refused.append(lms_user)  # no longer a student there, or it has a newer score
    return refused
