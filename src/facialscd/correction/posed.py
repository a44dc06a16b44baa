"""Project the head's own 3D landmarks through a camera at another distance.

The camera moves along its line of sight to the eyes and zooms to keep their size. A point z behind
the eyes, seen at u from range s, is then seen at u (1 + z/s) / (1 + z/t) from range t.
"""

from __future__ import annotations

import numpy as np

from facialscd.correction.head import Head, Moves
from facialscd.geometry import landmarks

_SKULL_CENTRE_CM = np.array([0.0, -1.5, 8.0])
"""Right, down and back from the eyes."""
_SKULL_RADII_CM = np.array([8.2, 10.5, 10.2])
"""Half of ANSUR II's head breadth and length and of a typical height, with some hair."""
_SKULL_POINTS = 120
_JAW_AXIS_CM = 7.0
"""The jaw is taken to face away from an upright line this far behind the eyes, mostly sideways."""
_STEP_CM = 0.5
_STEEP = (2.5, 4.0)
"""A depth that rises this steeply between two points is an edge, and not one surface."""
NEAREST_SHARE = 0.4
"""No point is taken to be nearer than this share of the range."""


def _skull_directions() -> np.ndarray:
    """Evenly spread unit vectors, less those towards the face and the neck."""
    index = np.arange(_SKULL_POINTS) + 0.5
    down, turn = 1 - 2 * index / _SKULL_POINTS, np.pi * (1 + 5**0.5) * index
    level = np.sqrt(1 - down**2)
    right, back = level * np.cos(turn), level * np.sin(turn)
    return np.stack([right, down, back], axis=1)[(down < -0.3) | ((back > 0.1) & (down < 0.55))]


_SKULL = _skull_directions()


def moves(head: Head, source_cm: float, target_cm: float) -> Moves:
    """The landmarks, and points of an average skull for the part of the head that has none."""

    def foreshortening(depth_cm: np.ndarray, range_cm: float) -> np.ndarray:
        return np.maximum(1 + depth_cm[:, None] / range_cm, NEAREST_SHARE)

    face = np.c_[head.seen_cm * foreshortening(head.depth_cm, source_cm), head.depth_cm]
    axes = _axes(face)
    skull = (_SKULL_CENTRE_CM + _SKULL * _SKULL_RADII_CM) @ axes
    points = np.vstack([face, skull])

    def facing(places: np.ndarray, normals: np.ndarray) -> np.ndarray:
        towards = -(places / source_cm + (0, 0, 1))
        return (_unit(towards) * _unit(normals)).sum(axis=1)

    jaw = face[landmarks.JAW] @ axes.T
    jaw_facing = facing(face[landmarks.JAW], ((jaw - (0, 0, _JAW_AXIS_CM)) * (1, 0, 0.25)) @ axes)
    skull_facing = facing(skull, _SKULL / _SKULL_RADII_CM @ axes)
    weights, outline = np.ones(len(points)), np.zeros(len(points))
    weights[landmarks.JAW] = outline[landmarks.JAW] = np.interp(jaw_facing, (-0.6, -0.2), (0, 1))
    weights[landmarks.COUNT :] = np.interp(skull_facing, (0.05, 0.35), (0, 0.03))
    outline[landmarks.COUNT :] = np.interp(skull_facing, (0.05, 0.3, 0.6), (0, 2, 0))
    before, after = (
        points[:, :2] / foreshortening(points[:, 2], r) for r in (source_cm, target_cm)
    )
    return Moves(before, after, weights * uncovered(before, points[:, 2], _STEEP), outline)


def uncovered(
    places_cm: np.ndarray, depths_cm: np.ndarray, steep: tuple[float, float]
) -> np.ndarray:
    """1 for each point, falling to 0 where a landmark is seen just beside it and well in front."""
    marks = slice(landmarks.COUNT)
    gaps_cm = np.linalg.norm(places_cm[:, None] - places_cm[marks], axis=-1)
    steepness = (depths_cm[:, None] - depths_cm[marks]) / (gaps_cm + _STEP_CM)
    return np.interp(steepness.max(axis=1), steep, (1, 0))


def _axes(face: np.ndarray) -> np.ndarray:
    """Rows: the head's right (as seen), down and back."""
    across = face[landmarks.MIRRORED] - face
    right = _unit((across * np.sign(across @ across[landmarks.PUPILS][0])[:, None]).sum(axis=0))
    down = face[landmarks.CHIN] - face[landmarks.SELLION]
    down = _unit(down - right * (down @ right))
    return np.stack([right, down, np.cross(right, down)])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
