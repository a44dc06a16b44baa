"""Search Table 1's optimiser, learning rate and batch size for the crop network's fine-tuning."""

from typing import Any

from facialscd.pipeline.crop_model.settings import CropTrainingSettings
from facialscd.pipeline.stage import Stage, run_as_stage


def search(stage: Stage) -> CropTrainingSettings:
    import pandas as pd

    from facialscd.pipeline.crop_model.steps import CropWork
    from facialscd.pipeline.mlops import tuning

    settings, start = stage.settings.tune, stage.settings.finetune
    tables = stage.sides("real")

    def prepare() -> tuning.Train:
        work = CropWork(stage, stage.own_folder("studio"))
        train, checks = (work.windows(pd.read_parquet(table)) for table in tables)

        def trial(values: dict[str, Any], report: tuning.Report) -> float:
            chosen = start.model_copy(update=values)
            work.finetune(train, chosen, lambda epoch, _: report(epoch, work.width_error(checks)))
            return work.width_error(checks)

        return trial

    with stage.resumable(settings, [*tables, stage.models / "pretrained"]) as study:
        best = tuning.search(prepare, start.model_dump(), settings, study)
    return start.model_copy(update=best)


@run_as_stage
def main(stage: Stage) -> None:
    winner = search(stage) if stage.settings.tune.trials else stage.settings.finetune
    stage.tuned("crop").write_text(winner.model_dump_json(indent=2))
