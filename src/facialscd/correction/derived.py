"""Files that say they are derived, and carry no tag that correction has made untrue."""

from __future__ import annotations

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from facialscd.correction.warp import Warp
from facialscd.errors import OutputError
from facialscd.photo.output import atomic_output
from facialscd.photo.picture import DERIVED_MARK, Picture

FIELD_FORMAT_VERSION = 1
_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
_TIFF = {"format": "TIFF"}
_FORMATS: dict[str, dict[str, Any]] = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".png": {"format": "PNG", "compress_level": 1},
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".webp": {"format": "WEBP", "quality": 95},
}
_STILL_TRUE = (ExifTags.Base.Artist, ExifTags.Base.Copyright)


def describe(method: str, source_cm: float | None, target_cm: float) -> str:
    """One line for the file's metadata."""
    source = "" if source_cm is None else f" from {source_cm:.1f} cm"
    return (
        f"Derived, not an original: {DERIVED_MARK} re-projected a face{source} to "
        f"{target_cm:g} cm by the {method} method."
    )


def check_suffix(suffix: str) -> None:
    """Refuse a picture format that cannot carry the mark."""
    if suffix.lower() not in _FORMATS:
        raise OutputError(f"The output's name must end in one of {', '.join(_FORMATS)}.")


def encode(image: Image.Image, suffix: str, original: Picture, description: str) -> bytes:
    """Of the original's metadata, only the author, the copyright and the colours are kept."""
    check_suffix(suffix)
    exif = Image.Exif()
    exif.update({t: original.tags[t] for t in _STILL_TRUE if isinstance(original.tags.get(t), str)})
    exif[ExifTags.Base.Software] = DERIVED_MARK
    exif[ExifTags.Base.ImageDescription] = description
    bare = Image.new("RGB", image.size)  # Pillow would copy the comments and XMP that it had read.
    bare.paste(image)
    stream = io.BytesIO()
    try:
        bare.save(stream, exif=exif, icc_profile=original.icc_profile, **_FORMATS[suffix.lower()])
    except (OSError, ValueError) as error:
        raise OutputError(f"This picture cannot be written as {suffix}: {error}.") from error
    return stream.getvalue()


def encode_field(warp: Warp, suffix: str, size_px: tuple[int, int]) -> bytes:
    """The warp's lattice, which is all of it, and the size of the picture that it is for."""
    if suffix.lower() != ".npz":
        raise OutputError("The displacement field's name must end in .npz.")
    stream = io.BytesIO()
    np.savez(stream, format_version=FIELD_FORMAT_VERSION, size_px=size_px, **vars(warp))
    return stream.getvalue()


def write(path: Path, data: bytes, inputs: Iterable[Path]) -> None:
    """Whole or not at all."""
    with atomic_output(path, inputs) as scratch:
        scratch.write_bytes(data)
