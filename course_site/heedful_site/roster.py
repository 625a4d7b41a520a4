"""Reading a list of students from CSV, as Moodle, Canvas and spreadsheets save it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import charset_normalizer

from heedful_contract import MAX_NAME_LENGTH

from .errors import Invalid

MAX_STUDENTS = 5000
MAX_BYTES = 4 * 2**20  # a gradebook of that many students, with a hundred columns
SEPARATORS = ",;\t|"
TITLE_ROWS = 20
EMAIL = re.compile(r"[^@\s,;<>]{1,64}@[^@\s,;<>]{1,189}")
# Headings without case, accents, spaces or punctuation. Where a file has several, the earlier here is taken.
HEADINGS = {
    "first": "firstname givenname forename first preferredname vorname prenom nombre 名",
    "last": "lastname surname familyname last nachname nomdefamille apellidos apellido 姓",
    "name": "fullname studentname name student displayname firstnamelastname firstnamesurname participant nom 姓名",
    "email": "emailaddress email studentemail mail emailadresse adressedecourriel courriel direcciondecorreo"
    " correoelectronico correo 电子邮件地址 电子邮件 邮箱",
    "number": "idnumber sisuserid studentsisid studentnumber studentid matrikelnummer 学号 id username",
    "login": "sisloginid loginid username",
    "role": "role roles",
}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "readonly"}  # rows of a Canvas gradebook
FILLER = re.compile(r"\W*|totals?\b[\W\d]*", re.IGNORECASE)
STAFF = re.compile(r"teacher|instructor|manager|designer|observer|\bta\b", re.IGNORECASE)


class Entry(NamedTuple):
    name: str
    email: str = ""
    number: str = ""  # the institution's own, or the LMS's


def tidy(text: str) -> str:
    """One line of text, in the form that it is stored and compared in."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(
        each for each in spaced if unicodedata.category(each) not in ("Cc", "Cs") and each not in "\ufeff\u200b"
    )


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading).casefold()))


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if any(map(str.strip, row)))


def _columns(row: list[str]) -> dict[str, int]:
    keys = list(map(_key, row[:500]))
    columns = {
        part: keys.index(found)
        for part, headings in HEADINGS.items()
        if (found := next((each for each in headings.split() if each in keys), None))
    }
    if "name" in columns and ("first" in columns) != ("last" in columns):  # "Vorname; Name", or "Name, Surname"
        columns["last" if "first" in columns else "first"] = columns.pop("name")
    return columns if columns.keys() & {"name", "first"} else {}


def _find_heading(text: str) -> tuple[str, int, list[str]]:
    """The separator, and the line and cells of the row that names the most columns."""
    tried = [
        (separator, line, row)
        for separator in SEPARATORS
        for line, row in itertools.islice(_rows(text[:100_000], separator), TITLE_ROWS)
        if _columns(row) and not any(other in row[0] for other in SEPARATORS if len(row) == 1)
    ]
    if not tried:
        raise Invalid("No row of headings was found. Put “Name” and “Email” above those two columns.")
    return max(tried, key=lambda each: (len(_columns(each[2])), len(each[2])))


def _entry(line: int, row: list[str], columns: dict[str, int]) -> Entry | None:
    cells = dict.fromkeys(HEADINGS, "") | {part: tidy(row[at]) for part, at in columns.items() if at < len(row)}
    name = cells["name"] or f"{cells['first']} {cells['last']}".strip()
    email = cells["email"].lower() or (cells["login"].lower() if EMAIL.fullmatch(cells["login"]) else "")
    staff = STAFF.search(cells["role"]) and "student" not in cells["role"].lower()
    filler = not (email or cells["number"]) and FILLER.fullmatch(name)
    if staff or filler or _key(name) in NOT_STUDENTS or _columns(row) == columns:
        return None
    if email and not EMAIL.fullmatch(email):
        raise Invalid(f"Line {line}: “{email[:80]}” is not an email address.")
    if not name:
        raise Invalid(f"Line {line}: {email or cells['number']} has no name.")
    if max(len(name), len(cells["number"])) > MAX_NAME_LENGTH:
        raise Invalid(f"Line {line}: a cell is over the limit of {MAX_NAME_LENGTH} characters.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cells["number"]):
        raise Invalid(
            f"Line {line}: a spreadsheet has rounded the ID to {cells['number']}. Format that column as text."
        )
    return Entry(name, email, cells["number"])


def _entries(text: str) -> Iterator[tuple[int, Entry]]:
    separator, heading_line, heading = _find_heading(text)
    columns = _columns(heading)
    for line, row in _rows(text, separator):
        if line <= heading_line:
            continue
        if len(row) < len(heading) and "\n" in row[-1].strip():
            raise Invalid(f"A quotation mark before line {line} is never closed.")
        if len(heading) == 1 and not any(EMAIL.search(cell) for cell in row):
            row = [f"{separator} ".join(filter(None, row))]  # "Surname, Given name" needs no quotes in one column
        if any(map(str.strip, row[len(heading) :])):
            raise Invalid(f"Line {line} has more cells than the headings. Put quotation marks around any with a comma.")
        if entry := _entry(line, row, columns):
            yield line, entry


def decode(content: bytes) -> str:
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"]).best()
    if text is None or content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Invalid("That is not a CSV file. In your spreadsheet, choose Save As, then “CSV UTF-8”.")
    return str(text)


def parse(text: str) -> list[Entry]:
    found: dict[str, tuple[int, Entry]] = {}
    try:
        for line, entry in _entries(text):
            first_line, first = found.setdefault(entry.email or entry.number or entry.name.casefold(), (line, entry))
            if first.name.casefold() != entry.name.casefold():
                raise Invalid(f"Lines {first_line} and {line} give {entry.email or entry.number} to two people.")
            if first_line != line and not (entry.email or entry.number):
                raise Invalid(f"Lines {first_line} and {line} are both {entry.name}. Add an Email column, or drop one.")
            if len(found) > MAX_STUDENTS:
                raise Invalid(f"The list is over the limit of {MAX_STUDENTS} students.")
    except csv.Error as error:
        raise Invalid(f"The file cannot be read as CSV: {error}.") from error
    if not found:
        raise Invalid("There is no student under the headings.")
    return [entry for _, entry in found.values()]


def as_csv(entries: list[Entry]) -> str:
    """What `parse` reads back unchanged."""
    text = io.StringIO()
    csv.writer(text).writerows([("Name", "Email", "ID number"), *entries])
    return text.getvalue()
