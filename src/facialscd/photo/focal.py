"""The camera of a picture, from what the user gave and what the file says."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from facialscd.errors import InputError
from facialscd.geometry.camera import (
    FULL_FRAME_DIAGONAL_MM,
    Camera,
    focal_35mm_from_px,
    focal_px_from_35mm,
)
from facialscd.photo import sensors
from facialscd.photo.exif import Exif
from facialscd.photo.hints import FILM_FORMATS_MM, CameraHints
from facialscd.photo.picture import Picture
from facialscd.photo.routes import Finding, Route, agree, focal_from_tags

_SHORTEST_35MM, _LONGEST_35MM = 7.0, 2000.0
_GIVEN_LENGTH_SD = 0.01
_NO_HINTS = CameraHints()

Size = tuple[float, float]


@dataclass(frozen=True)
class CameraEvidence:
    """The camera that a result rests on. Without a trustworthy focal length, most is None."""

    focal_px: float | None
    focal_35mm: float | None
    """For the picture as it is, so a crop's is longer than its lens's."""
    focal_source: str | None
    focal_mm: float | None
    """The physical length, if known."""
    close_focus_cm: float
    """What focusing adds to a pinhole's distance: `focal_mm`, or 0 for a length in pixels."""
    focal_log_sd: float
    focal_bounds: tuple[float, float]
    """Factors on `focal_px` between which the truth lies; (1, 1) unless there is a choice."""
    camera: Camera | None
    routes: tuple[Route, ...]
    tags: dict[str, str]
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]

    def sensor_distance_cm(self, lens_distance_cm: float) -> float | None:
        """The same distance taped from the sensor plane, by the thin-lens equation."""
        if self.focal_mm is None or lens_distance_cm <= self.focal_mm / 10:
            return None
        return lens_distance_cm**2 / (lens_distance_cm - self.focal_mm / 10)

    def lens_distance_cm(self, sensor_distance_cm: float) -> float:
        """A distance taped from the sensor plane, moved to the lens if `focal_mm` is known."""
        focus = 4 * (self.focal_mm or 0) / 10 / sensor_distance_cm
        return sensor_distance_cm * (1 + math.sqrt(max(0, 1 - focus))) / 2


def find_camera(picture: Picture, hints: CameraHints = _NO_HINTS) -> CameraEvidence:
    """Weigh all the evidence for a picture's camera. It never assumes a focal length."""
    exif = Exif.from_tags(picture.tags)
    hints = _at_scale(hints, picture.size_px)
    aspect = hints.pixel_aspect or picture.pixel_aspect
    frame_px = _original_frame(hints, picture.size_px)
    square_frame_px = (frame_px[0], frame_px[1] / aspect)
    finding = focal_from_tags(exif, square_frame_px, is_whole=hints.original_size_px is not None)
    focal_mm = hints.focal_mm or exif.focal_mm
    if given := _given(hints, exif, square_frame_px):
        finding = _overrule(finding, given, hints.origin)

    camera, focal_35mm, assumptions = None, None, []
    if finding.focal_35mm is not None:
        focal_px = hints.focal_px or focal_px_from_35mm(finding.focal_35mm, square_frame_px)
        camera = Camera(focal_px, *_principal_point(hints, picture.size_px), aspect, hints.lens)
        focal_35mm = focal_35mm_from_px(focal_px, (picture.size_px[0], picture.size_px[1] / aspect))
        focal_35mm = round(focal_35mm, 9)
        if hints.original_size_px and not hints.crop_offset_px and hints.cx_px is None:
            slack = math.dist(frame_px, picture.size_px) / 2 / focal_px
            finding.log_sd = math.hypot(finding.log_sd, math.atan(slack) ** 2 / 2)
            assumptions.append("The crop is taken to come from the middle of its original frame.")
        elif not hints.focal_px and not hints.original_size_px:
            assumptions.append(
                "The picture is taken to be the whole frame. A crop that keeps the frame's shape "
                "cannot be seen in the file and reads too near; if it is one, give the original "
                "size."
            )
    return CameraEvidence(
        focal_px=camera.focal_px if camera else None,
        focal_35mm=focal_35mm,
        focal_source=finding.source,
        focal_mm=focal_mm,
        close_focus_cm=focal_mm / 10 if focal_mm and camera and not hints.focal_px else 0.0,
        focal_log_sd=finding.log_sd if camera else 0.0,
        focal_bounds=finding.bounds if camera else (1.0, 1.0),
        camera=camera,
        routes=tuple(sorted(finding.routes, key=lambda route: route.status != "used")),
        tags=exif.stated,
        warnings=tuple(finding.warnings),
        assumptions=tuple(assumptions),
    )


def _given(hints: CameraHints, exif: Exif, frame_px: Size) -> Finding | None:
    """The focal length that follows from the user's values, if any does."""
    if hints.focal_px:
        focal_35mm = focal_35mm_from_px(hints.focal_px, frame_px)
        if focal_35mm < _SHORTEST_35MM:
            raise InputError(
                f"A focal length of {hints.focal_px:g} pixels is implausible for a picture "
                f"{frame_px[0]:.0f} pixels wide. It looks like millimetres: give it as a 35 mm "
                "equivalent, or with the sensor's size."
            )
        return Finding(focal_35mm, "px")
    if hints.focal_35mm:
        return Finding(_plausible(hints.focal_35mm), "35mm", _GIVEN_LENGTH_SD)
    if hints.focal_35mm_range:
        least, most = map(_plausible, hints.focal_35mm_range)
        middle = math.sqrt(least * most)
        return Finding(middle, "35mm-range", bounds=(least / middle, most / middle))
    if hints.focal_mm or hints.sensor_width_mm or hints.crop_factor or hints.film_format:
        return _from_millimetres(hints, exif, frame_px)
    return None


def _from_millimetres(hints: CameraHints, exif: Exif, frame_px: Size) -> Finding:
    if not (hints.focal_mm or exif.focal_mm):
        raise InputError("The file has no focal length to go with that sensor: give it in mm.")
    focal_mm = hints.focal_mm or (exif.focal_mm or 0) * exif.zoom
    warnings = []
    if hints.film_format:
        film_mm = FILM_FORMATS_MM[hints.film_format]
        scales = max(frame_px) / film_mm[0], min(frame_px) / film_mm[1]
        focal_35mm = focal_35mm_from_px(focal_mm * max(scales), frame_px)
        if not agree(*scales):
            warnings.append(
                f"The picture is not the shape of {hints.film_format} film, so it was trimmed. It "
                "is taken to span the negative one way; if it does not, it reads too near."
            )
    elif hints.sensor_width_mm:
        focal_35mm = focal_35mm_from_px(focal_mm * max(frame_px) / hints.sensor_width_mm, frame_px)
    else:
        crop = hints.crop_factor or sensors.crop_factor(exif.make, exif.model, focal_mm)
        if not crop and exif.focal_35mm and exif.focal_mm and exif.zoom == 1:
            stated = exif.focal_35mm / exif.focal_mm
            crop = stated if sensors.is_real_sensor(FULL_FRAME_DIAGONAL_MM / stated) else None
        if not crop:
            raise InputError(
                f"A focal length of {focal_mm:g} mm needs the sensor's width, its crop factor or "
                "the film format, and the file does not tell."
            )
        focal_35mm = focal_mm * crop
    return Finding(_plausible(focal_35mm), "mm", 2 * _GIVEN_LENGTH_SD, warnings=warnings)


def _plausible(focal_35mm: float) -> float:
    if not _SHORTEST_35MM <= focal_35mm <= _LONGEST_35MM:
        likely = "pixels" if focal_35mm > _LONGEST_35MM else "the physical length of a small lens"
        raise InputError(
            f"A 35 mm equivalent of {focal_35mm:.4g} mm is implausible (expected "
            f"{_SHORTEST_35MM:g} to {_LONGEST_35MM:g}). It looks like {likely}."
        )
    return focal_35mm


def _overrule(tags: Finding, given: Finding, origin: str) -> Finding:
    assert given.focal_35mm is not None
    given.source = origin if origin == "calibration" else f"{origin}-{given.source}"
    least, most = (given.focal_35mm * bound for bound in given.bounds)
    if tags.focal_35mm and not agree(tags.focal_35mm, min(max(tags.focal_35mm, least), most)):
        given.warnings.append(
            f"The focal length given ({given.focal_35mm:.0f} mm equivalent) is used, but the "
            f"file's tags say {tags.focal_35mm:.0f} mm."
        )
    tags.reject_all("the value given takes precedence")
    given.routes = [
        Route(given.source, given.focal_35mm, "used", "given by the user"),
        *tags.routes,
    ]
    return given


def _at_scale(hints: CameraHints, size_px: Size) -> CameraHints:
    """Carry a calibration over to a resized picture of the same shape."""
    if hints.calibrated_size_px is None:
        return hints
    frame_px = _original_frame(hints, size_px)
    scale_x, scale_y = (a / b for a, b in zip(frame_px, hints.calibrated_size_px, strict=True))
    if abs(scale_x / scale_y - 1) > 0.01:
        raise InputError(
            "The calibration is for {:.0f}×{:.0f} pixels, but the picture is {:.0f}×{:.0f}, which "
            "is another shape.".format(*hints.calibrated_size_px, *frame_px)
        )
    left, top = _crop_offset(hints, size_px)
    return replace(
        hints,
        focal_px=hints.focal_px and hints.focal_px * scale_x,
        cx_px=hints.cx_px and hints.cx_px * scale_x - left,
        cy_px=hints.cy_px and hints.cy_px * scale_y - top,
    )


def _original_frame(hints: CameraHints, size_px: Size) -> Size:
    if hints.original_size_px is None:
        return size_px
    left, top = hints.crop_offset_px or (0, 0)
    for width, height in (hints.original_size_px, hints.original_size_px[::-1]):
        if width >= left + size_px[0] and height >= top + size_px[1]:
            return width, height
    raise InputError(
        "This {}×{} picture does not fit in an original frame of {:g}×{:g}. If the crop was "
        "enlarged, enlarge the frame's size to match.".format(*size_px, *hints.original_size_px)
    )


def _crop_offset(hints: CameraHints, size_px: Size) -> Size:
    width, height = _original_frame(hints, size_px)
    return hints.crop_offset_px or ((width - size_px[0]) / 2, (height - size_px[1]) / 2)


def _principal_point(hints: CameraHints, size_px: Size) -> Size:
    (width, height), (left, top) = _original_frame(hints, size_px), _crop_offset(hints, size_px)
    return (
        width / 2 - left if hints.cx_px is None else hints.cx_px,
        height / 2 - top if hints.cy_px is None else hints.cy_px,
    )
