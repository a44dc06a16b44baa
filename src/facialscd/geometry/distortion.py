"""Facial perspective distortion and the skull window (Stephan 2015).

Distortion is how much larger the front of the face is drawn than it would be from infinitely far
away, compared with a plane `FACE_DEPTH_CM` behind it. Ranges may be numbers or arrays.
"""

from __future__ import annotations

import math
from typing import TypeVar

import numpy as np

FACE_DEPTH_CM = 12.6572
TOLERANCE = 0.01
"""Two photographs are comparable when their distortions differ by no more than this."""

_Values = TypeVar("_Values", float, np.ndarray)


def distortion(range_cm: _Values) -> _Values:
    """Distortion, from 1 at no distance to 0 at infinity."""
    return FACE_DEPTH_CM / (range_cm + FACE_DEPTH_CM)


def range_cm_at(level: float) -> float:
    """The range with this distortion; infinite at or below zero."""
    return max(0.0, FACE_DEPTH_CM / level - FACE_DEPTH_CM) if level > 0 else math.inf


def skull_window_cm(near_cm: float, far_cm: float | None = None) -> tuple[float, float] | None:
    """Camera ranges comparable with a photograph taken anywhere from `near_cm` to `far_cm`.

    Without `far_cm` the range is exact. The far end may be infinite. None if no range serves.
    """
    most = distortion(near_cm if far_cm is None else far_cm) + TOLERANCE
    least = distortion(near_cm) - TOLERANCE
    return (range_cm_at(most), range_cm_at(least)) if least <= most else None


def covering_ranges_cm(near_cm: float, far_cm: float) -> list[float]:
    """The fewest camera ranges such that one is comparable with any range from near to far."""
    most, least = distortion(near_cm), distortion(far_cm)
    count = max(1, math.ceil((most - least) / (2 * TOLERANCE)))
    return [range_cm_at(most - (most - least) * (i + 0.5) / count) for i in range(count)]
