"""A face as correction needs it: where its landmarks are seen, and how deep they lie."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from facialscd.geometry.camera import Camera
from facialscd.geometry.view import View
from facialscd.inference.measurement import Measurement
from facialscd.photo.hints import Box


@dataclass(frozen=True, eq=False)
class Head:
    """Places are in cm on the eye plane: square to the line of sight, level, through the eyes."""

    camera: Camera
    view: View
    width_cm: float
    """Of the view, on the eye plane."""
    seen_cm: np.ndarray
    """(70, 2) where the landmarks' rays cross the eye plane."""
    depth_cm: np.ndarray
    """(70,) behind the eye plane."""
    yaw_deg: float
    pitch_deg: float
    picture_box_px: Box | None = None
    """The photograph, if it is only part of the file. Nothing outside it is seen or moved."""

    @classmethod
    def of(cls, face: Measurement) -> Head:
        """The head that the networks measured."""
        eye_cm = face.view.locate_cm(np.zeros(2), face.width_cm)
        head = cls.at(
            face.camera, face.view, eye_cm, face.landmarks_cm, face.yaw_deg, face.pitch_deg
        )
        return replace(head, picture_box_px=face.picture_box_px)

    @classmethod
    def at(
        cls,
        camera: Camera,
        view: View,
        eye_cm: np.ndarray,
        landmarks_cm: np.ndarray,
        yaw_deg: float,
        pitch_deg: float,
    ) -> Head:
        """From points in camera coordinates, and a level view that looks at the eyes."""
        width_cm = view.width_cm(eye_cm)
        seen_cm, depth_cm = (
            view.project(landmarks_cm) * width_cm,
            (landmarks_cm - eye_cm) @ view.forward,
        )
        return cls(camera, view, width_cm, seen_cm, depth_cm, yaw_deg, pitch_deg)

    def scaled(self, factor: float) -> Head:
        """A head that is larger by this factor, and as much further away."""
        sizes = {name: getattr(self, name) * factor for name in ("width_cm", "seen_cm", "depth_cm")}
        return replace(self, **sizes)

    def in_cut(self, corner_px: np.ndarray, zoom: float = 1.0) -> Head:
        """The same head in a picture that is cut at this top left corner, and then enlarged."""
        cx_px, cy_px = ((self.camera.cx_px, self.camera.cy_px) - corner_px) * zoom
        focal_px, box_px = self.camera.focal_px * zoom, self.picture_box_px
        return replace(
            self,
            camera=replace(self.camera, focal_px=focal_px, cx_px=cx_px, cy_px=cy_px),
            picture_box_px=box_px and tuple((box_px - np.tile(corner_px, 2)) * zoom),
        )

    def pixels(self, places_cm: np.ndarray) -> np.ndarray:
        """Where places (..., 2) on the eye plane are in the photograph."""
        return self.camera.project(_ahead(self.view.rays(places_cm / self.width_cm)))

    def places_cm(self, pixels: np.ndarray) -> np.ndarray:
        """The inverse of `pixels`."""
        rays = _ahead(self.camera.rays(pixels) @ self.view.rotation.T)
        return rays[..., :2] / rays[..., 2:] * (self.width_cm / self.view.span)


def _ahead(rays: np.ndarray) -> np.ndarray:
    """Close to a wide lens, a corner of the eye plane can lie beside or behind the camera."""
    return np.maximum(rays, (-np.inf, -np.inf, 0.02))


@dataclass(frozen=True, eq=False)
class Moves:
    """What a method wants done: points on the eye plane, before and after."""

    before_cm: np.ndarray
    after_cm: np.ndarray
    weights: np.ndarray
    """From 1 for a point in plain sight to 0 for a hidden one."""
    outline: np.ndarray
    """From 0 to 1: how much each point belongs to the head's outline."""
