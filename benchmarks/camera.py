"""How well the pose angles and the exported camera agree with rendered strangers.

    python benchmarks/camera.py [--people 60] [--keep FOLDER]

Each head is photographed, measured and exported. Its true surface is then put at the scene's
origin and looked at through the file's own camera, as 3D software would.
"""

from __future__ import annotations

import argparse
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import trimesh

import facialscd
from facialscd.casework.camera_export import camera_scene
from facialscd.geometry import landmarks
from facialscd.geometry.camera import Camera, focal_px_from_35mm
from facialscd.photo.picture import Picture
from facialscd.pipeline.config import load_assets
from facialscd.pipeline.data.assets import fetch
from facialscd.pipeline.synthesis.people import Population, seeded
from facialscd.pipeline.synthesis.photographs import photograph
from facialscd.pipeline.synthesis.renderer import Renderer
from facialscd.pipeline.synthesis.scene import Pose, Scene, draw_light

FRAME_PX = (1200, 900)
ANGLES = ("yaw", "pitch", "roll")
YAW_BANDS_DEG = ((0, 30), (30, 60), (60, 90), (0, 90))


def seen_px(glb: bytes, points_cm: np.ndarray, size_px: tuple[int, int]) -> np.ndarray:
    """Where on the photograph's plane the file's first camera sees these points of the scene."""
    tree = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
    centre = np.array(next(one for one in tree["nodes"] if one.get("camera") == 0)["matrix"][12:15])
    plane = trimesh.load(io.BytesIO(glb), "glb", process=False).geometry["Photograph"]
    origin, across, down = plane.vertices[0], *(plane.vertices[1:3] - plane.vertices[0])
    shares = [
        np.linalg.solve(np.c_[across, down, centre - point], centre - origin)[:2]
        for point in points_cm / 100
    ]
    return np.multiply(shares, size_px)


def trial(population: Population, renderer: Renderer, name: str, keep: Path | None) -> dict | None:
    """One person, anywhere in the frame. Every other picture is cropped off centre."""
    rng, person = seeded(name, 7), population.person(name)
    distance_cm = np.exp(rng.uniform(*np.log((35, 300))))
    focal_35mm = np.clip(distance_cm * rng.uniform(0.3, 0.6), 24, 135)
    camera = Camera.centred(focal_px_from_35mm(focal_35mm, FRAME_PX), FRAME_PX)
    reach_px = 19 * camera.focal_px / distance_cm
    room_px = np.maximum(np.divide(FRAME_PX, 2) - reach_px, 0)
    eye_px = np.divide(FRAME_PX, 2) + room_px * rng.uniform(-1, 1, 2)
    ray = camera.rays(eye_px)
    yaw_deg = rng.uniform(-90, 90) if rng.random() < 0.6 else rng.uniform(-30, 30)
    pose = Pose(yaw_deg, rng.uniform(-25, 25), rng.uniform(-20, 20))
    figure = population.figure(person, rng, "neutral")
    scene = Scene(figure, ray * distance_cm / ray[2], pose, draw_light(rng, person.look))
    pixels = photograph(renderer, scene, camera, FRAME_PX, person.look, rng)

    known, corner = {"focal_px": camera.focal_px}, np.zeros(2, int)
    if rng.random() < 0.5:
        corner = (eye_px - reach_px * rng.uniform(1, 2, 2)).clip(0).astype(int)
        right, bottom = (eye_px + reach_px * rng.uniform(1, 2, 2)).astype(int)
        pixels = pixels[corner[1] : bottom, corner[0] : right]
        known |= {"original_size_px": FRAME_PX, "crop_offset_px": corner}
    picture = Picture.from_array(pixels)
    true_px = camera.project(scene.landmarks_cm) - corner
    width_px = np.ptp(figure.landmarks_cm[:, 0]) * camera.focal_px / distance_cm

    row = {"true_yaw": abs(yaw_deg)}
    spacing_mm = 10 * np.linalg.norm(np.subtract(*figure.landmarks_cm[landmarks.PUPILS]))
    given = {
        "misfit_sized": {"pupil_spacing_mm": spacing_mm},
        "misfit_known": {"distance_cm": distance_cm},
    }
    for label, facts in ({"misfit": {}} | given).items():
        result = facialscd.estimate(picture, face_at_px=eye_px - corner, **known, **facts)
        if not result.faces:
            return None
        face = result.faces[0]
        glb = camera_scene(picture, result, face)
        gaps_px = seen_px(glb, figure.landmarks_cm, picture.size_px) - true_px
        row[label] = np.linalg.norm(gaps_px, axis=1).mean() / width_px
        if keep and not facts:
            (keep / f"{name}.glb").write_bytes(glb)
            skin = figure.parts[0]
            trimesh.Trimesh(skin.vertices_cm / 100, skin.faces).export(keep / f"{name}-head.glb")
    return row | {one: getattr(face, f"{one}_deg") - vars(pose)[f"{one}_deg"] for one in ANGLES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="a folder for each scene and its true head")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, "anny.whl")
        fetch(load_assets(Path(__file__).parents[1] / "params.yaml")["anny.whl"], wheel)
        population, renderer = Population(wheel), Renderer()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    names = (f"makehuman-{900_000 + number}" for number in range(args.people))
    rows = [row for name in names if (row := trial(population, renderer, name, args.keep))]
    print(f"{len(rows)} of {args.people} faces found. Angles are rms; misfits are shares of width.")
    print("yaw    people   yaw  pitch  roll   misfit  with pupil spacing  with distance")
    for least, most in YAW_BANDS_DEG:
        band = [row for row in rows if least <= row["true_yaw"] < most]
        if not band:
            continue
        column = {name: np.array([row[name] for row in band]) for name in band[0]}
        errors = "".join(f"{np.sqrt(np.mean(column[one] ** 2)):5.1f}° " for one in ANGLES)
        misfits = "".join(f"{column[one].mean():14.1%}" for one in column if "misfit" in one)
        print(f"{least:2}-{most}° {len(band):6}  {errors}{misfits}")


if __name__ == "__main__":
    main()
