"""The student's store: old files, bad files, and several hosts at once."""

import contextlib
import sqlite3

import pytest

from heedful.errors import StoreError
from heedful.measurements import Signals
from heedful.student.courses import Choices, Claim, Course, LastHeard, StoredTemplate
from heedful.student.outbox import SignedRequest
from heedful.student.timeline import Moment
from heedful_contract import Lecture
from heedful_host.store.buffered import BufferedStore
from heedful_host.store.database import Store
from heedful_host.store.file import MIGRATIONS

COURSE = Course("s", "site", "code", "Logic", "by_student", "m", b"\1", Signals(), ("attention", "fatigue"), "own")
SENT = SignedRequest("site/api/courses/code/students", b"{}", b"")
LECTURE = Lecture("lecture", 1000, "m")


def old_store(folder, version, *statements):
    course = "INSERT INTO courses VALUES ('s', 'site', 'code', 'Logic', 'by_student', 'm', x'01', 0, 1, 5, NULL)"
    steps = [MIGRATIONS[0], course, *MIGRATIONS[1:version], *statements, f"PRAGMA user_version = {version}"]
    sqlite3.connect(folder / "student.sqlite3").executescript(";".join(steps)).connection.close()
    return Store(folder)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_store_of_an_earlier_format_keeps_its_courses(tmp_path, version):
    assert old_store(tmp_path, version).snapshot().joined() == [
        COURSE._replace(agreed=Signals(attention=False), personal_code="")
    ]


def test_all_that_format_3_held_is_still_there(tmp_path):
    heard = '{"lecture":{"id":"lecture","started":1000,"meeting":"m"},"heard_at":1.5,"clock_error":2,"on_break":true}'
    choices = """{"paused":true,"nudges":false,"break_minutes":9,"claim":{"lecture":"l","tab":1,"url":"u"},
                  "second_screens":[[55,0]]}"""
    store = old_store(
        tmp_path,
        3,
        f"UPDATE courses SET live_lecture = CAST('{heard}' AS BLOB), personal_code = 'own', ends = 7",
        f"INSERT INTO choices VALUES (1, CAST('{choices}' AS BLOB))",
        "INSERT INTO enrolments VALUES ('name', 's', 'Words', 1, 2, x'02')",
        "INSERT INTO history VALUES ('lecture', 3, 'Logic', 1030, 'drowsy', 40, 1)",
        "INSERT INTO outbox VALUES (1, 's', 'lecture', 3, 9, 'u/summaries', x'03', x'04', NULL)",
    )
    snapshot = store.snapshot()
    assert snapshot.courses["s"].last_heard == LastHeard(LECTURE, 1.5, 2, True)
    assert (snapshot.courses["s"].own_page, snapshot.courses["s"].ends) == ("site/join/own", 7)
    assert snapshot.choices == Choices(True, False, 9, Claim("l", 1, "u"), ((55, 0),))
    assert snapshot.templates == {"s": StoredTemplate("name", "s", "Words", 1, 2, b"\2")}
    assert store.sittings() == [("lecture", "Logic", 1000, 10)] and store.moments("lecture") == [
        (3, "drowsy", 40, True)
    ]
    assert store.unsettled("s") == [(1, 9, ("u/summaries", b"\3", b"\4"), None)]


def test_a_damaged_or_newer_store_is_named_and_left_alone(tmp_path):
    Store(tmp_path).check()
    path = tmp_path / "student.sqlite3"
    assert path.stat().st_mode & 0o077 == 0
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    for attempt in (Store.snapshot, lambda store: store.erase({})):
        with pytest.raises(StoreError, match="newer Heedful"):
            attempt(Store(tmp_path))
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(StoreError, match=r"is damaged.*Erase everything"):
        Store(tmp_path).snapshot()
    assert path.read_bytes() == b"damaged" * 100


@pytest.mark.parametrize("page", range(12))
def test_erasing_mends_a_store_that_is_damaged_anywhere(tmp_path, page):
    with contextlib.closing(Store(tmp_path)) as store:
        store.add_course(COURSE, SENT)
        store.remember("", "Logic", LECTURE, Moment(0, "present"))
    with (tmp_path / "student.sqlite3").open("r+b") as file:
        file.seek(4096 * page)
        file.write(b"\xff" * 200)
    store = Store(tmp_path)
    store.erase({})
    store.check()
    assert not store.snapshot().courses and b"Logic" not in (tmp_path / "student.sqlite3").read_bytes()


def test_hosts_change_only_what_they_are_asked_to(tmp_path):
    first, second = BufferedStore(Store(tmp_path)), BufferedStore(Store(tmp_path))
    first.direct.add_course(COURSE, SENT)
    stale = second.refresh().courses["s"]
    first.choose(paused=True)
    first.agree("s", "attention", False)
    second.choose(nudges=False)
    second.agree("s", "fatigue", False)
    second.save_offer(stale._replace(name="Logic II"))
    assert first.refresh() == second.refresh()
    assert first.snapshot.choices == Choices(paused=True, nudges=False)
    assert first.snapshot.joined() == [COURSE._replace(name="Logic II", agreed=Signals(False, False))]


def test_nothing_from_before_an_erasure_is_written_after_it(tmp_path):
    watching, erasing = Store(tmp_path), Store(tmp_path)
    watching.add_course(COURSE, SENT)
    generation = watching.snapshot().choices.generation
    erasing.erase({})
    watching.remember(generation, "Logic", LECTURE, Moment(0, "present"))
    watching.save_offer(COURSE)
    assert watching.set_template("s", StoredTemplate("name", "s", "Words", 1, 1, b"sealed"), SENT) == ["name"]
    assert not (watching.sittings() or watching.entries_before(None) or watching.consents())
    assert b"Logic" not in (tmp_path / "student.sqlite3").read_bytes()


def test_a_choice_holds_while_it_cannot_be_saved_and_is_saved_later(tmp_path):
    store = BufferedStore(Store(tmp_path))
    store.direct.add_course(COURSE, SENT)
    store.refresh()
    with contextlib.closing(sqlite3.connect(tmp_path / "student.sqlite3")) as other:
        other.execute("BEGIN EXCLUSIVE")
        store.choose(paused=True)
        store.agree("s", "attention", False)
        snapshot = store.refresh()
        assert (store.problem.code, snapshot.choices.paused) == ("store_locked", True)
        assert snapshot.courses["s"].signals == Signals(attention=False)
    assert store.refresh() == snapshot == Store(tmp_path).snapshot() and store.problem is None


def test_a_course_that_was_left_keeps_its_page_and_can_be_joined_again(tmp_path):
    store = Store(tmp_path)
    store.add_course(COURSE, SENT)
    store.leave("s", SENT)
    store.add_course(COURSE._replace(device="again"), SENT)
    left, again = store.snapshot().courses.values()
    assert (left.standing, left.own_page, left.private_key, again.standing) == ("left", "site/join/own", b"", "joined")
    assert store.snapshot().waiting == 0  # it had no template to tell of
