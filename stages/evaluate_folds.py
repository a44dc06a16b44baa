"""Cross-validate the paper's model by person, if asked to, and pool the folds of both models."""

import pandas as pd

from facialscd.pipeline.evaluation.metrics import summarise, write_metrics
from facialscd.pipeline.evaluation.predictions import headline
from facialscd.pipeline.stage import Stage, run_as_stage


def cross_validate(stage: Stage) -> pd.DataFrame:
    from facialscd.pipeline.data.partition import folds_by_person
    from facialscd.pipeline.mlops import tracking
    from facialscd.pipeline.paper2022.finetuning import PaperWork

    settings, table = stage.settings, stage.tables / "real.parquet"
    work = PaperWork(stage, settings.paper)
    with stage.tracked(settings.evaluate_folds, [table]):
        test = tracking.in_child_runs("fold", work.trained_and_tested)
        folds = folds_by_person(pd.read_parquet(table), settings.evaluate_folds.folds)
        tests = [test(settings.finetune_paper, *sides) for sides in folds]
        predictions = pd.concat(tests, ignore_index=True)
        tracking.log_results(summarise(headline(predictions)))
    return predictions


@run_as_stage
def main(stage: Stage) -> None:
    predictions = {"crop": pd.read_parquet(stage.reports / "evaluate_folds_crop.parquet")}
    if stage.settings.evaluate_folds.folds:
        predictions["paper"] = cross_validate(stage)
    metrics = {
        model: {"data": stage.real_source} | summarise(headline(tests))
        for model, tests in predictions.items()
        if len(tests)
    }
    write_metrics(metrics, stage.reports / "evaluate_folds.json")
