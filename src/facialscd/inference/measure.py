"""Measure faces: look, re-centre, re-scale and level, and look again."""

from __future__ import annotations

from collections.abc import Sequence

from facialscd.geometry.camera import Camera
from facialscd.inference.bundle import Bundle
from facialscd.inference.detector import Detection
from facialscd.inference.measurement import Measurement
from facialscd.photo.picture import Picture


def find_faces(picture: Picture, camera: Camera | None, bundle: Bundle) -> list[Measurement]:
    """Every face, largest first. While there is none, it searches sideways and then finer."""
    raise NotImplementedError


def measure(
    picture: Picture, camera: Camera | None, detections: Sequence[Detection], bundle: Bundle
) -> list[Measurement]:
    """One measurement for each detection, face or not, in their order."""
    raise NotImplementedError
