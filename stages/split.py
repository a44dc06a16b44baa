"""Put every picture on the train, validation or test side."""

import logging

import pandas as pd

from facialscd.pipeline.data import partition
from facialscd.pipeline.data.sides import update_sides
from facialscd.pipeline.data.sources import USER
from facialscd.pipeline.data.splits import builtin_side
from facialscd.pipeline.runtime.folders import SIDES
from facialscd.pipeline.stage import Stage, run_as_stage

log = logging.getLogger("facialscd")
SIDES_NEEDED = {
    "real": ["train", "validation", "test"],
    "crops": ["train", "validation"],
    "frames": ["train", "validation"],
    "photos": ["validation", "test"],
}


@run_as_stage
def main(stage: Stage) -> None:
    tables = {name: pd.read_parquet(stage.tables / f"{name}.parquet") for name in SIDES_NEEDED}
    own = {
        "real": tables["real"][tables["real"]["source"] == USER],
        "frames": tables["frames"][tables["frames"]["scanned"]],
    }
    files = pd.concat([rows[["subject", "sha256"]] for rows in own.values()], ignore_index=True)
    stored, splits = update_sides(SIDES, files), {}
    for name, needed in SIDES_NEEDED.items():
        table = tables[name]
        sides = {person: builtin_side(person) for person in table["subject"].unique()} | stored
        if name == "real" and stage.settings.split.method == "paper":
            splits[name] = partition.as_in_paper(table, sides)
        else:
            splits[name] = partition.by_person(table, sides)
        remedy = (
            f"Add people (at least three), or move one in {SIDES}."
            if len(own.get(name, ()))
            else "Render more people."
        )
        partition.require_sides(splits[name], needed, f"the {name} table", remedy)
    by_person = [split for split in splits.values() if not split["seen"].any()]
    partition.check_leaks(pd.concat(split[["subject", "side"]] for split in by_person), ["subject"])

    stage.splits.mkdir(parents=True, exist_ok=True)
    named = pd.DataFrame(sorted(stored.items()), columns=["subject", "side"])
    named.to_csv(stage.data / "people.csv", index=False)  # For reading only: DVC has no copy.
    for name, split in splits.items():
        for side in SIDES_NEEDED[name]:
            rows = split[split["side"] == side].reset_index(drop=True)
            rows.to_parquet(stage.splits / f"{name}-{side}.parquet")
            shown = split["source"].iloc[0] if name == "real" else name
            people = rows["subject"].nunique()
            log.info("%s, %s: %d pictures of %d people", shown, side, len(rows), people)
