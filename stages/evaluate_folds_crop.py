"""Cross-validate the crop model's fine-tuning by person, if asked to or if the people are few."""

import pandas as pd

from facialscd.pipeline.data.sources import USER
from facialscd.pipeline.stage import Stage, run_as_stage


def cross_validate(stage: Stage, photos: pd.DataFrame, folds: int) -> pd.DataFrame:
    from facialscd.pipeline.crop_model.steps import CropWork
    from facialscd.pipeline.evaluation.folds import held_out_predictions
    from facialscd.pipeline.evaluation.metrics import summarise
    from facialscd.pipeline.mlops import tracking

    settings, inputs = stage.settings.evaluate_folds, [stage.tables / "real.parquet"]
    with stage.tracked(settings, inputs):
        fit = tracking.in_child_runs("fold", CropWork(stage, stage.own_folder("studio")).bundle)
        predictions = held_out_predictions(photos, folds, fit)
        tracking.log_results(summarise(predictions))
    return predictions


@run_as_stage
def main(stage: Stage) -> None:
    photos = pd.read_parquet(stage.tables / "real.parquet")
    own_people = photos.loc[photos["source"] == USER, "subject"].nunique()
    folds = stage.settings.evaluate_folds.crop_folds(own_people)
    predictions = cross_validate(stage, photos, folds) if folds else pd.DataFrame()
    stage.reports.mkdir(parents=True, exist_ok=True)
    predictions.to_parquet(stage.reports / "evaluate_folds_crop.parquet")
