"""What the networks found out about one face."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from facialscd.geometry.camera import Camera
from facialscd.geometry.view import View
from facialscd.inference.detection.detector import Detection
from facialscd.photo.hints import Box


@dataclass(frozen=True, eq=False)
class Measurement:
    """One face, sized as an adult, whatever its age. Pixels are those of the upright photograph.

    A name ending in `_sd` is the calibrated standard deviation of the log of the distance.
    """

    detection: Detection
    face_probability: float
    """The crop network's belief that this is a face."""
    camera: Camera
    """The camera given or, without one, a guess that only served to cut the crop."""
    view: View
    """Levelled, and centred on the midpoint of the pupils."""
    width_cm: float
    """Of the view, at the eyes."""
    eye_cm: np.ndarray | None
    """(3,) midpoint of the pupils in camera coordinates; None without a focal length."""
    head_size_sd: float
    """Shared by all photographs of one person, and removed by a known size."""
    image_sd: float
    transfer_sd: float
    """The allowance for the step from renders to photographs."""
    inverse_range_per_m: float
    """From perspective alone; may be a little below zero for a distant face."""
    inverse_range_sd_per_m: float
    yaw_deg: float
    """Positive with the nose towards the picture's right, as seen along the line of sight."""
    pitch_deg: float
    """Positive with the nose up."""
    roll_deg: float
    """Positive leaning clockwise in the photograph."""
    landmarks_px: np.ndarray
    """(70, 2)."""
    landmarks_cm: np.ndarray
    """(70, 3) in the coordinates of `camera`. Without a focal length only their shape holds."""
    pupil_spacing_cm: float
    """The spacing that this size implies: a known one scales the distance by known over this."""
    face_px: float
    """How many pixels an average face's width covers here, whichever way it is turned."""
    mesh_weight: float
    """The face mesh's share of the log distance."""
    network_width_cm: float
    """`width_cm` by the crop network alone."""
    network_factor: float = 1.0
    """What the calibration and the apparent sex multiplied the network's own width by."""
    network_sd: float = 0.0
    """The error that the network itself expected."""
    age_probabilities: np.ndarray | None = None
    """Of each of `geometry.growth`'s age groups; None if the network does not judge age."""
    male_probability: float | None = None
    """The size already allows for this; None if the network does not judge sex."""
    picture_box_px: Box | None = None
    """The photograph, if it is only part of the file."""

    @property
    def box_px(self) -> Box:
        """Left, top, right and bottom of the face."""
        return self.detection.box_px

    @property
    def eye_px(self) -> np.ndarray:
        """(2,) where the midpoint of the pupils is seen."""
        return self.camera.project(self.view.forward)

    @property
    def log_sd(self) -> float:
        """All three parts together; the focal length's own uncertainty is not among them."""
        return math.hypot(self.head_size_sd, self.image_sd, self.transfer_sd)
