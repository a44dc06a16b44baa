"""Kinds of camera that a picture with no focal length may have come from.

docs/exhibits.md gives the source of each range.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from facialscd.geometry.normal import Z_95
from facialscd.photo.frame import shapes
from facialscd.photo.frame.shapes import FOUR_THIRDS, THREE_HALVES, WIDE
from facialscd.photo.hints import CameraKind, Pair

WIDEST_35MM = 12.0
"""Phones' ultra-wide lenses, 5th percentile. No ordinary lens puts the camera nearer."""
IDENTITY_CM = (70.0, 400.0)
"""What ICAO allows for a passport portrait, from a booth to a studio."""
IDENTITY_CONDITION = "if an identity photograph taken to standard"
_SHAPE_TOLERANCE = 0.025


@dataclass(frozen=True)
class CameraScenario:
    name: CameraKind
    condition: str
    focal_35mm: Pair
    """The range that holds 95% of such cameras."""
    sensor_shape: float | None
    """The shape for which that range holds, if others are trimmed from it."""
    fits: Callable[[float], bool]
    """Whether such a camera makes pictures of a shape."""

    def middle_35mm(self, shape: float) -> float:
        """The middle of the range, as the equivalent for a picture of this shape."""
        trim = shapes.trim_factor(shape, self.sensor_shape or shape)
        return math.sqrt(self.focal_35mm[0] * self.focal_35mm[1]) * trim

    @property
    def log_sd(self) -> float:
        return math.log(self.focal_35mm[1] / self.focal_35mm[0]) / (2 * Z_95)


def _one_of(*made: float) -> Callable[[float], bool]:
    return lambda shape: any(shapes.alike(shape, one, _SHAPE_TOLERANCE) for one in made)


def _phone_makes(shape: float) -> bool:
    """Its own formats, and the 4:5 to which photo-sharing apps trim them."""
    is_full_screen = shape > WIDE and shapes.is_camera_shape(shape)
    return is_full_screen or _one_of(FOUR_THIRDS, WIDE, 1)(shape) or shapes.alike(shape, 1.25, 0.01)


SCENARIOS = {
    one.name: one
    for one in (
        CameraScenario(
            "phone", "if an uncropped phone picture, no zoom", (21.5, 32), FOUR_THIRDS, _phone_makes
        ),
        CameraScenario(
            "compact",
            "if an uncropped picture from a compact camera, no zoom",
            (24, 43),
            FOUR_THIRDS,
            _one_of(FOUR_THIRDS, THREE_HALVES, WIDE),
        ),
        CameraScenario(
            "film",
            "if a whole 35 mm negative, taken with the camera's usual lens",
            (28, 55),
            THREE_HALVES,
            _one_of(THREE_HALVES),
        ),
        CameraScenario(
            "webcam", "if an uncropped webcam picture", (22, 37), None, _one_of(FOUR_THIRDS, WIDE)
        ),
    )
}


def fitting(size_px: Pair) -> list[CameraScenario]:
    """The kinds of camera that make pictures of this shape, the commonest first."""
    found = [one for one in SCENARIOS.values() if one.fits(shapes.shape_of(size_px))]
    return [one for one in found if one.name != "webcam" or size_px[0] > size_px[1]]


def may_be_identity(size_px: Pair, face_px: float, yaw_deg: float) -> bool:
    """Whether a frontal face fills an upright picture, as in a passport."""
    width_px, height_px = size_px
    return 0.97 <= height_px / width_px <= 1.55 and face_px > 0.3 * width_px and abs(yaw_deg) < 20
