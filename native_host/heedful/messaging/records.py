"""Answers about what is stored on this computer."""

from heedful.reporting.missed import missed_stretches
from heedful.reporting.store import Store

from .messages import Sent, SentLetter, Timeline


def timeline(store: Store, sitting: str) -> Timeline:
    moments = store.moments(sitting)
    return Timeline(sitting, moments, missed_stretches(moments))


def sent(store: Store, before: int | None) -> Sent:
    letters = store.letters_before(before)
    return Sent(
        [
            SentLetter(each.id, each.made_at, each.url, each.body.decode(), each.signature, each.outcome)
            for each in letters
        ]
    )
