"""The papers' own rules, for comparison: fixed thresholds around the camera's axis. Frames are read as 25 a second."""

from dataclasses import dataclass
from statistics import median_high

from heedful.measurements import Direction, Event, Face, Observation, Reading, Signals, State

from .mouth import Mouth
from .rules import first_state
from .score import direction_score
from .settings import MouthSettings
from .timing import HeldEvent, RecentMean, RecentSum, Spell

MOUTH = MouthSettings(
    talk_mar=0.35,
    talk_pause=0,
    yawn_mar=0.35,
    yawn_peak_mar=0.35,
    talking_yawn_peak_mar=0.35,
    yawn_dropout=0,
    yawn_seconds=1,
    deep_yawn_seconds=2,
)


@dataclass(frozen=True, slots=True)
class PublishedSettings:
    max_gap: float = 2.0
    lost_grace: float = 0
    forget_after_absence: float = 30

    score_window: float = 10
    distracted_below: float = 60
    far_area_share: float = 0.25
    usual_size_seconds: float = 3  # the paper takes the face's size at the start

    shut_ear: float = 0.20
    longest_blink: float = 0.6
    mouth: MouthSettings = MOUTH
    head_degrees: float = 15
    head_seconds: float = 2.4

    alert_window: float = 60
    alert_perclos: float = 0.20
    alert_yawns: int = 2
    alert_head_seconds: float = 4.8

    def closed_seconds(self, event: Event) -> float:
        return event.end - event.start if event.kind in ("blink", "long_closure") else 0


class PublishedRules:
    def __init__(self, settings: PublishedSettings) -> None:
        self._settings = settings
        self._score = RecentMean(settings.score_window)
        self._mouth = Mouth(settings.mouth)
        self._closure = Spell()
        self._opened_before = False  # a closure whose start was not seen is no blink
        self._turned = HeldEvent("look_away", settings.head_seconds)
        self._tilted = HeldEvent("nod", settings.head_seconds)
        self._closed_seconds = RecentSum(settings.alert_window)
        self._yawns = RecentSum(settings.alert_window)
        self._turned_seconds = RecentSum(settings.alert_window)
        self._tilted_seconds = RecentSum(settings.alert_window)
        self.forget_baseline()

    def forget_baseline(self) -> None:
        self._first_heights: list[float] = []
        self._usual_height = 0.0
        self._sized_for = 0.0

    def direction(self, face: Face) -> Direction:
        return face.yaw, face.pitch

    def without_face(self, now: float, seen: Observation) -> State:
        return "unknown" if seen.blind else "nobody"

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
        centres = ((0.0, 0.0), *screens)
        score = None
        shut = None
        events = []
        if signals.attention:
            score = self._attention(now, duration, face, centres)
            turned = min(abs(face.yaw - yaw) for yaw, _ in centres)
            events += self._turned.events(now, turned > settings.head_degrees)
        if signals.fatigue:
            shut = None if face.ear is None else face.ear < settings.shut_ear
            events += self._tilted.events(now, max(abs(face.pitch), abs(face.roll)) > settings.head_degrees)
            events += self._eyes(now, shut)
            events += self._mouth.step(now, face.mar or 0)
        self._count(events)
        drowsy = signals.fatigue and self._drowsy(now)
        # The paper also raises its alert for this, though it does not call it sleepiness.
        strayed = self._turned_seconds.total(now) + self._turned.length(now) >= settings.alert_head_seconds
        state = first_state(
            drowsy=drowsy, several=bool(seen.others), score=score, distracted_below=settings.distracted_below
        )
        return Reading(
            state, score, face, tuple(events), 1 + len(seen.others), shut, signals.fatigue and (drowsy or strayed)
        )

    def interrupt(self, now: float) -> list[Event]:
        events = self._eyes(now, None) + self._mouth.interrupt(now)
        events += self._turned.events(now, False) + self._tilted.events(now, False)
        self._count(events)
        return events

    def _attention(self, now: float, duration: float, face: Face, centres: tuple[Direction, ...]) -> float:
        if self._sized_for < self._settings.usual_size_seconds:
            self._sized_for += duration
            self._first_heights.append(face.box.height)
            self._usual_height = median_high(self._first_heights)
        far = face.box.height**2 < self._settings.far_area_share * self._usual_height**2
        best = max(direction_score(face.yaw - yaw, face.pitch - pitch) for yaw, pitch in centres)
        mean = self._score.add(now, duration, 0 if far else best)
        return 0 if far else min(max(mean, 0), 100)

    def _eyes(self, now: float, shut: bool | None) -> list[Event]:
        whole = self._opened_before and shut is not None
        closure = self._closure.step(now, bool(shut))
        if not shut:
            self._opened_before = shut is not None
        if closure and closure[1] - closure[0] > self._settings.longest_blink:
            return [Event("long_closure", *closure)]
        return [Event("blink", *closure)] if closure and whole else []

    def _count(self, events: list[Event]) -> None:
        for event in events:
            kind, start, end = event
            if closed := self._settings.closed_seconds(event):
                self._closed_seconds.add(end, closed)
            elif kind in ("yawn", "deep_yawn"):
                self._yawns.add(end, 1 if kind == "yawn" else self._settings.alert_yawns)
            elif kind == "nod":
                self._tilted_seconds.add(end, end - start)
            elif kind == "look_away":
                self._turned_seconds.add(end, end - start)

    def _drowsy(self, now: float) -> bool:
        settings = self._settings
        return (
            self._closed_seconds.total(now) + self._closure.length(now) > settings.alert_perclos * settings.alert_window
            or self._yawns.total(now) >= settings.alert_yawns
            or self._tilted_seconds.total(now) + self._tilted.length(now) >= settings.alert_head_seconds
        )
