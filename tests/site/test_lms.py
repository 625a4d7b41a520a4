"""LTI 1.3 against a platform that we did not write, and xAPI against Ralph's models."""

import pytest
from aiohttp import web
from ralph.models.xapi.virtual_classroom import statements as ralph

from heedful_site import deliveries
from heedful_site.server import serving

from ..helpers import eventually
from .lms import Configuration, Lms
from .people import Course


@pytest.fixture
async def lms(site):
    lms = Lms()
    async with serving(lms.app) as url:
        await lms.register(url, site, await site.operator())
        yield lms


async def begin(site, lms, person):
    visitor = site.visitor()
    return visitor, (await visitor.get(lms.link_for(person))).json


async def launch(site, lms, person):
    visitor, form = await begin(site, lms, person)
    return visitor, await visitor.post(form["launch_url"], **form)


async def test_from_a_first_launch_to_the_gradebook(site, lms, clock):
    assert "has not set up Heedful" in (await launch(site, lms, "ann"))[1].text
    teacher, page = await launch(site, lms, "teacher")
    assert (
        'value="Logic 101"' in page.html and (await teacher.get("/operator")).status == 403
    )  # the same email as theirs
    link = (await site.rows("lms_links"))[0]["id"]
    home = (await teacher.post("/courses", name="Logic", meeting="meet.example/a", link=link)).path
    assert (await launch(site, lms, "teacher"))[1].path == home
    ann, page = await launch(site, lms, "ann")
    assert "Ann’s page" in page.text and (await ann.get(home)).path == "/sign-in"
    assert (await launch(site, lms, "parent"))[1].status == 403
    for _ in range(2):
        assert "Students (4)" in (await teacher.post(f"{home}/lms-roster")).text

    ids, lectures = {row["name"]: row["id"] for row in await site.rows("students")}, []
    for absent in ("Ben", "Ann", "Ann"):
        lectures.append((await teacher.post(f"{home}/lectures")).path)
        await ann.post(f"{page.path}/check-in")
        assert (await teacher.post(f"{lectures[-1]}/reviewed")).status == 400  # it is still live
        await teacher.post(f"{lectures[-1]}/end")
        await teacher.post(f"{lectures[-1]}/attendance/{ids[absent]}", status="absent", reason="Told me")
    assert not await deliveries.send_grades(site.database) and not lms.scores
    lms.newer.add("dan")
    for reviewed in lectures[:2]:
        await teacher.post(f"{reviewed}/reviewed")

    async def sent():
        sheet = await teacher.get(f"{lectures[0]}/attendance")
        return "Sent for 3 of 4" in sheet.text and "waiting" not in sheet.text and sheet

    assert "turned down: Dan" in (await eventually(sent)).text
    assert {user: score.get("scoreGiven") for user, score in lms.scores.items()} == {"ann": 50, "ben": 0, "cat": None}
    assert [column["label"] for column in lms.columns] == ["Attendance"]


async def test_a_replayed_borrowed_forged_or_foreign_launch_is_refused(site, lms):
    async def refused(visitor, form):
        reply = await visitor.post(form["launch_url"], **form)
        return reply.status == 403 and reply.text

    visitor, form = await begin(site, lms, "teacher")
    assert not await refused(visitor, form)
    visitor.http.cookie_jar.update_cookies({form["state"]: form["state"]})
    assert "has been used" in await refused(visitor, form)
    visitor, fresh = await begin(site, lms, "teacher")
    assert "Nonce" in await refused(visitor, fresh | {"id_token": form["id_token"]})
    assert "State not found" in await refused(site.visitor(), (await begin(site, lms, "teacher"))[1])
    for lms.claims in ({"aud": "another tool"}, {"https://purl.imsglobal.org/spec/lti/claim/deployment_id": "3"}):
        assert await refused(*await begin(site, lms, "teacher"))
    lms.claims, genuine = {}, lms.configuration
    lms.configuration = Configuration(url=lms.url, tool=site.url)
    visitor, forged = await begin(site, lms, "teacher")
    lms.configuration = genuine
    assert "public key" in await refused(visitor, forged)
    assert "not set up here" in (await visitor.get("/lti/login?iss=https://other.example&login_hint=a")).text


async def test_attendance_goes_out_as_valid_statements_and_a_retry_doubles_none(site, clock):
    stored, requests = {}, []

    async def take(request):
        requests.append(request.headers)
        statements = await request.json()
        if any(each["id"] in stored for each in statements):
            return web.Response(status=409)
        stored.update({each["id"]: each for each in statements[: 2 if len(requests) == 1 else None]})
        return web.Response(status=500 if len(requests) == 1 else 200)

    app, course = web.Application(), await Course.make(site, "by_student")
    app.router.add_post("/xAPI/statements", take)
    student, _ = await course.join("One"), await course.join("No data")
    await course.send(student, course.summary(0, 37))
    clock(60)
    await course.teacher.post(f"{course.path}/end")
    async with serving(app) as url:
        await course.teacher.post("/operator/record-store", endpoint=f"{url}/xAPI/", key="a", secret="b")
        for wait, count in [(0, 0), (2100, 2), (600, 4), (600, 4)]:
            clock(wait)
            await deliveries.send_statements(site.database, site.url)
            await eventually(lambda count=count: len(stored) == count)
    assert (requests[0]["Authorization"], requests[0]["X-Experience-API-Version"]) == ("Basic YTpi", "1.0.3")
    statements = (await course.teacher.get(f"{course.path}/xapi.json")).json
    assert statements == list(stored.values()) and not any("result" in each for each in statements)
    for kind, statement in zip(("Initialized", "Joined", "Left", "Terminated"), statements, strict=True):
        getattr(ralph, f"VirtualClassroom{kind}").model_validate(statement)
