"""The sizes of real sensors, and of named cameras from the lensfun database."""

from __future__ import annotations

import functools
import importlib.util
from pathlib import Path

_REAL_DIAGONALS_MM = (
    (4.3, 13.5),  # Phones and compacts, 1/4" to 1/1.2".
    (15.2, 16.6),  # 1"
    (20.8, 25.4),  # Four Thirds, 1.5", Foveon.
    (26.0, 29.5),  # APS-C
    (32.0, 35.0),  # APS-H
    (42.0, 44.5),  # Full frame.
    (53.0, 68.0),  # Medium format.
)
_LENS_TOLERANCE = 1.06


def is_real_sensor(diagonal_mm: float) -> bool:
    """Whether cameras are made with a sensor of this diagonal."""
    return any(least <= diagonal_mm <= most for least, most in _REAL_DIAGONALS_MM)


@functools.lru_cache(maxsize=256)
def crop_factor(make: str, model: str, focal_mm: float | None) -> float | None:
    """The crop factor of a camera, or None if the database does not settle it.

    A phone has several sensors under one name. So a camera with a built-in lens counts only when
    that lens has the focal length in question.
    """
    if not make or not model:
        return None
    # Loading the whole database takes longer than measuring a face, and most phones are not in it.
    name = f">{model.lower()}<".encode()
    files = [str(path) for path in _database_files() if name in path.read_bytes().lower()]
    if not files:
        return None
    import lensfunpy

    database = lensfunpy.Database(paths=files, load_common=False, load_bundled=False)
    factors = set()
    for camera in database.cameras:
        if camera.model.lower() != model.lower() or _brand(camera.maker) != _brand(make):
            continue
        built_in = camera.mount[:1].islower()  # lensfun's naming rule for fixed lenses.
        if not built_in or any(
            lens.min_focal / _LENS_TOLERANCE <= (focal_mm or 0) <= lens.max_focal * _LENS_TOLERANCE
            for lens in database.lenses
            if camera.mount in lens.mounts
        ):
            factors.add(round(camera.crop_factor, 3))
    return min(factors) if factors and max(factors) / min(factors) < 1.03 else None


def _brand(maker: str) -> str:
    return maker.lower().split()[0]


def _database_files() -> list[Path]:
    spec = importlib.util.find_spec("lensfunpy")
    assert spec is not None and spec.origin is not None
    return sorted((Path(spec.origin).parent / "db_files").glob("*.xml"))
