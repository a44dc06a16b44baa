"""Search Table 1 for the values with which the paper's network trains best."""

from typing import Any

from facialscd.pipeline.paper2022.fitting.settings import Hyperparameters
from facialscd.pipeline.stage import Stage, run_as_stage


def search(stage: Stage) -> Hyperparameters:
    from facialscd.pipeline.mlops import tuning
    from facialscd.pipeline.paper2022.fitting.frames import Frames
    from facialscd.pipeline.paper2022.fitting.network import PaperNetwork
    from facialscd.pipeline.paper2022.fitting.training import Trainer

    settings = stage.settings.tune_paper

    def prepare() -> tuning.Train:
        trainer = Trainer(PaperNetwork(stage.settings.paper, stage.vgg16))
        sides = [
            trainer.examples(Frames.rendered(stage, side, most=settings.frames), side == "train")
            for side in ("train", "validation")
        ]

        def trial(values: dict[str, Any], report: tuning.Report) -> float:
            losses = []

            def on_epoch(epoch: int, metrics: Any) -> None:
                losses.append(metrics["validation_loss"])
                report(epoch, losses[-1])

            start, hyper = trainer.untrained, Hyperparameters(**values)
            trainer.fit(start, sides[0], sides[1], hyper, settings.epochs, on_epoch)
            return min(losses)

        return trial

    with stage.resumable(settings, stage.frame_inputs) as study:
        best = tuning.search(prepare, settings.start.model_dump(), settings, study)
    return Hyperparameters(**best)


@run_as_stage
def main(stage: Stage) -> None:
    settings = stage.settings.tune_paper
    winner = search(stage) if settings.trials else settings.start
    stage.models.mkdir(parents=True, exist_ok=True)
    stage.tuned("paper").write_text(winner.model_dump_json(indent=2))
