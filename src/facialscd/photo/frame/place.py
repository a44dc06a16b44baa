"""A picture's place in its camera's frame."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

from facialscd.photo.exif import Exif
from facialscd.photo.frame.borders import Region
from facialscd.photo.frame.shapes import alike, enclosing, shape_of
from facialscd.photo.hints import Pair
from facialscd.photo.picture import Picture

Status = Literal["original", "recovered", "given", "unproven"]
FOUND_TOLERANCE = 0.015
"""Of a size that was measured from pixels."""
PRINT_TOLERANCE = 0.04
"""Of the shape of a print, or of a box drawn by hand."""


@dataclass(frozen=True)
class Frame:
    """The camera's whole frame, in the picture's own pixels. If unproven, the least it can be."""

    status: Status
    reason: str
    size_px: Pair
    """With square pixels as wide as the picture's."""
    centre_px: Pair
    region: Region
    """The part of the file that is the photograph."""
    centre_doubt_px: float = 0.0
    """How far the centre may lie from there, where the crop's size is known but not its place."""
    is_cut: bool = False
    """The shape shows a crop, so `size_px` is the smallest frame that could hold the picture."""
    least_share: float = 1.0
    """Below 1 if the picture may be padded, so that the frame may be smaller by this factor."""
    warnings: tuple[str, ...] = ()

    @property
    def size_bounds(self) -> Pair:
        """Factors on `size_px` for padding that may be left, and for the error of a recovery."""
        slack = 1 + FOUND_TOLERANCE * (self.status == "recovered")
        return self.least_share / slack, slack


def whole_region(picture: Picture, region: Region, reason: str) -> Frame:
    width_px, height_px = region.size_px
    size_px = width_px, height_px / picture.pixel_aspect
    return Frame("given", reason, size_px, region.centre_px, region)


def unproven(frame: Frame, reason: str, whole_shape: float | None = None) -> Frame:
    """If the picture is not of `whole_shape`, it is cut from a frame that is."""
    frame = replace(frame, status="unproven", reason=reason)
    if whole_shape is None or alike(shape_of(frame.size_px), whole_shape):
        return frame
    return within(replace(frame, is_cut=True), enclosing(frame.size_px, whole_shape))


def edited(frame: Frame, exif: Exif) -> Frame:
    return unproven(frame, f"{exif.editor} saved it, and may have cropped it")


def within(frame: Frame, size_px: Pair, offset_px: Pair | None = None) -> Frame:
    """The picture lies in a frame of this size, whose middle is at this offset, if it is known."""
    if offset_px:
        return replace(frame, size_px=size_px, centre_px=frame.region.place_px(offset_px))
    doubt_px = math.dist(size_px, frame.size_px) / 2
    return replace(frame, size_px=size_px, centre_doubt_px=doubt_px)


def lying_as(size_px: Pair, other_px: Pair) -> Pair:
    is_alike = (size_px[0] >= size_px[1]) == (other_px[0] >= other_px[1])
    return size_px if is_alike else size_px[::-1]


def size_text(size_px: Pair) -> str:
    return "{:.0f}×{:.0f}".format(*size_px)
