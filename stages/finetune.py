"""Fine-tune the crop network on the user's photographs or the stand-in; export and calibrate it."""

import dataclasses

import pandas as pd

from facialscd.pipeline.crop_model.settings import CropTrainingSettings
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.crop_model.steps import CropWork
    from facialscd.pipeline.mlops import tracking

    settings = CropTrainingSettings.model_validate_json(stage.tuned("crop").read_text())
    tables = stage.sides("real")
    inputs = [*tables, stage.models / "pretrained"]
    with stage.tracked(settings, inputs):
        train, validation = map(pd.read_parquet, tables)
        work = CropWork(stage, stage.own_folder("studio"))
        bundle = work.bundle(train, validation, stage.models / "calibrated")
        work.save_weights(stage.models / "finetuned")
        tracking.log_results({"calibration": dataclasses.asdict(bundle.card.calibration)})
