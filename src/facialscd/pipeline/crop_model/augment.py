"""What light and cameras do to a crop, none of which changes its geometry."""

from __future__ import annotations

import cv2
import numpy as np

from facialscd.geometry.view import OUTSIDE
from facialscd.pipeline.data.batches.imaug import iaa


def relight(rng: np.random.Generator, rgba: np.ndarray) -> np.ndarray:
    """Give a figure uneven light, and sometimes a hard-edged shadow across it."""
    size = rgba.shape[:2]
    cells = rng.choice([2, 3, 6, 12])
    coarse = rng.normal(0, 1, (cells, cells)).astype(np.float32)
    field = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.12:
        field = np.tanh(4 * field) * 2
    gain = np.exp(
        field * np.float32(rng.uniform(0, 0.3) / cells**0.5) + np.float32(rng.normal(-0.05, 0.18))
    )
    colours = cv2.merge([gain, gain, gain, np.ones(size, np.float32)])
    return cv2.multiply(rgba, colours, dtype=cv2.CV_8U)


def develop(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Exposure, white balance, tone curve, flare and saturation."""
    gains = np.exp(
        rng.normal(0, 0.15) + rng.normal(0, 0.04, 3) + rng.normal(0, 0.05) * np.array([1, 0, -1])
    )
    tones = (np.linspace(0, 1, 256)[:, None] * gains).clip(0, 1) ** np.exp(rng.normal(0, 0.22))
    tones += rng.normal(0.15, 0.3) * (tones * tones * (3 - 2 * tones) - tones)
    tones += 0.3 * rng.random() ** 4 * (1 - tones)
    image = cv2.LUT(image, (tones.clip(0, 1) * 255).astype(np.uint8)[None])
    saturation = 0 if rng.random() < 0.08 else rng.uniform(0.5, 1.25)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    return cv2.transform(image, mix)


def smooth_skin(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Noise reduction, a beauty filter or near-infrared light, so that smooth is not young."""
    if rng.random() < 0.25:
        tones = np.linspace(0, 1, 256) ** rng.uniform(0.4, 0.9) * rng.uniform(230, 300)
        pale = cv2.LUT(image[..., 0], tones.clip(0, 255).astype(np.uint8))
        image = cv2.cvtColor(pale, cv2.COLOR_GRAY2RGB)
    return cv2.bilateralFilter(image, 5, rng.uniform(15, 70), 2)


def coarsen(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """Record the crop with fewer pixels, with their noise and JPEG blocks, and enlarge it again."""
    size = image.shape[:2]
    small = max(round(size[0] * (0.22 + 0.78 * rng.random() ** 0.8)), 8)
    image = cv2.resize(image, (small, small), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.4:
        image = cv2.addWeighted(image, 1.8, cv2.blur(image, (3, 3)), -0.8, 0)
    noise = rng.standard_normal((small, small, 3), np.float32) * np.float32(9 * rng.random() ** 2)
    image = cv2.add(image, noise, dtype=cv2.CV_8U)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 98))]
    decoded = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    return cv2.resize(np.asarray(decoded), size, interpolation=cv2.INTER_CUBIC)


def cut_off(rng: np.random.Generator, image: np.ndarray) -> None:
    """Let the photograph's edge cross the crop."""
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    y, x = np.ogrid[-0.5 : 0.5 : len(image) * 1j, -0.5 : 0.5 : len(image) * 1j]
    image[x * np.cos(angle) + y * np.sin(angle) > 0.5 - 0.38 * rng.random() ** 1.5] = OUTSIDE


def camera_faults() -> iaa.Sequential:
    """Defocus, shake, sharpening and noise, for a batch of uint8 crops."""
    return iaa.Sequential([
        iaa.Sometimes(0.2, iaa.GaussianBlur((0.3, 1.0))),
        iaa.Sometimes(0.04, iaa.MotionBlur((3, 5))),
        iaa.Sometimes(0.15, iaa.Sharpen((0, 0.25), (0.9, 1.1))),
        iaa.Sometimes(0.15, iaa.AdditiveGaussianNoise(scale=(0, 7))),
    ])  # fmt: skip


def patch(rng: np.random.Generator, image: np.ndarray, size_px: int, least: float) -> np.ndarray:
    """A square of at least this share of the image's side, turned by some right angles."""
    side = int(len(image) * rng.uniform(least, 1))
    top, left = rng.integers(len(image) - side + 1, size=2)
    square = np.rot90(image[top : top + side, left : left + side], int(rng.integers(4)))
    return cv2.resize(square, (size_px, size_px))
