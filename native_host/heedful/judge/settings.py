"""Every threshold of the judge, in seconds and degrees. The papers' frame counts are read at 25 a second."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Settings:
    published_rules: bool = False  # fixed thresholds around the camera's axis, in place of personal ones
    max_gap: float = 2.0  # a longer wait between frames was a pause, and counts for nothing

    # Presence
    lost_grace: float = 1.5  # a hand or a cup hides the face this long
    company_size_share: float = 1 / 3  # a smaller face is three times as far off, at another table
    beside_size_share: float = 0.6  # a smaller one is company only if it is turned to this screen,
    company_yaw: float = 40  # which is within this
    company_dropout: float = 2.5  # outlasts two scene passes that miss them

    # Attention
    view_degrees: float = 120  # reproduces the paper's scenario
    sigma_share: float = 0.2  # of the view's width and height
    score_window: float = 10
    distracted_below: float = 60
    far_area_share: float = 0.25  # twice the usual distance, where a screen cannot be read
    usual_pose_error: float = 7  # any expected error above this is taken off the angle, in the student's favour
    down_degrees: float = 20  # below the person's centre: notes, or the keyboard
    down_allowed: float = 120  # unbroken
    look_up: float = 0.4  # a glance at the screen this long breaks it

    # Personal baselines
    baseline_memory: float = 120
    baseline_step: float = 0.25
    settling: float = 3  # the first seconds count more: the student has just clicked on this screen
    first_look: float = 1.5  # until then every face teaches, so that one false frame cannot set what is normal
    settling_weight: int = 4
    forget_after_absence: float = 30
    learnt_yaw: float = 45  # a head turned further teaches nothing
    swung_yaw: float = 50  # one that gets here within the first look was only passing
    centre_yaw: tuple[float, float] = (-30, 30)  # so that a turned head cannot become normal
    centre_pitch: tuple[float, float] = (-20, 25)  # a laptop's camera looks up at the face
    centre_roll: tuple[float, float] = (-15, 15)
    open_ear: tuple[float, float] = (0.16, 0.4)  # so that sleep cannot become normal
    assumed_open_ear: float = 0.25

    # Eyes
    published_shut_ear: float = 0.20
    shut_chance: float = 0.3  # lower than for a photograph, since the person's own open eyes must agree
    shut_share: float = 0.6  # of the open eye's height, when the network also says shut
    blink_share: float = 0.55  # a quick dip this deep is a blink whose shut frame was missed
    reopened_share: float = 0.7
    longest_blink: float = 0.6
    eye_dropout: float = 0.3  # a closure outlasts this much doubt
    drowsy_after: float = 2.5
    sure_share: float = 0.35  # the mean height in a long closure, which lowered lids do not reach
    eyes_lead_head: float = 0.8  # shut this long before the head sinks is sleep; a look down takes less

    # Mouth
    talk_mar: float = 0.2
    talk_pause: float = 0.6
    yawn_mar: float = 0.45
    yawn_peak_mar: float = 0.55  # half of the training yawns' frames reach it, and 1 in 1,400 smiles
    talking_yawn_peak_mar: float = 0.7  # in the middle of speech, where loud vowels run together
    yawn_dropout: float = 0.05  # one bad frame, but not the gap between syllables
    yawn_seconds: float = 1.5
    deep_yawn_seconds: float = 3

    # Head
    away_degrees: float = 30
    away_seconds: float = 2.4
    nod_degrees: float = 15

    # The fatigue alert, over the last minute
    alert_window: float = 60
    perclos_closure: float = 0.79  # from twice a normal blink's length, it is not just a slow blink
    alert_perclos: float = 0.20
    alert_yawns: int = 2
    alert_nods: int = 2
    published_alert_head_seconds: float = 4.8

    # Nudges, which only the student sees
    nudge_distracted_after: float = 30
    nudge_drowsy_after: float = 5
    nudge_interval: float = 300
    break_length: float = 120  # away this long is a break


PRESETS = {
    "default": Settings(),
    "paper": Settings(
        published_rules=True,
        lost_grace=0,
        company_dropout=0,
        perclos_closure=0,
        talk_mar=0.35,
        talk_pause=0,
        yawn_mar=0.35,
        yawn_peak_mar=0.35,
        talking_yawn_peak_mar=0.35,
        yawn_dropout=0,
        yawn_seconds=1,
        deep_yawn_seconds=2,
        away_degrees=15,
    ),
}
