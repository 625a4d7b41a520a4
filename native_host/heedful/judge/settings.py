"""Every threshold of the default rules, in seconds and degrees. The papers' own are in `published.py`."""

from dataclasses import dataclass

from heedful.measurements import Event


@dataclass(frozen=True, slots=True)
class MouthSettings:
    talk_mar: float = 0.2
    talk_pause: float = 0.6
    yawn_mar: float = 0.45
    yawn_peak_mar: float = 0.55  # half of the training yawns' frames reach it, and 1 in 1,400 smiles
    talking_yawn_peak_mar: float = 0.7  # in the middle of speech, where loud vowels run together
    yawn_dropout: float = 0.05  # one bad frame, but not the gap between syllables
    yawn_seconds: float = 1.5
    deep_yawn_seconds: float = 3


@dataclass(frozen=True, slots=True)
class Centring:
    """Where the screen may be, for the head or for the eyes."""

    yaw: tuple[float, float]  # so that a turned head cannot become normal
    pitch: tuple[float, float]
    assumed_pitch: float
    lap_pitch: float  # a direction below this teaches nothing
    down_degrees: float  # below the centre: notes, a keyboard or a phone


@dataclass(frozen=True, slots=True)
class Settings:
    max_gap: float = 2.0  # a longer wait between frames was a pause, and counts for nothing
    longest_frame: float = 0.2  # what one frame shows is not taken to have lasted longer

    # Presence
    lost_grace: float = 1.5  # a hand or a cup hides the face this long
    company_size_share: float = 1 / 3  # a smaller face is three times as far off, at another table
    beside_size_share: float = 0.6  # a smaller one is company only if it is turned to this screen,
    company_yaw: float = 40  # which is within this
    company_dropout: float = 2.5  # outlasts two scene passes that miss them

    # Attention
    score_window: float = 10
    look_step: float = 0.19  # the head is read no more often
    distracted_below: float = 60
    far_area_share: float = 0.25  # twice the usual distance, where a screen cannot be read
    usual_pose_error: float = 7  # any expected error above this is taken off the angle, in the student's favour
    camera_score: float = 75  # at least, for looking at the camera, wherever the centre has been put
    camera_reach: float = 1.5  # angles from it count this many times
    turned_head_share: float = 0.8  # of the score, at least, for eyes on the screen in a head that is not
    heavy_lids: tuple[float, float] = (0.45, 0.8)  # of their open height: from the score for looking down to all of it
    down_score: float = 65
    down_slack: float = 15  # notes lie a little to one side
    down_window: float = 90
    down_allowed: float = 68  # seconds of that window; notes leave more than the rest for the screen
    look_up: float = 6  # once that is used up, a shorter look at the screen is only a glance

    # Personal baselines
    head: Centring = Centring(yaw=(-30, 30), pitch=(-20, 25), assumed_pitch=0, lap_pitch=-27.5, down_degrees=20)
    gaze: Centring = Centring(yaw=(-30, 30), pitch=(-14, 25), assumed_pitch=-4, lap_pitch=-17, down_degrees=13)
    baseline_memory: float = 120
    baseline_step: float = 0.25
    settling: float = 3  # the first seconds count more: the student has just clicked on this screen
    first_look: float = 1.5  # until then every face teaches, so that one false frame cannot set what is normal
    first_trust: float = 0.4  # in the eyes' centre: a first look is at one corner of a screen
    full_trust_after: float = 90
    settling_weight: int = 6
    forget_after_absence: float = 30
    learnt_yaw: float = 45  # a head turned further teaches nothing
    swung_yaw: float = 50  # one that gets here within the first look was only passing
    centre_roll: tuple[float, float] = (-15, 15)
    leaning_in_share: float = 0.45  # of the frame's shorter side; a taller face is nearer than anybody stays
    new_distance_after: float = 30  # somebody who watches from far off for this long now sits there
    open_ear: tuple[float, float] = (0.16, 0.4)  # so that sleep cannot become normal
    assumed_open_ear: float = 0.25

    # Eyes
    shut_chance: float = 0.3  # lower than for a photograph, since the person's own open eyes must agree
    shut_share: float = 0.6  # of the open eye's height, when the network also says shut
    blink_share: float = 0.55  # a quick dip this deep is a blink whose shut frame was missed
    reopened_share: float = 0.7
    flicker_share: float = 0.78  # noise and movement on development portraits first pass for a blink at 0.82
    flicker_over_share: float = 0.88
    longest_flicker: float = 0.3
    lid_level_seconds: float = 0.3
    longest_blink: float = 0.6
    eye_dropout: float = 0.3  # a closure outlasts this much doubt
    closure_frames: int = 6  # at 3 frames a second or less, fewer may be separate blinks
    drowsy_after: float = 2.5
    sure_share: tuple[float, float] = (0.3, 0.45)  # a long closure's mean height: where doubt begins, and is whole
    sure_chance: float = 0.1  # its mean chance of being shut rather than lowered
    doubted_sure_chance: float = 0.9  # with whole doubt, as from a smile or a look down just before
    bowed_degrees: tuple[float, float] = (12, 23)  # below the usual pitch: where that doubt begins, and is whole
    eyes_lead_head: float = 0.8  # shut this long before the head sinks is sleep; a look down takes less
    still_lids: float = 30  # a reader's lids lift a little at every line, so a closure this long
    still_lids_doubt: float = 0.7  # leaves at most this share of that doubt

    # Mouth
    mouth: MouthSettings = MouthSettings()
    smile_width: float = 0.9  # of the distance between the eyes; three training yawns in four are narrower
    laugh_width: float = 0.97  # and nine in ten
    smile_mar: float = 0.15
    laugh_mar: float = 0.27

    # Head
    away_degrees: float = 30
    away_seconds: float = 2.4
    nod_degrees: float = 15

    # Drowsiness, over the last minute
    alert_window: float = 60
    perclos_closure: float = 0.79  # from twice a normal blink's length, it is not just a slow blink
    alert_perclos: float = 0.20
    alert_yawns: int = 2
    alert_nods: int = 2

    # Fatigue, over the last minute, against the first ones. Chosen on the odd-numbered people of UTA-RLDD.
    rested_seconds: float = 120
    rested_share: float = 0.12  # at most, so that somebody who comes tired is not taken for rested
    rested_blink: tuple[float, float] = (0.07, 0.4)
    tired_share_rise: float = 0.02  # with blinks of the usual length, it takes several times this
    tired_blink_rise: float = 0.06
    relative_share_rise: float = 0.5  # of the rested values, where that is more: heavy blinkers vary more
    relative_blink_rise: float = 0.35
    fewest_blinks: int = 3
    tired_from: float = 60

    # Nudges, which only the student sees
    nudge_distracted_after: float = 30
    nudge_drowsy_after: float = 5
    nudge_interval: float = 300
    break_length: float = 120  # away this long is a break
    break_tired_after: float = 30
    shortest_work: float = 600  # tiredness brings no break reminder sooner

    def closed_seconds(self, event: Event) -> float:
        """What an event adds to PERCLOS. Blinks add nothing, so that dry eyes are not sleep."""
        length = event.end - event.start
        return length if event.kind == "long_closure" and length >= self.perclos_closure else 0
