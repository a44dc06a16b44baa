"""What the user knows about the camera. It takes precedence over the file's own tags."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields

import numpy as np

from facialscd.errors import InputError
from facialscd.geometry.camera import LENS_TERMS

FILM_FORMATS_MM = {
    "110": (17.0, 13.0),
    "half-frame": (24.0, 18.0),
    "126": (26.5, 26.5),
    "35mm": (36.0, 24.0),
    "645": (56.0, 41.5),
    "6x6": (56.0, 56.0),
    "6x7": (70.0, 56.0),
    "6x9": (84.0, 56.0),
    "4x5": (120.0, 95.0),
}
"""The usual image area of each film format."""
_SIGNED = ("cx_px", "cy_px", "lens")


@dataclass(frozen=True, kw_only=True)
class CameraHints:
    """Give the focal length in one way at most. Pixels are those of the upright image."""

    focal_px: float | None = None
    focal_35mm: float | None = None
    focal_35mm_range: tuple[float, float] | None = None
    """The least and greatest 35 mm equivalent that the lens could have had."""
    focal_mm: float | None = None
    """The length marked on the lens. It needs the size of the sensor, given here or in the file."""
    sensor_width_mm: float | None = None
    """The longer side."""
    crop_factor: float | None = None
    film_format: str | None = None
    original_size_px: tuple[float, float] | None = None
    """The frame that this picture was cut from, at this picture's scale."""
    crop_offset_px: tuple[float, float] | None = None
    """Where this picture's top left corner lay in that frame."""
    cx_px: float | None = None
    cy_px: float | None = None
    pixel_aspect: float | None = None
    """Vertical over horizontal focal length."""
    lens: tuple[float, ...] = ()
    """OpenCV's distortion coefficients."""
    calibrated_size_px: tuple[float, float] | None = None
    """The frame for which the values in pixels hold, if it may differ from this picture."""
    origin: str = "given"
    """Where these came from: given, table or calibration."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None and not isinstance(value, str):
                _check_number(field.name, value)
        self._at_most_one("focal_px", "focal_35mm", "focal_35mm_range", "focal_mm")
        self._at_most_one("sensor_width_mm", "crop_factor", "film_format")
        if self.film_format is not None and self.film_format not in FILM_FORMATS_MM:
            known = ", ".join(FILM_FORMATS_MM)
            raise InputError(f"Unknown film format {self.film_format!r}; expected one of {known}.")
        if self.focal_35mm_range and self.focal_35mm_range[0] > self.focal_35mm_range[1]:
            raise InputError("Give the shorter focal length of the range first.")
        if self.crop_offset_px and not self.original_size_px:
            raise InputError("The offset of a crop needs the size of the original frame.")
        if len(self.lens) > LENS_TERMS:
            raise InputError(f"A lens has at most {LENS_TERMS} terms; got {len(self.lens)}.")

    @property
    def has_focal_length(self) -> bool:
        return any((self.focal_px, self.focal_35mm, self.focal_35mm_range, self.focal_mm))

    def _at_most_one(self, *names: str) -> None:
        given = [name for name in names if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"Give only one of {' and '.join(given)}.")


def _check_number(name: str, value: float | tuple[float, ...]) -> None:
    least = -1e7 if name in _SIGNED else 0 if name == "crop_offset_px" else 1e-3
    for number in np.atleast_1d(value):
        if not (math.isfinite(number) and least <= number <= 1e7):
            kind = "a finite number" if name in _SIGNED else "a positive number of ordinary size"
            raise InputError(f"{name} must be {kind}; got {number:g}.")
