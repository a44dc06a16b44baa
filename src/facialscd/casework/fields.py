"""The manual inputs as text, for the command line and for HTTP forms alike."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from facialscd.errors import InputError
from facialscd.photo.hints import FILM_FORMATS_MM


@dataclass(frozen=True)
class Field:
    name: str
    """In Python, in HTTP forms and in records."""
    flag: str
    shape: str
    """What to type: one name for each number, a choice of words, or nothing for a switch."""
    help: str

    def parse(self, text: str) -> Any:
        """The value that `text` stands for."""
        text = text.strip().lower()
        if not self.shape:
            return text not in ("0", "false", "no", "off")
        if "|" in self.shape:
            return {"f": "female", "m": "male"}.get(text, text)
        count = len(re.split("[,x-]", self.shape))
        text = text.removesuffix(self.shape.lower()) if self.shape in ("MM", "PX") else text
        try:
            parts = re.split(r"(?<=\d)\s*[,x×–\s-]\s*", text.strip())
            numbers = tuple(map(int if self.shape == "N" else float, parts))
        except ValueError:
            numbers = ()
        if len(numbers) != count:
            raise InputError(
                f"{self.name} is {text!r}; expected {self.shape}, with a point for any decimals."
            )
        return numbers if count > 1 else numbers[0]


CAMERA_FIELDS = (
    Field("focal_35mm", "--focal-35mm", "MM", "35 mm equivalent focal length"),
    Field("focal_px", "--focal-px", "PX", "focal length in pixels of this picture"),
    Field("focal_35mm_range", "--focal-range", "MM-MM", "least and greatest 35 mm equivalent"),
    Field("focal_mm", "--focal-mm", "MM", "focal length marked on the lens"),
    Field("sensor_width_mm", "--sensor-width-mm", "MM", "longer side of the sensor"),
    Field("crop_factor", "--crop-factor", "FACTOR", "crop factor of the sensor"),
    Field("film_format", "--film", "|".join(FILM_FORMATS_MM), "format of the negative"),
    Field("original_size_px", "--original-size", "WxH", "frame that the picture was cropped from"),
    Field("crop_offset_px", "--crop-offset", "X,Y", "the crop's top left corner in that frame"),
)
SUBJECT_FIELDS = (
    Field("face", "--face", "N", "only this face, counted from the largest"),
    Field("face_at_px", "--face-at", "X,Y", "only the face at this point"),
    Field("face_box_px", "--face-box", "L,T,R,B", "mark a face, from forehead to chin"),
    Field("sex", "--sex", "female|male", "refines the head size"),
    Field("age_years", "--age", "YEARS", "without it, an adult is assumed"),
    Field("pupil_spacing_mm", "--pupil-spacing-mm", "MM", "this person's pupil spacing"),
    Field("known_points_px", "--known-points", "X,Y,X,Y", "two points a known length apart"),
    Field("known_length_mm", "--known-length-mm", "MM", "the real length between them"),
    Field("perspectivex", "--perspectivex", "", "add PerspectiveX as a second opinion"),
    Field("eye_corners_px", "--eye-corners", "X,Y,X,Y", "corners of the nearer eye, for it"),
    Field("fissure_mm", "--fissure-mm", "MM", "the real length between them (default 31.3)"),
)
FIELDS = CAMERA_FIELDS + SUBJECT_FIELDS


def parse_fields(texts: Mapping[str, Any]) -> dict[str, Any]:
    """The values of those fields that `texts` fills in."""
    return {
        field.name: field.parse(text)
        for field in FIELDS
        if isinstance(text := texts.get(field.name), str) and text.strip()
    }
