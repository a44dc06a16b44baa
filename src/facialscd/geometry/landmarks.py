"""Names for the 70 landmarks: Multi-PIE's 68, then the two pupils.

Right and left are the subject's. Every point is fixed on the head, so a hidden one keeps its place.
"""

import numpy as np

COUNT = 70
JAW = slice(0, 17)
RIGHT_EYE = slice(36, 42)
LEFT_EYE = slice(42, 48)
PUPILS = slice(68, 70)
CHIN = 8
SELLION = 27
NOSE_TIP = 30
RIGHT_EYE_CORNERS = [36, 39]
"""Outer, inner."""
LEFT_EYE_CORNERS = [45, 42]
"""Outer, inner."""
MOUTH_CORNERS = [48, 54]

MIRRORED = np.r_[
    16:-1:-1, 26:16:-1, 27:31, 35:30:-1,
    45:41:-1, 47, 46, 39:35:-1, 41, 40,
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1, 69, 68,
]  # fmt: skip
"""The order of the landmarks after a left-right flip."""
