"""Resample what a view sees from a photograph. Every network's crop is cut here."""

from __future__ import annotations

import functools
import math

import numpy as np
from PIL import Image

from facialscd.geometry.camera import Camera
from facialscd.geometry.homography import fit_homography
from facialscd.geometry.view import OUTSIDE, View
from facialscd.photo.picture import Picture

SHARP = (1.0, Image.Resampling.BICUBIC)
"""A quality: how much a crop may enlarge a reduced decode of a JPEG, and its filter."""
SOFT = (2.0, Image.Resampling.BILINEAR)
"""What MediaPipe's networks are used to."""
ROUGH = (4.0, Image.Resampling.BILINEAR)
"""Enough to tell whether a candidate deserves a finer decode."""
Quality = tuple[float, Image.Resampling]
_CORNERS = (np.s_[:-1, :-1], np.s_[1:, :-1], np.s_[1:, 1:], np.s_[:-1, 1:])
_STEEPEST_RAY = 0.05
_FILTER_MARGIN_PX = 3
_PROBE = 1e-3
_PROBES = np.array([[0, 0], [_PROBE, 0], [0, _PROBE]])


def crop(
    picture: Picture, camera: Camera, view: View, size_px: int, quality: Quality = SHARP
) -> np.ndarray:
    """The view as uint8 RGB (size_px, size_px, 3), from no finer a decode than it needs."""
    step = source_px_across(camera, view) / size_px
    enlargement, resampling = quality
    image, scale = picture.pixels(min(1.0, 1 / (step * enlargement)))
    pixels = resample(image, camera, view, size_px, scale, resampling)
    if picture.shows and not picture.shows(_lattice(camera, view, size_px, 4)[1]).all():
        middles = _unit_lattice(size_px, size_px)[1][1:, 1:] - 0.5 / size_px
        pixels[~picture.shows(_project(camera, view.rays(middles))[0])] = OUTSIDE
    return pixels


def source_px_across(camera: Camera, view: View) -> float:
    """How many of the photograph's pixels the view spans, at its middle and at the fewest."""
    return source_extents_px(camera, view)[0]


def source_extents_px(camera: Camera, view: View) -> tuple[float, float]:
    """The fewest and the most pixels that the view spans in any direction, at its middle."""
    points = camera.project(view.rays(_PROBES))
    (a, b), (c, d) = ((points[1:] - points[0]) / _PROBE).tolist()
    turning, stretching = math.hypot(a + d, b - c), math.hypot(a - d, b + c)
    return max(abs(turning - stretching) / 2, 1e-3), max((turning + stretching) / 2, 1e-3)


def resample(
    image: Image.Image,
    camera: Camera,
    view: View,
    size_px: int,
    scale: float = 1.0,
    resampling: Image.Resampling = Image.Resampling.BICUBIC,
) -> np.ndarray:
    """The view as uint8 RGB (size_px, size_px, 3): anti-aliased, lens undone, grey outside.

    `image` is the upright RGB frame of `camera`, at `scale` times its resolution.
    """
    cells = 1 if camera.is_pinhole else 8 if view.span < 0.5 else 16
    edges, points, seen = _lattice(camera, view, size_px, cells)
    if cells == 1 and not seen.all():
        edges, points, seen = _lattice(camera, view, size_px, 16)
    points *= scale
    step = max(source_px_across(camera, view) * scale / size_px, 1.0)

    margin = _FILTER_MARGIN_PX * step
    low = np.floor(points[seen].min(axis=0, initial=math.inf) - margin).clip(0, image.size)
    high = np.ceil(points[seen].max(axis=0, initial=-math.inf) + margin).clip(0, image.size)
    if (high <= low).any():
        return np.full((size_px, size_px, 3), OUTSIDE, np.uint8)
    reduced = np.ceil((high - low) / step).astype(int)
    box = (low[0], low[1], high[0], high[1])
    region = image.resize(tuple(reduced), resampling, box, reducing_gap=1.5)
    points = (points - low) * reduced / (high - low)

    if len(edges) == 2:  # With no lens, the whole view is one homography of the photograph.
        corners_px = (_unit_lattice(size_px, 1)[1].reshape(4, 2) + 0.5) * size_px
        terms = fit_homography(corners_px, points.reshape(4, 2)).ravel()[:8].tolist()
        method, data = Image.Transform.PERSPECTIVE, terms
    else:
        method, data = Image.Transform.MESH, mesh_cells(edges, edges, points, every_corner(seen))
    return np.array(
        region.transform((size_px, size_px), method, data, resampling, fillcolor=OUTSIDE)
    )


def every_corner(nodes: np.ndarray) -> np.ndarray:
    """Which cells of a lattice have all four of their nodes true."""
    return np.all([nodes[corner] for corner in _CORNERS], axis=0)


def mesh_cells(x_px: np.ndarray, y_px: np.ndarray, sources: np.ndarray, cells: np.ndarray) -> list:
    """Pillow's mesh for the chosen cells of a lattice whose nodes come from `sources`."""
    quads = np.concatenate([sources[corner] for corner in _CORNERS], axis=-1).tolist()
    x, y = x_px.tolist(), y_px.tolist()
    return [((x[i], y[j], x[i + 1], y[j + 1]), quads[j][i]) for j, i in np.argwhere(cells).tolist()]


def _lattice(
    camera: Camera, view: View, size_px: int, cells: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges, grid = _unit_lattice(size_px, cells)
    return edges, *_project(camera, view.rays(grid))


@functools.lru_cache(maxsize=32)
def _unit_lattice(size_px: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The cells' edges in whole pixels, and their corners in crop coordinates."""
    edges = np.linspace(0, size_px, cells + 1).round().astype(int)
    return edges, np.stack(np.meshgrid(edges, edges), axis=-1) / size_px - 0.5


def _project(camera: Camera, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pixels of rays, and which of them the camera sees.

    A lens polynomial folds back far from the axis, and would paint the picture there again.
    """
    ahead = rays[..., 2] > _STEEPEST_RAY
    rays = np.where(ahead[..., None], rays, (0.0, 0.0, 1.0))
    points = camera.project(rays)
    if camera.is_pinhole:
        return points, ahead
    outward = camera.project(rays * (1.01, 1.01, 1.0)) - points
    return points, ahead & ((outward * rays[..., :2]).sum(axis=-1) >= 0)
