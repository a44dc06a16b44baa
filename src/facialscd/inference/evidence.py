"""Which candidates are faces, by the word of the detector, the crop network and BlazeFace."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from facialscd.geometry.camera import Camera
from facialscd.geometry.view import View
from facialscd.inference import detector_blaze
from facialscd.inference.bundle import Bundle
from facialscd.inference.crop import ROUGH, crop
from facialscd.inference.framing import Framing
from facialscd.photo.picture import Picture

_HOPELESS, _ENOUGH, _ENOUGH_IF_WIDER, _SURE = -2.0, 2.0, 3.0, 7.0
"""Log odds. A wider search meets more lookalikes, so it must bring more."""
_WITNESS_ZOOM, _NEUTRAL_WITNESS = 2.0, 0.35


def hopeless(framing: Framing) -> bool:
    """A candidate that the crop network disowns must not wander off until it finds something."""
    return _log_odds(framing.detection.score) + 2 * _log_odds(framing.face_probability) < _HOPELESS


def real_faces(
    picture: Picture, framings: Sequence[Framing], bundle: Bundle, wider_search: bool
) -> list[Framing]:
    """Each face once. A doubtful one on another's head, such as its ear, is dropped."""
    weighed = [(_evidence(picture, one, bundle), one) for one in framings]
    kept: list[tuple[Framing, np.ndarray, float]] = []
    for evidence, framing in sorted(weighed, key=lambda pair: -pair[0]):
        eye_px, face_px = framing.eye_px, framing.face_px
        apart = all(
            math.dist(eye_px, other_eye_px)
            > (0.5 * min(face_px, other_px) if evidence > _SURE else 0.9 * other_px)
            for _, other_eye_px, other_px in kept
        )
        if apart and evidence > (_ENOUGH_IF_WIDER if wider_search else _ENOUGH):
            kept.append((framing, eye_px, face_px))
    return [framing for framing, _, _ in kept]


def witness(picture: Picture, camera: Camera, view: View, bundle: Bundle) -> float:
    """BlazeFace's score for a face in the middle of a level view of the nominal width."""
    size_px = detector_blaze.INPUT_PX
    pixels = crop(picture, camera, view.adjusted(np.zeros(2), _WITNESS_ZOOM), size_px, ROUGH)
    return detector_blaze.witness(pixels, 0.2 * size_px / _WITNESS_ZOOM, bundle)


def _evidence(picture: Picture, framing: Framing, bundle: Bundle) -> float:
    """Log odds that this is a face. BlazeFace is asked when the other two are not sure."""
    odds = _log_odds(framing.detection.score) + _log_odds(framing.face_probability)
    if odds < _SURE:
        score = witness(picture, framing.camera, framing.view, bundle)
        odds += 2 * (_log_odds(score) - _log_odds(_NEUTRAL_WITNESS))
    return odds


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.005), 0.995)
    return math.log(bounded / (1 - bounded))
