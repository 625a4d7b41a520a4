"""Every page in a real browser: axe-core in light and dark, at phone and desktop width, empty and full."""

import re

import pytest

from heedful_contract import SIGNALS
from heedful_demo import simulation
from heedful_demo.firefox import Firefox
from heedful_site.server import serving
from heedful_site.storage import accounts, courses, enrolments, lectures, settings, students
from heedful_site.storage.database import sql, update
from heedful_site.web.context import templates

from ..helpers import eventually, require
from ..pages import AXE, Page
from .lms import Lms
from .people import PASSWORD, Course

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
VIOLATIONS = "axe.run().then((found) => found.violations.map((each) => [each.id, each.nodes[0].html]))"


@pytest.fixture
async def browser(browser_kind, tmp_path, monkeypatch):
    monkeypatch.setattr(Firefox, "preferences", {"focusmanager.testmode": True})  # a headless window has no focus
    async with browser_kind(tmp_path, headless=True, extension=False).running() as running:
        yield running


def enrol_three(db, course, lecture):
    """One verified, one not, and one still to be confirmed."""
    update(db, "courses", course.id, signals=" ".join(SIGNALS))
    own = sql(db, "SELECT student, devices.id FROM devices JOIN students ON students.id = student ORDER BY name")
    theirs = [row for row in own.all() if row.student in {each.id for each in students.students_of(db, course.id)}]
    for (student, device), said in zip(theirs, ("verified", "not_verified", "unknown"), strict=False):
        enrolments.report(db, student, device, "name")
        (enrolment,) = enrolments.of_student(db, student)
        enrolments.count(db, [(lecture.id, enrolment.id, said)])
        enrolments.set_confirmed(db, course.id, enrolment.id, None if said == "unknown" else "operator@example.org")


async def check(page, name):
    await page.run(AXE.read_text() + ";0")
    await page.run("document.querySelectorAll('details').forEach((each) => { each.open = true })")
    for width, scheme in ((1100, "light"), (1100, "dark"), (360, "light"), (360, "dark")):
        async with page.emulating(width, scheme) as run:
            assert await run(f"matchMedia('(prefers-color-scheme: {scheme}) and (width: {width}px)').matches")
            assert await run("document.documentElement.scrollWidth") <= width, name
            assert await run(VIOLATIONS) == [], name
            await page.keep_screenshot(f"{name}-{width}-{scheme}")


@pytest.mark.parametrize("browser_kind", ["chromium"], indirect=True)
async def test_every_page_is_accessible_and_fits(site, browser, monkeypatch):
    require(AXE.exists(), "npm ci")
    rendered, load = set(), templates.get_template
    monkeypatch.setattr(templates, "get_template", lambda name, *rest: rendered.add(name) or load(name, *rest))
    page = await Page.open(browser, "about:blank")

    async def visit(name, path, words):
        await page.go(site.url + path)
        await page.shows(words)
        await check(page, name)

    await visit("sign-in", "/", "Students need no account")
    await visit("refused", "/nowhere", "no such page")
    await visit("welcome", f"/welcome/{await site.database.run(accounts.invite_operator)}", "operator’s account")
    await page.type("[name=email]", "operator@example.org")
    await page.type("[name=password]", PASSWORD + "\n")
    await page.shows("Set up this site")
    await check(page, "set-up")
    await site.database.run(settings.change, set_up=True, signals=SIGNALS)
    await visit("operator", "/operator", "No LMS has been added")
    await visit("privacy", "/privacy", "180 days")
    await visit("courses", "/", "None yet")
    teacher = await site.database.read(accounts.find_teacher, "operator@example.org")
    for sharing in ("class_totals", "by_student"):
        course = await site.database.run(courses.create_course, teacher.id, "Logic", sharing, "https://meet.example/a")
        home = f"/courses/{course.id}"
        if sharing == "class_totals":
            await visit("course-empty", home, "Nobody has joined yet")
            await visit("term-empty", f"{home}/term", "after the first lecture")
            await visit("settings", f"{home}/settings", "Invite a co-teacher")
            await visit("students-empty", f"{home}/students", "Nobody has joined yet")
            await page.fill(
                "textarea", "Name,Email\nZoë Müller-Lüdenscheidt,zoe.mueller-luedenscheidt@students.example.edu"
            )
            await page.click("Read it")
            await page.shows("Is this right?")
            await check(page, "roster-preview")
            empty = await site.database.run(lectures.start_lecture, course, course.meeting)
            await visit("live-empty", f"{home}/lectures/{empty.id}", "need 5 students")
            await site.database.run(lectures.end_lecture, empty)
            await page.shows("No curve")  # the live page has turned into this by itself
            await check(page, "review-empty")
            await visit("attendance-empty", f"{home}/lectures/{empty.id}/attendance", "no students yet")
            await visit("join", f"/join/{course.code}", "count the same")
        await simulation.gather(site.database, course, 30)
        lecture = await site.database.read(lectures.live_lecture, course)
        here, student = f"{home}/lectures/{lecture.id}", (await site.rows("students"))[-1]
        await visit(f"live-{sharing}", here, "30 of 30")
    await site.database.run(enrol_three, course, lecture)
    await visit("own", f"/join/{student['code']}", "Your attendance")
    await site.database.run(lectures.end_lecture, lecture)
    await site.database.run(lectures.start_lecture, course, course.meeting, 60, lecture.started - 86_400)
    await visit("review", here, "after “Simulated: a hard proof”")
    await visit("attendance", f"{here}/attendance", "Enrolments to confirm")
    await visit("record", f"{here}/attendance/{student['id']}", "Correct the attendance")
    await visit("student", f"{home}/students/{student['id']}", "Personal link")
    await visit("students", f"{home}/students", "Students (30)")
    await visit("course", home, "Past lectures")
    await visit("term", f"{home}/term", "Student by student")
    async with page.emulating(720, "dark", "print") as run:
        printed = await run("document.body.innerText")
    assert "Student by student" in printed and not re.search("Sign out|Print|Settings", printed)
    pages = {name for name in templates.list_templates() if "/" not in name}
    assert pages - rendered == {"new_window.html"}  # which the LMS's test sees


async def test_a_lecture_by_keyboard_alone(site, browser):
    course = await Course.make(site, "by_student", live=False)
    student = await course.join("One")
    await Page.open(browser, "about:blank")  # in Firefox's first tab the address bar keeps the focus
    teacher = await Page.open(browser, f"{site.url}/sign-in")
    await teacher.type("[name=email]", "teacher@example.org")
    await teacher.type("[name=password]", PASSWORD + "\n")
    for label in ("<b>Logic</b>", "Start a lecture"):
        await teacher.use(label)
    await teacher.shows("No data yet")
    await course.start()  # finds the one that is live
    await teacher.type("[name=text]", "started recursion\n")
    await teacher.shows("Marker 1: started recursion")
    await teacher.tab_to("Nudge all")
    await course.send(student, course.summary(0, 88))
    await teacher.shows("Attentive · 88")
    await teacher.keys("\n")  # the redrawn button has kept the focus
    await teacher.shows("Nudge sent")
    for label in ("Break or exercise", "Resume the lecture"):
        await teacher.use(label)

    await teacher.go(site.url + student.page)
    for label in ("Check in", "I’m lost"):
        await teacher.use(label)
    await teacher.shows("Noted")
    await teacher.go(site.url + course.path)
    await teacher.shows("Lost")
    for label in ("End the lecture", "Attendance", "One"):
        await teacher.use(label)
    await teacher.type("[name=reason]", "Was there\n")
    await teacher.shows("Corrected: Was there")
    for label in ("Students", "One", "Remove this student", "Remove One"):
        await teacher.use(label)
    await teacher.shows("Students (0)")


@pytest.mark.parametrize("browser_kind", ["chromium"], indirect=True)
async def test_an_lms_frame_leads_to_a_window_of_our_own(site, browser):
    require(AXE.exists(), "npm ci")
    lms = Lms()
    async with serving(lms.app) as url:
        await lms.register(url.replace("127.0.0.1", "localhost"), site, await site.operator())  # another site's cookies
        await Page.open(browser, f"{lms.url}/frame?as=teacher")

        async def target(title):
            found = (await browser.remote.call("Target.getTargets"))["targetInfos"]
            return next((each["targetId"] for each in found if title in each["title"] + each["url"]), None)

        frame = Page(browser, await eventually(lambda: target("/lti/login")))
        await frame.shows("opens in its own window")
        await frame.run(AXE.read_text() + ";0")
        assert await frame.run(VIOLATIONS.replace("axe.run()", "axe.run(document, {iframes: false})")) == []
        await frame.run("document.querySelector('button').click()")
        await eventually(lambda: target("Your courses"))
