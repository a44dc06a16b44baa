"""What an exported bundle makes of labelled photographs."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from facialscd.geometry.normal import Z_95
from facialscd.inference import perspectivex
from facialscd.inference.batch import in_order
from facialscd.inference.bundle import Bundle
from facialscd.inference.networks import whole_frame
from facialscd.inference.scoring import Score, score_labels
from facialscd.photo.focal import find_camera
from facialscd.photo.picture import Picture
from facialscd.pipeline.data.photo_table import labels_of
from facialscd.pipeline.data.sources import USER
from facialscd.tables.labels import Label

HEADLINE_CM = (50, 600)
_ANSWERS = ["estimate_cm", "near_cm", "far_cm", "fissure_px"]
_FOUND = [*_ANSWERS, "yaw_deg", "face_px", "slant"]


def read_test_sets(tables: Iterable[Path]) -> pd.DataFrame:
    """Photo tables as one. `set` names the source, and sets apart people seen in training."""
    photos = pd.concat([pd.read_parquet(table) for table in tables], ignore_index=True)
    seen = photos.get("seen", pd.Series(False, photos.index)).eq(True)
    return photos.assign(set=photos["source"].mask(seen, photos["source"] + "-seen-people"))


def headline(predictions: pd.DataFrame) -> pd.DataFrame:
    """Renders over the paper's 0.5 to 6 m, and all of the user's photographs."""
    within = predictions["distance_cm"].between(*HEADLINE_CM)
    return predictions[within | (predictions["source"] == USER)]


def predict_faces(photos: pd.DataFrame, bundle: Bundle) -> pd.DataFrame:
    """The table with the answers of `facialscd estimate`, detector included.

    Where a picture has no exact yaw, face size or range, those found take their place.
    """
    photos = photos.drop(columns=_ANSWERS, errors="ignore")  # Another bundle's.
    scores = _progress(score_labels(labels_of(photos), bundle), len(photos))
    found = pd.DataFrame(map(_findings, scores), photos.index, _FOUND, float)
    found["range_cm"] = found.pop("slant") * photos["distance_cm"]
    return photos.assign(
        **{
            name: photos[name].fillna(found[name]) if name in photos else found[name]
            for name in found
        }
    )


def predict_frames(photos: pd.DataFrame, bundle: Bundle) -> pd.DataFrame:
    """Photographs that a `paper` bundle serves, with its answers. It needs no face to be found."""

    def answer(label: Label) -> tuple[float, float, float]:
        picture = Picture.open(label.path)
        camera = find_camera(picture, label.camera).camera
        assert camera is not None  # `assemble` checked it.
        frame = whole_frame.distance(picture, camera, bundle)
        factor = math.exp(Z_95 * frame.log_sd)
        return frame.distance_cm, frame.distance_cm / factor, frame.distance_cm * factor

    answers = _progress(in_order(answer, labels_of(photos)), len(photos))
    return photos.join(pd.DataFrame(list(answers), photos.index, _FOUND[:3], float))


def _progress(items: Iterable[Any], total: int) -> Iterable[Any]:
    return tqdm(items, "Measuring", total, leave=False, unit=" pictures", disable=None)


def _findings(score: Score) -> list[float]:
    face = score.face
    if face is None or face.distance_cm is None or face.range_cm is None:
        return [math.nan] * len(_FOUND)
    near_cm, far_cm = face.interval_cm
    corners_px = perspectivex.nearer_eye_corners_px(face.landmarks_px, face.yaw_deg)
    return [
        face.distance_cm,
        near_cm,
        far_cm or math.inf,
        perspectivex.fissure_px(corners_px),
        face.yaw_deg,
        face.face_px,
        face.range_cm / face.distance_cm,
    ]
