"""The sizes of real sensors, and of named cameras from the lensfun and COLMAP databases."""

from __future__ import annotations

import functools
import math
import re
from collections import defaultdict
from pathlib import Path

from facialscd.errors import InputError
from facialscd.geometry.camera import FULL_FRAME_DIAGONAL_MM

SENSOR_TYPES = {
    "1/4": (3.6, 2.7),
    "1/3.2": (4.54, 3.42),
    "1/3": (4.8, 3.6),
    "1/2.7": (5.37, 4.04),
    "1/2.5": (5.76, 4.29),
    "1/2.3": (6.17, 4.55),
    "1/2": (6.4, 4.8),
    "1/1.8": (7.18, 5.32),
    "1/1.7": (7.6, 5.7),
    "2/3": (8.8, 6.6),
    "1": (13.2, 8.8),
    "4/3": (17.3, 13.0),
    "1.5": (18.7, 14.0),
    "aps-c-canon": (22.3, 14.9),
    "aps-c": (23.6, 15.6),
    "aps-h": (27.9, 18.6),
    "full-frame": (36.0, 24.0),
    "medium-format": (43.8, 32.9),
}
"""The usual width and height in mm. A type fixes the diagonal, to about 3%, but not the shape."""
_TYPE_SYNONYMS = {
    "1.0": "1", "1/1": "1", "1/2.0": "1/2", "1/3.0": "1/3", "1/4.0": "1/4", "apsc": "aps-c",
    "dx": "aps-c", "fx": "full-frame", "fullframe": "full-frame", "35mm": "full-frame",
    "four-thirds": "4/3", "micro-four-thirds": "4/3", "mft": "4/3", "m4/3": "4/3",
    "canon-aps-c": "aps-c-canon",
}  # fmt: skip
_REAL_DIAGONALS_MM = (
    (4.3, 13.5),  # Phones and compacts, 1/4" to 1/1.2".
    (15.2, 16.6),  # 1"
    (20.8, 25.4),  # Four Thirds, 1.5", Foveon.
    (26.0, 29.5),  # APS-C
    (32.0, 35.0),  # APS-H
    (42.0, 45.0),  # Full frame.
    (53.0, 68.0),  # Medium format.
)
_LENS_TOLERANCE = 1.06
_SHARED_NAMES = ("cybershot", "mavica")
"""What Sony's early cameras all give as their model."""
_CROP_FACTORS_FILE = Path(__file__).with_name("crop_factors.tsv")
_WIDTHS_FILE = Path(__file__).with_name("sensor_widths.txt")
_SERIES = re.compile(
    r"cybershot|alpha|mavica|mvc|lumix|exilim|easyshare|photosmart|camedia|digital|camera|zoom|"
    r"tough|konica|minolta"
)
"""Words that a camera's tags and its catalogue name do not agree on."""
_BRANDS = {
    "eastman": "kodak",
    "hewlett": "hp",
    "asahi": "pentax",
    "seiko": "epson",
    "fuji": "fujifilm",
}
_IPHONE_MAIN_LENSES_35MM = {
    3.85: 35, 4.28: 35, 4.12: 30, 4.15: 29, 3.99: 28, 4.25: 26, 4.2: 26, 5.1: 26, 5.7: 26,
    5.96: 26, 6.86: 24, 6.76: 24, 6.77: 24,
}  # fmt: skip
"""By physical length in mm."""


def sensor_size_mm(sensor_type: str) -> tuple[float, float]:
    """Width and height of a type as data sheets write it, such as `1/2.8" CMOS` or `APS-C`."""
    text = re.sub(r"inch(es)?|in\b|type|cmos|ccd|sensor", "", sensor_type.lower().replace(",", "."))
    name = "-".join(re.findall(r"[a-z0-9./]+", text)).replace("-/", "/").replace("/-", "/")
    if size_mm := SENSOR_TYPES.get(_TYPE_SYNONYMS.get(name, name)):
        return size_mm
    if (match := re.fullmatch(r"1/(\d+(?:\.\d+)?)", name)) and 0.9 <= float(match[1]) <= 10:
        # The "inch" of video tubes: 16 mm of diagonal down to 1/2", and 18 mm below that.
        diagonal_mm = (16 if float(match[1]) <= 2 else 18) / float(match[1])
        return 0.8 * diagonal_mm, 0.6 * diagonal_mm
    raise InputError(
        f"Unknown sensor type {sensor_type!r}. Give one such as 1/2.5, 1, 4/3, APS-C or full-frame."
    )


def is_real_sensor(diagonal_mm: float) -> bool:
    """Whether cameras are made with a sensor of this diagonal."""
    return any(least <= diagonal_mm <= most for least, most in _REAL_DIAGONALS_MM)


@functools.lru_cache(maxsize=256)
def crop_factor(make: str, model: str, focal_mm: float | None) -> float | None:
    """The crop factor of a camera, or None if the database does not settle it.

    A phone has several sensors under one name. So a camera with a built-in lens counts only when
    that lens has the focal length in question.
    """
    if not make or not model or model.lower() in _SHARED_NAMES:
        return None
    factors = [
        float(factor)
        for maker, factor, lenses in _lensfun_cameras().get(model.lower(), ())
        if _brand(maker) == _brand(make) and any(_takes(one, focal_mm) for one in lenses.split())
    ]
    return min(factors) if factors and max(factors) / min(factors) < 1.03 else None


def nominal_crop_factor(make: str, model: str) -> float | None:
    """The crop factor by the sensor's nominal size, for 3,600 cameras up to 2016 and no phones.

    It is rougher than lensfun's, since a camera may use only part of its sensor.
    """
    brand = _brand(make)
    widths_mm = _catalogue(brand)
    # A model may have a name for each market, as in "C40Z,D40Z", and a firmware version.
    names = re.split(r",| / ", re.sub(r"\(.*\)", "", model))
    found = {widths_mm[key] for name in names if (key := _catalogue_key(brand, name)) in widths_mm}
    if len(found) != 1 or not (width_mm := found.pop()):
        return None
    shape = 3 / 2 if 20 < width_mm < 40 or width_mm == SENSOR_TYPES["1"][0] else 4 / 3
    return FULL_FRAME_DIAGONAL_MM / math.hypot(width_mm, width_mm / shape)


def iphone_lens_35mm(make: str, focal_mm: float | None) -> float | None:
    """The equivalent length of an iPhone's main lens, unzoomed."""
    is_apple = make.lower() == "apple"
    return _IPHONE_MAIN_LENSES_35MM.get(round(focal_mm or 0, 2)) if is_apple else None


@functools.cache
def _lensfun_cameras() -> dict[str, list[tuple[str, str, str]]]:
    """The maker, crop factor and lenses of each camera, by its model in lower case."""
    cameras = defaultdict(list)
    for line in _CROP_FACTORS_FILE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            maker, model, factor, lenses = line.split("\t")
            cameras[model.lower()].append((maker, factor, lenses))
    return cameras


def _takes(lens: str, focal_mm: float | None) -> bool:
    """Whether a lens such as `5.8-17.4` has this length."""
    if lens == "any":
        return True
    shortest_mm, longest_mm = map(float, lens.split("-"))
    return shortest_mm / _LENS_TOLERANCE <= (focal_mm or 0) <= longest_mm * _LENS_TOLERANCE


@functools.lru_cache(maxsize=64)
def _catalogue(brand: str) -> dict[str, float | None]:
    """Sensor widths by model; None for a name that cameras with different sensors share."""
    widths_mm: dict[str, float | None] = {}
    for line in _WIDTHS_FILE.read_text(encoding="ascii").splitlines():
        if line.startswith(f"{brand} "):
            _, width, *models = line.split()
            for key in (_catalogue_key(brand, model) for model in models):
                is_clear = widths_mm.get(key, float(width)) == float(width)
                widths_mm[key] = float(width) if is_clear else None
    widths_mm.pop("", None)
    return widths_mm


def _catalogue_key(brand: str, model: str) -> str:
    key = _SERIES.sub("", re.sub(r"[^a-z0-9]", "", model.lower())).removeprefix(brand)
    if brand == "nikon":
        return re.sub(r"^e(?=\d{3})", "coolpix", key)
    if brand == "olympus":
        return re.sub(r"(?<=\d)z$", "", re.sub(r"^(u|mju)(?=\d)", "stylus", key))
    return key


def _brand(maker: str) -> str:
    first = next(iter(re.findall(r"[a-z]+", maker.lower())), "")
    return _BRANDS.get(first, first)
