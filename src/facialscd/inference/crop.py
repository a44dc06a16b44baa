"""Resample what a view sees from a photograph. Training and inference both cut their crops here."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image

from facialscd.geometry.camera import Camera
from facialscd.geometry.view import View
from facialscd.photo.picture import Picture

OUTSIDE = (128, 128, 128)
_MOST_ENLARGEMENT = 1.5
"""A reduced decode is good enough if the crop enlarges it by no more than this."""
_STEEPEST_RAY = 0.05
_FILTER_MARGIN_PX = 3


def crop(picture: Picture, camera: Camera, view: View, size_px: int) -> np.ndarray:
    """The view as uint8 RGB (size_px, size_px, 3), from no finer a decode than it needs."""
    step = source_px_across(camera, view) / size_px
    image, scale = picture.pixels(min(1.0, 1 / (step * _MOST_ENLARGEMENT)))
    return resample(image, camera, view, size_px, scale)


def source_px_across(camera: Camera, view: View) -> float:
    """How many of the photograph's pixels the view spans, at its middle and at the fewest."""
    step = 1e-3
    points = camera.project(view.rays(np.array([[0, 0], [step, 0], [0, step]])))
    return max(float(np.linalg.svd(points[1:] - points[0], compute_uv=False)[-1] / step), 1e-3)


def resample(
    image: Image.Image, camera: Camera, view: View, size_px: int, scale: float = 1.0
) -> np.ndarray:
    """The view as uint8 RGB (size_px, size_px, 3): anti-aliased, lens undone, grey outside.

    `image` is the upright RGB frame of `camera`, at `scale` times its resolution.
    """
    cells = 8 if view.span < 0.5 else 16
    edges = np.linspace(0, size_px, cells + 1).round().astype(int)
    grid = np.stack(np.meshgrid(edges, edges), axis=-1) / size_px - 0.5
    points, seen = _project(camera, view.rays(grid))
    points *= scale
    step = max(source_px_across(camera, view) * scale / size_px, 1.0)

    margin = _FILTER_MARGIN_PX * step
    low = np.floor(points[seen].min(axis=0, initial=math.inf) - margin).clip(0, image.size)
    high = np.ceil(points[seen].max(axis=0, initial=-math.inf) + margin).clip(0, image.size)
    if (high <= low).any():
        return np.full((size_px, size_px, 3), OUTSIDE, np.uint8)
    reduced = np.ceil((high - low) / step).astype(int)
    box = (low[0], low[1], high[0], high[1])
    region = image.resize(tuple(reduced), Image.Resampling.BICUBIC, box, reducing_gap=2.0)
    points = (points - low) * reduced / (high - low)

    corners = (np.s_[:-1, :-1], np.s_[1:, :-1], np.s_[1:, 1:], np.s_[:-1, 1:])
    quads = np.concatenate([points[corner] for corner in corners], axis=-1).tolist()
    whole = np.all([seen[corner] for corner in corners], axis=0)
    at = edges.tolist()
    mesh = [
        ((at[x], at[y], at[x + 1], at[y + 1]), quads[y][x]) for y, x in np.argwhere(whole).tolist()
    ]
    size, bicubic = (size_px, size_px), Image.Resampling.BICUBIC
    return np.array(region.transform(size, Image.Transform.MESH, mesh, bicubic, fillcolor=OUTSIDE))


def _project(camera: Camera, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pixels of rays, and which of them the camera sees.

    A lens polynomial folds back far from the axis, and would paint the picture there again.
    """
    ahead = rays[..., 2] > _STEEPEST_RAY
    rays = np.where(ahead[..., None], rays, (0.0, 0.0, 1.0))
    points = camera.project(rays)
    outward = camera.project(rays * (1.01, 1.01, 1.0)) - points
    return points, ahead & ((outward * rays[..., :2]).sum(axis=-1) >= 0)
