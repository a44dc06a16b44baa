"""A dense warp: for every pixel of the result, where in the photograph it comes from."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from PIL import Image

from facialscd.inference.batch import worker_count
from facialscd.inference.networks.crop import every_corner, mesh_cells

_BAND_PIXELS = 1_000_000
"""A larger warp is drawn in bands of about this size, on every core."""


@dataclass(frozen=True, eq=False)
class Warp:
    """A lattice over part of the result. Shifts are bilinear within it, and zero outside."""

    x_px: np.ndarray
    """(columns,) whole numbers, rising."""
    y_px: np.ndarray
    """(rows,)."""
    shifts_px: np.ndarray
    """(rows, columns, 2): the result at a point shows the photograph at that point plus this."""
    cover: np.ndarray | None = None
    """(rows, columns) from 0 to 1: how much of the result is shifted; the rest stays in place."""
    filled: np.ndarray | None = None
    """(rows, columns): over a half where the moved camera would see what the photograph hides."""

    @property
    def sources_px(self) -> np.ndarray:
        """(rows, columns, 2) where each node of the lattice comes from."""
        return np.stack(np.meshgrid(self.x_px, self.y_px), axis=-1) + self.shifts_px

    @property
    def area_ratios(self) -> np.ndarray:
        """The Jacobian's smallest determinant in each cell; at zero or below, the warp folds over.

        Within a cell it is linear, so the cell's corners decide.
        """
        sources = self.sources_px
        along = np.diff(sources, axis=1) / np.diff(self.x_px)[:, None]
        down = np.diff(sources, axis=0) / np.diff(self.y_px)[:, None, None]
        areas = [
            a[..., 0] * d[..., 1] - a[..., 1] * d[..., 0]
            for a in (along[:-1], along[1:])
            for d in (down[:, :-1], down[:, 1:])
        ]
        return np.min(areas, axis=0)

    def shifts_at(self, points_px: np.ndarray) -> np.ndarray:
        """The shifts (n, 2) at points (n, 2) of the result."""
        across = _linear_weights(points_px[:, 0], self.x_px)
        down = _linear_weights(points_px[:, 1], self.y_px)
        return np.einsum("nc,nck->nk", across, np.tensordot(down, self.shifts_px, 1))

    def carry(self, points_px: np.ndarray) -> np.ndarray:
        """Where points (n, 2) of the photograph's face end up in the result."""
        moved = np.array(points_px, float)
        for _ in range(40):
            misses_px = points_px - moved - self.shifts_at(moved)
            moved += 0.6 * misses_px
            if np.abs(misses_px).max() < 1e-3:
                break
        return moved

    def apply(self, image: Image.Image, resampling: Image.Resampling) -> Image.Image:
        """A warped copy. Pixels in cells that do not move are left exactly as they were."""
        moving = ~every_corner((self.shifts_px == 0).all(axis=-1))
        if self.cover is not None:
            moving &= ~every_corner(self.cover == 0)
        rows, sources_px = np.flatnonzero(moving.any(axis=1)), self.sources_px
        if not len(rows):
            return image.copy()

        def moved(band: np.ndarray) -> tuple[Image.Image, tuple[int, int], Image.Image]:
            """The pixels, the place and the mask of some rows of cells."""
            columns = np.flatnonzero(moving[band].any(axis=0))
            nodes = np.s_[band[0] : band[-1] + 2, columns[0] : columns[-1] + 2]
            cells = moving[band[0] : band[-1] + 1, columns[0] : columns[-1] + 1]
            y_px, x_px = self.y_px[nodes[0]], self.x_px[nodes[1]]
            x, y = x_px - x_px[0], y_px - y_px[0]
            mesh, size = mesh_cells(x, y, sources_px[nodes], cells), (int(x[-1]), int(y[-1]))
            pixels = image.transform(size, Image.Transform.MESH, mesh, resampling)
            mask = (cells * np.uint8(255)).repeat(np.diff(x), axis=1).repeat(np.diff(y), axis=0)
            if self.cover is not None:
                mask &= np.asarray(_enlarged(self.cover[nodes], size))
            return pixels, (int(x_px[0]), int(y_px[0])), Image.fromarray(mask)

        count = min(int(np.ptp(self.x_px) * np.ptp(self.y_px)) // _BAND_PIXELS, len(rows))
        with ThreadPoolExecutor(worker_count()) as pool:
            bands = pool.map(moved, np.array_split(rows, count)) if count > 1 else [moved(rows)]
            result = image.copy()
            for band in bands:
                result.paste(*band)
        return result

    def filled_mask(self, size_px: tuple[int, int]) -> Image.Image:
        """255 where the result is filled in, and 0 elsewhere."""
        mask = Image.new("L", size_px)
        if self.filled is not None:
            size = int(np.ptp(self.x_px)), int(np.ptp(self.y_px))
            sharp = _enlarged(self.filled, size).point(lambda level: 255 * (level > 127))
            mask.paste(sharp, (int(self.x_px[0]), int(self.y_px[0])))
        return mask


def _linear_weights(values_px: np.ndarray, nodes_px: np.ndarray) -> np.ndarray:
    """Each node's share (n, nodes) in each value; all 0 for a value beyond the nodes."""
    numbers = np.arange(len(nodes_px))
    places = np.interp(values_px, nodes_px, numbers, left=np.inf, right=np.inf)
    return (1 - np.abs(places[:, None] - numbers)).clip(0)


def _enlarged(shares: np.ndarray, size_px: tuple[int, int]) -> Image.Image:
    """Values from 0 to 1 at the nodes of a lattice, as a byte for each pixel within it."""
    nodes = Image.fromarray((shares * 255).round().astype(np.uint8))
    box = (0.5, 0.5, nodes.width - 0.5, nodes.height - 0.5)
    return nodes.resize(size_px, Image.Resampling.BILINEAR, box)


def lattice(
    low_px: np.ndarray, high_px: np.ndarray, step_px: float, size_px: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Columns, rows and nodes (rows, columns, 2) over the part of a box that is in the frame."""
    low = np.floor(low_px).clip(0, np.subtract(size_px, 1))
    high = np.ceil(high_px).clip(low + 1, size_px)
    counts = np.ceil((high - low) / max(step_px, 2)).astype(int) + 1
    x_px, y_px = (
        np.linspace(*axis).round().astype(int) for axis in zip(low, high, counts, strict=True)
    )
    return x_px, y_px, np.stack(np.meshgrid(x_px, y_px), axis=-1).astype(float)


def within_frame(
    shifts_px: np.ndarray, nodes_px: np.ndarray, size_px: tuple[int, int]
) -> np.ndarray:
    """Shifts that die away towards an edge of the frame, so that nothing comes from beyond it."""
    room = 0.7 * np.where(shifts_px < 0, nodes_px, size_px - nodes_px) + 1e-9
    return (shifts_px / np.sqrt(np.sqrt(1 + np.square(np.square(shifts_px / room))))).round(3)
