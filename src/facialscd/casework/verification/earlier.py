"""Checking a record that an earlier release wrote.

Its measurement must be found again with its archived model. What that release made of the
measurement, such as intervals and warnings, this one may work out differently.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from facialscd.casework.record import TOLERANCE, Record
from facialscd.casework.verification.differences import Difference, Slack, differences
from facialscd.geometry.distortion import covering_ranges_cm, distortion, skull_window_cm
from facialscd.geometry.normal import Z_95
from facialscd.inference.inputs import Inputs, SubjectHints
from facialscd.inference.results import plain
from facialscd.photo.hints import CameraHints

MEASURED = (
    "eye_px", "face_px", "yaw_deg", "pitch_deg", "roll_deg",
    "distance_cm", "range_cm", "perspectivex_cm",
)  # fmt: skip
_ANOTHER_DETECTOR = Slack(share_of_face=0.25, least_px=15)
"""How differently another release may draw a face's box."""
_CROP_NOISE_PX = 1.5
"""Releases place the crop a little differently, which moves a face's width by up to this."""


def tolerance_of(face: Record) -> float:
    """The share by which another crop may move a face's distance. It is more for a small face."""
    return TOLERANCE + _CROP_NOISE_PX / face["face_px"]


def measurement_differences(
    record: Record, found: Record, measure: Callable[[Inputs], Record]
) -> Iterator[Difference]:
    """Where the measurement is not found again. `measure` runs the photograph with other inputs.

    This release may read another camera from the same file, or pass over a face. It is then given
    the recorded camera and box.
    """
    if not found["error"]:
        tags, now = record["camera"]["tags"], found["camera"]["tags"]
        yield from differences(tags, {name: now.get(name) for name in tags}, ("camera", "tags"))
    camera, given = _recorded_camera(record), Inputs.of(**record["inputs"])

    @functools.cache
    def again(inputs: Inputs) -> Record:
        return _with_close_focus(measure(inputs), record["camera"]["close_focus_cm"])

    for face in record["faces"]:
        # A run from the recorded box cannot check that box.
        moved = _box_differences(face, found)
        if moved and _box_differences(face, again(replace(given, camera=camera))):
            yield from moved
        tries = [replace(given, camera=camera), *_marked(face, given, camera)]
        unequal = _face_differences(face, found)
        if unequal and all(_face_differences(face, again(inputs)) for inputs in tries):
            yield from unequal


def _recorded_camera(record: Record) -> CameraHints:
    if not (lens := record["camera"]["intrinsics"]):
        return CameraHints(pixel_aspect=record["inputs"].get("pixel_aspect", 1.0))
    return CameraHints(
        focal_px=lens["focal_px"],
        cx_px=lens["cx_px"],
        cy_px=lens["cy_px"],
        pixel_aspect=lens["aspect"],
        lens=tuple(lens["lens"]),
    )


def _marked(face: Record, given: Inputs, camera: CameraHints) -> Iterator[Inputs]:
    """The face by its box, with each set of facts that may have been its own."""
    anybody = SubjectHints(perspectivex=given.subject.perspectivex)
    for subject in dict.fromkeys([given.subject, anybody, *given.people]):
        box_px = tuple(face["box_px"])
        yield Inputs(camera, replace(subject, face=None, face_at_px=None, face_box_px=box_px))


def _box_differences(old: Record, found: Record) -> list[Difference]:
    """None where no face is found, since marking it is then the only way to measure it."""
    new = _face_at(old, found) or old
    slack = replace(_ANOTHER_DETECTOR, face_px=new["face_px"])
    return list(differences(old["box_px"], new["box_px"], (*_place(old), "box_px"), slack))


def _with_close_focus(found: Record, close_focus_cm: float) -> Record:
    """A focal length in pixels gets no such term, so the recorded one is added."""
    for face in found["faces"] if close_focus_cm else ():
        face["range_cm"] *= 1 + close_focus_cm / face["distance_cm"]
        face["distance_cm"] += close_focus_cm
        if face["perspectivex_cm"]:
            face["perspectivex_cm"] += close_focus_cm
    return found


def _place(face: Record) -> tuple[str]:
    return (f"face {face['number']}",)


def _face_at(old: Record, found: Record) -> Record | None:
    new = min(found["faces"], key=lambda one: math.dist(one["eye_px"], old["eye_px"]), default=None)
    return new if new and math.dist(new["eye_px"], old["eye_px"]) <= old["face_px"] / 2 else None


def _face_differences(old: Record, found: Record) -> list[Difference]:
    place, new = _place(old), _face_at(old, found)
    if new is None:
        return [Difference(place, "a face", found["error"] or "no face there")]
    # Without a focal length, distances follow from the perspective, which is far less sure.
    is_by_size = old["method"] != "perspective"
    keys = [key for key in MEASURED if is_by_size or not key.endswith("_cm")]
    then, now = ({key: face[key] for key in keys} for face in (old, new))
    share = tolerance_of(new)
    slack = Slack(share=share, angle_deg=150 * share, share_of_face=2 * share)
    slack = replace(slack, loose_shares=(("perspectivex", 4 * share),))  # An eye is narrow.
    unequal = list(differences(then, now, place, slack))
    inverses = [face["spread"]["inverse_range_per_m"] for face in (old, new)]
    shift_sds = abs(inverses[0] - inverses[1]) / new["spread"]["inverse_range_sd_per_m"]
    if not is_by_size and shift_sds > 1 / 3:
        unequal.append(Difference((*place, "spread", "inverse_range_per_m"), *inverses))
    return unequal


def contradictions(record: Record) -> Iterator[str]:
    """Fields of a format 1 record, which has no checksum, that do not follow from its others."""
    camera = record["camera"]
    used: Record = next((route for route in camera["routes"] if route["status"] == "used"), {})
    own = [
        f"Face {face['number']}: {text}" for face in record["faces"] for text in face["warnings"]
    ]
    implied = {
        "warnings": [text for text in record["warnings"] if not text.startswith("Face ")] + own,
        "camera": {
            "focal_px": camera["intrinsics"] and camera["intrinsics"]["focal_px"],
            "focal_source": used.get("source"),
        },
        "faces": [implied_by(face, camera) for face in record["faces"]],
    }
    for one in differences(implied, record):
        if not one.is_new_field:
            yield f"{' '.join(one.place)}: {one.found} does not follow from the rest of the record"


def implied_by(face: Record, camera: Record) -> Any:
    """By the formulas of 0.1.0."""
    distance_cm, range_cm, spread = face["distance_cm"], face["range_cm"], face["spread"]
    near_cm, far_cm = face["range_interval_cm"][0], face["range_interval_cm"][1] or math.inf
    focal_cm = (camera["focal_mm"] or math.inf) / 10
    implied = {
        "distortion": range_cm and distortion(range_cm),
        "distortion_interval": (distortion(far_cm), distortion(near_cm)),
        "skull_window_cm": skull_window_cm(near_cm, far_cm),
        "skull_ranges_cm": covering_ranges_cm(near_cm, far_cm),
        "sensor_distance_cm": (
            distance_cm**2 / (distance_cm - focal_cm) if (distance_cm or 0) > focal_cm else None
        ),
    }
    if face["method"] == "perspective":
        inverse, reach = spread["inverse_range_per_m"], Z_95 * spread["inverse_range_sd_per_m"]
        nearest_cm = min(100 / (max(inverse, 0) + reach), 1200.0)
        is_bounded = inverse - reach > 100 / 1200
        implied["range_cm"] = 100 / inverse if is_bounded else None
        implied["range_interval_cm"] = (nearest_cm, 100 / (inverse - reach) if is_bounded else None)
    else:
        reach = math.exp(Z_95 * math.hypot(spread["head_size_sd"], spread["photo_sd"]))
        least, most = camera["focal_bounds"]
        implied["interval_cm"] = (distance_cm * least / reach, distance_cm * most * reach)
        implied["range_interval_cm"] = (range_cm * least / reach, range_cm * most * reach)
    return plain(implied)
