"""The default rules, which measure each person against themselves."""

import math

from heedful.measurements import Direction, Event, Face, Observation, OtherFace, Reading, Signals, State

from .attention import Attention
from .baseline import Baseline, direction_of
from .drowsiness import Drowsiness
from .eyes import Eyes, Lids
from .fatigue import Fatigue
from .mouth import Mouth
from .rules import first_state
from .settings import Settings
from .timing import HeldEvent, Spell


class PersonalRules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._baseline = Baseline(settings)
        self._eyes = Eyes(settings, self._baseline)
        self._attention = Attention(settings, self._baseline)
        self._look_away = HeldEvent("look_away", settings.away_seconds)
        self._mouth = Mouth(settings.mouth, settings.longest_frame)
        self._drowsiness = Drowsiness(settings)
        self._fatigue = Fatigue(settings)
        self._company = Spell(settings.company_dropout)
        self._signals = Signals()

    def forget_baseline(self) -> None:
        self._baseline.forget()

    def direction(self, face: Face) -> Direction:
        return direction_of(face)

    def without_face(self, now: float, seen: Observation) -> State:
        self._company.stop(now)
        return "unknown" if seen.blind or seen.face_hidden else "nobody"

    def judge(
        self,
        now: float,
        duration: float,
        face: Face,
        seen: Observation,
        signals: Signals,
        screens: tuple[Direction, ...],
    ) -> Reading:
        settings = self._settings
        self._signals = signals
        self._baseline.learn(now, face, seen.frame_side, self._attention.look)
        eye_events = self._eyes.step(now, face, self._attention.down_for(now))
        look = self._attention.step(now, duration, face, self._eyes.lids, screens)
        score = self._attention.score if signals.attention else None
        events = self._look_away.events(now, look.turned > settings.away_degrees) if signals.attention else []

        drowsy = alert = False
        fatigue = None
        if signals.fatigue:
            yawning = self._mouth.tall_for(now) > settings.longest_blink  # lids waver all through a yawn
            events += [each for each in eye_events if not (yawning and each.kind == "blink")]
            events += self._mouth_events(now, face)
            self._drowsiness.count(events)
            closed_for = self._eyes.closed_for(now)
            drowsy_lately = self._drowsiness.lately(now, closed_for)
            drowsy = drowsy_lately or closed_for >= settings.drowsy_after
            fatigue = self._fatigue.step(now, duration, Lids.UNSEEN if yawning else self._eyes.lids)
            alert = drowsy_lately or (fatigue or 0) >= settings.tired_from

        people = [each for each in seen.others if each.living]
        self._company.step(now, any(self._is_company(each, face) for each in people))
        several = self._company.start is not None
        state = first_state(drowsy=drowsy, several=several, score=score, distracted_below=settings.distracted_below)
        shut = self._eyes.shut if signals.fatigue else None
        return Reading(state, score, face, tuple(events), 1 + len(people), shut, alert, fatigue)

    def interrupt(self, now: float) -> list[Event]:
        eye_events = self._eyes.interrupt(now)
        events = eye_events if self._signals.fatigue else []
        events += self._mouth.interrupt(now) + self._look_away.events(now, False)
        self._drowsiness.count(events)
        return events

    def _mouth_events(self, now: float, face: Face) -> list[Event]:
        ratio = (face.mar or 0) * math.cos(math.radians(face.yaw))  # from the side a mouth looks narrower, not lower
        return self._mouth.step(now, ratio, laughing=(face.mouth_width or 0) >= self._settings.laugh_width)

    def _is_company(self, other: OtherFace, student: Face) -> bool:
        settings = self._settings
        needed = settings.company_size_share if abs(other.yaw) < settings.company_yaw else settings.beside_size_share
        return other.seated and other.size >= needed * student.box.size
