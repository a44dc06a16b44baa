"""The paper's rules: the distance of each focal length, and who is learnt from."""

from __future__ import annotations

import math
from collections.abc import Iterable

from facialscd.pipeline.data.splits import lot

CM_PER_FOCAL_MM = math.sqrt(13) * 19 * 1.6 / (2 * 43.3)
"""Eq. 1, for a face 19 cm high and a crop factor of 1.6."""
DOLLY, DICTIONARY = "dolly", "dictionary"
"""The values of a label table's `role` column."""
_LEARNING_SHARE = 0.33


def learning_people(subjects: Iterable[str]) -> set[str]:
    """A third of the people, chosen by their names alone. The rest are for testing."""
    ordered = sorted(set(subjects), key=lot)
    return set(ordered[: math.ceil(_LEARNING_SHARE * len(ordered))])
