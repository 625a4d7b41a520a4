"""Readings to one summary for each window of the lecture."""

from collections import defaultdict

from heedful.measurements import State
from heedful_contract import WINDOW_SECONDS, Lecture, StateSeconds, Summary, Verdict

MAX_GAP = 2.0  # a longer wait between readings is no data
CLOCK_STEP = 30.0  # time that goes back by more was set right, and is not waited for
MIN_SECONDS = 1.0  # a window seen for less says nothing


class Summariser:
    """Times are the site's, so that every student's windows line up."""

    def __init__(self, lecture: Lecture) -> None:
        self.lecture = lecture
        self._counted_to = 0.0
        self._open(0)

    def _open(self, sequence: int) -> None:
        self._sequence = sequence
        self._start = self.lecture.started + sequence * WINDOW_SECONDS
        self._seconds: dict[str, float] = defaultdict(float)
        self._score_sum = self._scored_seconds = 0.0
        self._alert = self._lost = False
        self._verdict: Verdict = "unknown"

    def add(self, now: float, state: State, score: float | None, fatigue_alert: bool) -> Summary | None:
        """Count the time since the last reading. Returns the summary of a window that has ended."""
        if self.lecture.started <= now < self._counted_to - CLOCK_STEP:
            self._open(self._sequence_at(now))
            self._counted_to = now
        if now <= self._counted_to:
            return None
        since = self._counted_to if now - self._counted_to <= MAX_GAP else now
        self._counted_to = now
        self._count(since, now, state, score, fatigue_alert)
        if now < self._start + WINDOW_SECONDS:
            return None
        summary = self.due(now)
        self._count(since, now, state, score, fatigue_alert)
        return summary

    def mark_identity(self, verdict: Verdict) -> None:
        """A window that showed somebody else says so, whoever else it showed."""
        if verdict != "unknown" and self._verdict != "not_verified":
            self._verdict = verdict

    def mark_lost(self) -> None:
        self._lost = True

    def due(self, now: float) -> Summary | None:
        """The open window's summary, if its time is up."""
        if now < self._start + WINDOW_SECONDS:
            return None
        summary = self.so_far()
        self._open(self._sequence_at(now))
        return summary

    def so_far(self) -> Summary | None:
        if sum(self._seconds.values()) < MIN_SECONDS and not self._lost:
            return None
        return Summary(
            lecture=self.lecture.id,
            sequence=self._sequence,
            start=self._start,
            score=round(self._score_sum / self._scored_seconds) if self._scored_seconds else None,
            seconds=StateSeconds(**{state: round(seconds, 1) for state, seconds in self._seconds.items()}),
            fatigue_alert=self._alert,
            identity=self._verdict,
            lost=self._lost,
        )

    def _sequence_at(self, now: float) -> int:
        return int((now - self.lecture.started) // WINDOW_SECONDS)

    def _count(self, since: float, until: float, state: State, score: float | None, fatigue_alert: bool) -> None:
        duration = min(until, self._start + WINDOW_SECONDS) - max(since, self._start)
        if duration > 0:
            self._seconds[state] += duration
            self._alert |= fatigue_alert
            if score is not None:
                self._score_sum += score * duration
                self._scored_seconds += duration
