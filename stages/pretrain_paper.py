"""Train the paper's network for one focal length, given after the profile, on rendered frames."""

from facialscd.pipeline.paper2022.fitting import weights
from facialscd.pipeline.paper2022.fitting.settings import Hyperparameters
from facialscd.pipeline.stage import Stage, run_as_stage


def pretrain(stage: Stage) -> weights.Weights:
    from facialscd.pipeline.mlops import tracking
    from facialscd.pipeline.paper2022.fitting.frames import Frames
    from facialscd.pipeline.paper2022.fitting.network import PaperNetwork
    from facialscd.pipeline.paper2022.fitting.training import Trainer

    settings, network = stage.settings.pretrain_paper, stage.settings.paper
    trainer = Trainer(PaperNetwork(network, stage.vgg16))
    hyper = Hyperparameters.read(stage.tuned("paper"))
    with stage.resumable(settings, [*stage.frame_inputs, stage.tuned("paper")]) as checkpoints:
        tracking.log_settings(network, hyper)
        only = None if settings.shared else stage.focal_35mm
        train, validation = (
            trainer.examples(Frames.rendered(stage, side, only), side == "train")
            for side in ("train", "validation")
        )
        start, on_epoch = trainer.untrained, tracking.log_epoch
        return trainer.fit(start, train, validation, hyper, settings.epochs, on_epoch, checkpoints)


@run_as_stage
def main(stage: Stage) -> None:
    first = stage.focal_35mm == stage.settings.paper.focals_35mm[0]
    # A shared pretraining is the first stage's work, and the others store no weights.
    own = first or not stage.settings.pretrain_paper.shared
    head = pretrain(stage) if own else {}
    weights.save(head, stage.models / "paper-pretrained", stage.focal_35mm)
