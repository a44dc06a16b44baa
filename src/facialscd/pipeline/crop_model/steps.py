"""What the crop model's stages share: from labelled photographs to a calibrated bundle."""

from __future__ import annotations

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd

from facialscd.geometry.view import View
from facialscd.inference.bundle import Bundle
from facialscd.pipeline.crop_model import calibration, training
from facialscd.pipeline.crop_model import network as crop_network
from facialscd.pipeline.crop_model.acceptance.examples import Portrait
from facialscd.pipeline.crop_model.acceptance.fitting import fit_acceptance
from facialscd.pipeline.crop_model.data import (
    CROP_WIDTH_CM,
    CropBatches,
    RenderedWindows,
    Window,
    cut,
)
from facialscd.pipeline.crop_model.export import bundle as export
from facialscd.pipeline.crop_model.photographs import PhotographWindows, fine_tuning_record
from facialscd.pipeline.crop_model.settings import CropPretrainingSettings, CropTrainingSettings
from facialscd.pipeline.crop_model.studio import folder as studio
from facialscd.pipeline.data.batches.fitting import OnEpoch
from facialscd.pipeline.data.photo_table import labels_of
from facialscd.pipeline.data.sources import USER
from facialscd.pipeline.mlops import tracking
from facialscd.pipeline.runtime.folders import Folders
from facialscd.pipeline.synthesis import makehuman
from facialscd.pipeline.synthesis.template import Template

_RENDERS_PER_STUDIO_VIEW = 3
_MOST_PORTRAITS = 150
"""For the rule that accepts a face. A small run takes fewer."""


class CropWork:
    """Fine-tuning, always from the pretrained weights, and what follows it."""

    def __init__(self, folders: Folders, studio_folder: Path | None = None) -> None:
        self._folders = folders
        self._network = crop_network.load(folders.models / "pretrained")
        self._pretrained = self._network.get_weights()
        self._replay = pd.read_parquet(folders.splits / "crops-train.parquet")
        self._renders = RenderedWindows(self._replay, folders.renders / "crops")
        self._scratch = tempfile.TemporaryDirectory()
        self._finder = export.export_bundle(self._network, Path(self._scratch.name), folders.assets)
        self.windows = PhotographWindows(self._finder).of
        self._views = studio.read_views(studio_folder) if studio_folder else None

    def finetune(
        self, windows: list[Window], settings: CropTrainingSettings, on_epoch: OnEpoch
    ) -> keras.Model:
        """Half of each batch or more stays renders, to keep the landmarks."""
        self._network.set_weights(self._pretrained)
        sources = [windows, self._renders]
        if self._views is not None:
            sources += [self._studio_windows, *[self._renders] * _RENDERS_PER_STUDIO_VIEW]
        training.train(self._network, sources, settings, on_epoch)
        return self._network

    def width_error(self, windows: list[Window]) -> float:
        """The network's mean absolute error of the log width, as it stands."""
        size_px = self._network.input_shape[1]
        crops = [
            cut(one, View(np.eye(3), CROP_WIDTH_CM / one.range_cm), size_px) for one in windows
        ]
        said = self._network.predict(np.array(crops, np.float32), verbose=0)["log_width"][:, 0]
        return float(np.abs(said - np.log([CROP_WIDTH_CM / w.free_scale for w in windows])).mean())

    def bundle(self, train: pd.DataFrame, validation: pd.DataFrame, folder: Path) -> Bundle:
        """Fine-tune with the tuned values, export, and calibrate.

        Renders calibrate first, with the stand-in. The user's own photographs then refine that.
        """
        folders, source, windows = self._folders, train["source"].iloc[0], self.windows(train)
        settings = CropTrainingSettings.model_validate_json(folders.tuned("crop").read_text())
        network = self.finetune(windows, settings, tracking.log_epoch)
        batches = CropBatches([self._renders, windows], network.input_shape[1], 0)
        samples = batches.faces(min(export.SAMPLE_CROPS, len(self._replay)))
        data = self._earlier_data() | {"fine_tuning": fine_tuning_record(train, windows, settings)}
        export.export_bundle(network, folder, folders.assets, samples, data, tracking.commit())

        rendered = pd.read_parquet(folders.splits / "photos-validation.parquet")
        if source == USER:
            calibration.calibrate(folder, labels_of(rendered), "rendered")
        else:
            validation = pd.concat([rendered, validation])
        calibration.calibrate(folder, labels_of(validation), source)
        labels = labels_of(validation)[: min(len(self._replay) // 50 + 5, _MOST_PORTRAITS)]
        fit_acceptance(folder, [Portrait(one.path, one.subject, one.eye_px) for one in labels])
        return Bundle.load(folder)

    def save_weights(self, folder: Path) -> None:
        """Keep the network as it was last fine-tuned, for others to adapt."""
        crop_network.save(self._network, folder, "float16")

    @cached_property
    def _studio_windows(self) -> list[Window]:
        template = Template.cut_from(makehuman.read(self._folders.assets / "anny.whl"))
        return studio.studio_windows(self._views, self._finder, template)

    def _earlier_data(self) -> dict[str, Any]:
        """What the card says of all that trained the network, but for the measured photographs."""
        saved = self._folders.models / "pretrained" / training.SETTINGS
        settings = CropPretrainingSettings.model_validate_json(saved.read_text())
        heads = self._replay["subject"].drop_duplicates().str.rpartition("-")[0].value_counts()
        renders = {"source": "rendered", "pictures": len(self._replay), "people": heads.to_dict()}
        data = {"profile": self._folders.name, "pretraining": renders | settings.model_dump()}
        if (views := self._views) is not None:
            data["studio_views"] = {"pictures": len(views), "people": views["subject"].nunique()}
        return data
