"""Measure PerspectiveX on the near-frontal test pictures."""

import pandas as pd

from facialscd.pipeline.evaluation.baseline import METHODS, add_perspectivex, as_predictions
from facialscd.pipeline.evaluation.metrics import summarise, write_metrics
from facialscd.pipeline.evaluation.predictions import headline
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    settings, source = stage.settings.baseline, stage.reports / "evaluate/predictions.parquet"
    with stage.tracked(settings, [source]):
        pictures = headline(pd.read_parquet(source))
        frontal = pictures[pictures["yaw_deg"].abs() <= settings.max_yaw_deg]
        table = add_perspectivex(frontal, settings.fissure_mm)
        sets = table.groupby("set", sort=False)
        metrics = {
            "perspectivex": {
                name: {way: summarise(as_predictions(own, f"{way}_cm")) for way in METHODS}
                for name, own in sets
            },
            "crop": {name: summarise(own) for name, own in sets},
        }
        write_metrics(metrics, stage.reports / "baseline.json")
        table.to_parquet(stage.reports / "baseline.parquet")
        tracking.log_results(metrics)
