"""Batches of training crops, cut from rendered windows and from photographs.

A batch depends only on the seed and its number, so a resumed run sees what an unbroken one would.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from facialscd.geometry import landmarks
from facialscd.geometry.growth import ADULT_YEARS, age_group, sex_log_size
from facialscd.geometry.view import View
from facialscd.pipeline.crop_model import augment
from facialscd.pipeline.crop_model.occluders import occlude
from facialscd.pipeline.data.batches.shards import Shards
from facialscd.pipeline.synthesis.backdrops import composite, draw_backdrop

CROP_WIDTH_CM = 26.0
TARGETS = {
    "log_width": 1,
    "inverse_range": 1,
    "pose": 3,
    "landmarks": 3 * landmarks.COUNT,
    "face": 1,
    "age": 1,
    "male": 1,
}
"""The columns of a row of targets, in order, with their widths. What is unknown is NaN."""

_NOT_A_FACE_SHARE = 0.07
_BACKDROPS, _BACKDROP_PX = 400, 224
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


@dataclass(frozen=True, eq=False)
class Window:
    """A square, level view centred on the eyes, with room to spare for cutting crops."""

    image: np.ndarray
    """uint8: RGB from a photograph, or premultiplied RGBA from the renderer."""
    width_cm: float
    range_cm: float
    yaw_pitch_deg: tuple[float, float] | None = None
    landmarks_cm: np.ndarray | None = None
    """(70, 3) from the eye midpoint, in the view's axes."""
    free_scale: float = 1.0
    """The part of head size that no picture shows. Leaving it out of the target removes noise."""
    age_years: float | None = None
    """A child's window is measured as if the head were enlarged to an adult's size."""
    male: bool | None = None

    def mirrored(self) -> Window:
        """The same person, left for right."""
        angles, points = self.yaw_pitch_deg, self.landmarks_cm
        return replace(
            self,
            image=cv2.flip(self.image, 1),
            yaw_pitch_deg=None if angles is None else (-angles[0], angles[1]),
            landmarks_cm=None if points is None else points[landmarks.MIRRORED] * (-1, 1, 1),
        )


class RenderedWindows(Sequence[Window]):
    """The rows of a table of shards, read from disk one at a time."""

    def __init__(self, table: pd.DataFrame, folder: Path) -> None:
        self._columns = {name: column.to_numpy() for name, column in table.items()}
        self._shards = Shards(folder)

    def __len__(self) -> int:
        return len(self._columns["row"])

    def __getitem__(self, index: int) -> Window:  # type: ignore[override]
        row = {name: column[index] for name, column in self._columns.items()}
        return Window(
            self._shards.read(row["shard"], row["row"]),
            row["window_cm"],
            row["range_cm"],
            (row["yaw_deg"], row["pitch_deg"]),
            row["landmarks"].reshape(-1, 3),
            row["free_scale"],
            row["age_years"],
            row["sex"] == "male",
        )


def cut(window: Window, view: View, crop_px: int) -> np.ndarray:
    """What a view sees of a window whose own view is the camera's axes."""
    own = View(np.eye(3), window.width_cm / window.range_cm)
    source = (own.project(view.rays(_CORNERS)) + 0.5) * len(window.image) - 0.5
    corners = (_CORNERS + 0.5) * crop_px - 0.5
    homography = cv2.getPerspectiveTransform(corners.astype(np.float32), source.astype(np.float32))
    flags, size = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, (crop_px, crop_px)
    return cv2.warpPerspective(window.image, homography, size, None, flags, cv2.BORDER_REPLICATE)


def targets(window: Window, view: View, roll_deg: float) -> dict[str, np.ndarray]:
    """What the network should say of the face in a view that was rolled by `roll_deg`."""
    eyes_cm = np.array([0, 0, window.range_cm])
    width_cm = view.width_cm(eyes_cm)
    known = {
        "log_width": np.log([width_cm / window.free_scale]),
        "inverse_range": np.array([100 / window.range_cm]),
        "face": np.ones(1),
    }
    if window.age_years is not None:
        known["age"] = np.array([age_group(window.age_years)])
    if window.male is not None:
        age_years = ADULT_YEARS if window.age_years is None else window.age_years
        known["male"] = np.array([window.male])
        known["log_width"] -= sex_log_size(age_years) * (1 if window.male else -1)
    if window.yaw_pitch_deg is not None:
        known["pose"] = np.array([*window.yaw_pitch_deg, -roll_deg])
    if window.landmarks_cm is not None:
        depths = window.landmarks_cm @ view.forward / width_cm
        known["landmarks"] = np.column_stack([view.project(eyes_cm + window.landmarks_cm), depths])
    return known


class CropBatches:
    """Augmented crops, drawn in equal shares from each collection of windows."""

    def __init__(self, sources: Sequence[Sequence[Window]], crop_px: int, seed: int) -> None:
        self._sources, self._crop_px, self._seed = sources, crop_px, seed
        rng = np.random.default_rng(seed)
        size = (max(_BACKDROP_PX, crop_px),) * 2
        self._backdrops = [draw_backdrop(rng, size) for _ in range(_BACKDROPS)]
        self._faults = augment.camera_faults()

    def batch(self, number: int, size: int) -> tuple[np.ndarray, np.ndarray]:
        """float32 crops (size, S, S, 3) and their rows of `TARGETS`."""
        rng = np.random.default_rng([self._seed, number])
        sources = (self._sources[index % len(self._sources)] for index in range(size))
        crops, known = zip(*(self._sample(rng, source) for source in sources), strict=True)
        self._faults.seed_(int(rng.integers(2**31)))
        images = self._faults(images=list(crops))
        for image in images:
            if rng.random() < 0.12:
                augment.cut_off(rng, image)
        rows = [
            np.concatenate(
                [np.ravel(k.get(name, np.full(n, np.nan))) for name, n in TARGETS.items()]
            )
            for k in known
        ]
        return np.array(images, np.float32), np.array(rows, np.float32)

    def faces(self, most: int) -> np.ndarray:
        """The uint8 crops of one batch that show a face."""
        crops, rows = self.batch(0, most)
        return crops[np.isfinite(rows[:, 0])].astype(np.uint8)

    def _sample(
        self, rng: np.random.Generator, source: Sequence[Window]
    ) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        window = source[int(rng.integers(len(source)))]
        if rng.random() < 0.5:
            window = window.mirrored()
        on_the_eyes = View(np.eye(3), CROP_WIDTH_CM / window.range_cm)
        is_face = rng.random() > _NOT_A_FACE_SHARE
        centre, zoom, roll_deg = _near_miss(rng) if is_face else _wide_miss(rng)
        view = on_the_eyes.adjusted(centre, zoom, roll_deg)
        known = targets(window, view, roll_deg) if is_face else {"face": np.zeros(1)}

        image = cut(window, view, self._crop_px)
        if not is_face and rng.random() < 0.35:
            image = self._backdrop(rng)
        if image.shape[2] == 4:
            image = composite(augment.relight(rng, image), self._backdrop(rng))
        if rng.random() < (0.22 if "landmarks" in known else 0 if is_face else 0.5):
            points = known.get("landmarks", rng.uniform(-0.3, 0.3, (landmarks.COUNT, 2)))
            image = occlude(rng, image, (points[:, :2] + 0.5) * self._crop_px, self._backdrop(rng))
        image = augment.develop(rng, image)
        if rng.random() < 0.35:
            image = augment.smooth_skin(rng, image)
        return augment.coarsen(rng, image) if rng.random() < 0.4 else image, known

    def _backdrop(self, rng: np.random.Generator) -> np.ndarray:
        return augment.patch(rng, self._backdrops[rng.integers(_BACKDROPS)], self._crop_px, 0.3)


def _near_miss(rng: np.random.Generator) -> tuple[np.ndarray, float, float]:
    """Centre, zoom and roll of a view that is a detector's first guess, or a refined one."""
    shift, log_zoom, roll_deg = (0.055, 0.27, 15) if rng.random() < 0.4 else (0.02, 0.13, 4)
    zoom = float(np.exp(rng.uniform(-log_zoom, log_zoom)))
    return rng.normal(0, shift, 2), zoom, float(np.clip(rng.normal(0, roll_deg), -40, 40))


def _wide_miss(rng: np.random.Generator) -> tuple[np.ndarray, float, float]:
    """A view of an ear, a neck or a collar, or of a face on its side or upside down."""
    if rng.random() < 0.35:
        return rng.normal(0, 0.08, 2), rng.uniform(0.7, 1.2), rng.uniform(75, 285)
    angle = rng.normal(np.pi / 2, 1.2)
    centre = rng.uniform(0.28, 0.55) * np.array([np.cos(angle), np.sin(angle)])
    return centre, rng.uniform(0.25, 0.65), rng.normal(0, 40)
