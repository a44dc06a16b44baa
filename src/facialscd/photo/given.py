"""The focal length that follows from what the user gave."""

from __future__ import annotations

import math

import numpy as np

from facialscd.errors import InputError
from facialscd.geometry import vanishing
from facialscd.geometry.camera import FULL_FRAME_DIAGONAL_MM, focal_35mm_from_px
from facialscd.geometry.normal import Z_95
from facialscd.photo import sensors
from facialscd.photo.exif import Exif
from facialscd.photo.frame.place import Frame
from facialscd.photo.frame.shapes import shape_of
from facialscd.photo.hints import FILM_FORMATS_MM, CameraHints, Pair
from facialscd.photo.routes import SHORTEST_35MM, Finding
from facialscd.photo.scenarios import SCENARIOS

_LONGEST_35MM = 2000.0
_SHORTEST_FISHEYE_35MM = 4.0
_GIVEN_LENGTH_SD = 0.01
_SENSOR_TYPE_SD = 0.03
_MARK_SD_SHARE = 1 / 1600
"""Of the picture's longer side: about one pixel of a screen that shows all of it."""
_CENTRE_SD_SHARE, _CUT_CENTRE_SD_SHARE = 0.005, 0.15
"""How far the principal point is from the middle, as a share of the diagonal."""


def given_focal(hints: CameraHints, exif: Exif, frame: Frame, aspect: float) -> Finding | None:
    """An equivalent for the whole frame, if the user's values give one."""
    if hints.focal_px:
        focal_35mm = focal_35mm_from_px(hints.focal_px, frame.size_px)
        if focal_35mm < (_SHORTEST_FISHEYE_35MM if hints.fisheye else SHORTEST_35MM):
            raise InputError(
                f"A focal length of {hints.focal_px:g} pixels is implausible for a picture "
                f"{frame.size_px[0]:.0f} pixels wide. It looks like millimetres: give it as a "
                "35 mm equivalent, or with the sensor's size.",
                "focal_px",
            )
        return Finding(focal_35mm, "px")
    if hints.focal_35mm:
        return Finding(_plausible(hints.focal_35mm, "focal_35mm"), "35mm", _GIVEN_LENGTH_SD)
    if hints.focal_35mm_range:
        least, most = (_plausible(end, "focal_35mm_range") for end in hints.focal_35mm_range)
        middle = math.sqrt(least * most)
        return Finding(middle, "35mm-range", bounds=(least / middle, most / middle))
    if hints.fov_deg:
        return _from_field_of_view(hints.fov_deg, hints.fisheye, frame.size_px)
    if hints.camera:
        scenario = SCENARIOS.get(hints.camera)
        shape = shape_of(frame.size_px)
        return (
            Finding(scenario.middle_35mm(shape), "scenario", scenario.log_sd) if scenario else None
        )
    if hints.rectangle_px or hints.parallel_lines_px:
        return _from_scene(hints, frame, aspect)
    if hints.focal_mm or hints.has_sensor:
        return _from_millimetres(hints, exif, frame.size_px)
    return None


def _from_field_of_view(fov_deg: float, fisheye: bool, frame_px: Pair) -> Finding:
    """Data sheets include the lens's distortion in the angle, so the middle may be magnified."""
    half = math.radians(fov_deg) / 2
    equidistant = focal_35mm_from_px(frame_px[0] / 2 / half, frame_px)
    if fisheye:
        return Finding(equidistant, "fov", 4 * _GIVEN_LENGTH_SD)
    pinhole = equidistant * half / math.tan(half)
    if pinhole < SHORTEST_35MM:
        raise InputError(f"Only a fisheye spans {fov_deg:g}°: say that it is one.", "fov_deg")
    return Finding(pinhole, "fov", _GIVEN_LENGTH_SD, (1.0, equidistant / pinhole))


def _from_scene(hints: CameraHints, frame: Frame, aspect: float) -> Finding:
    marks = hints.rectangle_px or hints.parallel_lines_px
    assert marks is not None
    points_px = (np.reshape(marks, (-1, 2)) - frame.centre_px) / (1, aspect)
    diagonal_px = math.hypot(*frame.size_px)
    sd_px = hints.mark_sd_px or max(1.0, _MARK_SD_SHARE * max(frame.region.size_px))
    share = _CUT_CENTRE_SD_SHARE if frame.is_cut else _CENTRE_SD_SHARE
    precision = sd_px, math.hypot(share * diagonal_px, frame.centre_doubt_px / 2), diagonal_px
    if hints.rectangle_px:
        least, most = vanishing.focal_from_rectangle(points_px, hints.rectangle_ratio, *precision)
    else:
        least, most = vanishing.focal_from_lines(points_px, *precision)
    middle = focal_35mm_from_px(math.sqrt(least * most), frame.size_px)
    return Finding(middle, "scene", math.log(most / least) / (2 * Z_95))


def _from_millimetres(hints: CameraHints, exif: Exif, frame_px: Pair) -> Finding:
    if not (hints.focal_mm or exif.focal_mm):
        raise InputError(
            "The file has no focal length to go with that sensor: give it in mm.", "focal_mm"
        )
    focal_mm = hints.focal_mm or (exif.focal_mm or 0) * exif.zoom
    log_sd = 2 * _GIVEN_LENGTH_SD
    if hints.film_format:
        film_mm = FILM_FORMATS_MM[hints.film_format]
        px_per_mm = max(max(frame_px) / film_mm[0], min(frame_px) / film_mm[1])
        focal_35mm = focal_35mm_from_px(focal_mm * px_per_mm, frame_px)
    elif hints.sensor_width_mm:
        focal_35mm = focal_35mm_from_px(focal_mm * max(frame_px) / hints.sensor_width_mm, frame_px)
    elif hints.sensor_type:
        diagonal_mm = math.hypot(*sensors.sensor_size_mm(hints.sensor_type))
        focal_35mm = focal_mm * FULL_FRAME_DIAGONAL_MM / diagonal_mm
        log_sd = math.hypot(log_sd, _SENSOR_TYPE_SD)
    else:
        focal_35mm = focal_mm * (hints.crop_factor or _crop_factor(exif, focal_mm))
    return Finding(_plausible(focal_35mm, "focal_mm"), "mm", log_sd)


def _crop_factor(exif: Exif, focal_mm: float) -> float:
    if crop := sensors.crop_factor(exif.make, exif.model, focal_mm):
        return crop
    if exif.focal_35mm and exif.focal_mm and exif.zoom == 1:
        stated = exif.focal_35mm / exif.focal_mm
        if sensors.is_real_sensor(FULL_FRAME_DIAGONAL_MM / stated):
            return stated
    raise InputError(
        f"A focal length of {focal_mm:g} mm needs the sensor's width, type or crop factor, or "
        "the film format, and the file does not tell.",
        "focal_mm",
    )


def _plausible(focal_35mm: float, field: str) -> float:
    if not SHORTEST_35MM <= focal_35mm <= _LONGEST_35MM:
        likely = "pixels" if focal_35mm > _LONGEST_35MM else "the physical length of a small lens"
        raise InputError(
            f"A 35 mm equivalent of {focal_35mm:.4g} mm is implausible (expected "
            f"{SHORTEST_35MM:g} to {_LONGEST_35MM:g}). It looks like {likely}.",
            field,
        )
    return focal_35mm
