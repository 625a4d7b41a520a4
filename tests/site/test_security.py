"""Every route, tried by everybody who should not get in. A new route fails here until it is guarded or listed."""

import re

import pytest

from .people import PASSWORD, Course

# Open to anybody, or to whoever holds the secret in the path.
PUBLIC = re.compile(r"/(sign-in|privacy|health|metrics|static|lti/\w+|welcome/\{token\}|(join|api)/.*)")
OWN_ACCOUNT = {"/", "/courses", "/sign-out", "/welcome/{token}/accept"}


async def snapshot(site):
    tables = ("courses", "course_teachers", "students", "devices", "slots", "marks", "corrections", "settings")
    return {table: await site.rows(table) for table in (*tables, "lectures", "attendance", "invitations")}


@pytest.fixture
async def course(site):
    course = await Course.make(site, "by_student")
    course.computer = await course.join("Secret Name")
    await course.teacher.post(f"{course.home}/slots", weekday=0, time="03:00", minutes=1, last_day="2999-01-01")
    rows = await snapshot(site)
    course.ids = {name: rows[f"{name}s"][0]["id"] for name in ("course", "lecture", "student", "slot", "device")}
    course.ids |= {"teacher": rows["course_teachers"][0]["teacher"], "platform": "x", "token": "x", "code": course.code}
    course.routes = [
        (each.method, each.resource.canonical) for each in site.app.router.routes() if each.method != "HEAD"
    ]
    return course


async def test_no_route_lets_in_a_stranger_a_student_or_another_courses_teacher(site, course):
    stranger, student = site.visitor(), site.visitor()
    await student.post(f"{course.computer.page}/check-in")
    rival = await Course.make(site, "by_student", teacher=await site.teacher("rival@example.org"))
    before, guarded = await snapshot(site), [route for route in course.routes if not PUBLIC.fullmatch(route[1])]
    assert len(guarded) > 40
    for method, pattern in guarded:
        path, form = pattern.format(**course.ids), {"status": "absent", "reason": "x", "text": "x", "retention_days": 1}
        for visitor in (stranger, student):
            assert (await visitor.request(method, path, data=form)).path == "/sign-in", pattern
        if method == "POST":
            assert (await course.teacher.request(method, path, data=form)).status == 403, pattern  # no form token
        if pattern in OWN_ACCOUNT:
            continue
        form["form_token"] = rival.teacher.token
        assert (await rival.teacher.request(method, path, data=form)).status in (403, 404), pattern
        if pattern.startswith("/courses/{course}/") and pattern.count("{") > 1:  # ours, under the rival's own course
            crossed = pattern.format(**course.ids | {"course": rival.lecture["course"]})
            assert "Secret Name" not in (await rival.teacher.request(method, crossed, data=form)).html
    for action, field in (("nudge", "student"), (f"attendance/{course.ids['student']}", "reason")):
        assert (
            await rival.teacher.post(f"{rival.path}/{action}", status="absent", **{field: course.ids["student"]})
        ).status == 404
    assert await snapshot(site) == before


async def test_the_courses_link_opens_no_students_page_and_metrics_need_their_token(site, course):
    for method, pattern in course.routes:
        if pattern.startswith("/join/{code}/"):
            assert (await course.host.request(method, pattern.format(**course.ids))).status == 404, pattern
    other = await course.join("Other")
    await course.host.post(f"{other.page}/computers/{course.computer.id}/remove")
    assert await course.send(course.computer, course.summary(0, 50)) == (201, None)
    assert (await course.host.get("/metrics")).status == 403 and (await course.host.get("/health")).html == "ok\n"
    token = (await course.teacher.get("/operator")).value("metrics-token")
    metrics = await course.host.get("/metrics", headers={"Authorization": f"Bearer {token}"})
    assert "heedful_summary_seconds_count 1.0" in metrics.html


async def test_junk_in_any_form_or_path_is_never_a_crash(site, course):
    names = "name meeting minutes text reason status student email password weekday time last_day into state iss key"
    names += " retention_days endpoint issuer time_zone link"
    course.ids["code"] = course.computer.page.rpartition("/")[2]
    last = ("/end", "/erase", "/renew", "/remove", "/delete", "/sign-out", "/live")
    for method, pattern in (route for route in course.routes if not route[1].endswith(last)):
        for junk in ("", "\0", "9" * 30, "'\"<%s>\u202e"):
            reply = await course.teacher.request(
                method,
                pattern.format(**course.ids),
                data={"form_token": course.teacher.token} | dict.fromkeys(names.split(), junk),
            )
            assert reply.status < 500 and ("<%s>" not in reply.html or pattern.endswith((".csv", ".json"))), (
                pattern,
                junk,
            )
        assert (
            await course.teacher.request(method, pattern.format(**dict.fromkeys(course.ids, "%00%ff")))
        ).status < 500


async def test_signing_in(site):
    teacher = await site.teacher()
    assert (await site.rows("teachers"))[0]["password_hash"].startswith("$argon2id$")
    await teacher.post("/sign-out")

    def sign_in(password, **options):
        return teacher.request(
            "POST", "/sign-in", data={"email": " Teacher@Example.org", "password": password}, **options
        )

    assert (await sign_in("wrong")).status == 403
    assert (await sign_in(PASSWORD, headers={"Sec-Fetch-Site": "cross-site"})).status == 403
    assert (await sign_in(PASSWORD)).path == "/"
    assert [(await sign_in("wrong")).status for _ in range(9)][-2:] == [403, 429]
    async with teacher.http.get(site.url) as reply:
        policy = reply.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
