"""Find a picture inside plain borders or bars, or a print lying at any angle on a scanned page."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from facialscd.photo.hints import Box, Pair
from facialscd.photo.picture import Picture

WORK_PX = 640
_QUICK_PX = 128
_MOST_LAYERS = 3
"""A scanner's lid, the page, and the print's own margin."""
_PLAIN_LEVELS = 10
"""Four fifths of a plain edge lie within this many levels of its colour."""
_FLAT_LEVELS = 0
"""The same for a surround that a program drew."""
_LEAST_CONTRAST_LEVELS = 7
_SPECK_PX = 5
"""Text, icons and dust are thinner than this, at the working size."""
_LEAST_SIDE_SUPPORT = 0.3
_LEAST_MEAN_SUPPORT = 0.7
"""The share of each side, and of all, along which the picture differs from its surround."""

_Surround = tuple[np.ndarray, float]
"""A colour, and how far from it a pixel may be and still belong."""


@dataclass(frozen=True)
class Region:
    """A rectangle of a picture, which may be tilted."""

    centre_px: Pair
    size_px: Pair
    angle_deg: float = 0.0
    """Clockwise."""

    @classmethod
    def of_box(cls, box_px: Box) -> Region:
        left, top, right, bottom = box_px
        return cls(((left + right) / 2, (top + bottom) / 2), (right - left, bottom - top))

    @property
    def axes(self) -> np.ndarray:
        """(2, 2); its rows are the unit vectors along the top side and down the left."""
        cos, sin = math.cos(math.radians(self.angle_deg)), math.sin(math.radians(self.angle_deg))
        return np.array([(cos, sin), (-sin, cos)])

    @property
    def box_px(self) -> Box:
        """The upright box around it."""
        (x, y), (across, down) = self.centre_px, (np.abs(self.axes).T @ self.size_px / 2).tolist()
        return x - across, y - down, x + across, y + down

    def place_px(self, offset_px: Pair) -> Pair:
        """The pixel at an offset from the centre, along the region's own sides."""
        x, y = (offset_px @ self.axes + self.centre_px).tolist()
        return x, y

    def holds(self, points_px: Pair | np.ndarray) -> np.ndarray:
        """Which of the points (..., 2) lie in it."""
        offsets_px = np.subtract(points_px, self.centre_px) @ self.axes.T
        return (np.abs(offsets_px) <= np.divide(self.size_px, 2)).all(axis=-1)

    def sampled(self, picture: Picture, long_side_px: int) -> Image.Image:
        """The upright box around it, by single pixels: coarse, but several times as quick."""
        zoom = long_side_px / max(self.size_px)
        image, scale = picture.pixels(min(1.0, zoom))
        box = np.multiply(self.box_px, scale).clip(0, image.size * 2)
        width, height = np.multiply(self.size_px, zoom).round().clip(8).astype(int).tolist()
        return image.resize((width, height), Image.Resampling.NEAREST, tuple(box))

    def pixels(self, picture: Picture, long_side_px: int) -> Image.Image:
        """The region, upright, with its longer side at most this long."""
        zoom = min(1.0, long_side_px / max(self.size_px))
        image, scale = picture.pixels(zoom)
        size = max(1, round(self.size_px[0] * zoom)), max(1, round(self.size_px[1] * zoom))
        if not self.angle_deg:
            box = np.multiply(self.box_px, scale).clip(0, image.size * 2)
            return image.resize(size, Image.Resampling.BOX, tuple(box), reducing_gap=1.5)
        step = max(1, int(scale / zoom))
        image, scale = image.reduce(step), scale / step
        corner = np.array(self.place_px((-self.size_px[0] / 2, -self.size_px[1] / 2)))
        steps = self.axes.T * np.divide(self.size_px, size)
        matrix = (np.c_[steps, corner] * scale).ravel().tolist()
        return image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)


def inside_borders(picture: Picture, region: Region, face_px: Pair | None) -> Region:
    """The region less any plain surround. A picture that has none is returned as it is.

    Of several things on a plain ground, it takes the one at `face_px`, or else the largest.
    """
    if not region.angle_deg and not _may_have_border(picture, region, face_px):
        return region
    for _ in range(_MOST_LAYERS):
        pixels = np.asarray(region.pixels(picture, WORK_PX), np.int16)
        zoom, middle = (
            max(region.size_px) / max(pixels.shape[:2]),
            np.divide(pixels.shape[1::-1], 2),
        )
        at = face_px and region.axes @ np.subtract(face_px, region.centre_px) / zoom + middle
        inner = _inner(pixels, at) if min(pixels.shape[:2]) >= 32 else None
        if inner is None:
            break
        x, y = (inner.centre_px - middle) * zoom
        size_px = inner.size_px[0] * zoom, inner.size_px[1] * zoom
        region = Region(region.place_px((x, y)), size_px, region.angle_deg + inner.angle_deg)
    if region.angle_deg:
        return region
    left, top, right, bottom = np.round(region.box_px).clip(0, picture.size_px * 2).tolist()
    return Region.of_box((left, top, right, bottom))


def inside_flat_margins(picture: Picture, region: Region) -> Region:
    """The box around all that differs from a perfectly flat surround, whatever its outline.

    A dark picture in a black viewer has no edge to find, but it is at least this large.
    """
    pixels = np.asarray(region.sampled(picture, 2 * _QUICK_PX), np.int16)
    differs = _differs(pixels, _surrounds(pixels, 0, _FLAT_LEVELS))
    block = _block(_opened(differs), None)
    if block.all() or not block.any():
        return region
    rows, columns = (np.flatnonzero(block.any(axis=axis)) for axis in (1, 0))
    box = np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])
    left, top, right, bottom = box * max(region.size_px) / max(block.shape) + region.box_px[:2] * 2
    return Region.of_box((left, top, right, bottom))


def _may_have_border(picture: Picture, region: Region, face_px: Pair | None) -> bool:
    """A quick look, since most pictures have none."""
    pixels = np.asarray(region.sampled(picture, _QUICK_PX), np.int16)
    zoom = _QUICK_PX / max(region.size_px)
    at = face_px and np.subtract(face_px, region.box_px[:2]) * zoom
    return _inner(pixels, at, is_quick=True) is not None


def _surrounds(pixels: np.ndarray, inset: int, levels: int = _PLAIN_LEVELS) -> list[_Surround]:
    """That of each plain edge."""
    found = []
    for edge in (pixels[inset], pixels[-1 - inset], pixels[:, inset], pixels[:, -1 - inset]):
        colour = np.sort(edge, axis=0)[len(edge) // 2]
        spread = float(np.sort(np.abs(edge - colour).max(axis=1))[len(edge) * 4 // 5])
        if spread <= levels:
            found.append((colour, max(_LEAST_CONTRAST_LEVELS, 2.5 * spread)))
    return found


def _inner(pixels: np.ndarray, at: np.ndarray | None, is_quick: bool = False) -> Region | None:
    """A block that is not of the surround's colours, if it has straight sides."""
    # A screenshot's top and bottom bars may differ in colour; a plain sky at one edge is no bar.
    distinct = _distinct(_surrounds(pixels, 0 if is_quick else 2))
    for colours in [*([one] for one in distinct), *[distinct] * (len(distinct) > 1)]:
        differs = _differs(pixels, colours)
        block = _block(differs if is_quick else _opened(differs), at)
        if block.sum() < 0.01 * block.size:
            continue
        inner = _smallest_rectangle(block, 1.5 if is_quick else 0.25)
        if (at is None or inner.holds(at)) and _has_straight_sides(
            inner, differs, 0.5 if is_quick else 2
        ):
            return inner
    return None


def _differs(pixels: np.ndarray, surrounds: list[_Surround]) -> np.ndarray:
    differs = np.ones(pixels.shape[:2], bool)
    for colour, reach in surrounds:
        gap = np.abs(pixels - colour)
        differs &= np.maximum(np.maximum(gap[..., 0], gap[..., 1]), gap[..., 2]) > reach
    return differs


def _distinct(surrounds: list[_Surround]) -> list[_Surround]:
    kept: list[_Surround] = []
    for colour, reach in surrounds:
        if all(np.abs(colour - other).max() > reach for other, _ in kept):
            kept.append((colour, reach))
    return kept


def _opened(mask: np.ndarray) -> np.ndarray:
    """Morphological opening by a square, which removes whatever is thinner than it."""
    for combine in (np.logical_and, np.logical_or):
        for _ in range(2):
            padded = np.pad(mask, ((_SPECK_PX // 2,) * 2, (0, 0)), "edge")
            mask = combine.reduce([padded[i : i + len(mask)] for i in range(_SPECK_PX)]).T
    return mask


def _block(mask: np.ndarray, at: np.ndarray | None) -> np.ndarray:
    """Keep one run of rows, then of columns, then of rows: that at the point, or the heaviest."""
    mask = mask.copy()
    for lines, axis in ((mask, 1), (mask.T, 0), (mask, 1)):
        counts = lines.sum(axis=1)
        runs = np.cumsum(counts == 0)
        heaviest = np.bincount(runs, counts).argmax()
        lines[runs != (heaviest if at is None else runs.take(int(at[axis]), mode="clip"))] = False
    return mask


def _smallest_rectangle(mask: np.ndarray, step_deg: float) -> Region:
    rows = np.flatnonzero(mask.any(axis=1))
    first, last = mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)
    points = np.c_[np.r_[first, last], np.r_[rows, rows]] + 0.5
    angles = np.radians(np.arange(-45, 45, step_deg))
    cos, sin = np.cos(angles), np.sin(angles)
    along = np.stack([points @ (cos, sin), points @ (-sin, cos)])
    low, high = along.min(axis=1) - 0.5, along.max(axis=1) + 0.5
    best = int((high - low).prod(axis=0).argmin())
    width, height = (high - low)[:, best].tolist()
    x, y = ((high + low)[:, best] / 2).tolist()
    tilted = Region((0, 0), (width, height), round(math.degrees(angles[best]), 2))
    return Region(tilted.place_px((x, y)), (width, height), tilted.angle_deg)


def _has_straight_sides(inner: Region, differs: np.ndarray, blur_px: float) -> bool:
    """Whether each side inside the picture is an edge all along, as a head's outline is not."""
    size = np.array(differs.shape[::-1])
    along = np.linspace(-0.49, 0.49, 100)
    supports = []
    for axis in (0, 1):
        for sign in (-1, 1):
            offsets = np.outer(along, np.multiply(inner.size_px, (axis, 1 - axis)))
            outward = sign * inner.axes[axis]
            side = offsets @ inner.axes + inner.centre_px + outward * inner.size_px[axis] / 2
            beyond = side + 1.5 * blur_px * outward
            if ((beyond >= 0) & (beyond < size)).all(axis=1).mean() > 0.5:
                x, y = (side - (1 + blur_px) * outward).astype(int).clip(0, size - 1).T
                supports.append(differs[y, x].mean())
    return bool(
        supports
        and min(supports) >= _LEAST_SIDE_SUPPORT
        and np.mean(supports) >= _LEAST_MEAN_SUPPORT
    )
