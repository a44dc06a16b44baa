"""From the networks' measurement of a face to the examiner's figures."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from facialscd.geometry.distortion import covering_ranges_cm, distortion, skull_window_cm
from facialscd.geometry.growth import ADULT_YEARS
from facialscd.geometry.pose import place_camera
from facialscd.inference import distance, perspectivex
from facialscd.inference.distance import Distance, Perspective
from facialscd.inference.inputs import SubjectHints
from facialscd.inference.measurement import Measurement
from facialscd.inference.results import Face, Interval, Scenario, Spread
from facialscd.inference.size import Size, size_of
from facialscd.photo.focal import CameraEvidence

TINY_FACE_PX = 40
STEEP_YAW_DEG, STEEP_PITCH_DEG = 60, 35


@dataclass(frozen=True)
class Setting:
    """What the faces of one photograph share."""

    size_px: tuple[int, int]
    evidence: CameraEvidence
    validated_cm: tuple[float, float] | None
    is_identity: bool = False
    """The user says that it is an identity photograph."""


def describe_face(
    number: int,
    face: Measurement,
    subject: SubjectHints,
    setting: Setting,
    paper: tuple[float, float] | None = None,
    supposed: Measurement | None = None,
) -> Face:
    """The figures for one face.

    `paper`, a distance in cm and its log sd from the paper's networks, replaces the face's. With no
    focal length, `supposed` is the same face measured through a likely camera.
    """
    evidence, sized = setting.evidence, supposed or face
    size = size_of(sized, subject)
    perspective = Perspective.of(face, size)
    found, scenarios, warnings = _distance(sized, size, perspective, subject, setting, paper)

    range_cm, near, far = found.ranges_cm(sized, size)
    warnings += _cautions(face, range_cm, setting)
    second_opinion_cm = _second_opinion_cm(face, subject, evidence, warnings)
    window = skull_window_cm(near, far or math.inf)
    position_cm = matrix = None
    if found.middle_cm:
        zoom = found.middle_cm / distance.pinhole_cm(sized, size)
        if found.method == "given" and evidence.camera and not evidence.condition:
            zoom = found.middle_cm / max(found.middle_cm - evidence.close_focus_cm, 1)
        camera, pose = place_camera(
            sized.camera, sized.view, (face.yaw_deg, face.pitch_deg), found.middle_cm, zoom
        )
        position_cm, matrix = pose.camera_position_cm, pose.camera_matrix(camera)
    return Face(
        number=number,
        box_px=face.box_px,
        distance_cm=found.middle_cm,
        interval_cm=(found.near_cm, found.far_cm),
        condition=found.condition,
        scenarios=tuple(scenarios),
        range_cm=range_cm,
        range_interval_cm=(near, far),
        sensor_distance_cm=found.middle_cm and evidence.sensor_distance_cm(found.middle_cm),
        distortion=range_cm and distortion(range_cm),
        distortion_interval=(distortion(far or math.inf), distortion(near)),
        skull_window_cm=window and _open_ended(window),
        skull_ranges_cm=tuple(covering_ranges_cm(near, far or math.inf)),
        method=found.method,
        size_source=size.source,
        perspectivex_cm=second_opinion_cm,
        yaw_deg=face.yaw_deg,
        pitch_deg=face.pitch_deg,
        roll_deg=face.roll_deg,
        camera_position_cm=position_cm,
        camera_matrix=matrix,
        face_px=face.face_px,
        eye_px=(float(face.eye_px[0]), float(face.eye_px[1])),
        spread=Spread(
            found.head_size_sd,
            found.photo_sd,
            found.focal_bounds,
            perspective.inverse_range_per_m,
            perspective.sd_per_m,
        ),
        warnings=tuple(warnings),
        landmarks_px=face.landmarks_px,
        measurement=face,
    )


def _distance(
    face: Measurement,
    size: Size,
    perspective: Perspective,
    subject: SubjectHints,
    setting: Setting,
    paper: tuple[float, float] | None,
) -> tuple[Distance, list[Scenario], list[str]]:
    """The distance from the best evidence, the scenarios beside it, and what speaks against it."""
    evidence, scenarios, warnings = setting.evidence, [], list(size.warnings)
    if evidence.camera is None:
        scenarios = distance.camera_scenarios(face, size, evidence.place)
        found = distance.from_perspective(face, size, perspective, evidence.place, scenarios)
        if (found.far_cm or math.inf) < distance.IDENTITY.near_cm:
            scenarios = [one for one in scenarios if one.name != "identity"]
    else:
        found = distance.from_size(face, size, evidence, paper)
        warnings += perspective.objections(*found.ranges_cm(face, size)[1:])
        if evidence.is_least:
            scenarios = [] if evidence.place.is_cut else [found.as_whole_frame(evidence)]
            found = found.open_ended()
    if subject.distance_cm:
        if not found.holds(subject.distance_cm):
            warnings.append(
                f"The distance given, {subject.distance_cm:g} cm, is used, but lies outside the "
                "interval that the picture supports."
            )
        return distance.known(subject.distance_cm), [], warnings
    return distance.IDENTITY if setting.is_identity else found, scenarios, warnings


def _open_ended(window: tuple[float, float]) -> Interval:
    return window[0], window[1] if math.isfinite(window[1]) else None


def _cautions(face: Measurement, range_cm: float | None, setting: Setting) -> list[str]:
    margin_px = 0.03 * face.face_px
    low_px, high_px = np.reshape(face.picture_box_px or (0, 0, *setting.size_px), (2, 2))
    outside = (face.landmarks_px < low_px - margin_px) | (face.landmarks_px > high_px + margin_px)
    nearest_cm, farthest_cm = setting.validated_cm or (0, math.inf)
    cautions = {
        f"The face is tiny ({face.face_px:.0f} pixels wide).": face.face_px < TINY_FACE_PX,
        "The face is cut off by the edge of the picture.": outside.any(),
        f"The face is steeply turned (yaw {face.yaw_deg:.0f}°, pitch {face.pitch_deg:.0f}°).": (
            abs(face.yaw_deg) > STEEP_YAW_DEG or abs(face.pitch_deg) > STEEP_PITCH_DEG
        ),
        "The model doubts that this is a face.": face.face_probability < 0.5,
        f"The result is outside the validated range, {nearest_cm:.0f} to {farthest_cm:.0f} cm.": (
            range_cm is not None and not nearest_cm <= range_cm <= farthest_cm
        ),
    }
    return [caution for caution, applies in cautions.items() if applies]


def _second_opinion_cm(
    face: Measurement, subject: SubjectHints, evidence: CameraEvidence, warnings: list[str]
) -> float | None:
    """PerspectiveX, if asked for. Where it does not apply, `warnings` gains the reason."""
    if not (subject.perspectivex or subject.eye_corners_px or subject.fissure_mm):
        return None
    is_child = subject.age_years is not None and subject.age_years < ADULT_YEARS
    if evidence.camera is None:
        warnings.append("PerspectiveX needs a focal length.")
    elif abs(face.yaw_deg) > perspectivex.MAX_YAW_DEG:
        warnings.append(f"PerspectiveX holds only within {perspectivex.MAX_YAW_DEG:g}° of frontal.")
    elif is_child and not subject.fissure_mm:
        warnings.append("PerspectiveX needs the length of a child's palpebral fissure.")
    else:
        corners_px = np.reshape(
            subject.eye_corners_px
            or perspectivex.nearer_eye_corners_px(face.landmarks_px, face.yaw_deg),
            (2, 2),
        )
        return perspectivex.distance_cm(
            perspectivex.fissure_px(corners_px / (1, evidence.camera.aspect)),
            evidence.camera.focal_px,
            subject.fissure_mm or perspectivex.FARKAS_FISSURE_MM,
            evidence.close_focus_cm * 10,
        )
    return None
