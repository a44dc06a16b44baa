"""Batches of rendered windows on made-up backdrops, with the maps to learn."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from facialscd.correction.window import INPUT_PX
from facialscd.errors import InputError
from facialscd.inference.networks.crop import OUTSIDE
from facialscd.pipeline.crop_model import augment
from facialscd.pipeline.data.batches.shards import Shards
from facialscd.pipeline.depth_model.renders import DEPTH_STEP_CM, MARGIN, NEAREST_DEPTH_CM
from facialscd.pipeline.synthesis.backdrops import composite, draw_backdrop

_BACKDROPS = 500
_BACKDROP_PX = 160
_RIM_CELLS = 5
_WEIGHT_BEYOND_RIM = 0.03


class WindowBatches:
    """Numbered batches. A target is the four maps, and then the weight of each of the depths."""

    def __init__(self, folder: Path, batch_size: int, seed: int) -> None:
        self._shards, self._batch_size, self._seed = Shards(folder), batch_size, seed
        self._rows = [
            (path.name, row)
            for path in sorted(folder.glob("*.npy"))
            for row in range(len(np.load(path, mmap_mode="r")))
        ]
        if not self._rows:
            raise InputError(f"{folder} has no renders: raise render_depth.people.")
        rng, size = np.random.default_rng(seed), (_BACKDROP_PX, _BACKDROP_PX)
        self._backdrops = [draw_backdrop(rng, size) for _ in self._rows[:_BACKDROPS]]

    def __call__(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        rng = np.random.default_rng([self._seed, number])
        images, targets = zip(*(self._sample(rng) for _ in range(self._batch_size)), strict=True)
        return np.array(images, np.float32), np.array(targets, np.float32)

    def _sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rgba, labels = _distorted(rng, self._any_picture(rng), INPUT_PX)
        figure = augment.relight(rng, rgba)
        if rng.random() < 0.4:
            figure = self._patterned(rng, figure, cv2.subtract(rgba[..., 3], labels[..., 0]))
        image = augment.develop(rng, composite(figure, self._backdrop(rng)))
        if rng.random() < 0.15:
            image = augment.coarsen(rng, image)
        if rng.random() < 0.55:
            _cut_by_the_frame(rng, image)
        small = (INPUT_PX // 2,) * 2
        maps = cv2.resize(np.dstack([rgba[..., 3], labels]), small, interpolation=cv2.INTER_AREA)
        person, head = maps[..., 0] / 255, maps[..., 1] / 255
        depths_cm = maps[..., 2:] * DEPTH_STEP_CM + NEAREST_DEPTH_CM
        rim = np.ones((_RIM_CELLS, _RIM_CELLS), np.uint8)
        weights = [
            share * (0.6 * part + 0.4 * cv2.dilate(part, rim) + _WEIGHT_BEYOND_RIM)
            for share, part in ((1.0, head), (0.25, (person - head).clip(0)))
        ]
        return image, np.dstack([person, head, depths_cm, *weights])

    def _any_picture(self, rng: np.random.Generator) -> np.ndarray:
        return self._shards.read(*self._rows[rng.integers(len(self._rows))])

    def _clutter(self, rng: np.random.Generator) -> np.ndarray:
        return augment.patch(
            rng, self._backdrops[rng.integers(len(self._backdrops))], INPUT_PX, 0.3
        )

    def _backdrop(self, rng: np.random.Generator) -> np.ndarray:
        """Often with pieces of other people, whose cloth, skin and hair are richer than a room."""
        image = self._clutter(rng)
        if rng.random() < 0.3:
            image = composite(
                augment.patch(rng, self._any_picture(rng)[..., :4], INPUT_PX, 0.15), image
            )
        if rng.random() < 0.5:
            cells = int(INPUT_PX * rng.uniform(0.05, 0.7))
            grain = rng.normal(1, 0.35 * rng.random() ** 2, (cells, cells)).astype(np.float32)
            image = cv2.convertScaleAbs(image * cv2.resize(grain, image.shape[:2])[..., None])
        return image

    def _patterned(
        self, rng: np.random.Generator, figure: np.ndarray, body: np.ndarray
    ) -> np.ndarray:
        """Real clothes have prints, straps and collars."""
        low = np.linspace(-8, 3, len(body), dtype=np.float32).clip(0, 1)[:, None]
        weight = body * (low * np.float32(rng.uniform(0.3, 1) / 255))
        paint = cv2.cvtColor(self._clutter(rng), cv2.COLOR_RGB2RGBA)
        painted = cv2.blendLinear(paint, figure, weight, 1 - weight)
        painted[..., 3] = figure[..., 3]
        return painted


def _distorted(
    rng: np.random.Generator, picture: np.ndarray, size_px: int
) -> tuple[np.ndarray, np.ndarray]:
    """The window as a fallible measurement places it, with other shapes of hair and shoulders."""
    shares = (np.arange(size_px, dtype=np.float32) + 0.5) / size_px - 0.5
    places = shares + 1j * shares[:, None]
    bumps = cv2.resize(
        rng.normal(0, rng.uniform(0, 0.028), (7, 7, 2)).astype(np.float32),
        places.shape,
        interpolation=cv2.INTER_CUBIC,
    ).view(np.complex64)[..., 0]
    outside_face = ((np.abs(places) - 0.1) / 0.15).clip(0, 1)
    places = places + outside_face * (bumps - places * np.float32(0.22 * rng.random() ** 3))
    places = places * np.exp(complex(*rng.normal(0, (0.07, 0.06)))) + complex(
        *rng.normal(0, 0.014, 2)
    )
    x, y = (
        ((part / MARGIN + 0.5) * len(picture) - 0.5).astype(np.float32)
        for part in (places.real * rng.choice((-1, 1)), places.imag)
    )
    rgba, labels = (
        cv2.remap(part, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for part in (picture[..., :4], picture[..., 4:])
    )
    return rgba, labels


def _cut_by_the_frame(rng: np.random.Generator, image: np.ndarray) -> None:
    """A close picture ends well inside the window, on any number of sides."""
    left, top, right, bottom = len(image) * (0.36 * rng.random(4) - 0.06) * rng.uniform(0.4, 1.1)
    corners = np.array([(left, top), (-right, top), (-right, -bottom), (left, -bottom)])
    corners += len(image) * np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    turned = corners @ (1, 1j) * np.exp(1j * rng.normal(0, 0.1)) + len(image) * (0.5 + 0.5j)
    inside = np.zeros(image.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, np.c_[turned.real, turned.imag].astype(np.int32), 1)
    image[inside == 0] = OUTSIDE
