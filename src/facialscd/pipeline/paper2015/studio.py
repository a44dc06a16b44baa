"""Render the paper's studio photographs, and the trials of correction and multi-view validation."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from PIL import Image
from scipy.spatial.transform import Rotation

from facialscd.geometry.camera import Camera
from facialscd.pipeline.data.splits import builtin_side
from facialscd.pipeline.depth_model.renders import above_the_jaw
from facialscd.pipeline.paper2015 import protocol
from facialscd.pipeline.paper2015.settings import WarpRenderSettings
from facialscd.pipeline.synthesis.backdrops import composite
from facialscd.pipeline.synthesis.people import Person, Population, seeded
from facialscd.pipeline.synthesis.photographs import photograph
from facialscd.pipeline.synthesis.renderer import Renderer
from facialscd.pipeline.synthesis.scene import Light, Pose, Scene, draw_light
from facialscd.pipeline.synthesis.workers import render_jobs

_STUDIO_PX, _STUDIO_CM = 176, 36.0
_TRIAL_PX, _TRIAL_CM = 400, 50.0
_GREEN = (60, 150, 70)
_DICTIONARY = (("neutral", 0), ("grin", 0), ("angry", 0), ("neutral", -30), ("funny", 0))
"""Expression and yaw."""
_POSES = {
    # Least and most size of the yaw and of the pitch, in degrees, and the nearest range in cm.
    "frontal": ((0, 0), (5, 5), 10),
    "yaw 5-15": ((5, 0), (15, 20), 12),
    "yaw 30-45": ((30, 0), (45, 10), 15),
    "yaw 60-90": ((60, 0), (90, 10), 20),
    "pitch 20-45": ((0, 20), (30, 45), 15),
}
_NEAR_CM, _FAR_CM = 30, 160
_WIDEST_SPAN = 4.2
"""A frame's width over its range. No real lens is wider, so the estimator would refuse it."""
_MULTIVIEW_CM = ((22, 30), (40, 60), (90, 150))
_MOST_TILT_DEG = 35
_HIDDEN_BEHIND_CM = 1.0


@dataclass(frozen=True)
class _Sitting:
    """One person before the camera. Each picture is written at once, and gives a row of labels."""

    population: Population
    renderer: Renderer
    person: Person
    rng: np.random.Generator
    folder: Path

    def scene(self, pose: Pose, light: Light, expression: str | None, restless: bool) -> Scene:
        figure = self.population.figure(self.person, self.rng, expression, restless)
        return Scene(figure, np.array([0, 0, 100.0]), pose, light)

    def row(self, name: str, pixels: np.ndarray, camera: Camera, distance_cm: float) -> dict:
        path = f"{self.person.name}-{name}.jpg"
        Image.fromarray(pixels).save(self.folder / path, quality=92)
        return {
            "path": path,
            "subject": self.person.name,
            "distance_cm": distance_cm,
            "focal_px": camera.focal_px,
            "eye_x_px": camera.cx_px,
            "eye_y_px": camera.cy_px,
        }

    def in_studio(self, scene: Scene, distance_cm: float, name: str, role: str) -> dict:
        camera, size = _dolly_zoom(distance_cm, _STUDIO_PX, _STUDIO_CM), (_STUDIO_PX, _STUDIO_PX)
        figure = self.renderer.render(_at(scene, distance_cm), camera, size)
        pixels = composite(figure, np.full((*size, 3), _GREEN, np.uint8))
        return self.row(name, pixels, camera, distance_cm) | {"role": role}

    def anywhere(
        self, scene: Scene, distance_cm: float, width_cm: float = _TRIAL_CM
    ) -> tuple[np.ndarray, Camera]:
        camera, size = _dolly_zoom(distance_cm, _TRIAL_PX, width_cm), (_TRIAL_PX, _TRIAL_PX)
        scene = _at(scene, distance_cm)
        return photograph(self.renderer, scene, camera, size, self.person.look, self.rng), camera


def render_study(
    settings: WarpRenderSettings, wheel: Path, output: Path, only: str | None = None
) -> None:
    """Write `studio`, `correction` and `multiview` under `output`, each with its labels.csv.

    `only` names one of the three. Nobody in them has trained any network.
    """
    everyone = (f"makehuman-{index:05}" for index in itertools.count())
    strangers = (name for name in everyone if builtin_side(name) == "test")
    sitters = list(itertools.islice(strangers, settings.people))
    learning = protocol.learning_people(sitters)
    jobs = [("studio", name, name in learning) for name in sitters]
    for name in itertools.islice(strangers, settings.trial_people):
        jobs += [("correction", name, False), ("multiview", name, False)]
    jobs = [job for job in jobs if only in (None, job[0])]
    tables: dict[str, list[dict[str, Any]]] = {kind: [] for kind, _, _ in jobs}
    for kind in tables:
        (output / kind).mkdir(parents=True, exist_ok=True)
    work = partial(_render_person, settings=settings, output=output)
    for (kind, _, _), rows in zip(jobs, render_jobs(work, Population(wheel), jobs), strict=True):
        tables[kind] += rows
    for kind, rows in tables.items():
        pd.DataFrame(rows).round(3).to_csv(output / kind / "labels.csv", index=False)


def _render_person(
    population: Population,
    renderer: Renderer,
    job: tuple[str, str, bool],
    settings: WarpRenderSettings,
    output: Path,
) -> list[dict]:
    kind, name, learning = job
    person, rng = (
        population.person(name, plain=kind == "studio"),
        seeded(kind + name, settings.seed),
    )
    sitting = _Sitting(population, renderer, person, rng, output / kind)
    if kind == "studio":
        return list(_studio(sitting, settings, learning))
    return list(_correction(sitting) if kind == "correction" else _multiview(sitting))


def _studio(sitting: _Sitting, settings: WarpRenderSettings, learning: bool) -> Iterator[dict]:
    """Those learnt from hold still, so that only the distance changes. The others do not."""
    rng = sitting.rng

    def sit(expression: str = "neutral", yaw_deg: float = 0) -> Scene:
        pose = Pose(*rng.normal((yaw_deg, 0, 0), (2.5, 2.5, 2)).tolist())
        return sitting.scene(pose, _softboxes(rng), expression, restless=False)

    distances_cm = [round(focal * protocol.CM_PER_FOCAL_MM, 1) for focal in settings.focals_mm]
    still = sit()
    for distance_cm in [*distances_cm, *(settings.further_cm if learning else ())]:
        scene = still if learning else sit()
        yield sitting.in_studio(scene, distance_cm, f"{distance_cm:g}cm", protocol.DOLLY)
    for index, look in enumerate(() if learning else _DICTIONARY):
        yield sitting.in_studio(sit(*look), max(distances_cm), f"look{index}", protocol.DICTIONARY)


def _softboxes(rng: np.random.Generator) -> Light:
    """A lamp on each side, never quite where it was before."""
    directions = rng.normal([(-0.6, -0.3, -0.75), (0.6, -0.2, -0.75)], 0.15)
    key, fill = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    lamps = rng.uniform(0.3, 0.55, (2, 1)) * np.ones(3)
    return Light(key, lamps[0], fill, lamps[1], np.full(3, 0.4), np.full(3, 0.25), softness=1.0)


def _correction(sitting: _Sitting) -> Iterator[dict]:
    """Each scene from three ranges, with the head's mask and its exact landmarks in cm."""
    rng = sitting.rng
    for index, (group, (least, most, nearest_cm)) in enumerate(_POSES.items()):
        yaw_deg, pitch_deg = rng.uniform(least, most) * rng.choice((-1, 1), 2)
        pose = Pose(yaw_deg, pitch_deg, rng.uniform(-10, 10))
        scene = sitting.scene(pose, draw_light(rng, sitting.person.look), None, restless=True)
        shape = " ".join(f"{cm:.3f}" for cm in (scene.landmarks_cm - scene.eyes_cm).ravel())
        backdrop_seed = rng.integers(2**31)
        width_cm = min(_TRIAL_CM, _WIDEST_SPAN * nearest_cm)
        targets_cm = {nearest_cm: _FAR_CM, _NEAR_CM: _FAR_CM, _FAR_CM: _NEAR_CM}
        for source_cm, target_cm in targets_cm.items():
            same_place = replace(sitting, rng=np.random.default_rng(backdrop_seed))
            pixels, camera = same_place.anywhere(scene, source_cm, width_cm)
            row = sitting.row(f"{index}-{source_cm}cm", pixels, camera, source_cm)
            placed = _at(scene, source_cm)
            rgba, depth_cm = sitting.renderer.render_with_depth(placed, camera, pixels.shape[:2])
            mask = (rgba[..., 3] > 0) & above_the_jaw(placed, camera, depth_cm)
            Image.fromarray(mask).save((sitting.folder / row["path"]).with_suffix(".png"))
            yield row | {
                "pose": group,
                "target_cm": target_cm,
                "target_path": row["path"].replace(f"-{source_cm}cm", f"-{target_cm}cm"),
                "landmarks_cm": shape,
                "hidden": " ".join(map(str, _hidden_landmarks(placed, camera, depth_cm))),
            }


def _hidden_landmarks(scene: Scene, camera: Camera, depth_cm: np.ndarray) -> np.ndarray:
    """The indices of those whose pixel shows something nearer, as the far jaw's does in a turn."""
    x, y = camera.project(scene.landmarks_cm).astype(int).clip(0, len(depth_cm) - 1).T
    gaps_cm = scene.landmarks_cm[:, 2] - depth_cm[y, x]
    return np.flatnonzero((depth_cm[y, x] > 0) & (gaps_cm > _HIDDEN_BEHIND_CM))


def _multiview(sitting: _Sitting) -> Iterator[dict]:
    """The head shifts a little between pictures, and its print is tilted afresh for each."""
    rng = sitting.rng
    pose = rng.uniform((-20, -10, -10), (20, 10, 10))
    light = draw_light(rng, sitting.person.look)
    scene = sitting.scene(Pose(*pose.tolist()), light, None, restless=True)
    portrait, _ = sitting.anywhere(scene, rng.uniform(40, 200))
    print_cm = _TRIAL_CM * rng.uniform(0.85, 1.15)
    for index, limits_cm in enumerate(_MULTIVIEW_CM):
        distance_cm = rng.uniform(*limits_cm)
        shifted = replace(scene, pose=Pose(*rng.normal(pose, 3).tolist()))
        pixels, camera = sitting.anywhere(shifted, distance_cm)
        yield sitting.row(f"head-{index}", pixels, camera, distance_cm) | {"kind": "head"}
        pixels = photographed_print(portrait, print_cm, camera, distance_cm, rng)
        yield sitting.row(f"print-{index}", pixels, camera, distance_cm) | {"kind": "print"}


def photographed_print(
    portrait: np.ndarray,
    width_cm: float,
    camera: Camera,
    distance_cm: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """A flat, tilted copy of a square portrait whose eyes are on the camera's axis."""
    heading, tilt_deg = rng.uniform(0, 2 * np.pi), rng.uniform(0, _MOST_TILT_DEG)
    axis = np.array([np.cos(heading), np.sin(heading), 0])
    corners_px = np.array([(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)]) * len(portrait)
    flat_cm = np.c_[
        (corners_px - (camera.cx_px, camera.cy_px)) * width_cm / len(portrait), np.zeros(4)
    ]
    tilted_cm = Rotation.from_rotvec(tilt_deg * axis, degrees=True).apply(flat_cm)
    seen_px = camera.project(tilted_cm + np.array([0, 0, distance_cm]))
    matrix = cv2.getPerspectiveTransform(corners_px.astype("f"), seen_px.astype("f"))
    pixels = cv2.warpPerspective(portrait, matrix, portrait.shape[:2], borderValue=(90, 90, 90))
    exposed = pixels * rng.uniform(0.75, 1.1) + rng.normal(0, 2, pixels.shape)
    return exposed.clip(0, 255).astype(np.uint8)


def _dolly_zoom(distance_cm: float, size_px: int, width_cm: float) -> Camera:
    """The camera whose square frame is `width_cm` wide at that distance."""
    return Camera.centred(size_px * distance_cm / width_cm, (size_px, size_px))


def _at(scene: Scene, distance_cm: float) -> Scene:
    return replace(scene, eyes_cm=np.array([0.0, 0.0, distance_cm]))
