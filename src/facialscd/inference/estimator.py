"""The estimate for one picture."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facialscd.errors import InputError, PhotoError
from facialscd.geometry.camera import Camera, focal_px_from_35mm
from facialscd.inference import people
from facialscd.inference.bundle import Bundle
from facialscd.inference.detection.detector import Detection
from facialscd.inference.detection.framing import Framing
from facialscd.inference.detection.search import locate_faces
from facialscd.inference.face import Setting, describe_face
from facialscd.inference.inputs import Inputs, SubjectHints
from facialscd.inference.measure import measure, measure_located
from facialscd.inference.measurement import Measurement
from facialscd.inference.pixel_shape import locate_in_shape
from facialscd.inference.results import Estimate, Face
from facialscd.photo import scenarios
from facialscd.photo.focal import CameraEvidence, camera_in, find_camera
from facialscd.photo.frame.borders import Region
from facialscd.photo.frame.shapes import shape_of
from facialscd.photo.marks import Mark, mark_in
from facialscd.photo.picture import Picture

NO_FOCAL_LENGTH = (
    "There is no trustworthy focal length, so the distance is only bounded. Choose a scenario that "
    "you can defend, or supply the original file, a focal length or a rectangle in the scene."
)
_DERIVED = (
    f"This is not an original: {Mark.CORRECTED} changed its perspective, so the result describes "
    "no real camera."
)
_ADULT = "The subject is assumed to be an adult; a child would read too far. Give the age if known."
_AGE_JUDGED = (
    "No age was given, so whether this is an adult is judged from the face. A child who looks "
    "older reads too far."
)
_POINTS = (
    "The two known points are taken to lie on the face, or else level with the eyes and square to "
    "the line of sight."
)
_CROP_35MM = 70.0
"""The lens supposed for a shape that no camera makes. It serves only to cut the face's crop."""

Numbering = Callable[[Sequence[Measurement]], Sequence[int]]
"""Gives each face of a video's frame its person's number."""


@dataclass(frozen=True)
class _Candidates:
    """The faces to measure: those that the search found, then those that the user marked."""

    located: list[Framing]
    marked: list[Detection]
    region: Region | None
    """The photograph, if it is only part of the file."""

    def measured(
        self, picture: Picture, camera: Camera | None, bundle: Bundle
    ) -> list[Measurement]:
        picture = picture.showing(self.region.holds) if self.region else picture
        found = measure_located(picture, camera, self.located, bundle) if self.located else []
        found += measure(picture, camera, self.marked, bundle) if self.marked else []
        box_px = self.region.box_px if self.region else None
        return [replace(one, picture_box_px=box_px) for one in found]


def estimate_picture(
    picture: Picture,
    inputs: Inputs,
    bundle: Bundle,
    thorough: bool = True,
    numbered: Numbering | None = None,
) -> Estimate:
    """Measure the faces of an open picture. `thorough` searches further if none is found."""
    mark = mark_in(picture.tags)
    if mark is Mark.ANNOTATED:
        raise PhotoError("This is a marked-up copy that facialscd wrote; measure the original.")
    inputs.check_within(picture.size_px)
    is_lone_box = inputs.subject.face_box_px is not None and not inputs.people
    # The search comes first, so that the look for borders shares its decode.
    shape, located = locate_in_shape(
        picture,
        inputs.camera,
        bundle,
        lambda: [] if is_lone_box else locate_faces(picture, bundle, thorough),
    )
    evidence = shape.widen(
        find_camera(picture, inputs.camera, people.places_in_question(inputs, located))
    )
    boxes = people.marked_boxes(inputs)
    region = evidence.place.region if evidence.picture_box_px else None
    # A number counts all the faces in a file, unless the user marked the photograph.
    is_by_number = inputs.subject.face is not None and not inputs.camera.picture_box_px
    inside = [one for one in located if not region or is_by_number or region.holds(one.eye_px)]
    marked = [Detection.from_box(box) for box in boxes]
    eyes_px = [one.eye_px for one in inside] + [np.array(one.eye_px) for one in marked]
    candidates = _Candidates(
        [one for one in inside if not any(people.is_within(one.eye_px, box) for box in boxes)],
        marked,
        region if region and all(map(region.holds, eyes_px)) else None,
    )
    found = candidates.measured(picture, evidence.camera, bundle)
    is_clip = numbered is not None and not is_lone_box
    numbers = numbered(found) if numbered and is_clip else range(1, len(found) + 1)
    facts, remarks = people.assign_facts(found, numbers, inputs, is_clip)

    is_identity = inputs.camera.camera == "identity"
    setting = Setting(picture.size_px, evidence, bundle.card.measured.get("range_cm"), is_identity)
    if facts and bundle.card.kind == "paper":
        faces = [_by_whole_frame(picture, found[0], inputs, setting, bundle)]
        if len(found) > 1:
            remarks.append(
                "The paper's model gives one distance; it is shown for the largest face."
            )
    else:
        supposed: Sequence[Measurement | None] = [None] * len(found)
        if facts and evidence.camera is None:
            supposed = candidates.measured(picture, _likely_camera(picture, evidence), bundle)
        faces = [
            describe_face(numbers[index], found[index], person, setting, supposed=supposed[index])
            for index, person in facts.items()
        ]

    warnings = [*picture.warnings, *evidence.warnings, *[_DERIVED] * (mark is Mark.CORRECTED)]
    is_told = all(face.method in ("given", "identity") for face in faces)
    if evidence.camera is None and not is_told:
        warnings.append(NO_FOCAL_LENGTH)
    if len(inside) < len(located) and not inputs.camera.picture_box_px:
        warnings.append(
            f"{len(located) - len(inside)} of the {len(located)} faces lie outside the photograph "
            "found in this file, and are not measured. Mark their picture's box to measure them."
        )
    return Estimate(
        picture.name,
        bundle.sha256,
        inputs,
        size_px=picture.size_px,
        camera=evidence,
        faces=tuple(faces),
        general_warnings=(*warnings, *remarks),
        assumptions=_assumptions(evidence, faces, list(facts.values())),
        page=picture.page,
    )


def _likely_camera(picture: Picture, evidence: CameraEvidence) -> Camera:
    """That of the first scenario, so that choosing it gives the very figures that it showed."""
    frame = evidence.place
    likely = next(iter(scenarios.fitting(frame.size_px)), None)
    focal_35mm = likely.middle_35mm(shape_of(frame.size_px)) if likely else _CROP_35MM
    return camera_in(frame, focal_px_from_35mm(focal_35mm, frame.size_px), picture.pixel_aspect)


def _assumptions(
    evidence: CameraEvidence, faces: Sequence[Face], facts: Sequence[SubjectHints]
) -> tuple[str, ...]:
    sized = [
        (face, person)
        for face, person in zip(faces, facts, strict=False)
        if face.method not in ("given", "identity")
    ]
    assumptions = list(evidence.assumptions) if sized else []
    for face, person in sized:
        if person.age_years is None and face.size_source.startswith(("adult", "child")):
            assumptions.append(
                _ADULT if face.measurement.age_probabilities is None else _AGE_JUDGED
            )
            break
    if any(face.size_source == "known length" for face, _ in sized):
        assumptions.append(_POINTS)
    return tuple(assumptions)


def _by_whole_frame(
    picture: Picture, largest: Measurement, inputs: Inputs, setting: Setting, bundle: Bundle
) -> Face:
    from facialscd.inference.networks import whole_frame

    subject = inputs.subject
    if inputs.people or subject != SubjectHints(perspectivex=subject.perspectivex):
        raise InputError("The paper's model reads the whole frame: it takes no facts on a face.")
    if setting.evidence.camera is None:
        raise InputError("The paper's model needs a focal length, and none is known.")
    frame = whole_frame.distance(picture, setting.evidence.camera, bundle)
    return describe_face(1, largest, subject, setting, (frame.distance_cm, frame.log_sd))
