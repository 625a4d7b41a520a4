"""Runs in MediaPipe's own environment. Reads pickled requests on stdin and answers on stdout; see `peers`."""

import os
import pickle
import sys
import time

import cv2
import mediapipe
import numpy as np

MESH_POINTS = [int(index) for index in sys.argv[1:]]


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    meshes = {
        still: mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=still, max_num_faces=1, refine_landmarks=True)
        for still in (False, True)
    }
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        still, packed = pickle.load(requests)
        frames = [np.frombuffer(content, np.uint8).reshape(shape) for shape, content in packed]
        started = time.process_time()
        found = [meshes[still].process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks for frame in frames]
        cpu_seconds = time.process_time() - started
        points = [
            faces
            and [
                (faces[0].landmark[i].x * frame.shape[1], faces[0].landmark[i].y * frame.shape[0]) for i in MESH_POINTS
            ]
            for faces, frame in zip(found, frames, strict=True)
        ]
        pickle.dump((points, cpu_seconds), answers)
        answers.flush()


if __name__ == "__main__":
    main()
