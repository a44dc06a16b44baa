"""A face's distance and its interval, from each kind of evidence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facialscd.geometry.camera import focal_px_from_35mm
from facialscd.geometry.normal import Z_95
from facialscd.inference.measurement import Measurement
from facialscd.inference.results import Method, Scenario
from facialscd.inference.size import Size
from facialscd.inference.uncertainty import FARTHEST_BOUND_CM
from facialscd.photo import scenarios
from facialscd.photo.focal import CameraEvidence
from facialscd.photo.frame.place import Frame
from facialscd.photo.frame.shapes import shape_of

_PERSPECTIVE_SDS = 2.6
"""Wider than 1.96, since a face of unusual shape misleads it more than a normal law allows."""
_CLOSE_FOCUS_SD = 0.5
"""As a share of the simple lens's term, since lenses that focus internally differ."""
_UNKNOWN_K1_SD = 0.11
"""Lensfun's 20-30 mm lenses have a k1 of 0.155 rms. Half are taken to be corrected in camera."""
_KNOWN_DISTANCE_SD = 0.01


@dataclass(frozen=True)
class Distance:
    """Along the optical axis, with the ends of its 95% interval and the parts of its spread."""

    method: Method
    middle_cm: float | None
    near_cm: float
    far_cm: float | None
    head_size_sd: float
    photo_sd: float
    focal_bounds: tuple[float, float] = (1.0, 1.0)
    condition: str | None = None

    @classmethod
    def around(
        cls,
        method: Method,
        middle_cm: float,
        head_size_sd: float,
        photo_sd: float,
        bounds: tuple[float, float] = (1.0, 1.0),
        condition: str | None = None,
    ) -> Distance:
        reach = math.exp(Z_95 * math.hypot(head_size_sd, photo_sd))
        near_cm, far_cm = middle_cm * bounds[0] / reach, middle_cm * bounds[1] * reach
        return cls(method, middle_cm, near_cm, far_cm, head_size_sd, photo_sd, bounds, condition)

    def holds(self, distance_cm: float) -> bool:
        return self.near_cm <= distance_cm <= (self.far_cm or math.inf)

    def open_ended(self) -> Distance:
        return replace(self, far_cm=None)

    def ranges_cm(self, face: Measurement, size: Size) -> tuple[float | None, float, float | None]:
        """The straight lines to the eyes, for the middle and the two ends."""
        aside_cm = _aside_cm(face, size)

        def range_cm(distance_cm: float) -> float:
            if self.method in ("size", "paper"):
                return distance_cm / float(face.view.forward[2])
            return math.hypot(distance_cm, aside_cm)

        middle_cm, far_cm = (cm and range_cm(cm) for cm in (self.middle_cm, self.far_cm))
        return middle_cm, range_cm(self.near_cm), far_cm

    def scenario(self, name: str, focal_35mm: tuple[float, float] | None) -> Scenario:
        assert self.condition and self.middle_cm and self.far_cm
        ends_cm = self.near_cm, self.far_cm
        return Scenario(name, self.condition, focal_35mm, self.middle_cm, ends_cm)

    def as_whole_frame(self, evidence: CameraEvidence) -> Scenario:
        least, most = (float(evidence.focal_35mm or 0) * bound for bound in self.focal_bounds)
        return self.scenario("whole-frame", (least, most))


IDENTITY = Distance.around(
    "identity",
    math.sqrt(math.prod(scenarios.IDENTITY_CM)),
    0.0,
    math.log(scenarios.IDENTITY_CM[1] / scenarios.IDENTITY_CM[0]) / (2 * Z_95),
    condition=scenarios.IDENTITY_CONDITION,
)


@dataclass(frozen=True)
class Perspective:
    """What the face's own perspective says of 1/range. It is weak evidence on real faces."""

    inverse_range_per_m: float
    sd_per_m: float

    @classmethod
    def of(cls, face: Measurement, size: Size) -> Perspective:
        """Perspective shows the head's depth over its range, so it scales with the head too."""
        inverse = face.inverse_range_per_m / size.factor
        added_sd = math.sqrt(max(0, size.head_size_sd**2 - face.head_size_sd**2))
        sd_per_m = math.hypot(face.inverse_range_sd_per_m / size.factor, inverse * added_sd)
        return cls(inverse, sd_per_m)

    @property
    def ranges_cm(self) -> tuple[float, float]:
        """The least and the greatest that it allows, which is often infinite."""
        centre, slack = max(self.inverse_range_per_m, 0.0), _PERSPECTIVE_SDS * self.sd_per_m
        is_bounded = centre - slack > 100 / FARTHEST_BOUND_CM
        return 100 / (centre + slack), 100 / (centre - slack) if is_bounded else math.inf

    def objections(self, near_cm: float, far_cm: float | None) -> list[str]:
        least_cm, most_cm = self.ranges_cm
        if near_cm <= most_cm and least_cm <= (far_cm or math.inf):
            return []
        return [
            "Perspective contradicts the distance from size: the face's shape says the camera was "
            f"{'nearer' if near_cm > most_cm else 'further'}. The picture may be cropped, "
            "corrected or wrongly tagged; check the focal length."
        ]


def known(distance_cm: float) -> Distance:
    return Distance.around("given", distance_cm, 0.0, _KNOWN_DISTANCE_SD)


def pinhole_cm(face: Measurement, size: Size) -> float:
    """The distance through the camera that the face was measured with."""
    return face.width_cm / face.view.span * float(face.view.forward[2]) * size.factor


def from_size(
    face: Measurement, size: Size, evidence: CameraEvidence, paper: tuple[float, float] | None
) -> Distance:
    """The head's size over the angle that it spans, or else the paper's distance and log sd."""
    if paper:
        middle_cm, head_size_sd, photo_sd = paper[0], 0.0, paper[1]
    else:
        middle_cm = pinhole_cm(face, size) + evidence.close_focus_cm
        close_focus_sd = _CLOSE_FOCUS_SD * evidence.close_focus_cm / middle_cm
        head_size_sd, photo_sd = size.head_size_sd, math.hypot(size.photo_sd, close_focus_sd)
    photo_sd = math.hypot(photo_sd, evidence.focal_log_sd, _unknown_lens_sd(face))
    method: Method = "paper" if paper else "size"
    bounds, condition = evidence.focal_bounds, evidence.condition
    return Distance.around(method, middle_cm, head_size_sd, photo_sd, bounds, condition)


def from_perspective(
    face: Measurement,
    size: Size,
    perspective: Perspective,
    frame: Frame,
    likely: Sequence[Scenario],
) -> Distance:
    """Bounds with no focal length, and no best estimate: it would be worse than a constant.

    No lens is wider than an ultra-wide, and a crop only puts the camera further away. Perspective
    may narrow that from either end, but is too weak to rule out a `likely` camera.
    """
    widest = _through(face, size, frame, scenarios.WIDEST_35MM, 0.0)
    aside_cm = _aside_cm(face, size)
    near_cm, far_cm = (math.sqrt(max(cm**2 - aside_cm**2, 0)) for cm in perspective.ranges_cm)
    usual = _through(face, size, frame, scenarios.SCENARIOS["phone"].focal_35mm[1], 0.0)
    ends_cm = [one.interval_cm for one in likely if one.focal_35mm]
    near_cm = min([near_cm, *(near for near, _ in ends_cm)])
    far_cm = max([far_cm, usual.far_cm or 0, *(far for _, far in ends_cm)])
    return replace(
        widest,
        method="perspective",
        middle_cm=None,
        near_cm=max(widest.near_cm, near_cm),
        far_cm=far_cm if math.isfinite(far_cm) else None,
    )


def camera_scenarios(face: Measurement, size: Size, frame: Frame) -> list[Scenario]:
    """The distance for each kind of camera that makes pictures of this shape."""
    found = []
    for one in scenarios.fitting(frame.size_px):
        through = _through(face, size, frame, one.middle_35mm(shape_of(frame.size_px)), one.log_sd)
        found.append(replace(through, condition=one.condition).scenario(one.name, one.focal_35mm))
    if scenarios.may_be_identity(frame.size_px, face.face_px, face.yaw_deg):
        found.append(IDENTITY.scenario("identity", None))
    return found


def _through(
    face: Measurement, size: Size, frame: Frame, focal_35mm: float, focal_log_sd: float
) -> Distance:
    """The distance through another lens than the one that the face was measured with."""
    zoom = focal_px_from_35mm(focal_35mm, frame.size_px) / face.camera.focal_px
    cosine = float(face.view.forward[2])
    other_cosine = 1 / math.hypot(1, math.sqrt(max(1 / cosine**2 - 1, 0)) / zoom)
    # Away from the axis a head is stretched by 1/cosine one way, and its size by the root of that.
    middle_cm = pinhole_cm(face, size) * zoom * math.sqrt(cosine / other_cosine)
    photo_sd = math.hypot(size.photo_sd, focal_log_sd, _unknown_lens_sd(face))
    return Distance.around("size", middle_cm, size.head_size_sd, photo_sd, frame.size_bounds)


def _aside_cm(face: Measurement, size: Size) -> float:
    """How far the eyes are from the axis. The face is the ruler, so any camera gives the same."""
    range_cm = face.width_cm / face.view.span * size.factor
    return range_cm * float(np.linalg.norm(face.view.forward[:2]))


def _unknown_lens_sd(face: Measurement) -> float:
    """Barrel distortion changes a face's size by about 2 k1 times its squared angle off axis."""
    return 0.0 if face.camera.lens else 2 * _UNKNOWN_K1_SD * (1 - float(face.view.forward[2]) ** 2)
