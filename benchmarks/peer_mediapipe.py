"""The peer: MediaPipe's face mesh with irises, used as its documentation shows.

It runs in an environment of its own, because mediapipe 0.10.21 needs NumPy 1. For each picture it
prints one JSON line with the landmarks that the three peer methods need, in pixels.
"""

import json
import sys
from pathlib import Path

import cv2
import mediapipe as mp

POINTS = {
    "pupils": [468, 473],
    "irises": [469, 471, 474, 476],
    "eye_corners": [33, 133, 263, 362],
}

target = Path(sys.argv[1])
with mp.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True) as mesh:
    for path in sorted(target.iterdir()) if target.is_dir() else [target]:
        pixels = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        height, width = pixels.shape[:2]
        faces = []
        for face in mesh.process(pixels).multi_face_landmarks or []:
            points = {name: [face.landmark[i] for i in at] for name, at in POINTS.items()}
            faces.append(
                {
                    name: [(p.x * width, p.y * height, p.z * width) for p in these]
                    for name, these in points.items()
                }
            )
        print(json.dumps({"path": path.name, "faces": faces}))
