"""What a surround or a seam says of the frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facialscd.photo.exif import Exif
from facialscd.photo.frame import shapes
from facialscd.photo.frame.borders import Region, inside_borders, inside_flat_margins
from facialscd.photo.frame.place import PRINT_TOLERANCE, Frame, unproven, whole_region
from facialscd.photo.frame.shapes import alike, shape_of
from facialscd.photo.frame.told import by_shape
from facialscd.photo.hints import CameraHints, Pair
from facialscd.photo.picture import Picture

_THIN_BARS_SHARE = 0.9
_MESSENGER_SIDE_PX, _WIDEST_SCREEN_PX = 2048, 1440
_MAY_BE_SCREENSHOT = (
    "This may be a screenshot, or a picture between bars that blend into it, and would then read "
    "too far. Mark the picture's box, or vouch for the whole frame."
)


def less_padding(
    whole: Frame, picture: Picture, exif: Exif, hints: CameraHints, faces_px: Sequence[Pair]
) -> Frame:
    """Set aside borders, bars or the page around a print, unless they may be part of the scene."""
    region = inside_borders(picture, whole.region, faces_px[0] if faces_px else None)
    if region == whole.region:
        return whole
    if not all(map(region.holds, faces_px)):
        if hints.whole_frame:
            return whole
        return collage(whole, region.size_px, "its faces lie in several pictures on a plain ground")
    reason = "the plain surround is set aside"
    inner = replace(whole_region(picture, region, reason), status="recovered")
    sides = margins(region, picture)
    inner_fits, outer_fits = (
        by_shape(one, hints, shapes.TOLERANCE).status != "unproven" for one in (inner, whole)
    )
    if outer_fits and not _is_flanked(sides):
        return whole
    is_recorded = exif.size_px and alike(shape_of(exif.size_px), shape_of(picture.size_px))
    share = math.hypot(*inner.size_px) / math.hypot(*whole.size_px)
    may_be_scene = is_recorded or picture.format == "video" or share > _THIN_BARS_SHARE
    if outer_fits and not inner_fits and may_be_scene and not all(sides):
        return replace(whole, least_share=share)
    return inner


def allowing_unseen_padding(frame: Frame, picture: Picture) -> Frame:
    """Allow for a surround whose edge cannot be found, in a file that no camera vouches for."""
    diagonal_px, least_px = math.hypot(*frame.region.size_px), math.inf
    if not frame.region.angle_deg:
        shown = inside_flat_margins(picture, frame.region)
        inner, outer = np.reshape([shown.box_px, frame.region.box_px], (2, 4))
        if _is_flanked(np.abs(inner - outer) > 0.02 * diagonal_px):
            least_px = math.hypot(*shown.size_px)
    short_px, long_px = sorted(frame.region.size_px)
    if short_px <= _WIDEST_SCREEN_PX and long_px > max(_MESSENGER_SIDE_PX, 1.9 * short_px):
        # A phone's screen, on which a 4:3 picture spans the width.
        least_px = min(least_px, math.hypot(short_px, short_px / shapes.FOUR_THIRDS))
    if least_px >= frame.least_share * diagonal_px:
        return frame
    warnings = (*frame.warnings, _MAY_BE_SCREENSHOT)
    return replace(frame, least_share=least_px / diagonal_px, warnings=warnings)


def _is_flanked(sides: Sequence[bool] | np.ndarray) -> bool:
    left, top, right, bottom = sides
    return bool((left and right) or (top and bottom))


def margins(region: Region, picture: Picture) -> list[bool]:
    """Whether the region stops short of the file's left, top, right and bottom."""
    edges = zip(region.box_px, (0, 0, *picture.size_px), strict=True)
    return [abs(own - file) > 0.004 * max(picture.size_px) for own, file in edges]


def inside_original(frame: Frame, hints: CameraHints) -> Frame:
    """A picture with a surround, in a file that is just as a camera wrote it."""
    if hints.has_focal_length:
        return by_shape(frame, hints, PRINT_TOLERANCE)
    warning = (
        "This may be a photograph of a print or a screen. Its tags would then describe the wrong "
        "camera, and the result would not hold: mark the picture's box."
    )
    doubted = unproven(frame, "it lies inside a plain surround, as a photographed print does")
    return replace(doubted, warnings=(warning,))


def collage(frame: Frame, tile_px: Pair, reason: str) -> Frame:
    """The frame may be as small as one of the pictures that make it up."""
    return replace(
        unproven(frame, reason),
        least_share=math.hypot(*tile_px) / math.hypot(*frame.size_px),
        warnings=("This looks like a collage. Mark the box of the picture to measure.",),
    )
