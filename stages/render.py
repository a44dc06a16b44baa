"""Render the training windows and the whole photographs."""

from pathlib import Path

from facialscd.pipeline.config import load_assets
from facialscd.pipeline.data.assets import fetch_folder
from facialscd.pipeline.stage import Stage, run_as_stage
from facialscd.pipeline.synthesis.sets import render_sets


@run_as_stage
def main(stage: Stage) -> None:
    settings = stage.settings.render
    if settings.ict_folder:
        fetch_folder(load_assets()["ict-facekit"], Path(settings.ict_folder))
    scratch = stage.checkpoints("render")
    render_sets(settings, stage.assets / "anny.whl", scratch, stage.renders)
