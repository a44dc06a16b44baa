"""What the examiner knows about the camera and the subject."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from facialscd.errors import InputError
from facialscd.photo.hints import CameraHints

Points = tuple[float, float, float, float]
"""x and y of one point, then of another, in pixels of the upright image."""
_LIMITS = {
    "face": (1, 10_000),
    "age_years": (0, 120),
    "pupil_spacing_mm": (30, 90),
    "known_length_mm": (3, 3000),
    "fissure_mm": (12, 45),
}


@dataclass(frozen=True, kw_only=True)
class SubjectHints:
    """Facts about one person. They apply to the face chosen, or else to the largest."""

    face: int | None = None
    """Counted from 1, largest first."""
    face_at_px: tuple[float, float] | None = None
    face_box_px: Points | None = None
    """Marks a face, from forehead to chin, whether or not the detector finds it."""
    sex: str | None = None
    age_years: float | None = None
    pupil_spacing_mm: float | None = None
    known_points_px: Points | None = None
    known_length_mm: float | None = None
    perspectivex: bool = False
    eye_corners_px: Points | None = None
    fissure_mm: float | None = None

    def __post_init__(self) -> None:
        for name, (least, most) in _LIMITS.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most}; got {value:g}.")
        if self.sex not in (None, "female", "male"):
            raise InputError(f"sex must be female or male; got {self.sex!r}.")
        if sum(x is not None for x in (self.face, self.face_at_px, self.face_box_px)) > 1:
            raise InputError("Choose the face in one way: by number, by a point or by a box.")
        if (self.known_points_px is None) != (self.known_length_mm is None):
            raise InputError("A known size needs both its two points and their real length.")
        if self.known_points_px and self.pupil_spacing_mm:
            raise InputError("Give one known size: the pupil spacing, or two points and a length.")
        for name in ("known_points_px", "eye_corners_px"):
            if (points := getattr(self, name)) and not math.dist(points[:2], points[2:]) >= 2:
                raise InputError(f"The two points of {name} must be at least 2 pixels apart.")
        if (box := self.face_box_px) and not min(box[2] - box[0], box[3] - box[1]) >= 8:
            raise InputError(
                "A face's box is left, top, right, bottom, and at least 8 pixels wide."
            )

    def check_within(self, size_px: tuple[int, int]) -> None:
        """Refuse points that lie off the picture. A box may overhang by the picture's own size."""
        for name in ("face_at_px", "face_box_px", "known_points_px", "eye_corners_px"):
            if (value := getattr(self, name)) is not None:
                offsets = np.reshape(value, (-1, 2)) / size_px - 0.5
                reach = 1.5 if name == "face_box_px" else 0.5
                if not (np.abs(offsets).max() <= reach and np.abs(offsets.mean(0)).max() <= 0.5):
                    raise InputError(
                        f"{name} lies outside the picture, which is {size_px[0]}×{size_px[1]} "
                        "pixels when upright."
                    )


@dataclass(frozen=True)
class Inputs:
    """Every manual input to one estimate."""

    camera: CameraHints = field(default_factory=CameraHints)
    subject: SubjectHints = field(default_factory=SubjectHints)

    @classmethod
    def of(cls, **values: Any) -> Inputs:
        """Sort values, named as the fields of `CameraHints` and `SubjectHints`, into the two."""
        camera: dict[str, Any] = {}
        subject: dict[str, Any] = {}
        for name, value in values.items():
            group = camera if name in CameraHints.__dataclass_fields__ else subject
            if group is subject and name not in SubjectHints.__dataclass_fields__:
                raise InputError(f"There is no input named {name!r}.")
            if isinstance(value, str) and name not in ("sex", "film_format", "origin"):
                raise InputError(f"{name} must not be text; got {value!r}.")
            if value is not None:
                group[name] = tuple(np.ravel(value).tolist()) if np.ndim(value) else value
        return cls(CameraHints(**camera), SubjectHints(**subject))

    def values(self) -> dict[str, Any]:
        """Those that were given, such that `Inputs.of(**values)` restores them."""
        return {
            one.name: getattr(hints, one.name)
            for hints in (self.camera, self.subject)
            for one in fields(hints)
            if getattr(hints, one.name) != one.default
        }
