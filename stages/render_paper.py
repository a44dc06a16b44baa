"""Render the paper's protocol: whole frames of built-in heads and of the user's scans."""

import shutil

from facialscd.errors import InputError
from facialscd.pipeline.paper2022.protocol.shots import Studio
from facialscd.pipeline.stage import Stage, run_as_stage
from facialscd.pipeline.synthesis.people import Population
from facialscd.pipeline.synthesis.scans.survey import survey


@run_as_stage
def main(stage: Stage) -> None:
    settings, network = stage.settings.render_paper, stage.settings.paper
    wheel, shape = stage.assets / "anny.whl", (network.focals_35mm, network.input_px)
    folder, scratch = stage.own_folder("scans"), stage.checkpoints("render_paper")
    population = Population(wheel)
    sheet = stage.reports / "scans.png"
    scans = survey(folder, settings.scan_unit, population, sheet) if folder else []
    Studio(settings, *shape, scratch).render_all(population, scans)
    if not any(scratch.iterdir()):
        raise InputError("Nobody to render: raise render_paper.people, or set own_data.scans.")
    shutil.rmtree(stage.frames, ignore_errors=True)
    scratch.rename(stage.frames)
