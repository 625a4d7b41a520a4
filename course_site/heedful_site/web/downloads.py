"""Files to save."""

import csv
import io
from collections.abc import Iterable

import msgspec
from aiohttp import web

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula. Where it splits at semicolons, so would any part."""
    if not isinstance(cell, str):
        return cell
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in cell.split(";"))


def _file(name: str, body: bytes, kind: str) -> web.Response:
    return web.Response(body=body, content_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def csv_file(name: str, heading: Iterable[object], rows: Iterable[Iterable[object]]) -> web.Response:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in (heading, *rows))
    return _file(f"{name}.csv", text.getvalue().encode("utf-8-sig"), "text/csv")  # Excel needs the mark


def json_file(name: str, content: object) -> web.Response:
    return _file(f"{name}.json", msgspec.json.format(msgspec.json.encode(content), indent=1), "application/json")
