"""Gather renders and labelled photographs into checked tables."""

import logging
from pathlib import Path

import pandas as pd

from facialscd.pipeline.data.checks import check_renders
from facialscd.pipeline.data.photo_table import find_label_table
from facialscd.pipeline.data.sources import RENDERED, STAND_IN, UNSEEN_LOOK, USER
from facialscd.pipeline.evaluation.labelled import checked_photos
from facialscd.pipeline.stage import Stage, run_as_stage

log = logging.getLogger("facialscd")


def shards(folder: Path) -> pd.DataFrame:
    parts = sorted(folder.glob("shard-*.parquet"))
    table = pd.concat(map(pd.read_parquet, parts), ignore_index=True)
    check_renders(table, str(folder))
    return table


@run_as_stage
def main(stage: Stage) -> None:
    renders, own = stage.renders, stage.own_folder("photographs")
    tables = {
        "real": checked_photos(find_label_table(own), USER)
        if own
        else checked_photos(renders / "standin/labels.csv", STAND_IN),
        "photos": checked_photos(renders / "photos/labels.csv", RENDERED),
        "unseen": checked_photos(renders / "unseen/labels.csv", UNSEEN_LOOK),
        "crops": shards(renders / "crops"),
        "frames": shards(stage.frames),
    }
    stage.tables.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_parquet(stage.tables / f"{name}.parquet")
        shown = STAND_IN if name == "real" and not own else name
        log.info("%s: %d pictures of %d people", shown, len(table), table["subject"].nunique())
