"""Finding the photographs that the user means."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from facialscd.photo.picture import SUFFIXES


def find_photos(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Named files as they are, and the images under each folder in order of name.

    Hidden files and folders are passed over. A folder that cannot be listed or holds no image is
    returned itself, so that it is reported rather than lost.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        found += (_images_under(path) if os.path.isdir(path) else []) or [path]  # noqa: PTH112
    return found


def _images_under(folder: Path) -> list[Path]:
    images: list[Path] = []
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        images += [
            Path(parent, name)
            for name in sorted(names)
            if Path(name).suffix.lower() in SUFFIXES and not name.startswith(".")
        ]
    return images + [Path(error.filename) for error in unlisted]
