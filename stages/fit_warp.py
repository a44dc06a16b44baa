"""Add the depth network and the 2015 paper's warp to a copy of the crop bundle, and try them."""

from facialscd.inference.bundle import Bundle
from facialscd.pipeline.depth_model.bundle import add_depth_network
from facialscd.pipeline.evaluation.metrics import write_metrics
from facialscd.pipeline.paper2015.experiments import complete_bundle
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    crop, depth, renders = stage.models / "crop", stage.models / "depth", stage.data / "warp"
    settings, reports = stage.settings.fit_warp, stage.reports / "warp"
    own, complete = stage.own_folder("dolly"), Bundle.load(crop).copy_to(stage.models / "complete")
    add_depth_network(complete, depth)
    with stage.tracked(settings, [crop, depth, renders]):
        metrics = complete_bundle(complete, renders, own and own / "labels.csv", settings, reports)
        write_metrics(metrics, stage.reports / "warp.json")
        tracking.log_results(metrics, sorted(reports.iterdir()))
