"""Table 4: the error of each network when fine-tuned on part of the photographs."""

import logging
import math

import numpy as np
import pandas as pd

from facialscd.pipeline.evaluation.predictions import headline
from facialscd.pipeline.evaluation.tables import with_overall_change
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    import mlflow

    from facialscd.pipeline.data.batches import fitting
    from facialscd.pipeline.mlops import tracking
    from facialscd.pipeline.paper2022.finetuning import PaperWork

    logging.getLogger(fitting.__name__).setLevel(logging.WARNING)  # Sixteen fits.
    work, settings = PaperWork(stage, stage.settings.paper), stage.settings.ablation
    paths, data = stage.sides("real", "train", "validation", "test"), stage.real_source
    tables, mae_cm = [pd.read_parquet(path) for path in paths], {}
    tables[2] = headline(tables[2])
    with stage.tracked(settings, paths):
        for focal in stage.settings.paper.focals_35mm:
            train, validation, test = (work.photographs(t, focal, t is tables[0]) for t in tables)
            row = mae_cm[f"f{focal}"] = dict.fromkeys(
                (f"{n}%" for n in settings.percents), math.nan
            )
            for percent in settings.percents if len(train) and len(test) else ():
                share = train[: math.ceil(len(train) * percent / 100)]
                work.finetune(stage.settings.finetune_paper, focal, share, validation)
                row[f"{percent}%"] = np.abs(work.predict_cm(test) - test.targets[:, 0]).mean()
        table = with_overall_change(pd.DataFrame(mae_cm).T).rename_axis(f"MAE (cm), {data}")
        tracking.log_results(
            {"mae_cm": {f: {n.strip("%"): e for n, e in row.items()} for f, row in mae_cm.items()}}
        )
        mlflow.log_table(table.reset_index(), "table-4.json")
    logging.getLogger("facialscd").info("%s", table.round(1).to_string())
    stage.reports.mkdir(parents=True, exist_ok=True)
    table.to_csv(stage.reports / "ablation.csv", float_format="%.2f")
