"""Measure faces: look, re-centre, re-scale and level, and look again."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from facialscd.geometry import landmarks
from facialscd.geometry.camera import Camera, focal_px_from_35mm
from facialscd.geometry.view import View
from facialscd.inference import detector_blaze, mesh
from facialscd.inference.bundle import Bundle
from facialscd.inference.crop import crop, source_px_across
from facialscd.inference.crop_reading import NOMINAL_WIDTH_CM, WIDEST_SPAN, Reading, read_views
from facialscd.inference.detector import FACE_HEIGHT_CM, Detection, detect, searches
from facialscd.inference.measurement import Measurement
from facialscd.photo.picture import Picture

FACE_WIDTH_CM = 13.81
"""Across the cheekbones, adults of both sexes (ANSUR II)."""
_MOST_LOOKS = 3
_WITNESS_ZOOM = 2.0
_GUESSED_FOCALS_35MM = (24.0, 200.0)
_LEAST_EVIDENCE, _SURE_EVIDENCE = 2.0, 7.0
"""Log odds."""
_NEUTRAL_WITNESS = 0.35


def find_faces(
    picture: Picture, camera: Camera | None, bundle: Bundle, thorough: bool = True
) -> list[Measurement]:
    """Every face, largest first. While there is none, `thorough` searches sideways and finer."""
    for effort, round_ in enumerate(searches(picture.size_px)[: None if thorough else 1]):
        found = [one for search in round_ for one in detect(picture, bundle, search)]
        looks = _settle(picture, camera, found, bundle, give_up=True)
        kept = [(one, look) for one, look in zip(found, looks, strict=True) if look is not None]
        faces = _conclude(picture, kept, camera is not None, bundle)
        least = _LEAST_EVIDENCE + (1 if effort else 0)  # A wider search meets more lookalikes.
        weighed = [(_evidence(picture, face, bundle), face) for face in faces]
        if faces := _distinct([pair for pair in weighed if pair[0] > least]):
            return sorted(faces, key=lambda face: -face.face_px)
    return []


def witness(picture: Picture, camera: Camera, view: View, bundle: Bundle) -> float:
    """BlazeFace's score for a face in the middle of a level view of the nominal width."""
    size_px = detector_blaze.INPUT_PX
    pixels = crop(picture, camera, view.adjusted(np.zeros(2), _WITNESS_ZOOM), size_px, soft=True)
    return detector_blaze.witness(pixels, 0.2 * size_px / _WITNESS_ZOOM, bundle)


def measure(
    picture: Picture, camera: Camera | None, detections: Sequence[Detection], bundle: Bundle
) -> list[Measurement]:
    """One measurement for each detection, face or not, in their order."""
    looks = _settle(picture, camera, detections, bundle, give_up=False)
    kept = [(one, look) for one, look in zip(detections, looks, strict=True) if look is not None]
    return _conclude(picture, kept, camera is not None, bundle)


def _settle(
    picture: Picture,
    camera: Camera | None,
    detections: Sequence[Detection],
    bundle: Bundle,
    give_up: bool,
) -> list[tuple[Camera, View] | None]:
    """The view that each face should be measured in; None for what is plainly no face."""
    first = camera or _guess_camera(picture, math.inf)
    looks = {index: (first, _first_view(one, first)) for index, one in enumerate(detections)}
    moving = list(looks)
    for turn in range(_MOST_LOOKS):
        readings = read_views(picture, [looks[index] for index in moving], bundle)
        answered, moving = zip(moving, readings, strict=True), []
        for index, reading in answered:
            if give_up and _hopeless(detections[index], reading):
                del looks[index]
                continue
            looks[index] = (looks[index][0], reading.better_view())
            if camera is None and turn == 0:
                looks[index] = _straightened(picture, *looks[index], reading.inverse_range_per_m)
            if not reading.settled:
                moving.append(index)
    return [looks.get(index) for index in range(len(detections))]


def _first_view(detection: Detection, camera: Camera) -> View:
    width_px = detection.height_px * NOMINAL_WIDTH_CM / FACE_HEIGHT_CM
    return _view_at(camera, np.array(detection.eye_px), width_px, detection.roll_deg)


def _view_at(camera: Camera, centre_px: np.ndarray, width_px: float, roll_deg: float) -> View:
    """A view that covers about `width_px` of the photograph around a pixel."""
    cos, sin = math.cos(math.radians(roll_deg)), math.sin(math.radians(roll_deg))
    centre, *beside = camera.rays(centre_px + np.array([(0, 0), (cos, sin), (-sin, cos)]))
    across, down = View.towards(centre, 1.0).project(np.array(beside))
    span = min(max(width_px * math.hypot(*down), 1e-6), WIDEST_SPAN)
    return View.towards(centre, span, math.degrees(math.atan2(across[1], across[0])))


def _guess_camera(picture: Picture, focal_px: float) -> Camera:
    least, most = (focal_px_from_35mm(mm, picture.size_px) for mm in _GUESSED_FOCALS_35MM)
    return Camera.centred(min(max(focal_px, least), most), picture.size_px)


def _straightened(
    picture: Picture, camera: Camera, view: View, inverse_range_per_m: float
) -> tuple[Camera, View]:
    """The same window through the camera that the face's own perspective suggests.

    A near face away from the middle of the frame is stretched, which would pass for perspective.
    """
    width_px = source_px_across(camera, view)
    range_cm = 100 / max(inverse_range_per_m, 1e-3)
    guess = _guess_camera(picture, range_cm * width_px / NOMINAL_WIDTH_CM)
    return guess, _view_at(guess, camera.project(view.forward), width_px, _roll_deg(camera, view))


def _roll_deg(camera: Camera, view: View) -> float:
    left, right = camera.project(view.rays(np.array([(-0.01, 0), (0.01, 0)])))
    return math.degrees(math.atan2(right[1] - left[1], right[0] - left[0]))


def _conclude(
    picture: Picture,
    kept: Sequence[tuple[Detection, tuple[Camera, View]]],
    focal_known: bool,
    bundle: Bundle,
) -> list[Measurement]:
    readings = read_views(picture, [look for _, look in kept], bundle, mirror=True)
    return [
        _measurement(picture, detection, camera, focal_known, reading, bundle)
        for (detection, (camera, _)), reading in zip(kept, readings, strict=True)
    ]


def _measurement(
    picture: Picture,
    detection: Detection,
    camera: Camera,
    focal_known: bool,
    reading: Reading,
    bundle: Bundle,
) -> Measurement:
    calibration = bundle.card.calibration
    view = reading.better_view()
    yaw_deg, pitch_deg, _ = reading.pose_deg.tolist()
    face_px = source_px_across(camera, view) * FACE_WIDTH_CM / NOMINAL_WIDTH_CM
    read_cm = float(np.linalg.norm(reading.eye_cm))
    network_cm = range_cm = read_cm * math.exp(calibration.log_width_offset)
    points_cm = reading.landmarks_cm
    log_spacing = math.log(max(math.dist(*points_cm[landmarks.PUPILS]), 1e-3) / read_cm)

    trust = _fade(abs(yaw_deg), 25, 50) * _fade(abs(pitch_deg), 30, 50) * _fade(face_px, 40, 16)
    disagreement = 0.0
    if trust and focal_known and calibration.mesh_weight and bundle.has(mesh.FILE):
        opinion = mesh.second_opinion(picture, camera, _mesh_view(view, points_cm), bundle)
        disagreement = math.log(opinion.range_cm / network_cm)
        # No pupil spacing explains a disagreement of a third: the mesh has lost the face.
        trust *= _fade(opinion.presence, 0.9, 0.3) * _fade(abs(disagreement), 0.25, 0.4)
        range_cm *= math.exp(trust * calibration.mesh_weight * disagreement)
        log_spacing += (
            trust * 0.5 * (math.log(mesh.PUPIL_SPACING_CM / opinion.range_cm) - log_spacing)
        )
    else:
        trust = 0.0

    return Measurement(
        detection=detection,
        face_probability=reading.face_probability,
        camera=camera,
        view=view,
        width_cm=range_cm * view.span,
        eye_cm=range_cm * view.forward if focal_known else None,
        head_size_sd=calibration.head_size_sd,
        image_sd=calibration.image_sd_scale * reading.width_sd,
        transfer_sd=calibration.transfer_sd,
        inverse_range_per_m=reading.inverse_range_per_m,
        inverse_range_sd_per_m=math.hypot(
            calibration.inverse_range_sd_scale * reading.inverse_range_sd_per_m,
            calibration.inverse_range_transfer_per_m,
        ),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        roll_deg=_roll_deg(camera, view),
        landmarks_px=camera.project(reading.view.rays(reading.landmarks[:, :2])),
        landmarks_cm=points_cm * range_cm / read_cm,
        pupil_spacing_cm=math.exp(log_spacing) * range_cm,
        face_px=face_px,
        mesh_weight=trust * calibration.mesh_weight,
        network_width_cm=network_cm * view.span,
    )


def _mesh_view(view: View, points_cm: np.ndarray) -> View:
    """The mesh runs from the chin to the middle of the forehead, half as far above the eyes."""
    points = view.project(points_cm)
    chin = float(np.clip(points[:, 1].max(), 0.3, 0.55))
    centre = np.array([(points[:, 0].min() + points[:, 0].max()) / 2, 0.25 * chin])
    return view.adjusted(centre.clip(-0.3, 0.3), 1.5 * 1.5 * chin)


def _fade(value: float, full: float, none: float) -> float:
    """1 at `full`, falling in a straight line to 0 at `none`."""
    return min(max((value - none) / (full - none), 0.0), 1.0)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.005), 0.995)
    return math.log(bounded / (1 - bounded))


def _hopeless(detection: Detection, reading: Reading) -> bool:
    """A candidate that the crop network disowns must not wander off until it finds something."""
    odds = _log_odds(detection.score) + 2 * _log_odds(reading.face_probability)
    return odds < -2


def _evidence(picture: Picture, face: Measurement, bundle: Bundle) -> float:
    """Log odds that this is a face. BlazeFace is asked when the other two are not sure."""
    odds = _log_odds(face.detection.score) + _log_odds(face.face_probability)
    if odds < _SURE_EVIDENCE:
        score = witness(picture, face.camera, face.view, bundle)
        odds += 2 * (_log_odds(score) - _log_odds(_NEUTRAL_WITNESS))
    return odds


def _distinct(weighed: list[tuple[float, Measurement]]) -> list[Measurement]:
    """Drop a face that was found twice, and a doubtful one on another's head, such as its ear."""

    def same(face: Measurement, other: Measurement, sure: bool) -> bool:
        reach_px = 0.5 * min(face.face_px, other.face_px) if sure else 0.9 * other.face_px
        return math.dist(face.eye_px, other.eye_px) < reach_px

    kept: list[Measurement] = []
    for evidence, face in sorted(weighed, key=lambda pair: -pair[0]):
        if not any(same(face, other, evidence > _SURE_EVIDENCE) for other in kept):
            kept.append(face)
    return kept
