"""Put every picture on the train, validation or test side."""

import logging

import pandas as pd

from facialscd.datasets import partition
from facialscd.datasets.photo_table import USER
from facialscd.datasets.splits import SHARES, builtin_side
from facialscd.pipeline.profile import SIDES, Profile

log = logging.getLogger("facialscd")
SIDES_NEEDED = {
    "crops": ["train", "validation"],
    "photos": ["validation", "test"],
    "real": list(SHARES),
}


def main(profile: Profile) -> None:
    stored = partition.read_sides(SIDES)
    splits = {}
    for name, needed in SIDES_NEEDED.items():
        table = pd.read_parquet(profile.tables / f"{name}.parquet")
        people = table["subject"].unique()
        if name == "real" and table["source"].iloc[0] == USER:
            sides = stored = partition.assign_people(people, stored)
            remedy = f"Add people (three are the fewest), or move one in {SIDES}."
        else:
            sides = {person: builtin_side(person) for person in people}
            remedy = "Render more people."
        if name == "real" and profile.settings.split.method == "paper":
            splits[name] = partition.as_in_paper(table, sides)
        else:
            splits[name] = partition.by_person(table, sides)
        partition.require_sides(splits[name], needed, f"the {name} table", remedy)
    partition.check_leaks(pd.concat([splits["crops"], splits["photos"]]), ["subject"])

    partition.write_sides(SIDES, stored)
    profile.splits.mkdir(parents=True, exist_ok=True)
    for name, split in splits.items():
        for side in SIDES_NEEDED[name]:
            rows = split[split["side"] == side].reset_index(drop=True)
            rows.to_parquet(profile.splits / f"{name}-{side}.parquet")
            log.info(
                "%s, %s: %d pictures of %d people", name, side, len(rows), rows["subject"].nunique()
            )


if __name__ == "__main__":
    main(Profile.from_command_line())
