"""Puts the signals together into one reading a frame."""

import math
from collections.abc import Sequence

from heedful.measurements import Direction, Event, Face, Observation, OtherFace, Reading, Signals, State

from .attention import Attention
from .baseline import Baseline
from .eyes import Eyes
from .fatigue import Fatigue
from .head import Head
from .mouth import Mouth
from .settings import Settings
from .timing import Spell

MAX_SECOND_SCREENS = 2  # marking more would leave nowhere that is away


class Judge:
    def __init__(self, settings: Settings) -> None:
        self.second_screens: tuple[Direction, ...] = ()
        self.signals = Signals()
        self._settings = settings
        self._baseline = Baseline(settings)
        self._attention, self._eyes = Attention(settings, self._baseline), Eyes(settings, self._baseline)
        self._mouth, self._head, self._fatigue = Mouth(settings), Head(settings), Fatigue(settings)
        self._company, self._facing_screen = Spell(settings.company_dropout), False
        self._now = self._face_at = -math.inf
        self._last = Reading("unknown", None)

    def step(self, now: float, seen: Observation) -> Reading:
        duration, events = now - self._now, []
        if duration > self._settings.max_gap:
            duration, events = 0, self._interrupt()
        if seen.camera_moved:
            self._baseline.forget()
        if seen.blind or seen.face is None:
            events += self._interrupt()
            self._last = self._without_face(now, seen)._replace(events=tuple(events))
        else:
            if now - self._face_at > self._settings.forget_after_absence:
                self._baseline.forget()
            self._face_at = now
            self._last = self._with_face(now, duration, seen.face, seen.others, events)
        self._now = now
        return self._last

    def mark_second_screen(self) -> Direction | None:
        face = self._last.face
        if face is None:
            return None
        self.second_screens = (*self.second_screens, (face.yaw, face.pitch))[-MAX_SECOND_SCREENS:]
        return self.second_screens[-1]

    def finish(self) -> tuple[Event, ...]:
        return tuple(self._interrupt())

    def _interrupt(self) -> list[Event]:
        """End what was going on, at the last moment that it was seen."""
        now = self._now
        events = self._eyes.interrupt(now) + self._mouth.interrupt(now) + self._head.interrupt(now)
        self._fatigue.count(events)
        return events

    def _without_face(self, now: float, seen: Observation) -> Reading:
        if not seen.blind and now - self._face_at < self._settings.lost_grace:
            return Reading(self._last.state, self._last.score)
        self._attention.interrupt(now)
        self._company.stop(now)
        unseen = seen.blind or (seen.face_hidden and not self._settings.published_rules)
        return Reading("unknown" if unseen else "nobody", None)

    def _with_face(
        self, now: float, duration: float, face: Face, others: Sequence[OtherFace], events: list[Event]
    ) -> Reading:
        settings, signals = self._settings, self.signals
        self._baseline.learn(now, face, self._facing_screen)
        gaze = self._attention.step(now, duration, face, self.second_screens)
        self._facing_screen = gaze.facing_screen
        ended = self._head.step(now, face, gaze.turned) if signals.attention else []
        drowsy = alert = False
        if signals.fatigue:
            squinting = self._mouth.gaping(now) and not settings.published_rules  # lids waver all through a yawn
            ended += [
                each for each in self._eyes.step(now, face, gaze.down) if not (squinting and each.kind == "blink")
            ]
            ended += self._mouth.step(now, face)
            self._fatigue.count(ended)
            drowsy, alert = self._tiredness(now)
        people = company = others
        if not settings.published_rules:
            people = [each for each in others if each.living]
            company = [each for each in people if self._is_company(each, face)]
        self._company.step(now, bool(company))

        state: State
        if drowsy:
            state = "drowsy"
        elif self._company.start is not None:
            state = "several"
        elif not signals.attention:
            state = "present"
        else:
            state = "distracted" if gaze.score < settings.distracted_below else "attentive"
        score = gaze.score if signals.attention else None
        return Reading(state, score, face, (*events, *ended), 1 + len(people), self._eyes.shut, alert)

    def _is_company(self, other: OtherFace, student: Face) -> bool:
        settings = self._settings
        needed = settings.company_size_share if abs(other.yaw) < settings.company_yaw else settings.beside_size_share
        return other.seated and other.size >= needed * student.box.size

    def _tiredness(self, now: float) -> tuple[bool, bool]:
        """Whether the state is drowsy, and whether the fatigue alert is on."""
        closed_for = self._eyes.closed_for(now)
        tired = self._fatigue.tired(now, closed_for, self._head.tilted.length(now))
        if self._settings.published_rules:
            return tired, tired or self._fatigue.sight_strayed(now, self._head.turned.length(now))
        return tired or closed_for >= self._settings.drowsy_after, tired
