"""Export the paper's networks as a bundle, and measure that on the test pictures."""

from facialscd.inference.bundle import Bundle, update_card
from facialscd.pipeline.evaluation.metrics import UNITS, rounded, write_headline, write_metrics
from facialscd.pipeline.evaluation.predictions import headline, predict_frames, read_test_sets
from facialscd.pipeline.evaluation.tables import by_network
from facialscd.pipeline.paper2022 import bundle as paper_bundle
from facialscd.pipeline.paper2022.fitting import weights
from facialscd.pipeline.paper2022.photographs import served
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    settings, tests = stage.settings.paper, stage.photo_splits("test")
    finetuned, folder = stage.models / "paper-finetuned", stage.models / "paper"
    learnt = read_test_sets(stage.sides("real"))
    with stage.tracked(settings, [finetuned, *tests]):
        bundle = paper_bundle.export_bundle(
            folder,
            Bundle.load(stage.models / "calibrated"),
            weights.imagenet(stage.vgg16),
            {focal: weights.load(finetuned, focal) for focal in settings.focals_35mm},
            settings,
            served(learnt, settings.focals_35mm),
            tracking.commit(),
        )
        predictions = predict_frames(
            served(headline(read_test_sets(tests)), settings.focals_35mm), bundle
        )
        predictions["median_cm"] = headline(learnt)["distance_cm"].median()
        metrics = {
            str(name): by_network(own) for name, own in predictions.groupby("set", sort=False)
        }
        write_metrics(metrics, stage.reports / "evaluate_paper.json")
        predictions.to_parquet(stage.reports / "evaluate_paper.parquet")
        totals = {name: networks["Total"] for name, networks in metrics.items()}
        write_headline(totals, stage.reports / "metrics-paper.json")
        update_card(folder, measured=rounded(totals) | {"units": UNITS})
        tracking.log_results(metrics)
