"""The attention score: where the eyes point, or failing them the head, averaged over the last seconds."""

from collections.abc import Sequence

from heedful.measurements import Direction, Face

from .baseline import Baseline, Look, direction_of
from .eyes import Lids
from .score import direction_score
from .settings import Settings
from .timing import RecentMean, RecentSum, Spell


def _off(direction: Direction, centre: Direction, doubt: float, reach: float = 1) -> Direction:
    """How far one is from the other, less the doubt."""
    return reach * max(0, abs(direction[0] - centre[0]) - doubt), reach * max(0, abs(direction[1] - centre[1]) - doubt)


class Attention:
    def __init__(self, settings: Settings, baseline: Baseline) -> None:
        self.score = 0.0  # over the last seconds
        self.look = Look()
        self._settings = settings
        self._baseline = baseline
        self._mean = RecentMean(settings.score_window)
        self._far = Spell(settings.max_gap)
        self._down = Spell()
        self._up = Spell(settings.longest_blink)
        self._down_lately = RecentSum(settings.down_window)
        self._frame_score = 0.0
        self._lids: Lids | None = None  # at the last look
        self._looked_at = 0.0

    def down_for(self, now: float) -> float:
        return self._down.length(now)

    def step(self, now: float, duration: float, face: Face, lids: Lids, second_screens: Sequence[Direction]) -> Look:
        settings = self._settings
        down = self._down.start is not None
        due = lids is not self._lids or now - self._looked_at >= settings.look_step
        if self._lids is None or (due and lids is not Lids.BLINKING):  # through a blink, the last look stands
            down = self._look(now, face, lids, second_screens)
            self._lids = lids
            self._looked_at = now
        self._down.step(now, down)
        self._up.step(now, not down)
        if down:
            self._down_lately.add(now, duration)
        frame_score = self._frame_score
        if self._down_lately.total(now) > settings.down_allowed and (down or self._up.length(now) < settings.look_up):
            frame_score = 0 if down else frame_score / 2
        self.score = min(max(self._mean.add(now, duration, frame_score), 0), 100)
        return self.look

    def _look(self, now: float, face: Face, lids: Lids, second_screens: Sequence[Direction]) -> bool:
        """Scores the frame, and says whether the student is looking down."""
        settings = self._settings
        usual = self._baseline
        direction = direction_of(face)
        doubt = max(0, face.pose_error - settings.usual_pose_error)
        down = lids is Lids.LOWERED or usual.centre(face).is_down(direction)
        across, up = _off(direction, usual.screen(face), doubt)
        camera_across, camera_up = _off(direction, (0, 0), doubt, settings.camera_reach)
        turned = min(across, camera_across)
        if down:
            score = direction_score(max(0, turned - settings.down_slack), 0) * settings.down_score / 100
        else:
            score = max(
                direction_score(across, up), min(direction_score(camera_across, camera_up), settings.camera_score)
            )
        at_main_screen = not down and score >= settings.distracted_below
        if score > settings.down_score:  # posture alone never makes anybody distracted
            score = max(score * self._posture(face, doubt), settings.down_score)
        for screen in second_screens:
            across, up = _off(direction, screen, doubt)
            turned = min(turned, across)
            if (there := direction_score(across, up)) > score and up < settings.gaze.down_degrees:
                score = there
                down = False

        far = face.box.height**2 < settings.far_area_share * usual.height.value**2
        self._far.step(now, far)
        self.look = Look(at_main_screen, max(self._far.length(now), 1e-3) if far else 0, turned)
        self._frame_score = 0 if far or lids is Lids.SHUT else score
        return down and lids is not Lids.SHUT

    def _posture(self, face: Face, doubt: float) -> float:
        """The share of the score that heavy lids and a head turned from the screen leave."""
        settings = self._settings
        usual = self._baseline
        share = 1.0
        if face.gaze:
            head = direction_score(*_off((face.yaw, face.pitch), (usual.head.yaw.value, usual.head.pitch.value), doubt))
            share = max(head / 100, settings.turned_head_share)
        smiling = (face.mouth_width or 0) >= settings.smile_width
        if face.ear is not None and usual.open_ear.learnt and not (smiling or face.eyes_closed):
            low, high = settings.heavy_lids
            heaviness = min(max((high - face.ear / usual.open_ear.value) / (high - low), 0), 1)
            share *= 1 - heaviness * (1 - settings.down_score / 100)
        return share
