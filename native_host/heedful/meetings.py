"""Whether a page is a lecture's meeting. In doubt it is not, so that a private call is never looked at."""

from urllib.parse import parse_qsl, unquote, urlsplit

# Parts of an address that differ between students, or that meeting pages add or drop.
NOT_THE_ROOM = {"authuser", "hs", "ijlm", "adhoc", "pli", "pwd", "fromPWA", "hl", "lang"}


def same_service(page: str, meeting: str) -> bool:
    try:
        return urlsplit(page.lower())[:2] == urlsplit(meeting.lower())[:2]
    except ValueError:
        return False


def _room(address: str) -> object:
    parts = urlsplit(address)
    query = {pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in NOT_THE_ROOM}
    return unquote(parts.path).rstrip("/"), query, parts.fragment


def is_meeting(page: str, meeting: str) -> bool:
    return same_service(page, meeting) and _room(page) == _room(meeting)
