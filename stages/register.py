"""Put the complete bundle in MLflow's registry, as champion if it beats the one there."""

import json
import logging

import pandas as pd

from facialscd.inference.bundle import CARD, Bundle
from facialscd.pipeline.data.sources import STAND_IN, USER
from facialscd.pipeline.evaluation.metrics import rounded, summarise
from facialscd.pipeline.evaluation.predictions import headline, predict_faces
from facialscd.pipeline.stage import Stage, run_as_stage


def held_out(stage: Stage, bundle: Bundle) -> pd.DataFrame:
    """The predictions that decide: of all the user's people if there are folds, else validation."""
    rendered, own = map(pd.read_parquet, stage.photo_splits("validation"))
    if stage.real_source != USER:
        return predict_faces(pd.concat([rendered, own], ignore_index=True), bundle)
    folds = pd.read_parquet(stage.reports / "evaluate_folds_crop.parquet")
    return predict_faces(own, bundle) if folds.empty else folds


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import promotion, registry, tracking

    bundle, data = Bundle.load(stage.models / "complete"), stage.real_source
    with stage.tracked(stage.settings, [bundle.folder]):
        tracking.log_results(bundle.card.measured, [bundle.folder / CARD])
        tags = {"profile": stage.name, "data": data}
        entry = promotion.enter(bundle, held_out(stage, bundle), tags)
        tested = headline(pd.read_parquet(stage.reports / "evaluate/predictions.parquet"))
        sets = tested[tested["source"].isin([USER, STAND_IN])].groupby("set")
        rival = {name: summarise(predict_faces(photos, entry.rival)) for name, photos in sets}
        tracking.log_results({"champion": rival})
    record = {
        "uri": f"models:/{registry.NAME}/{entry.version}",
        "sha256": bundle.sha256,
        "decision": entry.decision,
        "champion": {"name": entry.rival_name, "measured": rounded(rival)},
    }
    (stage.models / "registered.json").write_text(json.dumps(record, indent=2) + "\n")
    logging.getLogger("facialscd").info("Registered as %s. %s", record["uri"], entry.decision)
