"""An LMS on loopback. Its tokens, launches and services are lti1p3platform's; only the storage is ours."""

import asyncio
import html
from urllib.parse import urlencode

from aiohttp import web
from cryptography.hazmat.primitives import serialization
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from heedful_site.lti import new_key

ROLES = "http://purl.imsglobal.org/vocab/lis/v2"
PEOPLE = {
    "teacher": ("The Teacher", [f"{ROLES}/membership#Instructor"]),
    "ann": ("Ann", [f"{ROLES}/membership#Learner", f"{ROLES}/institution/person#Instructor"]),
    "ben": ("Ben", [f"{ROLES}/membership#Learner"]),
    "cat": ("Cat", [f"{ROLES}/membership#Learner"]),
    "dan": ("Dan", [f"{ROLES}/membership#Learner"]),
    "parent": ("A Parent", [f"{ROLES}/membership#Mentor"]),
}
EMAIL = "teacher@example.org"  # everybody's, and also that of the site's operator


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, url, tool):
        key = new_key()
        public = serialization.load_pem_private_key(key.encode(), None).public_key()
        pem = public.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
        self._registration = Registration().set_iss(url).set_client_id("heedful").set_deployment_id("1")
        self._registration.set_launch_url(f"{tool}/lti/launch").set_oidc_login_url(f"{tool}/lti/login")
        self._registration.set_platform_private_key(key).set_platform_public_key(pem).set_tool_key_set_url(
            f"{tool}/lti/keys"
        )

    def get_registration_by_params(self, **_):
        return self._registration


class Incoming(Request):
    def build_metadata(self, request):
        return request


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class Members(NamesRoleProvisioningService):
    def get_context_by_id(self):
        return Context(id="logic", label="L", title="Logic 101")

    def get_member_data_page(self, page=1, limit=None, **_):
        people = [
            {"user_id": key, "name": name, "email": EMAIL, "roles": roles} for key, (name, roles) in PEOPLE.items()
        ]
        return {"content": people[(page - 1) * limit : page * limit], "has_next": page * limit < len(people)}


class Gradebook(AssignmentsGradesService):
    find_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self, **_):
        return {"content": self.lms.columns, "has_next": False}

    def create_lineitem(self, column):
        self.lms.columns.append(column | {"id": f"{self.lms.url}/columns/{len(self.lms.columns)}"})
        return self.lms.columns[-1]

    def update_score(self, _, score):
        if score["userId"] in self.lms.newer:
            return UpdateScoreStatus.OLD_TIMESTAMP
        self.lms.scores[score["userId"]] = score
        return UpdateScoreStatus.SUCCESS


class Lms:
    def __init__(self):
        self.columns, self.scores, self.newer, self.claims = [], {}, set(), {}
        self.app = web.Application()
        self.app.router.add_route("*", "/{name}{rest:.*}", self.answer)

    async def register(self, url, site, operator):
        self.url, self.configuration = url, Configuration(url=url, tool=site.url)
        urls = {f"{name}_url": f"{url}/{name}" for name in ("login", "token", "keys")}
        await operator.post("/operator/platforms", issuer=url, client_id="heedful", deployments="1, 2", **urls)

    def link_for(self, person):
        login = Login(None, self.configuration)
        login.set_lti_message_hint("the link")
        return login.initiate_login(person)

    def launch_form(self, query):
        launch = Launch(Incoming({"get_data": query}), self.configuration)
        name, roles = PEOPLE[query["login_hint"]]
        launch.set_user_data(query["login_hint"], roles, name, EMAIL)
        launch.set_resource_link_claim("link")
        launch.set_launch_context_claim("logic", context_title="Logic 101")
        launch.set_ags(f"{self.url}/columns").set_nrps(f"{self.url}/members?{urlencode({'limit': 2})}")
        launch.set_extra_claims(self.claims)
        return launch.lti_launch()

    async def answer(self, request):
        name, query = request.match_info["name"], dict(request.query)
        if name == "frame":
            return web.Response(
                text=f'<iframe src="{html.escape(self.link_for(query["as"]))}"></iframe>', content_type="text/html"
            )
        if name == "keys":
            return web.json_response(self.configuration.get_jwks())
        if name == "token":
            return web.json_response(
                await asyncio.to_thread(self.configuration.get_access_token, dict(await request.post()))
            )
        if name == "login":
            form = self.launch_form(query)
            if "text/html" not in request.headers["Accept"]:
                return web.json_response(form)
            fields = "".join(f'<input name="{each}" value="{form[each]}">' for each in ("state", "id_token"))
            page = (
                f'<body onload="document.forms[0].submit()"><form method="post" action="{form["launch_url"]}">{fields}'
            )
            return web.Response(text=page, content_type="text/html")
        body = await request.json() if request.can_read_body else None
        numbers = {key: int(value) for key, value in query.items()}
        incoming = Incoming({"method": request.method, "get_data": numbers, "headers": request.headers, "json": body})
        return self.members(incoming) if name == "members" else self.gradebook(incoming, request.path)

    def members(self, incoming):
        result = Members(incoming, self.configuration, f"{self.url}/members").handle_get_members().result
        return web.json_response(
            result, headers={"Link": generate_next_link(result["next"])} if result.get("next") else {}
        )

    def gradebook(self, incoming, path):
        service = Gradebook(incoming, self.configuration, f"{self.url}/columns")
        service.lms = self
        if path.endswith("/scores"):
            return web.Response(status=service.handle_update_score(path).code)
        if incoming.method == "POST":
            return web.json_response(service.handle_create_lineitem().result, status=201)
        return web.json_response(service.handle_get_lineitems().result["content"])
