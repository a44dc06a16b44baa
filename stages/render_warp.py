"""Render the 2015 paper's protocol, and the trials of correction and multi-view validation."""

from facialscd.pipeline.paper2015.studio import render_study
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    render_study(stage.settings.render_warp, stage.assets / "anny.whl", stage.data / "warp")
