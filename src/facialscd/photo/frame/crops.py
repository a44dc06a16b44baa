"""Undo the crops that a file's thumbnail or XMP shows."""

from __future__ import annotations

import math
from dataclasses import replace

from facialscd.photo.exif import Exif
from facialscd.photo.frame import shapes, thumbnail
from facialscd.photo.frame.borders import Region
from facialscd.photo.frame.place import (
    FOUND_TOLERANCE,
    PRINT_TOLERANCE,
    Frame,
    edited,
    lying_as,
    unproven,
    whole_region,
    within,
)
from facialscd.photo.frame.shapes import same_size, shape_of
from facialscd.photo.frame.tags import is_whole_size
from facialscd.photo.frame.xmp_crop import WHOLE, StatedCrop
from facialscd.photo.picture import Picture


def less_crops(frame: Frame, picture: Picture, exif: Exif) -> Frame:
    """Undo the crops that the thumbnail or the XMP shows."""
    stated = StatedCrop.read(picture.xmp)
    shown = thumbnail.place_in_thumbnail(picture, frame.region)
    if stated and stated != WHOLE:
        return _less_stated_crop(frame, stated, shown, picture, exif)
    if shown == thumbnail.ANOTHER:
        return unproven(frame, "its thumbnail shows another picture")
    if shown and shown.is_part:
        size_px, offset_px = shown.in_pixels(max(frame.size_px))
        part = Region(frame.region.place_px(offset_px), size_px, frame.region.angle_deg)
        reason = "its thumbnail shows which part is the photograph"
        found = replace(whole_region(picture, part, reason), status="recovered")
        return edited(found, exif) if exif.editor else found
    if shown is None or shown == thumbnail.SAME:
        return frame
    size_px, offset_px = shown.in_pixels(max(frame.size_px))
    recorded = exif.size_px
    if recorded and same_size(size_px, recorded, 2 * FOUND_TOLERANCE):
        size_px = lying_as(recorded, size_px)  # It was cut and not resized.
    found = within(frame, size_px, offset_px)
    is_stale = recorded is not None and not same_size(recorded, picture.size_px)
    if (
        (exif.editor and stated != WHOLE)
        or not shapes.makes_shape(exif, shape_of(size_px), is_stale)
        or (recorded and is_stale and not is_whole_size(recorded, picture, exif))
    ):
        return unproven(found, "it is cut from its thumbnail's picture, which may be a crop too")
    return replace(found, status="recovered", reason="its thumbnail still shows the whole frame")


def _less_stated_crop(
    frame: Frame, stated: StatedCrop, shown: thumbnail.Place | None, picture: Picture, exif: Exif
) -> Frame:
    known = [shapes.sensor_shape(exif), shapes.THREE_HALVES, shapes.FOUR_THIRDS, shapes.WIDE]
    found = stated.frame(frame.size_px, filter(None, known))
    if shown and shown not in (thumbnail.SAME, thumbnail.ANOTHER):
        size_px, offset_px = shown.in_pixels(max(frame.size_px))
        if not (found and same_size(found[0], size_px, PRINT_TOLERANCE)):
            again = within(frame, size_px, offset_px)
            return unproven(again, "it was cut again after the crop that its XMP states")
    if found is None:
        cut = unproven(frame, "its XMP states a crop that does not fit it")
        return replace(cut, is_cut=True)
    size_px, offset_px = found
    frame = replace(frame, status="recovered", reason="its XMP states the crop")
    if picture.orientation == 1 and stated.lies_as(size_px, frame.size_px):
        return within(frame, size_px, offset_px)
    # It was turned upright after the crop, and the file does not say which way.
    return replace(frame, size_px=size_px[::-1], centre_doubt_px=math.hypot(*offset_px))
