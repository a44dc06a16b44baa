"""The EXIF tags that bear on the focal length. A zero, undefined or absurd value is unknown.

Subject and focus distance are left out on purpose: cameras report them far too loosely.
"""

from __future__ import annotations

import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PIL.ExifTags import Base

_UNIT_MM = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}
_EDITORS = re.compile(
    r"adobe|photoshop|lightroom|gimp|picasa|paint|affinity|capture one|darktable|rawtherapee|"
    r"snapseed|instagram|irfanview|acdsee|pixelmator|magick|photos?\b|digikam|luminar|dxo",
    re.IGNORECASE,
)
_REPORTED = (
    Base.Make, Base.Model, Base.Software, Base.Orientation, Base.FocalLength,
    Base.FocalLengthIn35mmFilm, Base.DigitalZoomRatio, Base.FocalPlaneXResolution,
    Base.FocalPlaneResolutionUnit, Base.ExifImageWidth, Base.ExifImageHeight,
)  # fmt: skip


@dataclass(frozen=True)
class Exif:
    make: str
    model: str
    editor: str
    """The program that last saved the file, if it is a known image editor."""
    focal_mm: float | None
    focal_35mm: float | None
    zoom: float
    """Digital zoom; 1 for none."""
    px_per_mm: float | None
    """On the sensor."""
    size_px: tuple[float, float] | None
    stated: dict[str, str]
    """These tags as the file has them, usable or not."""

    @classmethod
    def from_tags(cls, tags: Mapping[int, Any]) -> Exif:
        def number(tag: int, least: float, most: float) -> float | None:
            value = _number(tags.get(tag))
            return value if least <= value <= most else None

        unit_mm = _UNIT_MM.get(int(number(Base.FocalPlaneResolutionUnit, 1, 9) or 2))
        resolution = number(Base.FocalPlaneXResolution, 1e-3, 1e7)
        width, height = number(Base.ExifImageWidth, 1, 1e6), number(Base.ExifImageHeight, 1, 1e6)
        software = _text(tags.get(Base.Software, ""))
        return cls(
            make=_text(tags.get(Base.Make, "")),
            model=_text(tags.get(Base.Model, "")),
            editor=software if _EDITORS.search(software) else "",
            focal_mm=number(Base.FocalLength, 0.5, 3000),
            focal_35mm=number(Base.FocalLengthIn35mmFilm, 7, 5000),
            zoom=number(Base.DigitalZoomRatio, 1.01, 200) or 1.0,
            px_per_mm=resolution / unit_mm if resolution and unit_mm else None,
            size_px=(width, height) if width and height else None,
            stated={tag.name: _text(tags[tag]) for tag in _REPORTED if tag in tags},
        )


def _number(value: object) -> float:
    if isinstance(value, tuple) and len(value) == 1:
        value = value[0]
    try:
        return float(value) if isinstance(value, numbers.Real | str) else 0.0
    except (ValueError, ZeroDivisionError):
        return 0.0


def _text(value: object) -> str:
    text = value.decode("ascii", "replace") if isinstance(value, bytes) else str(value)
    return "".join(filter(str.isprintable, text[:100].partition("\0")[0])).strip()
