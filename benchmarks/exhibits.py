"""How often the interval misses on crops, borders and copies, with default settings.

    python benchmarks/exhibits.py LABELS.csv [--most 60]

Each labelled whole frame is first saved as a camera would, with correct tags. A tag describes a
pinhole, so the label's lens distortion is taken out; one row leaves it in. A screenshot and a scan
have no tags, so they are given the lens's focal length.
"""

import argparse
import math
from collections import defaultdict

import edits
import numpy as np

import facialscd
from facialscd.geometry.camera import focal_35mm_from_px
from facialscd.inference.batch import in_order
from facialscd.photo.focal import find_camera
from facialscd.photo.picture import Picture
from facialscd.tables.labels import read_labels

PHONE_LENSES_35MM = (23, 30)


def versions(file, eye_px, focal_px):
    """Each edit's name, its file, and where the eyes then are as shares of it, if that is known."""
    size = np.array(file.image.size)

    def cut(*shares, by=edits.cropped):
        box = edits.box_around(size, eye_px, shares)
        return by(file, box), (eye_px - box[:2]) / np.subtract(box[2:], box[:2])

    def then(step, version):
        return step(version[0]), version[1]

    def padded(x_px, y_px, colour):
        border = (x_px, y_px)
        return edits.bordered(file, border, colour), (eye_px + border) / (
            size + 2 * np.array(border)
        )

    whole = file, eye_px / size
    upright = (size[1] ** 2 / size[0] ** 2, 1) if size[0] > size[1] else (1, 0.6)
    yield "None", *whole
    for share in (0.85, 0.5):
        yield f"Crop to {share:.0%}, tags and thumbnail kept", *cut(share, share)
        yield f"Crop to {share:.0%}, tags kept", *then(edits.without_thumbnail, cut(share, share))
    yield "Portrait cut, tags and thumbnail kept", *cut(*upright)
    yield "Portrait cut, tags kept", *then(edits.without_thumbnail, cut(*upright))
    yield "Gallery crop, size rewritten", *then(edits.retagged, cut(0.786, 0.786))
    yield "Gallery crop, size kept", *then(edits.redrawn, cut(0.786, 0.786))
    yield "Crop to 60%, declared in XMP", *cut(0.6, 0.6, by=edits.developed)
    yield "White border", *padded(size[0] // 9, size[0] // 9, "white")
    yield "Black bars", *padded(0, size[1] // 4, "black")
    yield "2×2 collage", edits.collage(file), eye_px / size / 2
    offset = eye_px - size / 2
    angle = max(np.linalg.norm(offset) / focal_px, 1e-6)
    bent = (size / 2 + offset * math.atan(angle) / angle) / size
    yield "Fisheye with false tags", edits.fisheye(file, focal_px), bent
    yield "Screenshot", edits.screenshot(file), None
    yield "Screenshot of a flash picture", edits.screenshot(edits.vignetted(file, eye_px)), None
    yield "Print on a scanned page", edits.scanned(file, 4), None
    box = edits.box_around(size, size / 2, phone_frame(size) / size)
    place = (eye_px - box[:2]) / phone_frame(size)
    yield "Messenger copy", edits.File(edits.resized(edits.cropped(file, box), 1280).image), place


def phone_frame(size):
    """The largest 4:3 frame that fits."""
    sides = np.array((4, 3) if size[0] >= size[1] else (3, 4))
    return sides * min(size // sides)


def score(label):
    """A row for each edit of one photograph. A picture that is already a crop gives none."""
    picture = Picture.open(label.path)
    evidence = find_camera(picture, label.camera)
    camera = evidence.camera
    if (
        camera is None
        or math.dist((camera.cx_px, camera.cy_px), np.divide(picture.size_px, 2))
        > (0.06 * max(picture.size_px))
        or max(picture.size_px) < 640
    ):
        return []
    image, ideal = edits.rectified(picture.pixels()[0], camera)
    focal_35mm = focal_35mm_from_px(ideal.focal_px, picture.size_px)
    file = edits.File.from_camera(image, focal_35mm)
    eye_px = label.eye_px and tuple(ideal.project(camera.rays(np.array(label.eye_px))))
    original = nearest(facialscd.estimate(file.jpeg()), eye_px)
    if original is None:
        return []
    rows, phone_35mm = [], focal_35mm_from_px(ideal.focal_px, phone_frame(np.array(image.size)))
    seen = camera.project(ideal.rays(np.array(original.eye_px))) / picture.size_px
    bent = edits.File.from_camera(
        picture.pixels()[0], focal_35mm_from_px(camera.focal_px, picture.size_px)
    )
    edited = versions(file, np.array(original.eye_px), ideal.focal_px)
    for name, version, place in [*edited, ("None, with the lens's distortion left in", bent, seen)]:
        known = {"focal_35mm": round(focal_35mm)} if place is None else {}
        result = facialscd.estimate(version.jpeg(), **known)
        if place is None:
            near = [one for one in result.faces if abs(one.yaw_deg - original.yaw_deg) < 15]
            face = near[0] if len(result.faces) == len(near) == 1 else None
        else:
            face = nearest(result, place * version.image.size)
        if face:
            rows.append((name, result.camera.frame, face, original, label, phone_35mm))
    return rows


def nearest(result, eye_px):
    faces = [
        one
        for one in result.faces
        if eye_px is None or math.dist(one.eye_px, eye_px) < one.face_px / 2
    ]
    return faces[0] if faces else None


def misses(interval_cm, truth_cm):
    return not interval_cm[0] <= truth_cm <= (interval_cm[1] or math.inf)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels")
    parser.add_argument("--most", type=int, default=200, help="photographs, spread over the table")
    args = parser.parse_args()
    labels = read_labels(args.labels)
    by_edit = defaultdict(list)
    for rows in in_order(score, labels[:: math.ceil(len(labels) / args.most)]):
        for name, *row in rows:
            by_edit[name].append(row)

    print(len({row[3].subject for row in by_edit["None"]}), "people\n")
    print("| Edit | Faces | Misses | Closed | Recovered | Within 3% of the original |")
    print("|---|---|---|---|---|---|")
    for name, rows in by_edit.items():
        missed = sum(misses(face.interval_cm, label.distance_cm) for _, face, _, label, _ in rows)
        closed = sum(row[1].interval_cm[1] is not None for row in rows)
        changes = [
            abs(face.distance_cm / original.distance_cm - 1)
            for frame, face, original, *_ in rows
            if frame == "recovered" and face.distance_cm
        ]
        close = sum(change <= 0.03 for change in changes) if changes else ""
        print(f"| {name} | {len(rows)} | {missed} | {closed} | {len(changes)} | {close} |")

    # For one picture the true distance is proportional to the lens, so each can stand for any.
    phones = [
        (one.interval_cm, label.distance_cm / focal_35mm)
        for _, face, _, label, focal_35mm in by_edit["Messenger copy"]
        for one in face.scenarios
        if one.name == "phone"
    ]
    for lens_mm in range(PHONE_LENSES_35MM[0], PHONE_LENSES_35MM[1] + 1) if phones else ():
        missed = sum(misses(ends, per_mm * lens_mm) for ends, per_mm in phones)
        print(f"Phone scenario, had the lens been {lens_mm} mm: {missed} of {len(phones)} miss")
    if phones:
        ratios = [far_cm / near_cm for (near_cm, far_cm), *_ in phones]
        print(f"Its ends are {np.median(ratios):.2f} times apart, at most {max(ratios):.2f}")


if __name__ == "__main__":
    main()
