"""Whether two photographs show a face in the same perspective. It says nothing on identity."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from facialscd.errors import InputError
from facialscd.geometry.distortion import TOLERANCE, distortion
from facialscd.inference.results import Estimate, Face, plain

_DRAWS = 50_000


@dataclass(frozen=True)
class Comparison:
    """Of the chosen, or else the largest, face of each photograph."""

    first: Estimate
    second: Estimate
    distortion_difference: float | None
    """Between the two best estimates; None if either photograph has none."""
    within_tolerance: bool | None
    """Whether that difference is at most 1%."""
    probability_if_one_person: float
    """That the true distortions differ by at most 1%, if both photographs show one head."""
    probability_if_two_people: float

    def to_record(self) -> dict[str, Any]:
        """The comparison as plain JSON values."""
        return {
            "distortion_difference": plain(self.distortion_difference),
            "tolerance": TOLERANCE,
            "within_tolerance": self.within_tolerance,
            "probability_if_one_person": self.probability_if_one_person,
            "probability_if_two_people": self.probability_if_two_people,
            "photographs": [self.first.to_record(), self.second.to_record()],
        }


def compare_estimates(first: Estimate, second: Estimate) -> Comparison:
    """Draw both true ranges from their uncertainties, with one head size or with two."""
    for estimate in (first, second):
        if not estimate.faces:
            raise InputError(f"{estimate.path}: {estimate.error or 'No face was found.'}")
    a, b = first.faces[0], second.faces[0]
    generator = np.random.default_rng(0)
    one_head, another_head = generator.standard_normal((2, _DRAWS))
    levels = distortion(_ranges_cm(a, one_head, generator))
    shared, separate = (
        float(np.mean(np.abs(levels - distortion(_ranges_cm(b, head, generator))) <= TOLERANCE))
        for head in (one_head, another_head)
    )
    if a.distortion is None or b.distortion is None:
        return Comparison(first, second, None, None, shared, separate)
    difference = abs(a.distortion - b.distortion)
    return Comparison(first, second, difference, bool(difference <= TOLERANCE), shared, separate)


def _ranges_cm(face: Face, head: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    spread = face.spread
    if face.method == "perspective" or face.range_cm is None:
        # A normal cut off at infinity; at least half of the draws are on the near side of that.
        middle = max(spread.inverse_range_per_m, 0)
        inverse = generator.normal(middle, spread.inverse_range_sd_per_m, 3 * len(head))
        return 100 / inverse[inverse > 0][: len(head)]
    least, most = np.log(spread.focal_bounds)
    focal = generator.uniform(least, most, len(head))
    photo = generator.normal(0, spread.photo_sd, len(head))
    return face.range_cm * np.exp(spread.head_size_sd * head + photo + focal)
