"""The three routes from a file's tags to its focal length, checked against one another."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from facialscd.geometry.camera import FULL_FRAME_DIAGONAL_MM
from facialscd.photo import sensors
from facialscd.photo.exif import Exif

TAG, TABLE, PLANE = "exif-35mm", "camera-table", "exif-focal-plane"
_DESCRIPTIONS = {
    TAG: "the 35 mm equivalent tag",
    TABLE: "the sensor size in the lensfun camera table",
    PLANE: "the focal-plane resolution",
}
AGREEMENT = 0.06
"""Two routes agree when they differ by no more than this share."""
_MARKED_LENGTH_SD = 0.015
_SHAPE_TOLERANCE = 0.02
_FOUR_THIRDS, _THREE_HALVES, _WIDE = 4 / 3, 3 / 2, 16 / 9


@dataclass(frozen=True)
class Route:
    """One source for the focal length, and what became of it."""

    source: str
    focal_35mm: float | None
    status: str
    """used, agrees or rejected."""
    reason: str


@dataclass
class Finding:
    """A focal length as a 35 mm equivalent of the whole frame, with the case for it."""

    focal_35mm: float | None = None
    source: str | None = None
    log_sd: float = 0.0
    bounds: tuple[float, float] = (1.0, 1.0)
    """Factors between which the truth lies, where the evidence leaves a choice."""
    routes: list[Route] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def allow(self, factor: float, why: str) -> None:
        """Widen the bounds for a focal length that may be `factor` times what it seems."""
        self.bounds = (self.bounds[0] * min(factor, 1), self.bounds[1] * max(factor, 1))
        self.warnings.append(why)

    def reject_all(self, reason: str) -> None:
        self.routes = [
            route
            if route.status == "rejected"
            else Route(route.source, route.focal_35mm, "rejected", reason)
            for route in self.routes
        ]
        self.focal_35mm = self.source = None
        self.warnings = []


def agree(a: float, b: float) -> bool:
    return abs(math.log(a / b)) <= AGREEMENT


def focal_from_tags(exif: Exif, frame_px: tuple[float, float], is_whole: bool = False) -> Finding:
    """What the tags say of a frame. With `is_whole` the user vouches that it is not cropped."""
    finding = Finding()
    crop = sensors.crop_factor(exif.make, exif.model, exif.focal_mm)
    table = exif.focal_mm * crop if exif.focal_mm and crop else None
    plane = _focal_plane(exif, frame_px, finding, alone=not (table or exif.focal_35mm))
    if not exif.focal_35mm and (stated := exif.stated.get("FocalLengthIn35mmFilm")):
        finding.routes.append(Route(TAG, None, "rejected", f"the tag is {stated}, so unknown"))
    if exif.focal_mm and not crop and exif.model:
        reason = f"{exif.model} with a {exif.focal_mm:g} mm lens is not in the table"
        finding.routes.append(Route(TABLE, None, "rejected", reason))

    optical = table or plane
    values = {}
    if exif.focal_35mm:
        values[TAG] = _tag_with_zoom(exif, exif.focal_35mm, optical, finding)
    if table:
        values[TABLE] = table * exif.zoom
    if plane:
        holds_zoom = table is not None and agree(plane, table * exif.zoom)
        values[PLANE] = plane if holds_zoom else plane * exif.zoom
    if values:
        _choose(values, exif, finding)
        if not is_whole:
            _check_shape(exif, frame_px, crop, finding)
    return finding


def _focal_plane(
    exif: Exif, frame_px: tuple[float, float], finding: Finding, alone: bool
) -> float | None:
    """The equivalent length from the sensor size that the focal-plane resolution implies."""
    if not (exif.focal_mm and exif.px_per_mm):
        if "FocalPlaneXResolution" in exif.stated:
            reason = "it needs a focal length and a resolution above zero in a known unit"
            finding.routes.append(Route(PLANE, None, "rejected", reason))
        return None
    size_px = exif.size_px or frame_px
    diagonal_mm = math.hypot(*size_px) / exif.px_per_mm
    focal_35mm = exif.focal_mm * FULL_FRAME_DIAGONAL_MM / diagonal_mm
    # A reduced copy of a large sensor's picture poses as a small sensor with huge pixels.
    coarse = diagonal_mm < 14 and exif.px_per_mm < 240
    if not sensors.is_real_sensor(diagonal_mm) or (coarse and alone):
        reason = f"it implies a sensor diagonal of {diagonal_mm:.1f} mm, unlike any such camera"
    elif alone and exif.editor and max(size_px) == max(frame_px):
        reason = f"{exif.editor} may have resized the picture and kept the old resolution"
    else:
        return focal_35mm
    finding.routes.append(Route(PLANE, focal_35mm, "rejected", reason))
    return None


def _tag_with_zoom(exif: Exif, tag: float, optical: float | None, finding: Finding) -> float:
    """Some cameras count digital zoom in the 35 mm tag and some do not. Count it once."""
    if exif.zoom == 1:
        return tag
    if optical and (agree(tag, optical) or agree(tag, optical * exif.zoom)):
        return min(tag, tag * exif.zoom, key=lambda f: abs(math.log(f / optical / exif.zoom)))
    counted, uncounted = (_is_real_lens(f, exif.focal_mm) for f in (tag / exif.zoom, tag))
    if uncounted and not counted:
        return tag * exif.zoom
    if counted == uncounted and exif.make.lower() != "apple":
        finding.allow(
            exif.zoom,
            f"The file does not show whether its 35 mm tag includes the {exif.zoom:g}× digital "
            "zoom. The interval covers both readings.",
        )
    return tag


def _is_real_lens(focal_35mm: float, focal_mm: float | None) -> bool:
    """Whether a camera with digital zoom could have this lens before zooming."""
    if focal_mm is None:
        return focal_35mm >= 20
    widest = 12 if focal_mm < 2.6 else 20  # Only a phone's ultra-wide lens is that short.
    return focal_35mm >= widest and 0.6 <= focal_35mm / focal_mm <= 9.5


def _choose(values: dict[str, float], exif: Exif, finding: Finding) -> None:
    """Prefer the tag, then the table, unless the tag is outvoted or is wider than the sensor."""
    source = next(iter(values))
    if source == TAG and TABLE in values and not agree(values[TAG], values[TABLE]):
        seconded = [s for s in (TAG, TABLE) if PLANE in values and agree(values[s], values[PLANE])]
        source = seconded[0] if seconded else max((TAG, TABLE), key=values.__getitem__)
        if not seconded:
            finding.allow(
                min(values[TAG], values[TABLE]) / values[source],
                "Nothing in the file settles which focal length is right, so the interval covers "
                "both.",
            )
    used = finding.focal_35mm = values[source]
    finding.source = source
    rounding_sd = 1 / math.sqrt(12) / (exif.focal_35mm or 1) if source == TAG else 0.01
    finding.log_sd = math.hypot(_MARKED_LENGTH_SD, rounding_sd)
    zoomed = f", with {exif.zoom:g}× digital zoom counted once" if exif.zoom > 1 else ""
    for other, value in values.items():
        if other == source:
            route = Route(other, value, "used", _DESCRIPTIONS[other] + zoomed)
        elif agree(value, used):
            route = Route(other, value, "agrees", _DESCRIPTIONS[other] + zoomed)
        else:
            route = Route(other, value, "rejected", f"it conflicts with {_DESCRIPTIONS[source]}")
        finding.routes.append(route)
    finding.warnings += [
        f"Focal lengths conflict: {_DESCRIPTIONS[route.source]} gives {route.focal_35mm:.0f} mm, "
        f"but {_DESCRIPTIONS[source]} gives {used:.0f} mm, which is used."
        for route in finding.routes
        if route.status == "rejected" and route.focal_35mm
    ]


def _check_shape(
    exif: Exif, frame_px: tuple[float, float], crop: float | None, finding: Finding
) -> None:
    """Reject the tags of a cropped picture, and allow for a camera's own trimmed formats."""
    shape = _shape(frame_px)
    native = [_FOUR_THIRDS, _THREE_HALVES]
    if crop and 0.95 < crop < 1.8:
        native = [_THREE_HALVES]
    elif exif.make.lower() == "apple":
        native = [_FOUR_THIRDS]

    def matches(*shapes: float) -> bool:
        return any(abs(shape / other - 1) <= _SHAPE_TOLERANCE for other in shapes)

    as_recorded = exif.size_px is None or matches(_shape(exif.size_px))
    if as_recorded and matches(*native):
        return
    body_format = matches(_FOUR_THIRDS) and exif.size_px is not None
    if as_recorded and not exif.editor and (matches(_WIDE) or body_format):
        if finding.source != PLANE:
            # The frame keeps the sensor's width if it is wider, and its height if it is narrower.
            sensor_width = max(1, native[0] / shape)
            factor = sensor_width * math.hypot(1, 1 / native[0]) / math.hypot(1, 1 / shape)
            finding.allow(
                factor,
                "The picture's shape may be trimmed from the sensor's, which makes the focal "
                f"length up to {factor - 1:.0%} longer than its tag. The interval allows for that.",
            )
        return
    size = "{:.0f}×{:.0f}"
    was = f"it was {size.format(*exif.size_px)}" if exif.size_px and not as_recorded else None
    reason = f"the picture is cropped: it is {size.format(*frame_px)}, and " + (
        was or "the camera does not make that shape"
    )
    finding.reject_all(reason)
    finding.warnings.append(
        f"The focal length tags do not apply, because {reason}. Give the original frame's size."
    )


def _shape(size: tuple[float, float]) -> float:
    return max(size) / min(size)
