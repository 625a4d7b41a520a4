"""Leads a student through an enrolment, on Heedful's own page."""

import asyncio
import contextlib
from collections.abc import Callable

from heedful.errors import HeedfulError
from heedful.identity.enrolment import Enrolment
from heedful.identity.likeness import Print
from heedful.measurements import Signals

from .messages import Guidance, Reply
from .watch import Watch

ENROL_SECONDS = 90
HINT_SECONDS = 0.8  # a hint stays long enough to be read


async def guide(page: int, watch: Watch, send: Callable[[Reply], None]) -> Print:
    enrolment, shown, shown_at = Enrolment(), None, 0.0
    watch.examiner, watch.mirror, watch.judge.signals = enrolment, False, Signals(attention=False, fatigue=False)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(ENROL_SECONDS):
            async for at, _ in watch.readings(page):
                if template := enrolment.template:
                    return template
                enrolment.size, enrolment.light = watch.size, watch.light()
                guidance = Guidance(enrolment.stage, enrolment.hint)
                if guidance != shown and (not shown or guidance.step != shown.step or at - shown_at > HINT_SECONDS):
                    send(guidance)
                    shown, shown_at = guidance, at
    raise HeedfulError("The enrolment did not finish in time, and nothing was kept. You can try again.", "unfinished")
