"""Figures in an examiner's words, the same in the terminal, on the page and in the report."""

from __future__ import annotations

from facialscd.inference.results import Estimate, Face, Interval, Scenario
from facialscd.photo.focal import CameraEvidence
from facialscd.photo.routes import AGREEMENT

NO_IDENTITY = "This concerns camera distance and perspective only. It is no opinion on identity."
_MOST_OPEN_RANGES = 6
_SOURCES = {
    "exif-35mm": "the file's 35 mm equivalent tag",
    "exif-focal-plane": "the file's focal-plane resolution",
    "camera-table": "the table of cameras' sensors",
    "sensor-catalogue": "the sensor's nominal size in COLMAP's camera catalogue",
    "calibration": "your calibration",
    "camera-like": "an original from the same device",
    "scenario": "the kind of camera that you chose",
    "scene": "the lines that you marked in the scene",
    "table-px": "your camera table",
    "table-35mm": "your camera table",
}
_FRAMES = {
    "original": "The frame is the camera's own",
    "recovered": "The frame is recovered",
    "given": "The frame is as given",
    "unproven": "The frame is unproven",
}


def printable(text: str) -> str:
    """`text` with control characters and undecodable bytes spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def centimetres(value_cm: float) -> str:
    return f"{value_cm:.1f}" if value_cm < 99.95 else f"{value_cm:.0f}"


def length(value_cm: float | None) -> str:
    return "unknown" if value_cm is None else f"{centimetres(value_cm)} cm"


def span(interval_cm: Interval) -> str:
    near_cm, far_cm = interval_cm
    if far_cm is None:
        return f"more than {length(near_cm)}"
    return f"{centimetres(near_cm)}–{length(far_cm)}"


def distance(face: Face) -> str:
    """The distance, never without the condition that it rests on."""
    return " ".join(filter(None, (length(face.distance_cm), face.condition)))


def scenario(one: Scenario) -> str:
    return f"{one.label[0].upper()}{one.label[1:]}: {span(one.interval_cm)}"


def frame(camera: CameraEvidence) -> str:
    """How the picture's place in the camera's frame is known, as a sentence."""
    return f"{_FRAMES[camera.frame]}: {camera.frame_reason}."


def name(estimate: Estimate) -> str:
    """The file, and the place in it."""
    places = {"page {}": estimate.page, "stream {}": estimate.stream}
    place = "".join(f", {text.format(number)}" for text, number in places.items() if number)
    moment = "" if estimate.time_s is None else f" at {estimate.time_s:.2f} s"
    return printable(estimate.path) + place + moment


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.1%}"


def skull_window(face: Face) -> str:
    if face.skull_window_cm:
        return span(face.skull_window_cm)
    if face.interval_cm[1] is None and len(face.skull_ranges_cm) > _MOST_OPEN_RANGES:
        return "none can be given until the distance has a far end"
    ranges = ", ".join(f"{cm:.1f}" if cm < 50 else f"{cm:.0f}" for cm in face.skull_ranges_cm)
    return f"no single distance serves; use each of {ranges} cm"


def focal_length(camera: CameraEvidence | None) -> str:
    if camera is None or camera.focal_35mm is None:
        return "unknown"
    least, most = (camera.focal_35mm * bound for bound in camera.focal_bounds)
    is_range = most > (1 + AGREEMENT) * least
    return f"{least:.0f}–{most:.0f} mm" if is_range else f"{camera.focal_35mm:.0f} mm"


def source(name: str | None) -> str:
    return "nothing" if name is None else _SOURCES.get(name, "the value you gave")
