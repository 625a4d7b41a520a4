"""Checking in, the sheet and its corrections, and managing students."""

import html
import re

import aiohttp

from .people import PASSWORD, Course


async def import_roster(course, content):
    form = aiohttp.FormData({"form_token": course.teacher.token})
    form.add_field("file", content, filename="roster.csv")
    preview = await course.teacher.request("POST", f"{course.home}/students", data=form)
    if preview.status != 200:
        return preview
    text = html.unescape(re.search(r'name="text" value="([^"]*)"', preview.html)[1])
    return await course.teacher.post(f"{course.home}/students", text=text, confirmed="")


async def test_checking_in_counts_the_same_as_the_extension(site, clock):
    course, phone = await Course.make(site), site.visitor()
    laptop, _ = await course.join("Laptop"), await course.join("Silent")
    clock(120)
    page = await phone.post(f"/join/{course.code}", name="  Phone ")
    assert "You are checked in" in page.text and "Go on as Phone" in (await phone.get(f"/join/{course.code}")).text
    for sequence in range(12, 30):
        clock(10 * (sequence > 12))
        await course.send(laptop, course.summary(sequence, None, "unknown"))
    await phone.post(f"{page.path}/check-in", leave="")
    clock(600)
    await course.teacher.post(f"{course.path}/end")
    sheet = await course.sheet()
    assert sheet["Phone"] | {"Name": "Laptop"} == sheet["Laptop"] and sheet["Laptop"]["Minutes"] == "3"
    assert [sheet["Silent"][name] for name in ("Status", "Joined", "Minutes")] == ["no data", "", ""]
    own = await phone.get(page.path)
    assert re.search(r"attended \d\d:\d\d \d\d:\d\d 3 ", own.text) and "Laptop" not in own.text
    assert "No lecture is live just now" in (await phone.post(f"{page.path}/check-in")).text


async def test_im_lost_from_a_phone_shows_once_five_take_part(site, clock):
    course, shown = await Course.make(site), []
    for number in range(5):
        page = await course.host.post(f"/join/{course.code}", name=f"Student {number}")
        if number >= 3:
            assert "Noted" in (await course.host.post(f"{page.path}/lost")).text
            assert (await course.host.post(f"{page.path}/lost")).status == 429
            clock(20)
            shown.append((await course.page()).value("class-lost"))
    assert shown == ["–", "1"]


async def test_a_correction_needs_a_reason_which_the_student_sees(site, clock):
    course = await Course.make(site)
    student, _ = await course.join("=One;@two"), await course.join("Two")
    record = f"{course.path}/attendance/{(await course.student('=One;@two')).rpartition('/')[2]}"
    clock(1800)
    await course.teacher.post(f"{course.path}/end")
    for fields, cause in [({"reason": " "}, "give a reason"), ({"minutes": 31}, "lasted 30 minutes")]:
        reply = await course.teacher.post(record, **{"status": "attended", "minutes": 25, "reason": "x"} | fields)
        assert reply.status == 400 and cause in reply.text
    await course.teacher.post(record, status="attended", minutes=25, reason="+Joined by telephone")
    await course.teacher.post(f"{course.path}/attendance", status="excused", reason="Strike")
    assert "attended Corrected: +Joined by telephone – – 25" in (await course.host.get(student.page)).text
    sheet = await course.sheet()
    assert (sheet["'=One;'@two"]["Corrected because"], sheet["Two"]["Status"]) == ("'+Joined by telephone", "excused")
    term = (await course.teacher.get(f"{course.home}/term.csv")).table
    assert [list(row.values())[3:] for row in term] == [["1", "25", "25"], ["0", "0", "excused"]]


async def test_a_roster_personal_links_and_a_lost_laptop(site):
    course = await Course.make(site, "by_student")
    await course.join("zoë müller")
    roster = "First name;Surname;Email address\nZoë;Müller;Z@uni.example\nAl;Ng;al@uni.example\n"
    for content in (roster.encode("cp1252"), roster.replace("Al;", "Alan;").encode("utf-16")):
        assert "Students (2)" in (await import_roster(course, content)).text
    assert "Line 2" in (await import_roster(course, b"Name,Email\nAl,al at uni")).text
    assert (await import_roster(course, b"x" * 5 * 2**20)).status == 413
    links = {
        row["Name"]: row["Personal link"] for row in (await course.teacher.get(f"{course.home}/invitations.csv")).table
    }
    assert links.keys() == {"Zoë Müller", "Alan Ng"}

    await course.teacher.post(f"{course.home}/settings", **course.fields)  # which closes the course's own link
    assert "personal link only" in (await course.host.post(f"/join/{course.code}", name="Stranger")).text
    laptop, page = await course.join("Any name", links["Alan Ng"].rpartition("/")[2]), await course.student("Alan Ng")
    await course.send(laptop, course.summary(0, 50))
    renewed = await course.teacher.post(f"{page}/renew")
    assert await course.send(laptop, course.summary(0, 50)) == (404, "no_student")
    assert (await course.host.get(links["Alan Ng"])).status == 404
    assert "attended" in (await course.host.get(renewed.value("join-link"))).text
    assert "Students (1)" in (await course.teacher.post(f"{page}/remove")).text


async def test_a_student_who_is_listed_twice_is_joined_into_one(site, clock):
    course = await Course.make(site, "by_student")
    first, second = await course.join("Robert"), await course.join("Bob")
    clock(130)
    for computer, sequences in ((first, range(7)), (second, range(6, 13))):
        for sequence in sequences:
            await course.send(computer, course.summary(sequence, 50))
    into = (await course.student("Robert")).rpartition("/")[2]
    await course.teacher.post(f"{await course.student('Bob')}/merge", into=into)
    assert {name: row["Minutes"] for name, row in (await course.sheet()).items()} == {"Robert": "3"}
    assert len(await site.rows("summaries")) == 13 and await course.send(second, course.summary(0, 50)) == (
        409,
        "repeated",
    )


async def test_co_teachers_come_by_invitation_and_can_be_removed(site):
    course, known, newcomer = await Course.make(site), await site.teacher("known@example.org"), site.visitor()
    links = [(await course.teacher.post(f"{course.home}/teachers")).value("invitation") for _ in range(3)]
    await known.post(f"{links[0]}/accept")
    assert (await newcomer.post(links[1], email="known@example.org", password=PASSWORD)).status == 409
    await newcomer.post(links[1], email="new@example.org", password=PASSWORD)
    assert [(await each.get(course.path)).status for each in (known, newcomer)] == [200, 200]
    for path in re.findall(
        r'action="(\S+/teachers/\w+/remove)"', (await course.teacher.get(f"{course.home}/settings")).html
    ):
        last = await course.teacher.post(path)
    assert "at least one teacher" in last.text
    assert [(await known.get(path)).status for path in (course.path, links[2])] == [404, 404]
    await course.teacher.post(f"{course.home}/delete")
    assert not await site.rows("lectures")
