"""Train the depth network that correction uses, and export it."""

import json

from facialscd.correction.depth import FILE
from facialscd.pipeline.depth_model.bundle import PROVENANCE
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    settings, folder = stage.settings.train_depth, stage.models / "depth"
    folder.mkdir(parents=True, exist_ok=True)
    provenance = {"source": "rendered", "renders": stage.settings.render_depth.model_dump()}
    (folder / PROVENANCE).write_text(json.dumps(provenance | settings.model_dump(), indent=2))
    if not settings.epochs:
        return
    from facialscd.pipeline.crop_model.export import keras_model
    from facialscd.pipeline.depth_model import training
    from facialscd.pipeline.mlops import tracking

    renders, backbone = stage.data / "depth", stage.assets / "resnet18.safetensors"
    with stage.resumable(settings, [renders, backbone]) as checkpoints:
        backup = checkpoints / "backup"
        model = training.train(renders, backbone, settings, tracking.log_epoch, backup)
        keras_model.export(model, folder / FILE, "window", "maps")
