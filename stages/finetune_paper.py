"""Fine-tune the paper's network for one focal length, given after the profile."""

import logging

import pandas as pd

from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking
    from facialscd.pipeline.paper2022.finetuning import PaperWork
    from facialscd.pipeline.paper2022.fitting import weights as paper_weights

    work, settings = PaperWork(stage, stage.settings.paper), stage.settings.finetune_paper
    tables, focal_35mm = stage.sides("real"), stage.focal_35mm
    with stage.tracked(settings, tables):
        tracking.log_settings(stage.settings.paper, work.tuned)
        train = work.photographs(pd.read_parquet(tables[0]), focal_35mm, augmented=True)
        validation = work.photographs(pd.read_parquet(tables[1]), focal_35mm)
        if not len(train):
            note = "No training photograph is near %d mm: that network stays as pretrained."
            logging.getLogger("facialscd").warning(note, focal_35mm)
        weights = work.finetune(settings, focal_35mm, train, validation, tracking.log_epoch)
    paper_weights.save(weights, stage.models / "paper-finetuned", focal_35mm)
