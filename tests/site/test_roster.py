import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful_site import roster
from heedful_site.errors import Invalid
from heedful_site.roster import Entry

TWO = [("Zoë Müller", "zoe@uni.example"), ("Al Ng", "al@uni.example")]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (7),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Müller, Zoë",41,S1,zoe@uni.example,Logic,9.00,90
"Ng, Al",42,S2,alng,Logic,,
"Student, Test",43,,3f2a,Logic,,
"""


def read(text, encoding="utf-8"):
    return roster.parse(roster.decode(text.encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        '"First name","Last name","Email address",Groups\nZoë,Müller,zoe@uni.example,"A, B"\nAl,Ng,al@uni.example,\n',
        "username,firstname,lastname,email\r\nzoe,Zoë,Müller,ZOE@uni.example\r\nal,Al,Ng,al@uni.example",
        "sep=;\nLogic;;\n;;\nVorname;Name;E-Mail\nZoë;Müller;zoe@uni.example\n;;\n Al ;Ng;al@uni.example\n",
        "NAME\tE-MAIL\tRole\nZoë Müller\tzoe@uni.example\tStudent\nX\tx@x.org\tTeacher\nAl Ng\tal@uni.example\t",
        "Name, Email\rZoë Müller, zoe@uni.example\rAl Ng, al@uni.example\rAl Ng, al@uni.example\rName, Email\rTotal,",
    ],
)
def test_the_ways_that_a_roster_is_saved(text, encoding):
    assert [entry[:2] for entry in read(text, encoding)] == TWO


def test_a_canvas_gradebook():
    assert read(CANVAS) == [("Müller, Zoë", "zoe@uni.example", "S1"), ("Ng, Al", "", "S2")]


def test_one_column_and_chinese_headings():
    assert read("```\nName\nNg, Al\nTotalbek\nTotal: 2\n```") == [Entry("Ng, Al"), Entry("Totalbek")]
    assert read("学号,姓名\n2027001,王小明\n2027002,李华\n", "gb18030") == [
        ("王小明", "", "2027001"),
        ("李华", "", "2027002"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No row of headings"),
        ("Al Ng,al@uni.example", "No row of headings"),
        ("Name,Email\n", "no student"),
        ("Name,Email\nNg, Al,al@uni.example", "Line 2 has more cells"),
        ("Name,Email\n,al@uni.example", "has no name"),
        ('Name,Email\n"Al,al@uni.example\nBo,bo@uni.example', "quotation mark"),
        ("Name,Email\nAl,a@uni.example\nBo,a@uni.example", "Lines 2 and 3"),
        ("Name\nAl\nAl", "Add an Email column"),
        ("Name,ID\nAl,2.02701E+11", "Line 2"),
        ("Name\n" + "\n".join(map(str, range(6000))), "limit of 5000"),
        ("PK\3\4", "Save As"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_unclear_is_named(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


@given(
    st.lists(st.sampled_from(["Name", "Email", "ID", "Al", "a@b.c", '"', ",", ";", "\t", "\n", "\r", "\0", "é", " "]))
)
def test_any_text_is_refused_or_survives_the_preview(pieces):
    with contextlib.suppress(Invalid):
        entries = roster.parse("Name,Email\n" + "".join(pieces))
        assert all(entry.name.isprintable() for entry in entries)
        try:
            assert roster.parse(roster.as_csv(entries)) == entries
        except Invalid as error:
            pytest.fail(str(error))
