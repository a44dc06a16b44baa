"""The camera of a picture, from what the user gave and what the file says."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from facialscd.geometry.camera import Camera, focal_35mm_from_px, focal_px_from_35mm
from facialscd.photo.calibrations.fit import fit_calibration
from facialscd.photo.exif import Exif
from facialscd.photo.frame import shapes
from facialscd.photo.frame.find import find_frame
from facialscd.photo.frame.place import Frame, Status
from facialscd.photo.given import given_focal
from facialscd.photo.hints import Box, CameraHints, Pair
from facialscd.photo.picture import Picture
from facialscd.photo.routes import PLANE, TAG, Finding, Route, agree, focal_from_tags
from facialscd.photo.scenarios import SCENARIOS

_NO_HINTS = CameraHints()
UNCROPPED = "if uncropped"
TRIMMED = "if only trimmed"
CENTRED = "if not cropped off centre"
UNPADDED = "if not padded"
_PADDED_SHARE = 0.9
"""Thinner padding moves the distance by no more than its interval."""
_NO_TRACE = (
    "Some edits leave no trace in a file, and the interval does not allow for them: a crop or "
    "collage with rewritten tags, a fisheye with false tags, or a photograph of a print or screen."
)
_TAKEN_WHOLE = (
    "The picture is taken to be the whole frame. A crop that keeps the frame's shape cannot be "
    "seen in it and reads too near; if it is one, give the original size."
)
_UNPROVEN = (
    "An unproven frame may be a crop, which reads too near, so the interval has no far end. Vouch "
    "for the whole frame if you can, or give the original size if you know the crop."
)
_MAY_BE_PADDED = "Part of the picture may be padding, so the near end allows for a smaller frame."
_PLACE_UNKNOWN = "The crop's place in its frame is not known; the interval allows for that."


@dataclass(frozen=True)
class CameraEvidence:
    """The camera that a result rests on. Without a trustworthy focal length, most is None."""

    focal_px: float | None
    focal_35mm: float | None
    """For the photograph as it is, so a crop's is longer than its lens's."""
    focal_source: str | None
    focal_mm: float | None
    """The physical length, if known."""
    close_focus_cm: float
    """What focusing adds to a pinhole's distance: `focal_mm`, or 0 for a length in pixels."""
    focal_log_sd: float
    focal_bounds: Pair
    """Factors on `focal_px` between which the truth lies; (1, 1) unless there is a choice."""
    frame: Status
    """Why the picture's place in the camera's frame is believed."""
    frame_reason: str
    picture_box_px: Box | None
    """The photograph, if it is only part of the file."""
    camera: Camera | None
    routes: tuple[Route, ...]
    tags: dict[str, str]
    warnings: tuple[str, ...] = field(metadata={"recorded": False})
    assumptions: tuple[str, ...] = field(metadata={"recorded": False})
    condition: str | None = field(metadata={"recorded": False})
    """What must hold for `focal_px` to be right, such as "if uncropped"."""
    is_least: bool = field(metadata={"recorded": False})
    """The frame is unproven and sets the scale, so `focal_px` may be any amount too short."""
    place: Frame = field(metadata={"recorded": False}, repr=False)

    def sensor_distance_cm(self, lens_distance_cm: float) -> float | None:
        """The same distance taped from the sensor plane, by the thin-lens equation."""
        if self.focal_mm is None or lens_distance_cm <= self.focal_mm / 10:
            return None
        return lens_distance_cm**2 / (lens_distance_cm - self.focal_mm / 10)

    def lens_distance_cm(self, sensor_distance_cm: float) -> float:
        """A distance taped from the sensor plane, moved to the lens if `focal_mm` is known."""
        focus = 4 * (self.focal_mm or 0) / 10 / sensor_distance_cm
        return sensor_distance_cm * (1 + math.sqrt(max(0, 1 - focus))) / 2


def find_camera(
    picture: Picture, hints: CameraHints = _NO_HINTS, faces_px: Sequence[Pair] = ()
) -> CameraEvidence:
    """Weigh all the evidence for a picture's camera. It never assumes a focal length.

    `faces_px` are points of the faces in question, the main one first. They tell apart several
    prints on a page.
    """
    exif = Exif.from_tags({}) if hints.picture_box_px else Exif.of(picture)
    picture.pixel_aspect = hints.pixel_aspect or picture.pixel_aspect
    frame = find_frame(picture, exif, hints, faces_px)
    fitted, fit_warnings = _fit_calibration(hints, frame, picture)
    if fitted.pixel_aspect and fitted.pixel_aspect != picture.pixel_aspect:
        picture.pixel_aspect = fitted.pixel_aspect
        frame = find_frame(picture, exif, hints, faces_px)
    hints = fitted
    finding, focal_mm = _from_tags(exif, frame, picture), exif.focal_mm
    if given := given_focal(hints, exif, frame, picture.pixel_aspect):
        if not (hints.has_sensor or _agrees(finding, given)):
            focal_mm = None  # The tags describe another lens.
        finding, focal_mm = _overrule(finding, given, hints), hints.focal_mm or focal_mm
    elif hints.camera:
        finding.reject_all("you chose a kind of picture whose frame says nothing")

    is_measured = bool(hints.focal_px or hints.rectangle_px or hints.parallel_lines_px)
    camera, assumptions, is_least = None, [], False
    if finding.focal_35mm is not None:
        focal_px = hints.focal_px or focal_px_from_35mm(finding.focal_35mm, frame.size_px)
        camera = camera_in(frame, focal_px, picture.pixel_aspect, hints)
        is_assumed_whole = hints.camera is not None and not frame.is_cut
        is_least = frame.status == "unproven" and not (is_measured or is_assumed_whole)
        if frame.centre_doubt_px and hints.cx_px is None:
            doubt_sd = math.atan(frame.centre_doubt_px / focal_px) ** 2 / 2
            finding.log_sd = math.hypot(finding.log_sd, doubt_sd)
            assumptions.append(_PLACE_UNKNOWN)
        if not is_measured:
            (least, most), (smallest, largest) = finding.bounds, frame.size_bounds
            finding.bounds = least * smallest, most * largest
            assumptions += _frame_assumptions(frame, hints, is_least)
    width_px, height_px = frame.region.size_px
    own_px = width_px, height_px / picture.pixel_aspect
    return CameraEvidence(
        focal_px=camera.focal_px if camera else None,
        focal_35mm=round(focal_35mm_from_px(camera.focal_px, own_px), 9) if camera else None,
        focal_source=finding.source,
        focal_mm=focal_mm,
        close_focus_cm=focal_mm / 10 if focal_mm and camera and not is_measured else 0.0,
        focal_log_sd=finding.log_sd if camera else 0.0,
        focal_bounds=finding.bounds if camera else (1.0, 1.0),
        frame=frame.status,
        frame_reason=frame.reason,
        picture_box_px=None if frame.region.size_px == picture.size_px else frame.region.box_px,
        camera=camera,
        routes=tuple(sorted(finding.routes, key=lambda route: route.status != "used")),
        tags=exif.stated,
        warnings=(
            *fit_warnings,
            *finding.warnings,
            *frame.warnings,
            *_crop_warnings(frame, is_least),
        ),
        assumptions=tuple(assumptions),
        condition=_condition(frame, hints, exif, is_least) if camera else None,
        is_least=is_least,
        place=frame,
    )


def camera_in(
    frame: Frame, focal_px: float, aspect: float, hints: CameraHints = _NO_HINTS
) -> Camera:
    """A camera whose axis meets the middle of the frame, unless the user says where it does."""
    cx_px = frame.centre_px[0] if hints.cx_px is None else hints.cx_px
    cy_px = frame.centre_px[1] if hints.cy_px is None else hints.cy_px
    return Camera(focal_px, cx_px, cy_px, aspect, hints.lens, hints.fisheye)


def _from_tags(exif: Exif, frame: Frame, picture: Picture) -> Finding:
    """The tags' focal length, as an equivalent for a frame that the camera may have trimmed."""
    finding = focal_from_tags(exif, frame.size_px)
    shape = shapes.shape_of(frame.size_px)
    usual_shape = shapes.THREE_HALVES if shapes.alike(shape, 1.5) else shapes.FOUR_THIRDS
    sensor_shape = shapes.sensor_shape(exif) or usual_shape
    if finding.source == PLANE or picture.format == "video" or shapes.alike(shape, sensor_shape):
        return finding
    # Phones tag the whole sensor's equivalent, and some other cameras the trimmed frame's.
    factor, (least, most) = shapes.trim_factor(shape, sensor_shape), finding.bounds
    is_of_sensor = shapes.is_phone(exif) or finding.source != TAG
    if finding.focal_35mm and is_of_sensor and (exif.size_px or frame.status != "unproven"):
        finding.focal_35mm *= factor
        finding.bounds = (least / factor, most)
    else:
        finding.bounds = (least, most * factor)
    return finding


def _agrees(tags: Finding, given: Finding) -> bool:
    """Whether the tags give a focal length that the user's allows."""
    assert given.focal_35mm is not None
    if not tags.focal_35mm:
        return False
    slack = math.exp(given.log_sd if given.source in ("scenario", "scene") else 0) ** 2
    least, most = (given.focal_35mm * bound for bound in given.bounds)
    return agree(tags.focal_35mm, min(max(tags.focal_35mm, least / slack), most * slack))


def _overrule(tags: Finding, given: Finding, hints: CameraHints) -> Finding:
    if tags.focal_35mm and not _agrees(tags, given):
        given.warnings.append(
            f"The focal length given ({given.focal_35mm:.0f} mm equivalent) is used, but the "
            f"file's tags say {tags.focal_35mm:.0f} mm."
        )
    if hints.origin in ("calibration", "camera-like"):
        given.source = hints.origin
    elif given.source not in ("scenario", "scene"):
        given.source = f"{hints.origin}-{given.source}"
    tags.reject_all("the value given takes precedence")
    used = Route(str(given.source), given.focal_35mm, "used", "given by the user")
    given.routes = [used, *tags.routes]
    return given


def _condition(frame: Frame, hints: CameraHints, exif: Exif, is_least: bool) -> str | None:
    if hints.camera in SCENARIOS:
        return SCENARIOS[hints.camera].condition
    if is_least:
        is_enlarged = frame.is_cut and frame.centre_doubt_px > 0
        return TRIMMED if is_enlarged else UNCROPPED
    is_from_scene = hints.rectangle_px or hints.parallel_lines_px
    if frame.least_share < _PADDED_SHARE and not is_from_scene:
        return UNPADDED
    is_tagged = exif.focal_mm or exif.focal_35mm
    is_vouched = frame.status != "unproven" and (is_tagged or hints.whole_frame)
    is_known = is_vouched or frame.is_cut or hints.original_size_px
    return CENTRED if is_from_scene and not is_known else None


def _frame_assumptions(frame: Frame, hints: CameraHints, is_least: bool) -> list[str]:
    like = ["The two pictures are taken to come from one lens, at one zoom."]
    assumptions = like if hints.origin == "camera-like" else []
    if is_least:
        assumptions.append(_UNPROVEN)
    elif hints.has_focal_length and frame.status != "original" and not hints.original_size_px:
        assumptions.append(_TAKEN_WHOLE)
    return [*assumptions, *[_MAY_BE_PADDED] * (frame.least_share < 1), _NO_TRACE]


def _crop_warnings(frame: Frame, is_least: bool) -> list[str]:
    if not (is_least and frame.is_cut):
        return []
    return [f"The picture is cropped: {frame.reason}. The camera may have been much further away."]


def _fit_calibration(
    hints: CameraHints, frame: Frame, picture: Picture
) -> tuple[CameraHints, list[str]]:
    width, height = frame.size_px[0], frame.size_px[1] * picture.pixel_aspect
    offset_px = width / 2 - frame.centre_px[0], height / 2 - frame.centre_px[1]
    return fit_calibration(hints, (width, height), offset_px, picture.stated_pixel_aspect)
