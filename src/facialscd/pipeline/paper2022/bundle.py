"""A `paper` bundle: its networks, their intervals, and a crop model to locate the face."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from facialscd.geometry.normal import Z_95
from facialscd.inference.bundle import Bundle, update_card, write_card
from facialscd.pipeline.data.sources import USER
from facialscd.pipeline.evaluation.predictions import predict_frames
from facialscd.pipeline.paper2022 import export
from facialscd.pipeline.paper2022.fitting.settings import PaperNetworkSettings
from facialscd.pipeline.paper2022.fitting.weights import Weights

TRANSFER_SD = 0.23
"""For a network that saw no real photograph: the spread behind a mean error of 18.7%, which a
re-test of FacialSCDnet found on photographs unlike its own (Salinas López 2024)."""
_PRIOR_PEOPLE = 5
"""Until this many real people validate a network, at least half of that allowance stays."""
_UNMEASURED_SD = 1.0


def export_bundle(
    folder: Path,
    locator: Bundle,
    imagenet: Weights,
    heads: Mapping[int, Weights],
    settings: PaperNetworkSettings,
    photos: pd.DataFrame,
    commit: str | None,
) -> Bundle:
    """`photos` holds the `served` train and validation pictures; the latter set the intervals."""
    locator.copy_to(folder)
    files = export.export_networks(imagenet, heads, settings.frozen_blocks, folder)
    train, validation = (photos[photos["side"] == side] for side in ("train", "validation"))
    counts = {focal: int((train["network_35mm"] == focal).sum()) for focal in heads}
    trained = {
        f"paper_{focal}mm": f"renders, then {count} {train['source'].iloc[0]} photographs"
        if count
        else "renders alone"
        for focal, count in counts.items()
    }
    card = dataclasses.replace(
        locator.card,
        kind="paper",
        commit=commit,
        data=locator.card.data | trained,
        measured={},
        licences=locator.card.licences | {"paper": export.LICENCE},
        settings=locator.card.settings
        | {"paper_px": settings.input_px, "paper_log_sd": dict.fromkeys(heads, _UNMEASURED_SD)},
    )
    bundle = write_card(folder, card, files)
    if validation.empty:
        return bundle
    answers = predict_frames(validation, bundle)
    errors = np.log(answers["estimate_cm"] / answers["distance_cm"]).abs()
    measured_sd = np.quantile(errors, 0.95, method="higher") / Z_95
    real = validation.loc[validation["source"] == USER]
    log_sds = {}
    for focal, count in counts.items():
        people = real.loc[real["network_35mm"] == focal, "subject"].nunique() if count else 0
        allowance = TRANSFER_SD * _PRIOR_PEOPLE / (_PRIOR_PEOPLE + people)
        log_sds[focal] = round(math.hypot(measured_sd, allowance), 4)
    return update_card(folder, settings=card.settings | {"paper_log_sd": log_sds})
