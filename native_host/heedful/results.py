"""What a `Sitting` or an `Enrolment` gives, besides summaries and templates."""

from typing import Literal, NamedTuple

from .measurements import Light

Advice = Literal["distracted", "drowsy", "break", "teacher"]
Step = Literal["look", "blink", "turn", "look_again", "saving", "done"]


class Reminder(NamedTuple):
    advice: Advice


class SelfView(NamedTuple):
    """Exactly what the networks were given, in grey, and what they made of it."""

    scene: bytes
    scene_columns: int
    face: bytes | None
    outlines: list[list[list[float]]]  # of what can be seen, in the face view's pixels
    gaze: list[list[list[float]]]  # a line from each eye, likewise
    light: Light | None


class Prompt(NamedTuple):
    """What an enrolment asks the student to do."""

    step: Step
    hint: str | None = None
