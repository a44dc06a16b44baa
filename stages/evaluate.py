"""Measure the crop model on its test sets, through the exported bundle and its detector."""

from facialscd.inference.bundle import Bundle, update_card
from facialscd.pipeline.evaluation import figures, tables
from facialscd.pipeline.evaluation.metrics import (
    UNITS,
    rounded,
    summarise,
    write_headline,
    write_metrics,
)
from facialscd.pipeline.evaluation.predictions import headline, predict_faces, read_test_sets
from facialscd.pipeline.stage import Stage, run_as_stage

PLOTTED = ("distance", "yaw", "focal_length")


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    folder, calibrated = stage.reports / "evaluate", stage.models / "calibrated"
    tests = [*stage.photo_splits("test"), stage.tables / "unseen.parquet"]
    bundle = Bundle.load(calibrated)
    with stage.tracked(stage.settings, [calibrated, *tests]):
        predictions = predict_faces(read_test_sets(tests), bundle)
        sets = headline(predictions).groupby("set", sort=False)
        metrics = {str(name): summarise(pictures) for name, pictures in sets}
        groups = tables.by_group(predictions)

        write_metrics(metrics, stage.reports / "evaluate.json")
        write_headline(metrics, stage.reports / "metrics-crop.json")
        folder.mkdir(parents=True, exist_ok=True)
        predictions.to_parquet(folder / "predictions.parquet")
        groups.to_csv(folder / "groups.csv", index=False, float_format="%.4g")
        for factor in PLOTTED:
            rows = groups[groups["factor"] == factor]
            rows = rows.assign(group=rows["set"] + ": " + rows["group"].astype(str))
            rows.to_csv(folder / f"by_{factor}.csv", index=False, float_format="%.4g")
        figures.error_by_factor(groups, PLOTTED, folder / "errors.png")
        tracking.log_results(metrics, [folder / "groups.csv", folder / "errors.png"])

    final = bundle.copy_to(stage.models / "crop")
    update_card(final, measured=bundle.card.measured | rounded(metrics) | {"units": UNITS})
