"""Fit a bundle's offsets and 95% intervals on people that its network never saw."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from facialscd.geometry.normal import Z_95
from facialscd.inference.batch import in_order
from facialscd.inference.bundle import Bundle, update_card
from facialscd.inference.measure import measure
from facialscd.inference.scoring import score_label
from facialscd.inference.uncertainty import LEAST_HEAD_SIZE_SD, Calibration, profile_share
from facialscd.photo.picture import Picture
from facialscd.pipeline.data.sources import USER
from facialscd.tables.labels import Label

_PRIOR_PEOPLE = 20
"""The calibration so far counts for as much as this many people, so a handful cannot undo it."""
_TRANSFER_PEOPLE = 10
"""This many real people halve the allowance, since the fitted spreads then hold real errors."""
_OFFSET_SD = 0.012
"""How far each offset is expected to be from its value so far."""
_LOG_SPREAD_SD = 0.3
"""The same for the log of each part of the interval."""
_SPREADS = ("head_size_sd", "image_sd_scale", "profile_sd", "small_face_sd")
_OUTLIER_SDS = 3.5
_PERSPECTIVE_LINE_SD = (0.3, 0.15)
"""How far the perspective output's offset, in 1/m, and its slope are expected to be out."""
_Z_98 = 2.326
_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Residual:
    """How a bundle, as calibrated so far, did on one photograph."""

    subject: str
    range_cm: float
    """The truth."""
    log_error: float
    mesh_weight: float
    yaw_deg: float
    face_px: float
    width_sd: float
    """The error that the network expected."""
    inverse_range_per_m: float
    """With the focal length withheld."""
    inverse_range_sd_per_m: float
    truth_sd: float = 0.0
    """Of the log of the label's distance. It is no error of the model's."""


def recalibrate(bundle: Bundle, labels: Sequence[Label], folder: Path) -> Bundle:
    """A copy of the bundle in `folder`, calibrated further on real photographs."""
    return calibrate(bundle.copy_to(folder), labels, USER)


def calibrate(folder: Path, labels: Sequence[Label], source: str) -> Bundle:
    """Rewrite the card in `folder` from photographs whose `source` is real or rendered."""
    bundle = Bundle.load(folder)
    found = residuals(labels, bundle)
    _logger.info("Calibrating on %d faces in %d photographs.", len(found), len(labels))
    measured = bundle.card.measured
    if found and source == USER:  # Only real people validate a range.
        ranges_cm = [*measured.get("range_cm", ()), *(one.range_cm for one in found)]
        measured = measured | {"range_cm": [round(min(ranges_cm), 1), round(max(ranges_cm), 1)]}
    people = len({one.subject for one in found})
    basis = {"source": source, "people": people, "photographs": len(found)}
    return update_card(
        folder,
        calibration=fit(found, bundle.card.calibration, real=source == USER),
        measured=measured,
        data=bundle.card.data | {"calibration": basis},
    )


def residuals(labels: Sequence[Label], bundle: Bundle) -> list[Residual]:
    """One for each photograph whose face is found."""
    return [one for one in in_order(lambda label: _residual(label, bundle), labels) if one]


def fit(found: Sequence[Residual], prior: Calibration, real: bool = False) -> Calibration:
    """Move the calibration that gave these residuals as far as their number warrants.

    The allowances for the step to photographs come on top, and shrink only with `real` people.
    """
    if not found:
        return prior
    table = pd.DataFrame(found)
    people = table["subject"].nunique()
    belief = people / (people + _PRIOR_PEOPLE)
    fitted = _fit_size(table, prior) | _fit_perspective(table, prior, belief, real)
    if real:
        fitted["transfer_sd"] = prior.transfer_sd / (1 + people / _TRANSFER_PEOPLE)
    else:  # The mesh learnt from real faces, and reads renders otherwise.
        del fitted["mesh_log_offset"]
    if prior.usual_width_sd == Calibration.usual_width_sd:
        fitted["usual_width_sd"] = table["width_sd"].median()
    return replace(prior, **{name: round(float(value), 5) for name, value in fitted.items()})


def offset_terms(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """What each offset is multiplied by, on its way into the log distance of each residual."""
    mesh = table["mesh_weight"].to_numpy()
    return {
        "log_width_offset": 1 - mesh,
        "mesh_log_offset": mesh,
        "profile_log_offset": (1 - mesh) * profile_share(table["yaw_deg"].to_numpy()),
    }


def _fit_size(table: pd.DataFrame, prior: Calibration) -> dict[str, float]:
    """The most probable offsets and spreads, with one head-size error shared by each person."""
    terms = offset_terms(table)
    design, person = np.column_stack(list(terms.values())), table["subject"].factorize()[0]
    errors = table["log_error"].to_numpy()
    middle = np.median(errors)
    reach = _OUTLIER_SDS * max(1.48 * np.median(np.abs(errors - middle)), prior.head_size_sd)
    errors = errors.clip(middle - reach, middle + reach)
    truth_sd = table.groupby(person)["truth_sd"].min().to_numpy()
    usual = np.array([getattr(prior, name) for name in _SPREADS])
    seen = [table[name].to_numpy() for name in ("width_sd", "yaw_deg", "face_px")]
    # The network and the mesh share most of an offset, since both take heads to be of usual size.
    # The mesh's own is the least known: nothing before this has tied its scale to centimetres.
    offset_precision = np.linalg.inv(_OFFSET_SD**2 * np.array([[2, 1, 0], [1, 10, 0], [0, 0, 1]]))

    def spreads(log_changes: np.ndarray) -> dict[str, float]:
        return dict(zip(_SPREADS, usual * np.exp(log_changes), strict=True))

    def surprise(changes: np.ndarray) -> float:
        offsets, log_changes = _OFFSET_SD * changes[: len(terms)], changes[len(terms) :]
        trial = replace(prior, **spreads(log_changes))
        precision, left = trial.image_sd(*seen) ** -2, errors + design @ offsets
        shared_sd = np.hypot(trial.head_size_sd, truth_sd)
        pooled = np.bincount(person, precision) + shared_sd**-2
        misfit = precision @ left**2 - (np.bincount(person, precision * left) ** 2 / pooled).sum()
        volume = np.log(pooled * shared_sd**2).sum() - np.log(precision).sum()
        moved = offsets @ offset_precision @ offsets + ((log_changes / _LOG_SPREAD_SD) ** 2).sum()
        return (misfit + volume + moved) / 2

    limits = [(-20, 20)] * len(terms) + [(-3, 3)] * len(_SPREADS)
    best = minimize(surprise, np.zeros(len(limits)), method="L-BFGS-B", bounds=limits).x
    fitted = spreads(best[len(terms) :])
    fitted["head_size_sd"] = max(fitted["head_size_sd"], LEAST_HEAD_SIZE_SD)
    changes = zip(terms, _OFFSET_SD * best, strict=False)
    return fitted | {name: getattr(prior, name) + change for name, change in changes}


def _fit_perspective(
    table: pd.DataFrame, prior: Calibration, belief: float, real: bool
) -> dict[str, float]:
    """Undo the straight line that the output follows against the truth."""
    true, said = 100 / table["range_cm"], table["inverse_range_per_m"]
    sd = table["inverse_range_sd_per_m"]
    weights = sd**-2 / table.groupby("subject")["subject"].transform("size")
    design = np.column_stack([np.ones(len(true)), true])
    weighted = design.T * weights.to_numpy()
    shrinkage = np.diag(np.array(_PERSPECTIVE_LINE_SD) ** -2)
    bias, slope = np.linalg.solve(weighted @ design + shrinkage, weighted @ (said - true))
    gain, offset = 1 / max(1 + slope, 0.5), -bias

    if not real:  # The allowance for photographs is not to be spent on renders.
        sd = np.sqrt(sd**2 - prior.inverse_range_transfer_per_m**2)
    scores = ((gain * (said + offset) - true) / sd).abs()
    needed = max(scores.quantile(0.95) / Z_95, scores.quantile(0.98) / _Z_98)
    scale = math.sqrt(belief * needed**2 + 1 - belief)
    return {
        "inverse_range_gain": gain * prior.inverse_range_gain,
        "inverse_range_offset_per_m": gain * (prior.inverse_range_offset_per_m + offset),
        "inverse_range_sd_scale": scale * prior.inverse_range_sd_scale,
        "inverse_range_transfer_per_m": (scale if real else 1) * prior.inverse_range_transfer_per_m,
    }


def _residual(label: Label, bundle: Bundle) -> Residual | None:
    score = score_label(label, bundle)
    if score.face is None or score.face.range_cm is None or score.relative_error is None:
        return None
    face = score.face.measurement
    (blind,) = measure(Picture.open(label.path), None, [face.detection], bundle)
    growth = score.face.range_cm * face.view.span / face.width_cm
    return Residual(
        subject=label.subject,
        range_cm=score.face.range_cm / (1 + score.relative_error),
        log_error=math.log1p(score.relative_error),
        mesh_weight=face.mesh_weight,
        yaw_deg=face.yaw_deg,
        face_px=face.face_px,
        width_sd=face.network_sd,
        inverse_range_per_m=blind.inverse_range_per_m / growth,
        inverse_range_sd_per_m=blind.inverse_range_sd_per_m,
        truth_sd=(label.row.number("truth_uncertainty_cm") or 0) / label.distance_cm / Z_95,
    )
