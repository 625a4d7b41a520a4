"""Whether a page is a lecture's meeting. In doubt it is not, so that a private call is never looked at."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

# Parts of an address that differ between students, or that meeting pages add or drop.
NOT_THE_ROOM = {"authuser", "hs", "ijlm", "adhoc", "pli", "pwd", "fromPWA", "hl", "lang"}


# Services whose links and calls are on different hosts.
SERVICES = {"zoom.us": "zoom", "webex.com": "webex", "teams.microsoft.com": "teams", "teams.cloud.microsoft": "teams"}
ZOOM_NUMBER = re.compile(r"/(?:j|s|w|wc|wc/join)/(\d{9,})\b")
# Addresses that stay the same from one call to the next, so that only the student can say which call it is.
NO_ROOM = re.compile(r"(|/v2|/_|/wc|/wc/home|/landing|/meeting|/meet|/html5client|/html5client/join)")


def _service(address: str) -> str | None:
    try:
        parts = urlsplit(address.lower())
        known = [name for domain, name in SERVICES.items() if f".{parts.hostname}".endswith(f".{domain}")]
    except ValueError:
        return None
    return f"{parts.scheme} {known[0] if known else parts.netloc}"


def same_service(page: str, meeting: str) -> bool:
    return _service(page) is not None and _service(page) == _service(meeting)


def _room(address: str) -> tuple[str, set[tuple[str, str]], str]:
    parts = urlsplit(address)
    if _service(address) == "https zoom" and (number := ZOOM_NUMBER.match(parts.path)):
        return f"/{number[1]}", set(), ""
    query = {pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in NOT_THE_ROOM}
    settings = parts.fragment.startswith(("config.", "interfaceConfig.", "userInfo."))  # Jitsi's
    return unquote(parts.path).rstrip("/"), query, "" if settings else parts.fragment


def is_meeting(page: str, meeting: str) -> bool:
    """The same room, or a breakout room under its address."""
    if not same_service(page, meeting):
        return False
    page_path, page_query, page_fragment = _room(page)
    path, query, fragment = _room(meeting)
    if NO_ROOM.fullmatch(path) and not (query or fragment):
        return False
    if _service(page) == "https webex" and urlsplit(page).hostname != urlsplit(meeting).hostname:
        return False  # each organisation has its own room names
    in_room = re.fullmatch(rf"{re.escape(path)}(/breakout[^/]*(/[^/]+)?)?", page_path, re.ASCII)
    others = {pair for pair in page_query - query if not pair[0].lower().startswith("breakout")}
    return bool(in_room) and query <= page_query and not others and page_fragment == fragment
