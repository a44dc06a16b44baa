"""What turns the networks' outputs into calibrated values and 95% intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass

Z_95 = 1.959964
FARTHEST_BOUND_CM = 1200.0
"""The networks never see a face from further away, so a bound beyond this is no bound."""


@dataclass(frozen=True)
class Calibration:
    """Fitted on held-out people and stored in the bundle's card.

    A name ending in `_sd` is the standard deviation of a natural logarithm, so 0.03 is about 3%.
    """

    log_width_offset: float = 0.0
    """Added to the crop network's log width."""
    head_size_sd: float = 0.03
    """The part of a head's size that no picture shows."""
    image_sd_scale: float = 1.0
    """Multiplies the error that the network expects of this picture."""
    usual_width_sd: float = 1.0
    """The median of that expectation, before it is multiplied. By default nothing is unusual."""
    transfer_sd: float = 0.03
    """The stated allowance for the step from the calibration pictures to photographs."""
    inverse_range_gain: float = 1.0
    """Multiplies the perspective output, which leans towards the usual distances of training."""
    inverse_range_sd_scale: float = 1.0
    """Multiplies the error that the network expects of its perspective output."""
    inverse_range_transfer_per_m: float = 0.5
    """The same allowance for the perspective output, as a standard deviation in 1/m.

    A face's outline lies about 0.1 m behind its eyes, so one that is 5% wider than the renders
    would have it looks 0.5/m further away. The two sources of heads differ by that much.
    """
    mesh_weight: float = 0.5
    """The face mesh's share of the log distance for a large, clear, frontal face."""


def perspective_interval_cm(
    inverse_range_per_m: float, sd_per_m: float
) -> tuple[float, float | None]:
    """The 95% interval of the range from perspective alone; an open far end is None."""
    centre = max(inverse_range_per_m, 0.0)
    near_cm = 100 / (centre + Z_95 * sd_per_m)
    least = centre - Z_95 * sd_per_m
    far_cm = 100 / least if least > 0 else math.inf
    return min(near_cm, FARTHEST_BOUND_CM), far_cm if far_cm < FARTHEST_BOUND_CM else None
