"""What the judge needs of a set of rules. There are two: `PersonalRules` and `PublishedRules`."""

from typing import Protocol

from heedful.measurements import Direction, Event, Face, Observation, Reading, Signals, State


class Rules(Protocol):
    def judge(
        self,
        now: float,
        duration: float,
        face: Face,
        seen: Observation,
        signals: Signals,
        screens: tuple[Direction, ...],
    ) -> Reading:
        """For a frame that shows the student. `screens` are the marked second ones."""

    def without_face(self, now: float, seen: Observation) -> State:
        """For one that does not, once the grace is over."""

    def interrupt(self, now: float) -> list[Event]:
        """Ends what was going on."""

    def forget_baseline(self) -> None: ...

    def direction(self, face: Face) -> Direction:
        """Where that face is taken to be looking."""


def first_state(*, drowsy: bool, several: bool, score: float | None, distracted_below: float) -> State:
    """With no score, attention has been declined."""
    if drowsy:
        return "drowsy"
    if several:
        return "several"
    if score is None:
        return "present"
    return "distracted" if score < distracted_below else "attentive"
