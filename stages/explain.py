"""Figure 7: what the paper's networks look at in some test pictures."""

import pandas as pd

from facialscd.errors import TableError
from facialscd.pipeline.data.photo_table import labels_of
from facialscd.pipeline.data.sources import USER
from facialscd.pipeline.evaluation.figures import attribution_sheet
from facialscd.pipeline.evaluation.predictions import headline
from facialscd.pipeline.paper2022.attribution import attribute
from facialscd.pipeline.paper2022.fitting import weights
from facialscd.pipeline.paper2022.photographs import frame_of, served
from facialscd.pipeline.stage import Stage, run_as_stage


@run_as_stage
def main(stage: Stage) -> None:
    from facialscd.pipeline.mlops import tracking

    settings, network = stage.settings.explain, stage.settings.paper
    finetuned, figure = stage.models / "paper-finetuned", stage.reports / "explain/figure-7.png"
    # The user's photographs if a network serves any, or else renders.
    tests = [
        served(headline(pd.read_parquet(path)), network.focals_35mm)
        for path in stage.photo_splits("test")
    ]
    photos = tests[1] if len(tests[1]) else tests[0]
    if photos.empty:
        raise TableError("No test picture is within 15% of a network's focal length.")
    photos = photos.sort_values("distance_cm")
    turn = photos.groupby("network_35mm").cumcount()
    chosen = photos.loc[turn.sort_values(kind="stable").index[: settings.pictures]]
    imagenet, source, rows = weights.imagenet(stage.vgg16), photos["source"].iloc[0], []
    with stage.tracked(settings, [finetuned]):
        for label, photo in zip(labels_of(chosen), chosen.itertuples(), strict=True):
            focal = photo.network_35mm
            frame = frame_of(label, focal, network.input_px)
            output, maps = attribute(imagenet | weights.load(finetuned, focal), frame)
            estimate_cm = output * weights.CM_PER_MM * focal
            caption = f"f{focal} at {photo.distance_cm:.0f} cm\nestimate {estimate_cm:.0f} cm"
            rows.append((caption, frame, maps))
        figure.parent.mkdir(parents=True, exist_ok=True)
        attribution_sheet(rows, f"Figure 7: paper model, {source} test pictures", figure)
        tracking.log_results({}, [figure] if source != USER or settings.log_faces else [])
