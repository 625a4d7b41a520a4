"""Comparing faces, enrolling, and a lecture's verdicts, with the real networks."""

import dataclasses
import json

import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import given
from hypothesis import strategies as st

from heedful import Face, HeedfulError, NoFaceError, face_distance, find_faces, same_person
from heedful.geometry import CHIN, NOSE_TIP, Box
from heedful.identity.guide import EnrolmentSteps
from heedful.identity.likeness import FaceEmbedding
from heedful.identity.photographs import central_embedding
from heedful.identity.verifier import FRESH_SECONDS, Verifier
from heedful.measurements import Observation, OtherFace
from heedful_host.store import sealing
from tools.evaluation.material import Setup, waved, with_noise
from tools.evaluation.verdicts import examined, verdicts_of

from .helpers import blinking, empty_room, enrolling, heedful, live, seated

SHIPPED = Setup(None, None, None)
OWNER, STRANGER = (FaceEmbedding(row, False) for row in np.eye(2, 128, dtype=np.float32))
OPEN = Face(Box(200, 100, 150, 180), 1, 0, 0, 0, 3, 0, closure=0, ear=0.3, mar=0)
SHUT = dataclasses.replace(OPEN, closure=1, ear=0.05)


def with_mask(picture):
    face, masked = find_faces(picture)[0], picture.copy()
    (x, top), bottom = face.points[NOSE_TIP] - (0, 12), face.points[CHIN][1] + 4
    axes = (round(face.box.width / 2), round(bottom - top))
    return cv2.ellipse(masked, (round(x), round(top)), axes, 0, 0, 180, (230, 200, 160), -1)


def test_one_person_is_the_same_however_the_picture_is_kept():
    picture = seated()
    others = {
        "mirrored": picture[:, ::-1],
        "grey": cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY),
        "with alpha": cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA),
        "16 bits": picture.astype(np.uint16) * 257,
        "dim": picture // 4,
        "large": cv2.resize(picture, None, fx=6, fy=6),
        "small": cv2.resize(picture, None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA),
        "tightly cropped": picture[105:305, 230:410],
        "masked": with_mask(picture),
    }
    assert face_distance(picture, picture) == 0
    assert {name for name, other in others.items() if not same_person(picture, other)} == set()
    assert face_distance(picture, others["dim"]) == face_distance(others["dim"], picture) < 0.5


def test_another_person_is_not_the_same():
    photographer = skimage.data.camera()
    assert not same_person(seated(), photographer) and not same_person(with_mask(seated()), photographer)


def test_a_picture_with_no_face_is_named(tmp_path):
    with pytest.raises(NoFaceError, match="No face was found in the second picture"):
        same_person(seated(), empty_room())
    cv2.imwrite(person := str(tmp_path / "person.png"), seated())
    cv2.imwrite(room := str(tmp_path / "room.png"), empty_room())
    refused = heedful("compare", room, person)
    assert (refused.returncode, refused.stderr) == (1, f"heedful: No face was found in {room}.\n")
    assert heedful("compare", person, person).stdout.startswith("The same person: distance 0.000")
    result = json.loads(heedful("compare", person, person, "--json").stdout)
    assert result == {"same_person": True, "distance": 0, "threshold": 1.07, "masked": [False, False]}


def enrolment_after(frames):
    enrolment, hints = EnrolmentSteps(), set()
    enrolment.size = 640, 480
    for _ in examined(SHIPPED, frames, [enrolment]):
        hints.add(enrolment.hint)
    return enrolment, hints


def test_enrolling_takes_a_blink_and_a_turn():
    picture = seated()
    enrolment, _ = enrolment_after(enrolling() * 2)
    assert verdicts_of(SHIPPED, blinking(picture, 8), [enrolment.template])[0][-1] == "verified"
    assert enrolment_after(live(picture, 4))[0].stage == "blink"
    swapped_for_a_photograph = [*blinking(picture, 6), *with_noise(waved(picture, 8, 1, seed=1))]
    assert enrolment_after(swapped_for_a_photograph)[0].stage in ("look", "blink", "turn")


def test_enrolling_says_what_is_wrong():
    picture = seated()
    far = cv2.warpAffine(picture, np.float32([[0.3, 0, 200], [0, 0.3, 150]]), (640, 480), borderValue=(90, 90, 90))
    for hint, shown in {"no_face": empty_room(), "far": far, "masked": with_mask(picture)}.items():
        enrolment, _ = enrolment_after(live(shown, 2))
        assert (enrolment.stage, enrolment.hint) == ("look", hint)
    assert "started_again" in enrolment_after(live(picture, 2) + live(empty_room(), 1) + live(picture, 1))[1]


def test_only_a_living_face_is_verified():
    picture = seated()
    template = central_embedding(picture, "")
    for vigour in (0, 0.05, 0.5):
        frames = with_noise(waved(picture, 8, vigour, seed=0)) if vigour else [picture] * 90
        assert set(verdicts_of(SHIPPED, frames, [template])[0]) == {"unknown"}
    own, other = verdicts_of(SHIPPED, blinking(picture, 10) + live(picture, 1) + [picture] * 40, [template, STRANGER])
    assert (own[150], other[150], own[-1], other[-1]) == ("verified", "not_verified", "unknown", "unknown")
    assert "not_verified" not in own and "verified" not in other
    assert verdicts_of(SHIPPED, blinking(with_mask(picture), 10), [template])[0][-1] == "verified"


def played(acts, others=()):
    """Each act is who shows, whether they blink, and for how many seconds. Gives the verdicts of each."""
    verifier, index, results = Verifier(OWNER), 0, []
    for who, blinks, seconds in acts:
        results.append([])
        for _ in range(15 * seconds):
            index += 1
            face = None if who is None else SHUT if blinks and index % 60 < 2 else OPEN
            wanted = face is OPEN and verifier.wants_embedding(index / 15)
            verifier.step(index / 15, Observation(face, others), who if wanted else None)
            results[-1].append(verifier.verdict)
    return results


def test_a_swap_is_caught_and_a_return_is_checked_afresh():
    own, other, gone, back = played([(OWNER, True, 20), (STRANGER, True, 15), (None, False, 1), (OWNER, True, 6)])
    assert (own[-1], other[-1], set(gone), back[0], back[-1]) == (
        *("verified", "not_verified"),
        *({"unknown"}, "unknown", "verified"),
    )


def test_a_lookalike_cannot_carry_on_a_lecture_that_the_student_began():
    def apart(distance, direction):
        cosine = 1 - distance**2 / 2
        return FaceEmbedding(
            cosine * OWNER.embedding + (1 - cosine**2) ** 0.5 * np.eye(128, dtype=np.float32)[direction], False
        )

    today, lookalike, in_new_glasses = apart(0.3, 1), apart(1.02, 2), apart(0.9, 2)
    assert played([(today, True, 20), (lookalike, True, 30)])[1][-1] == "unknown"
    assert set(played([(today, True, 20), (in_new_glasses, True, 30)])[1]) == {"verified"}
    assert played([(lookalike, True, 20)])[0][-1] == "verified"  # on another day, that may well be the student


def test_a_blink_vouches_only_for_the_face_that_made_it():
    _, photograph = played([(STRANGER, True, 23), (OWNER, False, 40)])
    assert "verified" not in photograph
    _, left_behind = played([(OWNER, True, 20), (OWNER, False, 40)])
    assert set(left_behind[round(15 * FRESH_SECONDS) :]) == {"unknown"}


def test_following_the_wrong_one_of_two_accuses_nobody():
    assert set(played([(STRANGER, True, 30)], others=(OtherFace(150),))[0]) == {"unknown"}


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2]), st.booleans(), st.integers(1, 12)), max_size=6))
def test_no_verdict_comes_without_its_evidence(acts):
    results = played([((OWNER, STRANGER, None)[who], blinks, seconds) for who, blinks, seconds in acts])
    since_lost = []
    for (who, blinks, _), said in zip(acts, results, strict=True):
        since_lost = [] if who == 2 else [*since_lost, (who, blinks)]
        lived, shown = any(blinks for _, blinks in since_lost), {who for who, _ in since_lost}
        assert set(said) <= {"unknown", *(("verified", "not_verified")[who] for who in shown if lived)}


@given(st.data())
def test_a_template_opens_only_whole_and_in_its_own_course(data):
    key = sealing.new_key()
    sealed = sealing.seal(OWNER, key, "course")
    assert (sealing.unseal(sealed, key, "course").embedding == OWNER.embedding).all()
    place = data.draw(st.integers(0, len(sealed) - 1))
    flipped = sealed[:place] + bytes([sealed[place] ^ 1]) + sealed[place + 1 :]
    wrong = [(flipped, key, "course"), (sealed[:place], key, "course"), (sealed, key, "other")]
    for arguments in (*wrong, (sealed, key[: place % 32], "course"), (sealed, sealing.new_key(), "course")):
        with pytest.raises(HeedfulError, match="Enrol again"):
            sealing.unseal(*arguments)
