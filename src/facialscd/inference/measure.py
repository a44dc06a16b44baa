"""Find the faces of a photograph, and measure each with the crop network and the face mesh."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facialscd.geometry import landmarks
from facialscd.geometry.camera import Camera
from facialscd.geometry.growth import ADULT_YEARS, sex_log_size
from facialscd.inference.bundle import Bundle
from facialscd.inference.detection.detector import Detection
from facialscd.inference.detection.framing import Framing, frame_faces, reframe
from facialscd.inference.detection.search import locate_faces
from facialscd.inference.measurement import Measurement
from facialscd.inference.networks import mesh
from facialscd.inference.networks.reading import NOMINAL_WIDTH_CM, Reading, read_views
from facialscd.inference.uncertainty import Calibration, profile_share
from facialscd.photo.picture import Picture

_MESH_SHARE_OF_SPACING = 0.85
"""The mesh finds the irises at twice the resolution. Set on rendered validation people."""
_DOUBTFUL_SDS = 1.2
"""Times the error that the network usually expects."""
_CONVERGED_LOG_WIDTH = 0.01
_MOST_FURTHER_READINGS = 4


def find_faces(
    picture: Picture, camera: Camera | None, bundle: Bundle, thorough: bool = True
) -> list[Measurement]:
    """Every face that `locate_faces` finds, measured, largest first."""
    return measure_located(picture, camera, locate_faces(picture, bundle, thorough), bundle)


def measure_located(
    picture: Picture, camera: Camera | None, located: Sequence[Framing], bundle: Bundle
) -> list[Measurement]:
    """One measurement for each face from `locate_faces`, in their order."""
    # The smallest goes first, so that one finer decode serves them all.
    framings = reframe(picture, camera, located[::-1], bundle)
    return _measure_framed(picture, framings, camera is not None, bundle)[::-1]


def measure(
    picture: Picture, camera: Camera | None, detections: Sequence[Detection], bundle: Bundle
) -> list[Measurement]:
    """One measurement for each detection, face or not, in their order."""
    framings = frame_faces(picture, camera, detections, bundle)
    return _measure_framed(picture, framings, camera is not None, bundle)


def _measure_framed(
    picture: Picture, framings: Sequence[Framing], focal_known: bool, bundle: Bundle
) -> list[Measurement]:
    readings = read_views(
        picture, [(one.camera, one.view) for one in framings], bundle, mirror=True
    )
    return [
        _measurement(picture, one, focal_known, _converged(picture, one, reading, bundle), bundle)
        for one, reading in zip(framings, readings, strict=True)
    ]


def _converged(picture: Picture, framing: Framing, reading: Reading, bundle: Bundle) -> Reading:
    """When in doubt the network leans towards the view's own width, and so to the detector's box.

    Such a face is read until its view stops changing, so that a copy gives the same answer.
    """
    doubtful_sd = _DOUBTFUL_SDS * bundle.card.calibration.usual_width_sd
    for _ in range(_MOST_FURTHER_READINGS):
        change = abs(math.log(reading.width_cm / NOMINAL_WIDTH_CM))
        if reading.width_sd < doubtful_sd or change < _CONVERGED_LOG_WIDTH:
            break
        views = [(framing.camera, reading.better_view())]
        (reading,) = read_views(picture, views, bundle, mirror=True)
    return reading


def _measurement(
    picture: Picture, framing: Framing, focal_known: bool, reading: Reading, bundle: Bundle
) -> Measurement:
    calibration = bundle.card.calibration
    framing = replace(framing, view=reading.better_view())
    camera, view, face_px = framing.camera, framing.view, framing.face_px
    yaw_deg, pitch_deg, _ = reading.pose_deg.tolist()
    read_cm = float(np.linalg.norm(reading.eye_cm))
    male, sex_shift = _apparent_sex(reading, calibration)
    offset = calibration.log_width_offset + calibration.profile_log_offset * profile_share(yaw_deg)
    network_cm = range_cm = read_cm * math.exp(offset + sex_shift)
    points_cm = reading.landmarks_cm
    log_spacing = math.log(max(math.dist(*points_cm[landmarks.PUPILS]), 1e-3) / read_cm)

    trust = _fade(abs(yaw_deg), 25, 50) * _fade(abs(pitch_deg), 30, 50) * _fade(face_px, 40, 16)
    if trust and focal_known and calibration.mesh_weight and bundle.has(mesh.FILE):
        opinion = mesh.second_opinion(picture, camera, mesh.view_for(view, points_cm), bundle)
        spacing_gap = math.log(mesh.PUPIL_SPACING_CM / opinion.range_cm) - log_spacing
        # Both networks see the same two pupils: if they differ this much, the mesh has lost one.
        trust *= _fade(opinion.presence, 0.9, 0.3) * _fade(abs(spacing_gap), 0.08, 0.18)
        mesh_cm = opinion.range_cm * math.exp(calibration.mesh_log_offset + sex_shift)
        range_cm *= (mesh_cm / network_cm) ** (trust * calibration.mesh_weight)
        log_spacing += trust * _MESH_SHARE_OF_SPACING * spacing_gap
    else:
        trust = 0.0

    return Measurement(
        detection=framing.detection,
        face_probability=reading.face_probability,
        camera=camera,
        view=view,
        width_cm=range_cm * view.span,
        eye_cm=range_cm * view.forward if focal_known else None,
        head_size_sd=calibration.head_size_sd,
        image_sd=float(calibration.image_sd(reading.width_sd, yaw_deg, face_px)),
        transfer_sd=calibration.transfer_sd,
        inverse_range_per_m=calibration.inverse_range_gain * reading.inverse_range_per_m
        + calibration.inverse_range_offset_per_m,
        inverse_range_sd_per_m=math.hypot(
            calibration.inverse_range_sd_scale * reading.inverse_range_sd_per_m,
            calibration.inverse_range_transfer_per_m,
        ),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        roll_deg=framing.roll_deg,
        landmarks_px=camera.project(reading.view.rays(reading.landmarks[:, :2])),
        landmarks_cm=points_cm * range_cm / read_cm,
        pupil_spacing_cm=math.exp(log_spacing) * range_cm,
        face_px=face_px,
        mesh_weight=trust * calibration.mesh_weight,
        network_width_cm=network_cm * view.span,
        network_factor=network_cm / read_cm,
        network_sd=reading.width_sd,
        age_probabilities=_age_probabilities(reading, calibration),
        male_probability=male,
    )


def _apparent_sex(reading: Reading, calibration: Calibration) -> tuple[float | None, float]:
    """The probability that the face is male, and the log size to expect of that."""
    if reading.male_log_odds is None:
        return None, 0.0
    lean = math.tanh(calibration.male_log_odds_scale * reading.male_log_odds / 2)
    return (1 + lean) / 2, lean * sex_log_size(ADULT_YEARS)


def _age_probabilities(reading: Reading, calibration: Calibration) -> np.ndarray | None:
    if reading.age_logits is None:
        return None
    odds = np.exp(reading.age_logits - reading.age_logits.max())
    odds[:-1] *= math.exp(calibration.child_log_odds)
    return odds / odds.sum()


def _fade(value: float, full: float, none: float) -> float:
    """1 at `full`, falling in a straight line to 0 at `none`."""
    return min(max((value - none) / (full - none), 0.0), 1.0)
