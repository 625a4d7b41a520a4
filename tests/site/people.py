"""People who use the site over HTTP."""

import base64
import csv
import html
import io
import re
from dataclasses import dataclass
from typing import NamedTuple

import aiohttp
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from heedful_contract import Joining, StateSeconds, Summary
from heedful_site.storage import accounts, windows
from heedful_site.storage.database import sql

PASSWORD = "a long password"
BOTH_SIGNALS = {"attention": "on", "fatigue": "on"}


class Reply(NamedTuple):
    status: int
    path: str
    html: str

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    @property
    def json(self):
        return msgspec.json.decode(self.html)

    @property
    def table(self):
        return list(csv.DictReader(io.StringIO(self.html.removeprefix("\ufeff"))))

    def value(self, element):
        return html.unescape(re.search(rf'id="{element}"[^>]*?(?:value="([^"]*)"|>([^<]*))', self.html).expand(r"\1\2"))

    def link(self, label):
        return re.search(rf'href="([^"]+)"[^>]*>{re.escape(label)}<', self.html)[1]


class Visitor:
    def __init__(self, url, http):
        self.url, self.http, self.token = url, http, ""

    async def request(self, method, path, **options):
        async with self.http.request(method, self.url + path if path[0] == "/" else path, **options) as response:
            reply = Reply(response.status, response.url.path, await response.text("utf-8"))
        if token := re.search(r'name="form_token" value="(\w+)"', reply.html):
            self.token = token[1]
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, /, **fields):
        return self.request("POST", path, data={"form_token": self.token, **fields})


@dataclass
class Site:
    url: str
    app: object
    database: object
    cleanup: object

    def visitor(self):
        http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
        self.cleanup.push_async_callback(http.close)
        return Visitor(self.url, http)

    async def teacher(self, email="teacher@example.org", operator=False):
        visitor, token = self.visitor(), await self.database.run(accounts.invite, None, None, operator)
        assert (await visitor.post(f"/welcome/{token}", email=email, password=PASSWORD)).status == 200
        return visitor

    async def operator(self):
        visitor = await self.teacher(operator=True)
        assert (await visitor.post("/operator/policy", retention_days=180, **BOTH_SIGNALS)).path == "/"
        return visitor

    async def rows(self, table):
        return await self.database.read(lambda db: sql(db, f"SELECT * FROM {table}").mappings().all())


class Computer(NamedTuple):
    id: str
    key: Ed25519PrivateKey
    page: str


class Course:
    """With its teacher, who is also the operator."""

    @classmethod
    async def make(cls, site, sharing="class_totals", *, live=True, teacher=None, **fields):
        self = cls()
        self.site, self.sharing, self.host = site, sharing, site.visitor()
        self.teacher = teacher or await site.operator()
        self.fields = {"name": "<b>Logic</b>", "meeting": "meet.example/abc", "sharing": sharing} | fields
        page = await self.teacher.post("/courses", **self.fields, **BOTH_SIGNALS)
        self.home, self.code = page.path, page.value("join-link").rpartition("/")[2]
        if live:
            await self.start()
        return self

    async def start(self, **fields):
        self.path = (await self.teacher.post(f"{self.home}/lectures", **fields)).path
        (self.lecture,) = (row for row in await self.site.rows("lectures") if self.path.endswith(row["id"]))

    async def status(self):
        return (await self.host.get(f"/api/courses/{self.code}")).json

    async def join(self, name, code=None):
        key = Ed25519PrivateKey.generate()
        body = msgspec.json.encode(Joining(name, key.public_key().public_bytes_raw(), self.sharing))
        joined = (await self.host.request("POST", f"/api/courses/{code or self.code}/students", data=body)).json
        return Computer(joined["student"], key, f"/join/{joined['personal_code']}")

    def summary(self, sequence, score, state="attentive", **changes):
        start, seconds = self.lecture["started"] + 10 * sequence, StateSeconds(**{state: 10})
        summary = Summary(self.lecture["id"], sequence, start, score, seconds, state == "drowsy", "unknown", False)
        return msgspec.json.encode(msgspec.to_builtins(summary) | changes)

    async def send(self, computer, body, signed=None, kind="summaries"):
        headers = {"Heedful-Signature": base64.b64encode(computer.key.sign(signed or body)).decode()}
        self.answer = await self.host.request("POST", f"/api/students/{computer.id}/{kind}", data=body, headers=headers)
        return self.answer.status, self.answer.json.get("code")

    async def page(self):
        await self.site.database.run(windows.settle_due)
        return await self.teacher.get(self.path)

    async def student(self, name):
        return (await self.teacher.get(f"{self.home}/students")).link(name)

    async def sheet(self):
        return {row["Name"]: row for row in (await self.teacher.get(f"{self.path}/attendance.csv")).table}
