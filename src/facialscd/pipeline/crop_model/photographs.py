"""Training windows cut from photographs with measured distances."""

from __future__ import annotations

import logging

import pandas as pd

from facialscd.errors import TableError
from facialscd.geometry.view import View
from facialscd.inference.batch import in_order
from facialscd.inference.bundle import Bundle
from facialscd.inference.networks.crop import crop
from facialscd.inference.scoring import score_label
from facialscd.photo.picture import Picture
from facialscd.pipeline.crop_model.data import Window
from facialscd.pipeline.data.identity import photograph_marks
from facialscd.pipeline.data.photo_table import labels_of
from facialscd.pipeline.runtime.section import Section
from facialscd.tables.labels import Label

_WINDOW_CM = 44.0
_WINDOW_PX = 176
log = logging.getLogger(__name__)


class PhotographWindows:
    """A bundle finds the faces, so they are cut as they will be in use. Each is cut once."""

    def __init__(self, finder: Bundle) -> None:
        self._finder = finder
        self._cut: dict[str, Window | None] = {}

    def of(self, photos: pd.DataFrame) -> list[Window]:
        """A window around the face in each photograph that shows one."""
        found = in_order(self._window, labels_of(photos))
        windows = [window for window in found if window is not None]
        log.info("Found the face in %d of %d photographs.", len(windows), len(photos))
        if not windows:
            raise TableError(f"No face was found in any of {len(photos)} labelled photographs.")
        return windows

    def _window(self, label: Label) -> Window | None:
        if (key := repr(label)) not in self._cut:
            self._cut[key] = _cut_window(label, self._finder)
        return self._cut[key]


def fine_tuning_record(photos: pd.DataFrame, windows: list[Window], settings: Section) -> dict:
    """What a card says of the photographs that trained its network."""
    counts = {"pictures": len(windows), "people": photos["subject"].nunique()}
    marks = {"photograph_marks": photograph_marks(photos)}
    return {"source": photos["source"].iloc[0]} | counts | marks | settings.model_dump()


def _cut_window(label: Label, bundle: Bundle) -> Window | None:
    score = score_label(label, bundle)
    if score.face is None or score.face.range_cm is None or score.camera is None:
        return None
    face = score.face.measurement
    # The estimator adds the close-focus term and the growth afterwards, so the network must not
    # learn them.
    close_focus_cm = score.camera.close_focus_cm
    share = (score.truth_cm - close_focus_cm) / ((score.face.distance_cm or 0) - close_focus_cm)
    range_cm = share * face.width_cm / face.view.span
    view = View(face.view.rotation, _WINDOW_CM / range_cm)
    pixels = crop(Picture.open(label.path), face.camera, view, _WINDOW_PX)
    return Window(pixels, _WINDOW_CM, range_cm, free_scale=face.network_factor)
