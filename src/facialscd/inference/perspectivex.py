"""PerspectiveX (Stephan 2017): distance from the length of one palpebral fissure."""

from __future__ import annotations

import numpy as np

from facialscd.geometry import landmarks

MAX_YAW_DEG = 30.0
FARKAS_FISSURE_MM = 31.3
"""The length Stephan uses: Farkas's mean for white men of 19 to 25."""


def distance_cm(
    fissure_px: float, focal_px: float, fissure_mm: float = FARKAS_FISSURE_MM, focal_mm: float = 0.0
) -> float:
    """The paper's f (1 + A / (x y)), with f / y written as `focal_px`.

    `focal_mm` is the physical focal length. Leave it at 0 for a pinhole render or a calibration.
    """
    return (focal_mm + focal_px * fissure_mm / fissure_px) / 10


def nearer_eye_corners_px(landmarks_px: np.ndarray, yaw_deg: float) -> np.ndarray:
    """The outer and inner corner (2, 2) of the eye nearer the camera, from landmarks (70, 2).

    A nose turned towards the right of the image brings the subject's right eye forward.
    """
    return landmarks_px[landmarks.RIGHT_EYE_CORNERS if yaw_deg >= 0 else landmarks.LEFT_EYE_CORNERS]


def fissure_px(corners_px: np.ndarray) -> float:
    """The length between two eye corners (2, 2)."""
    return float(np.linalg.norm(np.subtract(*corners_px)))
