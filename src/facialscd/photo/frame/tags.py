"""What a file's size, and the tags that describe it, say of the frame."""

from __future__ import annotations

import math
from dataclasses import replace

from PIL import ExifTags

from facialscd.photo.exif import Exif
from facialscd.photo.frame import shapes, thumbnail
from facialscd.photo.frame.place import (
    FOUND_TOLERANCE,
    Frame,
    edited,
    lying_as,
    size_text,
    unproven,
    within,
)
from facialscd.photo.frame.shapes import alike, same_size, shape_of
from facialscd.photo.frame.xmp_crop import WHOLE, StatedCrop
from facialscd.photo.hints import Pair
from facialscd.photo.picture import Picture

_RESIZED_SIDES_PX = frozenset([640, 720, 1024, 1080, 1280, 1440, 1920, 2048, 2560, 3840, 4096])


def by_tags(frame: Frame, picture: Picture, exif: Exif) -> Frame:
    """Trust a whole frame only if no tag speaks against it."""
    recorded, size_px = exif.size_px, frame.region.size_px
    is_padded = size_px != picture.size_px
    if frame.status == "unproven":
        return _allowing_growth(frame, recorded)
    if is_padded and recorded and same_size(recorded, picture.size_px):
        recorded = None  # The program that padded it rewrote the size.
    if recorded and not same_size(size_px, recorded, FOUND_TOLERANCE * is_padded):
        return _by_stale_size(frame, recorded, picture, exif)
    if not shapes.makes_shape(exif, shape_of(frame.size_px), recorded is not None):
        reason = f"{size_text(size_px)} is a shape that the camera does not make"
        if not recorded and shape_of(size_px) < 2 and shapes.is_camera_shape(shape_of(size_px)):
            return unproven(
                frame, f"its tags do not record {size_text(size_px)} as the camera's size"
            )
        whole_shape = shapes.sensor_shape(exif) or min(
            max(shape_of(size_px), shapes.FOUR_THIRDS), shapes.THREE_HALVES
        )
        return replace(unproven(frame, reason, whole_shape), is_cut=True)
    if StatedCrop.read(picture.xmp) == WHOLE:
        return replace(frame, status="recovered", reason="its XMP states that it is not cropped")
    if exif.editor and not shapes.spans_sensor(exif, recorded or size_px):
        return edited(frame, exif)
    if is_padded and not recorded:
        return frame
    if not is_whole_size(recorded or size_px, picture, exif):
        return unproven(frame, f"{size_text(size_px)} is not a size that the camera writes")
    if is_padded:
        return replace(frame, size_px=lying_as(recorded or size_px, size_px))
    return replace(frame, status="original", reason="its size is one that the camera writes")


def is_as_written(picture: Picture, exif: Exif) -> bool:
    is_recorded = exif.size_px is not None and same_size(exif.size_px, picture.size_px)
    return is_recorded and not exif.editor and is_whole_size(picture.size_px, picture, exif)


def is_whole_size(size_px: Pair, picture: Picture, exif: Exif) -> bool:
    taken = picture.tags.get(ExifTags.Base.DateTimeOriginal)
    year = taken[:4] if isinstance(taken, str) and taken[:4].isdigit() else None
    is_made = shapes.makes_shape(exif, shape_of(size_px), True)
    return is_made and shapes.writes_size(exif, size_px, year)


def _by_stale_size(frame: Frame, recorded: Pair, picture: Picture, exif: Exif) -> Frame:
    """The tags record another size, so a program cut or resized it and left them alone."""
    size_px = frame.region.size_px
    if not exif.editor and is_whole_size(recorded, picture, exif):
        if not alike(shape_of(size_px), shape_of(recorded)):
            for whole_px in (lying_as(recorded, size_px), lying_as(recorded, size_px)[::-1]):
                spare = [whole - own for whole, own in zip(whole_px, size_px, strict=True)]
                if min(spare) == 0:
                    reason = f"it keeps one whole side of its {size_text(recorded)} frame"
                    return replace(within(frame, whole_px), status="recovered", reason=reason)
        elif (
            _is_resized_side(max(size_px), max(recorded))
            and thumbnail.place_in_thumbnail(picture, frame.region) == thumbnail.SAME
        ):
            reason = "it is resized, and its thumbnail shows the same frame"
            return replace(frame, status="recovered", reason=reason)
    reason = f"it is {size_text(size_px)} but its tags record {size_text(recorded)}"
    return _allowing_growth(unproven(frame, reason, shape_of(recorded)), recorded)


def _is_resized_side(side_px: float, recorded_px: float) -> bool:
    """A phone's gallery redraws the thumbnail when it crops, but leaves no round size."""
    is_round = not side_px % 100 or side_px in _RESIZED_SIDES_PX or not recorded_px % side_px
    return is_round and side_px < recorded_px


def _allowing_growth(frame: Frame, recorded: Pair | None) -> Frame:
    """A picture larger than its tags record may be padded with more than a plain border."""
    if recorded is None:
        return frame
    share = math.hypot(*recorded) / math.hypot(*frame.size_px)
    return replace(frame, least_share=min(frame.least_share, share))
