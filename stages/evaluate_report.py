"""Set the paper's model, the crop model and PerspectiveX side by side on one page."""

import pandas as pd

from facialscd.pipeline.paper2022.report import write_report
from facialscd.pipeline.stage import Stage, run_as_stage

PUBLISHED_PX = 224
REDUCED = (
    "The paper model was trained at a reduced size, so its tables only prove the wiring. They say "
    "nothing about how good the published method is."
)


def budgets(stage: Stage) -> dict[str, str]:
    def pictures(name: str) -> int:
        return len(pd.read_parquet(stage.splits / f"{name}-train.parquet", columns=["subject"]))

    settings = stage.settings
    crop, paper = settings.pretrain, settings.paper
    then = f"then fine-tuned on {pictures('real')} {stage.real_source} photographs"
    return {
        "crop": f"{crop.epochs * crop.steps_per_epoch} steps of {crop.batch_size} crops at "
        f"{crop.crop_px} px, from {pictures('crops')} renders; {then}.",
        "paper": f"at most {settings.pretrain_paper.epochs} epochs of {pictures('frames')} "
        f"renders at {paper.input_px} px, with {paper.frozen_blocks} of 5 blocks frozen; {then}, "
        "divided among its networks.",
        "PerspectiveX": f"no training; an eye fissure of {settings.baseline.fissure_mm:g} mm, "
        f"within {settings.baseline.max_yaw_deg:g}° of frontal.",
    }


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    reports, paper = stage.reports, stage.settings.paper
    sources = {
        "crop": reports / "evaluate/predictions.parquet",
        "paper": reports / "evaluate_paper.parquet",
        "perspectivex": reports / "baseline.parquet",
    }
    reduced = paper.input_px < PUBLISHED_PX or paper.frozen_blocks > 0
    with stage.tracked(None, sources.values()):
        write_report(
            reports / "report",
            {name: pd.read_parquet(path) for name, path in sources.items()},
            pd.read_csv(reports / "ablation.csv", index_col=0).rename_axis(None),
            budgets(stage),
            REDUCED if reduced else None,
        )
        tracking.log_results({}, sorted((reports / "report").iterdir()))
