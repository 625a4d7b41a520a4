"""Runs in the peers' own environment. Reads pickled requests on stdin and answers on stdout; see `peers`."""

import functools
import os
import pickle
import time
from typing import Any

import cv2
import numpy as np
from cv2.typing import MatLike


@functools.cache
def face_mesh(still: bool) -> Any:
    import mediapipe

    return mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=still, max_num_faces=1, refine_landmarks=True)


@functools.cache
def dlib_models() -> tuple[Any, Any, Any]:
    import dlib
    import face_recognition_models as files

    points = dlib.shape_predictor(files.pose_predictor_five_point_model_location())
    return dlib, points, dlib.face_recognition_model_v1(files.face_recognition_model_location())


def mesh(frames: list[MatLike], still: bool, wanted: list[int]) -> tuple[list[Any], float]:
    model, started = face_mesh(still), time.process_time()
    found = [model.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks for frame in frames]
    cpu_seconds = time.process_time() - started
    points = [
        faces and [(faces[0].landmark[i].x * frame.shape[1], faces[0].landmark[i].y * frame.shape[0]) for i in wanted]
        for faces, frame in zip(found, frames, strict=True)
    ]
    return points, cpu_seconds


def resnet(frames: list[MatLike], x: float, y: float, side: float) -> tuple[list[float], float]:
    """Only cutting the face out and embedding it are timed."""
    (dlib, points, model), picture = dlib_models(), cv2.cvtColor(frames[0], cv2.COLOR_BGR2RGB)
    shape = points(picture, dlib.rectangle(*(round(at + way * side / 2) for way in (-1, 1) for at in (x, y))))
    started = time.process_time()
    return list(model.compute_face_descriptor(picture, shape)), time.process_time() - started


def main() -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while requests.peek(1):
        job, packed, options = pickle.load(requests)
        frames = [np.frombuffer(content, np.uint8).reshape(shape) for shape, content in packed]
        pickle.dump(globals()[job](frames, *options), answers)
        answers.flush()


if __name__ == "__main__":
    main()
