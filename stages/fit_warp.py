"""Fit the 2015 paper's warp into a copy of the crop bundle, and run the paper's experiments."""

import shutil
from pathlib import Path

from facialscd.evaluation.metrics import write_metrics
from facialscd.pipeline.profile import Profile
from facialscd.study.experiments import complete_bundle

OWN_TABLE = Path("data/dolly/labels.csv")


def main(profile: Profile) -> None:
    from facialscd.training import tracking

    crop, complete = profile.models / "crop", profile.models / "complete"
    renders, reports, settings = (
        profile.data / "warp",
        profile.reports / "warp",
        profile.settings.fit_warp,
    )
    shutil.copytree(crop, complete, copy_function=shutil.copyfile, dirs_exist_ok=True)
    with tracking.tracked(profile.name, "fit_warp", settings, [crop, renders]):
        metrics = complete_bundle(complete, renders, OWN_TABLE, settings, reports)
        write_metrics(metrics, profile.reports / "warp.json")
        tracking.log_results(metrics, sorted(reports.iterdir()))


if __name__ == "__main__":
    main(Profile.from_command_line())
