"""What turns the networks' outputs into calibrated values and 95% intervals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Values = TypeVar("Values", float, np.ndarray)

LEAST_HEAD_SIZE_SD = 0.026
"""What shape and sex leave unexplained of an adult's head size; a smaller fit is luck."""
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
    mesh_log_offset: float = 0.0
    """Added to the face mesh's log distance."""
    profile_log_offset: float = 0.0
    """Added to the crop network's log width, times `profile_share`."""
    profile_sd: float = 0.01
    """A picture's further error in full profile."""
    small_face_sd: float = 0.016
    """A picture's further error with a face 30 pixels wide, as reduced real portraits show it."""
    inverse_range_offset_per_m: float = 0.0
    """Added to the perspective output, after its gain."""
    child_log_odds: float = -1.0
    """Added to the logits of the children's age groups: a quarter of the renders are children."""
    male_log_odds_scale: float = 1.0
    """Multiplies the logit that a face is male."""

    def image_sd(self, width_sd: Values, yaw_deg: Values, face_px: Values) -> Values:
        """The part of the error that differs between pictures of one person."""
        profile, small = self.profile_sd * profile_share(yaw_deg), self.small_face_sd * 30 / face_px
        return ((self.image_sd_scale * width_sd) ** 2 + profile**2 + small**2) ** 0.5


def profile_share(yaw_deg: Values) -> Values:
    """0 from the front, 1 in full profile."""
    return np.sin(np.radians(yaw_deg)) ** 2
