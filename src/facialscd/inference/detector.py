"""Face candidates, by two detectors set for recall.

MTCNN (Zhang et al. 2016) finds faces of any size: its three networks propose windows on an image
pyramid, refine them, and confirm them. BlazeFace adds large faces that are covered or tilted. Weak
candidates are let through, because `measure.find_faces` looks at each again.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from facialscd.inference import detector_blaze
from facialscd.inference import detector_boxes as boxes
from facialscd.inference.bundle import Bundle
from facialscd.inference.crop import OUTSIDE
from facialscd.photo.picture import Picture

_WINDOW_PX, _STRIDE_PX, _BORDER_PX = 12, 2, 4
_PYRAMID_STEP = math.sqrt(0.5)
_STRIP_PX = 30_000
"""The proposal network sees this many pixels at a time, which keeps it in the cache."""
_PROPOSE, _REFINE, _CONFIRM = 0.6, 0.05, 0.15
_MOST_PROPOSALS, _MOST_REFINED, _MOST_DOUBTFUL = 96, 12, 3
"""Each stage passes on every window that it is sure of, and this many more."""
_BATCH = 32
_BOX_PER_PUPIL_SPACING = 2.9
_EYE_LEVEL = 0.4
"""How far down its box a face has its eyes."""


@dataclass(frozen=True)
class Detection:
    """Where to start measuring, in pixels of the upright photograph."""

    box_px: tuple[float, float, float, float]
    """Left, top, right, bottom."""
    score: float
    """From 0 to 1; 1 for a face that somebody marked."""
    eye_px: tuple[float, float]
    """Midpoint of the eyes."""
    height_px: float
    """From forehead to chin."""
    roll_deg: float = 0.0
    """Positive leaning clockwise."""

    @classmethod
    def from_box(
        cls, box_px: tuple[float, float, float, float], roll_deg: float = 0.0
    ) -> Detection:
        """A face marked by a box from forehead to chin."""
        left, top, right, bottom = box_px
        height = max(right - left, bottom - top)
        x, y = np.add((left + right, top + bottom), (2 * _EYE_LEVEL - 1) * height * _down(roll_deg))
        return cls(box_px, 1.0, (x / 2, y / 2), height, roll_deg)

    @classmethod
    def from_eyes(cls, right_px: tuple[float, float], left_px: tuple[float, float]) -> Detection:
        """A near-frontal face marked by the subject's right and left pupils."""
        across = np.subtract(left_px, right_px)
        roll_deg = math.degrees(math.atan2(across[1], across[0]))
        height = _BOX_PER_PUPIL_SPACING * math.hypot(*across)
        eye = np.add(right_px, left_px) / 2
        centre = eye + (0.5 - _EYE_LEVEL) * height * _down(roll_deg)
        left, top, right, bottom = np.r_[centre - height / 2, centre + height / 2].tolist()
        return cls((left, top, right, bottom), 1.0, (eye[0], eye[1]), height, roll_deg)


@dataclass(frozen=True)
class Search:
    """One pass over a photograph, for faces of these heights that lean about this way."""

    smallest_px: float
    largest_px: float = math.inf
    roll_deg: float = 0.0


def searches(size_px: tuple[int, int]) -> list[list[Search]]:
    """Rounds of searching: the usual one, then those to try in turn while nothing is found.

    A window also catches faces a fifth smaller than itself, so the usual round reaches 1/60 of
    the long side.
    """
    long_side = max(size_px)
    usual = max(long_side / 50, _WINDOW_PX)
    finest = max(min(long_side / 120, 26), long_side / 300, 0.75 * _WINDOW_PX)
    turned = max(long_side / 30, 2 * _WINDOW_PX)
    return [
        [Search(usual)],
        [Search(turned, roll_deg=roll_deg) for roll_deg in (90, -90, 180)],
        [Search(finest, usual)],
    ]


def detect(picture: Picture, bundle: Bundle, search: Search | None = None) -> list[Detection]:
    """Candidates of one search (by default the usual one), the most likely first."""
    search = search or searches(picture.size_px)[0][0]
    image, scale = picture.pixels(1.3 * _WINDOW_PX / search.smallest_px)
    pyramid = _Pyramid(image, scale, search)

    found = np.concatenate([np.empty((0, 5)), *_propose(pyramid, bundle)])
    found = _best(boxes.suppress(found, 0.6), _MOST_PROPOSALS)
    found, _ = _rescore(found, pyramid, bundle, "detector_refine.onnx", 24, _REFINE)
    found = _best(boxes.suppress(found, 0.5), _MOST_REFINED)
    found, points = _rescore(found, pyramid, bundle, "detector_confirm.onnx", 48, _CONFIRM)
    found = np.hstack([found, points])
    if search.largest_px == math.inf:
        found = np.vstack(
            [found, detector_blaze.scan(*pyramid.level(detector_blaze.INPUT_PX), bundle)]
        )
    found = _best(boxes.suppress(found, 0.6, of_smaller=True), _MOST_DOUBTFUL, sure=0.6)
    return [_detection(row, pyramid) for row in found]


class _Pyramid:
    """The photograph, turned as the search asks, at falling scales. Boxes are in full pixels."""

    def __init__(self, image: Image.Image, scale: float, search: Search) -> None:
        self.search = search
        self.centre_px = np.array(image.size) / scale / 2
        self.levels = [(image, scale)]
        finest = _WINDOW_PX / search.smallest_px
        if (factor := int(scale / (1.3 * finest))) > 1:
            self.levels.append((image.reduce(factor), scale / factor))
        if search.roll_deg:
            image, scale = self.levels[-1]
            bilinear = Image.Resampling.BILINEAR
            self.levels = [
                (image.rotate(search.roll_deg, bilinear, True, fillcolor=OUTSIDE), scale)
            ]
        image, scale = self.levels[-1]
        self.size_px = np.array(image.size) / scale
        self.scanned: list[Image.Image] = []
        while min(self.size_px) * finest >= _WINDOW_PX - _BORDER_PX:
            width, height = np.round(self.size_px * finest).astype(int)
            image = image.resize((width, height), Image.Resampling.HAMMING)
            self.levels.append((image, finest))
            if _WINDOW_PX / finest < search.largest_px:
                self.scanned.append(image)
            finest *= _PYRAMID_STEP
        self.levels.sort(key=lambda level: level[1])

    def level(self, long_side_px: float) -> tuple[Image.Image, float]:
        """The coarsest image that is at least this long, if there is one, and its scale."""
        return next(
            (one for one in self.levels if max(one[0].size) >= long_side_px), self.levels[-1]
        )

    def patch(self, box: list[float], size_px: int) -> bytes:
        """A square box's RGB bytes, from the coarsest level that has enough pixels."""
        image, scale = self.level(0.9 * size_px * max(self.size_px) / (box[2] - box[0]))
        extent = [edge * scale for edge in box]
        size, bilinear = (size_px, size_px), Image.Resampling.BILINEAR
        return image.transform(size, Image.Transform.EXTENT, extent, bilinear).tobytes()

    def unturned(self, points_px: np.ndarray) -> np.ndarray:
        """Points (n, 2) in the photograph itself."""
        if not self.search.roll_deg:
            return points_px
        axes = np.stack([_down(self.search.roll_deg - 90), _down(self.search.roll_deg)])
        return (points_px - self.size_px / 2) @ axes + self.centre_px


def _propose(pyramid: _Pyramid, bundle: Bundle) -> Iterator[np.ndarray]:
    for image in pyramid.scanned:
        # The border lets a window hang over the edge, for faces that fill or leave the frame.
        pixels = np.asarray(ImageOps.expand(image, _BORDER_PX, OUTSIDE))
        rows = max(_STRIP_PX // pixels.shape[1] // _STRIDE_PX * _STRIDE_PX, 4 * _WINDOW_PX)
        height = rows + _WINDOW_PX - _STRIDE_PX
        tops = range(0, len(pixels) - _WINDOW_PX + 1, rows)
        maps = [bundle.run("detector_propose.onnx", pixels[None, y : y + height]) for y in tops]
        *shifts, logits = np.concatenate([out["windows"][0] for out in maps], axis=1)
        y, x = np.nonzero(boxes.peaks(logits, math.log(_PROPOSE / (1 - _PROPOSE))))
        corner = np.stack([x, y], axis=1) * _STRIDE_PX - _BORDER_PX
        moves = np.stack([shift[y, x] for shift in shifts], axis=1)
        windows = boxes.shifted(np.c_[corner, corner + _WINDOW_PX], moves)
        yield np.c_[windows * np.tile(pyramid.size_px / image.size, 2), boxes.sigmoid(logits[y, x])]


def _rescore(
    found: np.ndarray, pyramid: _Pyramid, bundle: Bundle, network: str, size_px: int, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """The boxes (n, 5) that `network` accepts, moved and scored by it, and its eyes (n, 4)."""
    squares = boxes.squared(found[:, :4])
    rescored, eyes = np.zeros((len(found), 5)), np.zeros((len(found), 4))
    for start in range(0, len(found), _BATCH):
        part = slice(start, start + _BATCH)
        patches = b"".join(pyramid.patch(box, size_px) for box in squares[part].tolist())
        out = bundle.run(network, np.frombuffer(patches, np.uint8).reshape(-1, size_px, size_px, 3))
        rescored[part] = np.c_[boxes.shifted(squares[part], out["box"]), boxes.sigmoid(out["face"])]
        if "points" in out:
            side = squares[part, 2:3] - squares[part, :1]
            eyes[part] = np.tile(squares[part, :2], 2) + side * out["points"][:, [0, 5, 1, 6]]
    kept = (rescored[:, 4] > least) & (rescored[:, 2:4] > rescored[:, :2]).all(axis=1)
    return rescored[kept], eyes[kept]


def _best(found: np.ndarray, most_doubtful: int, sure: float = 0.95) -> np.ndarray:
    """Every sure box, and the best of the rest. Small windows abound, so each must score more."""
    merit = found[:, 4] * np.abs(found[:, 3] - found[:, 1])
    doubtful = np.flatnonzero(found[:, 4] <= sure)
    return np.delete(found, doubtful[np.argsort(-merit[doubtful])[most_doubtful:]], axis=0)


def _detection(row: np.ndarray, pyramid: _Pyramid) -> Detection:
    left, top, right, bottom, score = row[:5].tolist()
    eyes = row[5:].reshape(2, 2)
    across = eyes[1] - eyes[0]
    # Eyes seen close together, as in profile, say little about the roll.
    lean_deg = math.degrees(math.atan2(across[1], max(across[0], 0.3 * (bottom - top))))
    corners = pyramid.unturned(np.array([[x, y] for x in (left, right) for y in (top, bottom)]))
    left, top, right, bottom = np.r_[corners.min(axis=0), corners.max(axis=0)].tolist()
    x, y = pyramid.unturned(eyes).mean(axis=0).tolist()
    roll_deg = pyramid.search.roll_deg + lean_deg
    return Detection((left, top, right, bottom), score, (x, y), float(row[3] - row[1]), roll_deg)


def _down(roll_deg: float) -> np.ndarray:
    """The direction from eyes to chin of a face that leans clockwise by `roll_deg`."""
    return np.array([-math.sin(math.radians(roll_deg)), math.cos(math.radians(roll_deg))])
