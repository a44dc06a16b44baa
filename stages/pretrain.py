"""Train the crop network on renders, from ImageNet's weights."""

import pandas as pd

from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.crop_model import network, training
    from facialscd.pipeline.crop_model.data import RenderedWindows
    from facialscd.pipeline.mlops import tracking

    settings, folder = stage.settings.pretrain, stage.models / "pretrained"
    tables = stage.sides("crops")
    crops, backbone = stage.renders / "crops", stage.assets / "resnet18.safetensors"
    with stage.resumable(settings, [*tables, crops, backbone]) as checkpoints:
        train, validation = (RenderedWindows(pd.read_parquet(table), crops) for table in tables)
        model = training.pretrain(
            train, validation, backbone, settings, tracking.log_epoch, checkpoints / "backup"
        )
        network.save(model, folder)
        (folder / training.SETTINGS).write_text(settings.model_dump_json(indent=2))
