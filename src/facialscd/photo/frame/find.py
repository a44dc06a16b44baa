"""Work out where a picture lies in its camera's frame, from the user's word and the file's signs.

A crop reads too near and padding too far. So once padding is set aside, a frame that nothing
proves still gives the least that the distance can be.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from facialscd.photo.exif import Exif
from facialscd.photo.frame import shapes
from facialscd.photo.frame.borders import Region
from facialscd.photo.frame.crops import less_crops
from facialscd.photo.frame.padding import (
    allowing_unseen_padding,
    collage,
    inside_original,
    less_padding,
    margins,
)
from facialscd.photo.frame.place import PRINT_TOLERANCE, Frame, unproven, whole_region
from facialscd.photo.frame.seams import count_tiles
from facialscd.photo.frame.tags import by_tags, is_as_written
from facialscd.photo.frame.told import as_told, by_shape
from facialscd.photo.hints import CameraHints, Pair
from facialscd.photo.picture import Picture


def find_frame(picture: Picture, exif: Exif, hints: CameraHints, faces_px: Sequence[Pair]) -> Frame:
    """`exif` must be empty if the user marked the photograph inside the file."""
    file = Region.of_box((0, 0, *picture.size_px))
    if hints.picture_box_px:
        marked = whole_region(
            picture, Region.of_box(hints.picture_box_px), "you marked the photograph"
        )
        return as_told(marked, hints, picture) or by_shape(marked, hints, PRINT_TOLERANCE)
    whole = whole_region(
        picture, file, "the value that you gave is taken to describe the whole picture"
    )
    if hints.original_size_px or hints.focal_px:
        return as_told(whole, hints, picture) or whole

    frame = less_padding(whole, picture, exif, hints, faces_px)
    if hints.whole_frame:
        return replace(frame, status="given", reason="you vouched for it", least_share=1.0)
    if frame.status == "unproven":
        return frame
    if picture.format == "RAW":
        return replace(frame, status="original", reason="it is a RAW file")
    has_tags = bool(exif.focal_mm or exif.focal_35mm)
    if picture.format == "video" and (has_tags or hints.has_focal_length):
        if has_tags and frame.status == "given":
            return replace(frame, status="original", reason="the video states its focal length")
        return frame
    if has_tags and all(margins(frame.region, picture)) and is_as_written(picture, exif):
        return inside_original(frame, hints)
    tiles = count_tiles(picture, frame.region)
    # One straight break may be a door's edge, so it does not count against a camera's own file.
    if min(tiles) > 1 or (max(tiles) > 1 and not is_as_written(picture, exif)):
        tile_px = frame.size_px[0] / tiles[0], frame.size_px[1] / tiles[1]
        return collage(frame, tile_px, "straight seams divide it")
    before, frame = (frame.size_px, frame.centre_px), less_crops(frame, picture, exif)
    if (frame.size_px, frame.centre_px) != before:
        return frame
    tolerance = shapes.TOLERANCE if frame.region == file else PRINT_TOLERANCE
    frame = by_tags(frame, picture, exif) if has_tags else _untagged(frame, hints, tolerance)
    is_vouched = has_tags and frame.status != "unproven"
    return frame if is_vouched else allowing_unseen_padding(frame, picture)


def _untagged(frame: Frame, hints: CameraHints, tolerance: float) -> Frame:
    if frame.status == "unproven":
        return frame
    frame = by_shape(frame, hints, tolerance)
    if hints.has_focal_length or frame.is_cut:
        return frame
    return unproven(frame, "the file has no tags that vouch for it")
