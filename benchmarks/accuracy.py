"""The figures of docs/accuracy.md that no stage of the pipeline gives.

python benchmarks/accuracy.py real LABELS.csv --bundle RENDER_CALIBRATED [--output FOLDER]
python benchmarks/accuracy.py children data/release/renders/children/labels.csv
python benchmarks/accuracy.py studio FOLDER
"""

import argparse
import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd

from facialscd.geometry.normal import Z_95
from facialscd.inference.age import child_probability
from facialscd.inference.batch import in_order
from facialscd.inference.bundle import Bundle, update_card
from facialscd.inference.inputs import SubjectHints
from facialscd.inference.scoring import score_labels
from facialscd.inference.size import size_of
from facialscd.photo.picture import Picture
from facialscd.pipeline.crop_model import calibration
from facialscd.pipeline.crop_model.studio.folder import read_views, studio_face
from facialscd.pipeline.crop_model.studio.one_head import spread
from facialscd.tables.labels import read_labels

BANDS = {"yaw_deg": (0, 15, 35, 60, 180), "face_px": (0, 40, 80, 10_000)}
PERSPECTIVE_SDS = 2.6


def scored(labels, bundle):
    """A row for each face found."""
    rows = [
        {
            "path": score.label.path.name,
            "subject": score.label.subject,
            "error": score.relative_error,
            "covered": score.covered,
            "half_width": np.ptp(score.face.interval_cm) / 2 / score.face.distance_cm,
            "yaw_deg": abs(score.face.yaw_deg),
            "face_px": score.face.face_px,
            "face": score.face.measurement,
        }
        for score in score_labels(labels, bundle)
        if score.face
    ]
    return pd.DataFrame(rows)


def figures(rows):
    """Per cent, with the error and the bias averaged over people."""
    people = rows.assign(size=rows["error"].abs()).groupby("subject")[["size", "error"]].mean()
    shares = {
        "error": people["size"].mean(),
        "bias": people["error"].mean(),
        "coverage": rows["covered"].mean(),
        "half_width": rows["half_width"].median(),
    }
    counts = {"pictures": len(rows), "people": len(people)}
    return pd.Series(counts | {name: round(100 * share, 2) for name, share in shares.items()})


def show(rows, bands):
    parts = {"all": figures(rows)}
    for name, edges in bands.items():
        for band, part in rows.groupby(pd.cut(rows[name], edges, right=False), observed=True):
            parts[f"{name} {band}"] = figures(part)
    print(pd.DataFrame(parts).T.to_string())


def real(table, bundle, output):
    """Calibrate without each source in turn, and score that source. `source` is `NAME: ...`."""
    labels = read_labels(table)
    columns = pd.read_csv(table)
    sources = dict(zip(columns["subject"], columns["source"].str.split(":").str[0], strict=True))
    found = calibration.residuals(labels, bundle)
    parts, scores = [], []
    for source in sorted(set(sources.values())):
        others = [one for one in found if sources[one.subject] != source]
        fitted = calibration.fit(others, bundle.card.calibration, real=True)
        card = dataclasses.replace(bundle.card, calibration=fitted)
        fold = Bundle(bundle.folder, card, bundle.sha256)
        theirs = [label for label in labels if sources[label.subject] == source]
        parts.append(scored(theirs, fold).assign(source=source))
        scores += [
            (one.inverse_range_per_m - 100 / one.range_cm) / one.inverse_range_sd_per_m
            for one in calibration.residuals(theirs, fold)
        ]
    rows = pd.concat(parts)
    show(rows, BANDS)
    print(rows.groupby("source").apply(figures).to_string())
    outside = int((np.abs(scores) > PERSPECTIVE_SDS).sum())
    print(f"Perspective is over {PERSPECTIVE_SDS} sd out for {outside} of {len(scores)}.")
    if output:
        final, whole = calibration.recalibrate(bundle, labels, output), figures(rows)
        entry = {
            "pictures": len(labels),
            "people": int(whole["people"]),
            "found": round(100 * len(rows) / len(labels), 2),
            "mre": {"mean": whole["error"]},
            "bias": whole["bias"],
            "coverage": whole["coverage"],
            "half_width": whole["half_width"],
            "note": f"Per person, cross-validated over {len(parts)} sources.",
        }
        update_card(output, measured=final.card.measured | {"real": entry})


def children(table, bundle):
    """With no age given, and then with the true one."""
    rows = scored(read_labels(table), bundle).merge(pd.read_csv(table)[["path", "age_years"]])
    print(f"{len(rows)} of {len(pd.read_csv(table))} found.")
    bands = {"age_years": (0, 1, 4, 8, 13, 18)}
    aged = []
    for row in rows.itertuples():
        size = size_of(row.face, SubjectHints(age_years=row.age_years))
        error = (1 + row.error) * size.factor / size_of(row.face, SubjectHints()).factor - 1
        reach = Z_95 * np.hypot(size.head_size_sd, size.photo_sd)
        aged.append({"error": error, "covered": abs(np.log1p(error)) < reach, "half_width": reach})
    for title, table in ("No age", rows), ("Age given", rows.assign(**pd.DataFrame(aged))):
        print(title, "1 to 12:", figures(table[table["age_years"].between(1, 13)]).to_dict())
        show(table, bands)


def studio(folder, bundle):
    """Real adults without distances: is one head read as one size, and as an adult's?"""
    views = read_views(folder)
    faces = list(in_order(lambda path: studio_face(Picture.open(path), bundle), views["path"]))
    rows = views.assign(face=faces).dropna(subset="face")
    print(f"{len(rows)} of {len(views)} found, of {rows['subject'].nunique()} people.")
    readings = [
        {
            "yaw_deg": abs(face.yaw_deg),
            "size": np.log(spread(face.landmarks_cm) * size_of(face, SubjectHints()).factor),
            "male_probability": face.male_probability,
            "child": child_probability(face.age_probabilities),
        }
        for face in rows["face"]
    ]
    rows = rows.assign(**pd.DataFrame(readings, index=rows.index))
    rows["sex_right"] = (rows["male_probability"] > 0.5) == rows["male"]
    rows["taken_for_a_child"], rows["age_unclear"] = rows["child"] > 0.5, rows["child"] > 0.15
    rows["off_own_size"] = (rows["size"] - rows.groupby("subject")["size"].transform("mean")).abs()
    shown = ["sex_right", "taken_for_a_child", "age_unclear", "off_own_size"]
    print((100 * rows[shown].mean()).round(1).to_string())
    print((100 * rows.groupby(pd.cut(rows["yaw_deg"], BANDS["yaw_deg"]))[shown].mean()).round(1))
    by_sex = rows.groupby("male")["size"].mean()
    print(f"Men are read {100 * (by_sex[True] - by_sex[False]):.1f}% larger than women.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["real", "children", "studio"])
    parser.add_argument("input", type=Path)
    parser.add_argument("--bundle", type=Path)
    parser.add_argument("--output", type=Path, help="write the bundle, calibrated on every source")
    options = parser.parse_args()
    chosen = Bundle.load(options.bundle)
    if options.check == "real":
        real(options.input, chosen, options.output)
    else:
        {"children": children, "studio": studio}[options.check](options.input, chosen)
