"""One try at making a face template. It is fed as a `Sitting` is, and gives prompts and at last the template."""

from collections.abc import Iterator

from .errors import HeedfulError
from .feed import Feed
from .identity.guide import EnrolmentSteps
from .identity.likeness import FaceEmbedding
from .measurements import Signals
from .monitor import Monitor
from .results import Prompt
from .vision.batches import Batch, BatchRequest

ENROL_SECONDS = 90
HINT_SECONDS = 0.8  # a hint stays long enough to be read


class Enrolment:
    def __init__(self, now: float) -> None:
        monitor = Monitor()
        monitor.signals = Signals(attention=False, fatigue=False)
        self._steps = EnrolmentSteps()
        self._feed = Feed(monitor)
        self._feed.identity_check = self._steps
        self._deadline = now + ENROL_SECONDS
        self._shown: Prompt | None = None
        self._shown_at = now

    @property
    def due(self) -> float:
        return self._feed.due

    def next_request(self, now: float) -> BatchRequest | None:
        if now > self._deadline:
            message = "The enrolment did not finish in time, and nothing was kept. You can try again."
            raise HeedfulError(message, "unfinished")
        return self._feed.next_request(now)

    def take(self, request: BatchRequest, batch: Batch) -> Iterator[Prompt | FaceEmbedding]:
        steps = self._steps
        for seconds, _ in self._feed.read(request, batch):
            if template := steps.template:
                yield template
                return
            steps.size = self._feed.size
            steps.light = self._feed.light()
            prompt = Prompt(steps.stage, steps.hint)
            new_step = not self._shown or prompt.step != self._shown.step
            if new_step or (prompt != self._shown and seconds - self._shown_at > HINT_SECONDS):
                self._shown = prompt
                self._shown_at = seconds
                yield prompt
