"""How large this head is, compared with the adult that the networks assume."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from facialscd.errors import InputError
from facialscd.geometry import landmarks
from facialscd.inference.inputs import Points, SubjectHints
from facialscd.inference.measurement import Measurement

ADULT_YEARS = 18
_AGES_YEARS = (3, 6, 10, 16, 20)
_FISSURE_MM = {"male": (24.1, 25.5, 26.6, 27.7, 28.7), "female": (23.7, 25.0, 26.0, 26.9, 27.8)}
"""Palpebral fissure length (Weinberg 2016). Its value for 25 years is taken to hold from 20."""
_HEAD_SIZE_SPREAD = 0.049
_SEX_OFFSET = 0.027
"""Half the log difference between men's and women's heads in ANSUR II, over five measures."""
_CLICK_SD_PX = 1.0
_PUPIL_SD_PX = 0.5
_YAW_SD = math.radians(3)
_KNOWN_SIZE_SD = 0.02
"""For the tape, for eyes that converge, and for where the landmarks settle on a real face."""
_DEPTH_SD_CM = 2.0


@dataclass(frozen=True)
class Size:
    """A factor on the measured distance, and the standard deviations of its log."""

    source: str
    factor: float
    head_size_sd: float
    """Shared by all photographs of the person."""
    photo_sd: float
    warnings: tuple[str, ...] = ()


def size_of(face: Measurement, subject: SubjectHints) -> Size:
    """A known size if there is one and it helps, and otherwise the prior for this age and sex."""
    prior = _prior(face, subject)
    if not (subject.pupil_spacing_mm or subject.known_points_px):
        return prior
    if face.eye_cm is None:
        return _warned(prior, "The known size is not used, because it needs a focal length.")
    if subject.known_points_px and subject.known_length_mm:
        known = _from_points(face, subject.known_points_px, subject.known_length_mm)
    else:
        known = _from_pupils(face, subject.pupil_spacing_mm or 0)
    ratio, prior_sd = known.factor / prior.factor, math.hypot(prior.head_size_sd, prior.photo_sd)
    if not 0.4 < ratio < 2.5:
        raise InputError(
            f"The known size would make this head {ratio:.2g} times the usual size. Check the two "
            "points, and that the length is in millimetres."
        )
    if known.photo_sd > prior_sd and abs(math.log(ratio)) < 2 * known.photo_sd:
        why = "it is seen too small or too steeply to say more than the usual head size does"
        return _warned(prior, f"The known size is not used, because {why}.")
    if abs(math.log(ratio)) > 3 * math.hypot(prior_sd, known.photo_sd):
        return _warned(known, f"The known size makes this head {ratio:.0%} of the usual: check it.")
    return known


def _warned(size: Size, warning: str) -> Size:
    return replace(size, warnings=(*size.warnings, warning))


def _prior(face: Measurement, subject: SubjectHints) -> Size:
    size = Size("adult", 1.0, face.head_size_sd, math.hypot(face.image_sd, face.transfer_sd))
    age = ADULT_YEARS + 2 if subject.age_years is None else subject.age_years
    if subject.sex:
        # The networks already read part of the difference from the face's shape.
        shift = _SEX_OFFSET * min(face.head_size_sd / _HEAD_SIZE_SPREAD, 1) ** 2
        factor = math.exp(shift if subject.sex == "male" else -shift)
        head_size_sd = math.sqrt(face.head_size_sd**2 - shift**2)
        size = Size(f"adult {subject.sex}", factor, head_size_sd, size.photo_sd)
    tables = [_FISSURE_MM[sex] for sex in _FISSURE_MM if subject.sex in (None, sex)]
    growth = float(np.mean([np.interp(age, _AGES_YEARS, mm) / mm[-1] for mm in tables]))
    # The rest of a child's face is smaller still than the eyes, by an amount not tabulated here.
    doubt = 0.6 * math.log(growth) - 0.04 * max(0, _AGES_YEARS[0] - age)
    size = replace(
        size, factor=size.factor * growth, head_size_sd=math.hypot(size.head_size_sd, doubt)
    )
    if age >= ADULT_YEARS:
        return size
    child = replace(size, source=f"child of {age:g}")
    return _warned(child, "The model is not validated on children; the interval is widened.")


def _from_pupils(face: Measurement, spacing_mm: float) -> Size:
    seen_px = max(float(np.linalg.norm(np.subtract(*face.landmarks_px[landmarks.PUPILS]))), 1e-3)
    turn_sd = _YAW_SD * math.tan(math.radians(min(abs(face.yaw_deg), 89)))
    # What blurs or hides the face's size, such as spectacles, also misplaces its pupils.
    sd = math.hypot(_KNOWN_SIZE_SD, _PUPIL_SD_PX / seen_px, turn_sd, face.image_sd / 2)
    return Size("pupil spacing", spacing_mm / 10 / face.pupil_spacing_cm, 0.0, sd)


def _from_points(face: Measurement, points_px: Points, length_mm: float) -> Size:
    """Points on the face take its depth there. Others are taken to lie level with the eyes."""
    assert face.eye_cm is not None
    pixels, forward = np.reshape(points_px, (2, 2)), face.view.forward
    range_cm = float(np.linalg.norm(face.eye_cm))
    gaps_px = np.linalg.norm(pixels[:, None] - face.landmarks_px, axis=-1)
    depths_cm = np.full(2, range_cm)
    if (gaps_px.min(axis=1) < 0.3 * face.face_px).all():
        weights = (gaps_px + 1e-3) ** -4
        depths_cm = weights @ (face.landmarks_cm @ forward) / weights.sum(axis=1)
    rays = face.camera.rays(pixels)
    between_cm = np.subtract(*(rays * (depths_cm / (rays @ forward))[:, None]))
    length_cm, along_cm = float(np.linalg.norm(between_cm)), abs(float(between_cm @ forward))
    sd = math.hypot(
        _KNOWN_SIZE_SD,
        _CLICK_SD_PX * math.sqrt(2) / math.dist(*pixels),
        _DEPTH_SD_CM / range_cm if along_cm < 1e-6 else 0,
        _YAW_SD * along_cm / math.sqrt(max(length_cm**2 - along_cm**2, 1e-9)),
    )
    return Size("known length", length_mm / 10 / length_cm, 0.0, sd)
