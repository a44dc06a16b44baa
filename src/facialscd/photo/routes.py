"""The routes from a file's tags to its focal length, checked against one another."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from facialscd.geometry.camera import FULL_FRAME_DIAGONAL_MM
from facialscd.photo import sensors
from facialscd.photo.exif import Exif

TAG, TABLE, PLANE, CATALOGUE = "exif-35mm", "camera-table", "exif-focal-plane", "sensor-catalogue"
_DESCRIPTIONS = {
    TAG: "the 35 mm equivalent tag",
    TABLE: "the sensor size in the lensfun camera table",
    PLANE: "the focal-plane resolution",
    CATALOGUE: "the nominal sensor size in COLMAP's camera catalogue",
}
AGREEMENT = 0.06
"""Two routes agree when they differ by no more than this share."""
_CONFLICT = 0.12
"""A smaller difference widens the interval, but is not worth a warning."""
_MARKED_LENGTH_SD = 0.015
_ROUTE_SDS = {TABLE: 0.01, PLANE: 0.01, CATALOGUE: 0.06}
"""The catalogue's compacts differ from lensfun's by 3.2% rms, but the two share sources."""
SHORTEST_35MM = 7.0
_LONGEST_35MM = 5000.0
_MAX_CROP_FACTOR = 20.0
"""Beyond any camcorder's or front camera's."""
_PHONE_CROP_FACTOR = 6.0
_MAX_IPHONE_SENSOR_CROP = 2.2
"""An iPhone's "2×" is a crop that it does not count as digital zoom."""
_VIDEO_PRESET_PX = 1920
_STABILISATION_CROP = 1.12
_CANON_CROP_MODES = re.compile(r"Canon EOS (R[13568P]?\b|R5 ?C|R[56]m\d|5DS)")
_CANON_CROPS = (1.3, 1.6)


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


def focal_from_tags(exif: Exif, frame_px: tuple[float, float]) -> Finding:
    """What the tags say of a frame."""
    finding = Finding()
    crop = sensors.crop_factor(exif.make, exif.model, exif.focal_mm)
    source = TABLE if crop else CATALOGUE
    known_crop = crop or (exif.focal_mm and sensors.nominal_crop_factor(exif.make, exif.model))
    optical = _from_sensor(exif, source, known_crop, finding)
    plane = _focal_plane(exif, frame_px, optical, finding)
    if not exif.focal_35mm and (stated := exif.stated.get("FocalLengthIn35mmFilm")):
        finding.routes.append(Route(TAG, None, "rejected", f"the tag is {stated}, so unknown"))

    values = {}
    if exif.focal_35mm and (tag := _checked_tag(exif, exif.focal_35mm, optical, finding)):
        values[TAG] = _tag_with_zoom(exif, tag, optical or (plane and plane / exif.zoom), finding)
    if optical and source == TABLE:
        values[TABLE] = optical * exif.zoom
    if plane:
        values[PLANE] = plane
    if optical and source == CATALOGUE and not _denies_catalogue(exif, frame_px, plane, finding):
        values[CATALOGUE] = optical * exif.zoom
    if values:
        _choose(values, exif, frame_px, finding)
        if exif.is_video:
            finding.allow(
                _STABILISATION_CROP,
                "A phone's stabilisation trims the frame, which its tag may not count. The "
                "interval allows for that.",
            )
    return finding


def _from_sensor(exif: Exif, source: str, crop: float | None, finding: Finding) -> float | None:
    """The equivalent length of the lens on this model's sensor, before any digital zoom."""
    if not exif.focal_mm:
        return None
    if not crop:
        if exif.model:
            reason = f"{exif.model} with a {exif.focal_mm:g} mm lens is not in the table"
            finding.routes.append(Route(TABLE, None, "rejected", reason))
        return None
    if crop < 1.1 and exif.lens.startswith(("EF-S", "RF-S")):
        crop *= _CANON_CROPS[-1]  # These lenses put a full-frame body into its crop mode.
    focal_35mm = exif.focal_mm * crop
    if SHORTEST_35MM <= focal_35mm <= _LONGEST_35MM:
        return focal_35mm
    reason = f"no lens is {focal_35mm:.1f} mm equivalent, so the focal length tag is false"
    finding.routes.append(Route(source, focal_35mm, "rejected", reason))
    return None


def _focal_plane(
    exif: Exif, frame_px: tuple[float, float], optical: float | None, finding: Finding
) -> float | None:
    """The equivalent length, zoom included, from the sensor that the resolution implies."""
    if not (exif.focal_mm and exif.px_per_mm):
        if "FocalPlaneXResolution" in exif.stated:
            reason = "it needs a focal length and a resolution above zero in a known unit"
            finding.routes.append(Route(PLANE, None, "rejected", reason))
        return None
    size_px = exif.size_px or frame_px
    diagonal_mm = math.hypot(*size_px) / exif.px_per_mm
    focal_35mm = exif.focal_mm * FULL_FRAME_DIAGONAL_MM / diagonal_mm
    # Canon, and perhaps others, give the resolution of the zoomed picture.
    if optical:
        holds_zoom = focal_35mm > optical * math.sqrt(exif.zoom)
    else:
        is_canon = exif.make.lower() == "canon"
        holds_zoom = is_canon or not sensors.is_real_sensor(diagonal_mm)
    diagonal_mm *= exif.zoom if holds_zoom else 1
    focal_35mm *= 1 if holds_zoom else exif.zoom
    alone = not (optical or exif.focal_35mm)
    # A reduced copy of a large sensor's picture poses as a small sensor with huge pixels.
    coarse = diagonal_mm < 14 and exif.px_per_mm < 240
    if not sensors.is_real_sensor(diagonal_mm) or (coarse and alone):
        reason = f"it implies a sensor diagonal of {diagonal_mm:.1f} mm, unlike any such camera"
    elif focal_35mm < SHORTEST_35MM:
        reason = f"no lens is {focal_35mm:.1f} mm equivalent"
    elif alone and exif.editor and _may_be_resized(exif, frame_px):
        reason = f"{exif.editor} may have resized the picture and kept the old resolution"
    else:
        if alone and exif.zoom > 1 and not holds_zoom:
            _allow_either_zoom(exif, 1 / exif.zoom, "focal-plane resolution", finding)
        return focal_35mm
    finding.routes.append(Route(PLANE, focal_35mm, "rejected", reason))
    return None


def _may_be_resized(exif: Exif, frame_px: tuple[float, float]) -> bool:
    """Whether the recorded size may be a copy's, beside the original's resolution."""
    return max(exif.size_px or frame_px) == max(frame_px)


def _denies_catalogue(
    exif: Exif, frame_px: tuple[float, float], plane: float | None, finding: Finding
) -> bool:
    """A nominal size is not enough where the camera's own file gives quite another."""
    denies = bool(exif.px_per_mm and not plane and not exif.editor and exif.size_px == frame_px)
    if denies:
        reason = "the file's own focal-plane resolution does not bear it out"
        finding.routes.append(Route(CATALOGUE, None, "rejected", reason))
    return denies


def _checked_tag(exif: Exif, tag: float, optical: float | None, finding: Finding) -> float | None:
    """The 35 mm tag, or what to take instead where no such lens and sensor could give it."""
    if not exif.focal_mm or exif.zoom > 1:
        return tag
    if tag < 12 and agree(tag, exif.focal_mm) and not (optical and agree(tag, optical)):
        finding.routes.append(Route(TAG, tag, "rejected", "it repeats the physical length"))
        return None
    lens = sensors.iphone_lens_35mm(exif.make, exif.focal_mm)
    if tag <= (lens * _MAX_IPHONE_SENSOR_CROP if lens else exif.focal_mm * _MAX_CROP_FACTOR):
        return tag
    unzoomed = lens or optical or exif.focal_mm * _PHONE_CROP_FACTOR
    # iOS multiplies the tag of a picture that an app takes at a video size.
    is_known_fault = lens and not exif.is_video and max(exif.size_px or (1e9,)) <= _VIDEO_PRESET_PX
    used, other = (unzoomed, tag) if is_known_fault else (tag, unzoomed)
    finding.allow(
        other / used,
        f"The 35 mm tag of {tag:g} mm is doubtful: a {exif.focal_mm:g} mm lens gives about "
        f"{unzoomed:.0f} mm, and no zoom is stated. {used:.0f} mm is used, and the interval covers "
        "both.",
    )
    return used


def _tag_with_zoom(exif: Exif, tag: float, optical: float | None, finding: Finding) -> float:
    """Some cameras count digital zoom in the 35 mm tag and some do not. Count it once."""
    if exif.zoom == 1:
        return tag
    if exif.tag_holds_zoom is not None:
        return tag if exif.tag_holds_zoom else tag * exif.zoom
    if optical and (agree(tag, optical) or agree(tag, optical * exif.zoom)):
        return min(tag, tag * exif.zoom, key=lambda f: abs(math.log(f / optical / exif.zoom)))
    counted, uncounted = (_is_real_lens(f, exif.focal_mm) for f in (tag / exif.zoom, tag))
    if uncounted and not counted:
        return tag * exif.zoom
    if counted == uncounted:
        _allow_either_zoom(exif, exif.zoom, "35 mm tag", finding)
    return tag


def _allow_either_zoom(exif: Exif, factor: float, tag_name: str, finding: Finding) -> None:
    finding.allow(
        factor,
        f"The file does not show whether its {tag_name} includes the {exif.zoom:g}× digital zoom. "
        "The interval covers both readings.",
    )


def _is_real_lens(focal_35mm: float, focal_mm: float | None) -> bool:
    """Whether a camera with digital zoom could have this lens before zooming."""
    if focal_mm is None:
        return focal_35mm >= 20
    widest = 12 if focal_mm < 2.6 else 20  # Only a phone's ultra-wide lens is that short.
    return focal_35mm >= widest and 0.6 <= focal_35mm / focal_mm <= 9.5


def _choose(
    values: dict[str, float], exif: Exif, frame_px: tuple[float, float], finding: Finding
) -> None:
    """Use the best route. Warn of another only if it differs much, and nothing explains it."""
    source, rival = _best_route(values, exif, frame_px)
    used = finding.focal_35mm = values[source]
    finding.source = source
    own_sd = 1 / math.sqrt(12) / (exif.focal_35mm or 1) if source == TAG else _ROUTE_SDS[source]
    finding.log_sd = math.hypot(_MARKED_LENGTH_SD, own_sd)
    zoomed = f", with {exif.zoom:g}× digital zoom counted once" if exif.zoom > 1 else ""
    for other, value in values.items():
        if other == source:
            route = Route(other, value, "used", _DESCRIPTIONS[other] + zoomed)
        elif agree(value, used):
            route = Route(other, value, "agrees", _DESCRIPTIONS[other] + zoomed)
        else:
            route = Route(other, value, "rejected", f"it conflicts with {_DESCRIPTIONS[source]}")
        finding.routes.append(route)

    def conflict(other: str) -> str:
        return (
            f"Focal lengths conflict: {_DESCRIPTIONS[other]} gives {values[other]:.0f} mm, but "
            f"{_DESCRIPTIONS[source]} gives {used:.0f} mm, which is used."
        )

    if rival and _conflicts(values[rival], used):
        finding.allow(values[rival] / used, f"{conflict(rival)} The interval covers both.")
    elif rival:
        finding.log_sd = math.hypot(finding.log_sd, math.log(values[rival] / used) / 2)
    elif sum(agree(value, used) for value in values.values()) == 1 and PLANE in values:
        is_stale = values[PLANE] > used and _may_be_resized(exif, frame_px)
        if _conflicts(values[PLANE], used) and not is_stale:
            finding.warnings.append(conflict(PLANE))


def _best_route(
    values: dict[str, float], exif: Exif, frame_px: tuple[float, float]
) -> tuple[str, str | None]:
    """The route to use, and another that may yet be right."""
    tag, table, plane, nominal = (values.get(name) for name in (TAG, TABLE, PLANE, CATALOGUE))
    if tag and table and not agree(tag, table):
        for source in (TAG, TABLE):
            if plane and agree(plane, values[source]):
                return source, None
        if tag < table:  # No mode widens a sensor, but the table may be a little off.
            return (TABLE, TAG) if _conflicts(tag, table) else (TAG, TABLE)
        # A camera counts its own crop modes in the tag. Canon's write none: a program added it.
        is_crop_mode = tag < 2.2 * table and exif.make.lower() != "canon"
        return TAG, None if is_crop_mode else TABLE
    if tag:
        return TAG, None
    if table:
        is_crop = plane and any(abs(plane / table / crop - 1) < 0.03 for crop in _CANON_CROPS)
        if is_crop and _CANON_CROP_MODES.match(exif.model):
            return PLANE, TABLE if exif.editor and _may_be_resized(exif, frame_px) else None
        return TABLE, None
    if plane and nominal and _conflicts(plane, nominal):
        is_stale = plane > nominal and _may_be_resized(exif, frame_px)
        return (CATALOGUE, None if exif.editor else PLANE) if is_stale else (PLANE, CATALOGUE)
    return PLANE if plane else CATALOGUE, None


def _conflicts(a: float, b: float) -> bool:
    return abs(math.log(a / b)) > _CONFLICT
