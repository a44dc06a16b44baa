"""Fine-tune a finished bundle on a few measured photographs, with no renders."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from facialscd.inference.bundle import Bundle, update_card
from facialscd.inference.networks import reading
from facialscd.pipeline.crop_model import network as crop_network
from facialscd.pipeline.crop_model import training
from facialscd.pipeline.crop_model.calibration import calibrate
from facialscd.pipeline.crop_model.data import CropBatches
from facialscd.pipeline.crop_model.export.bundle import SAMPLE_CROPS, export_network
from facialscd.pipeline.crop_model.photographs import PhotographWindows, fine_tuning_record
from facialscd.pipeline.crop_model.settings import CropTrainingSettings
from facialscd.pipeline.data.batches.fitting import OnEpoch
from facialscd.pipeline.data.photo_table import labels_of
from facialscd.pipeline.data.sources import USER

_LEARNING = ("width_head", "inverse_range_head")
"""Distances say nothing of landmarks, pose, age or what is a face, so the rest stays as it is."""


class Adapter:
    """`weights_folder` holds the trainable weights of the bundle's crop network."""

    def __init__(self, weights_folder: Path, bundle: Bundle) -> None:
        self._bundle, self._windows = bundle, PhotographWindows(bundle)
        self._network = crop_network.load(weights_folder)
        for layer in self._network.layers:
            layer.trainable = layer.name in _LEARNING
        self._start = self._network.get_weights()

    def finetune(
        self,
        train: pd.DataFrame,
        validation: pd.DataFrame,
        settings: CropTrainingSettings,
        folder: Path,
        on_epoch: OnEpoch = lambda *_: None,
    ) -> Bundle:
        """A copy of the bundle in `folder`, trained on some people and calibrated on others."""
        network, windows = self._network, self._windows.of(train)
        network.set_weights(self._start)
        training.train(network, [windows], settings, on_epoch)

        card = self._bundle.card
        self._bundle.copy_to(folder)
        samples = CropBatches([windows], card.input_px, 0).faces(SAMPLE_CROPS // 2)
        precision = export_network(network, folder / reading.FILE, samples)
        data = card.data | {"fine_tuning": fine_tuning_record(train, windows, settings)}
        update_card(folder, [reading.FILE], data=data, settings=card.settings | precision)
        return calibrate(folder, labels_of(validation), USER)
