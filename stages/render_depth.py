"""Render heads and shoulders with their true depth."""

from pathlib import Path

from facialscd.pipeline.config import load_assets
from facialscd.pipeline.data.assets import fetch_folder
from facialscd.pipeline.depth_model.renders import render_depth_sets
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    settings, heads = stage.settings.render_depth, stage.settings.render
    if settings.people and heads.ict_folder:
        fetch_folder(load_assets()["ict-facekit"], Path(heads.ict_folder))
    render_depth_sets(settings, heads, stage.assets / "anny.whl", stage.data / "depth")
