"""Correct the face in one photograph."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facialscd.correction import depth, derived, field
from facialscd.correction.depth import DepthMap
from facialscd.correction.derived import Request
from facialscd.correction.head import Head
from facialscd.correction.method import Method
from facialscd.correction.warp import Warp
from facialscd.correction.window import Window
from facialscd.errors import InputError
from facialscd.inference.bundle import Bundle
from facialscd.inference.estimator import NO_FOCAL_LENGTH, estimate_picture
from facialscd.inference.inputs import Inputs
from facialscd.inference.networks.crop import source_px_across
from facialscd.inference.results import Estimate, Face, plain
from facialscd.photo.output import Outputs
from facialscd.photo.picture import Picture

FILLED_CAPTION = (
    "Tinted places were hidden from the real camera. They are filled with the pixels beside them, "
    "and show nothing of the person."
)
MASK_SUFFIXES = (".png",)
_TINT, _TINT_OPACITY = (255, 0, 255), 0.6
_PREVIEW_CELLS = 64
_NOMINAL_RANGE_CM = 60.0
_BICUBIC_BELOW_PX = 900
"""A face wider than this holds no detail that the quicker, bilinear filter would lose."""


@dataclass(frozen=True, eq=False)
class Correction:
    """A derived picture: the upright photograph at full size, with one person's pixels moved."""

    image: Image.Image
    warp: Warp
    source_cm: float
    request: Request
    face: Face
    warnings: tuple[str, ...]
    original: Picture
    inputs: Inputs

    @property
    def target_cm(self) -> float:
        return self.request.to_cm

    @property
    def method(self) -> str:
        return self.request.method

    @property
    def condition(self) -> str | None:
        """What `source_cm` rests on, such as "if uncropped"."""
        return self.face.condition if self.request.from_cm is None else None

    @cached_property
    def description(self) -> str:
        """What was done, as written into the file."""
        return derived.describe(self.request, self.face, self.source_cm, self.original.sha256)

    @cached_property
    def filled(self) -> Image.Image:
        """255 where the moved camera would see what the real one did not, and 0 elsewhere."""
        return self.warp.filled_mask(self.image.size)

    def encoded(self, suffix: str = ".jpg") -> bytes:
        """The bytes of a file that is marked as derived and has no camera tags or position."""
        text = " Warning: ".join([self.description, *self.warnings])
        return derived.encode(self.image, suffix, text, self.original)

    def encoded_filled(self) -> bytes:
        """The mask of filled places, as a PNG file."""
        text = f"White marks the places that were filled in. {self.description}"
        return derived.encode(self.filled, ".png", text, None)

    def save(self, path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Write the picture, but never over its original, `inputs` or anyone else's picture."""
        self._write(path, self.encoded(Path(path).suffix), inputs)

    def save_filled(self, path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Write the mask of filled places as PNG."""
        derived.check_suffix("the mask", Path(path).suffix, MASK_SUFFIXES)
        self._write(path, self.encoded_filled(), inputs)

    def save_field(self, path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Write the displacement field as NumPy's .npz."""
        derived.check_suffix("the displacement field", Path(path).suffix, field.SUFFIXES)
        self._write(path, field.encode_field(self.warp, self.image.size), inputs)

    def to_record(self) -> dict[str, Any]:
        """What was asked and what was done, as plain JSON values."""
        return {
            **record_of(self.original.name, self.request, self.inputs, self.face, self.source_cm),
            "page": self.original.page,
            "size_px": list(self.image.size),
            "largest_shift_px": round(float(np.abs(self.warp.shifts_px).max()), 1),
            "warnings": list(self.warnings),
        }

    def _write(self, path: str | os.PathLike[str], data: bytes, inputs: Iterable[Path]) -> None:
        with Outputs([Path(self.original.name), *inputs]).write(Path(path)) as scratch:
            scratch.write_bytes(data)


def record_of(
    name: str, request: Request, inputs: Inputs, face: Face, source_cm: float
) -> dict[str, Any]:
    """What the records of a corrected photograph and of a corrected video share."""
    return {
        "path": name,
        "inputs": plain(inputs.values(), digits=17),
        "request": plain(request, digits=17),
        "face": plain({"number": face.number, "box_px": face.box_px, "eye_px": face.eye_px}),
        "source_cm": plain(source_cm),
        "condition": face.condition if request.from_cm is None else None,
    }


def chosen_face(picture: Picture, inputs: Inputs, bundle: Bundle) -> tuple[Face, list[str]]:
    """The face that the inputs choose, or else the largest, and the warnings that go with it."""
    result = estimate_picture(picture, inputs, bundle)
    if not result.faces:
        raise InputError(result.general_warnings[-1])
    return result.faces[0], warnings_of(result)


def warnings_of(result: Estimate) -> list[str]:
    """Those that bear on correcting its first face. A source distance makes up for a camera."""
    warnings = [*result.general_warnings, *result.faces[0].warnings]
    if len(result.faces) > 1:
        warnings.append(f"Only the largest of the {len(result.faces)} faces is used.")
    return [warning for warning in warnings if warning != NO_FOCAL_LENGTH]


def source_of(face: Face) -> float:
    """The estimated range. Where there is none, the error says how to supply one."""
    if face.range_cm is not None:
        return face.range_cm
    choices = "; ".join(
        f"{one.name} ({one.interval_cm[0]:.0f} to {one.interval_cm[1]:.0f} cm {one.label})"
        for one in face.scenarios
    )
    raise InputError(
        "There is no trustworthy focal length, so the distance to correct from is unknown. Give "
        "it (--from-cm), or a focal length"
        + (f", or choose a camera (--camera): {choices}." if choices else "."),
        "from_cm",
    )


def correct_picture(
    picture: Picture,
    target_cm: float,
    source_cm: float | None,
    method_name: str,
    inputs: Inputs,
    bundle: Bundle,
) -> Correction:
    """Re-project the face that the inputs choose, from `source_cm` or else from its estimate."""
    Method.named(method_name, bundle).check_distance("target", target_cm)
    whole = copy.copy(picture)
    with ThreadPoolExecutor(1) as pool:  # The search needs only a reduced decode.
        decoded = pool.submit(whole.pixels)
        if method_name == "posed":
            pool.submit(bundle.start, [depth.FILE])
        face, warnings = chosen_face(picture, inputs, bundle)
        decoded.result()
    correction = correct_face(whole, face, target_cm, source_cm, method_name, bundle)
    return replace(correction, warnings=(*warnings, *correction.warnings), inputs=inputs)


def correct_face(
    picture: Picture,
    face: Face,
    target_cm: float,
    source_cm: float | None = None,
    method_name: str = "posed",
    bundle: Bundle | None = None,
) -> Correction:
    """The same for a face that has been measured already."""
    request, head = Request(target_cm, source_cm, method_name), Head.of(face.measurement)
    method = Method.named(method_name, bundle or Bundle.load())
    source_cm = source_of(face) if source_cm is None else source_cm
    _check(method, head, source_cm, target_cm)
    depth_map = method.read_depth(picture, head, source_cm)
    warp = method.warp(head, source_cm, target_cm, picture.size_px, depth_map)
    is_large = face.face_px > _BICUBIC_BELOW_PX
    resampling = Image.Resampling.BILINEAR if is_large else Image.Resampling.BICUBIC
    image = warp.apply(picture.pixels()[0], resampling)
    return Correction(image, warp, source_cm, request, face, method.warnings, picture, Inputs())


@dataclass(frozen=True, eq=False)
class Preview:
    """A small window around one head, quick to redraw at any distance."""

    image: Image.Image
    head: Head
    face: Face
    method: Method
    depth_map: DepthMap | None

    @classmethod
    def of(
        cls,
        picture: Picture,
        face: Face,
        size_px: int = 512,
        method_name: str = "posed",
        bundle: Bundle | None = None,
    ) -> Preview:
        """It keeps nothing of `picture` but the window. A face turned too far is refused."""
        head, method = Head.of(face.measurement), Method.named(method_name, bundle or Bundle.load())
        method.check_pose(head)
        range_cm = max(face.range_cm or _NOMINAL_RANGE_CM, method.nearest_cm)
        window = Window.around(head.yaw_deg, head.pitch_deg, range_cm)
        half_px = source_px_across(head.camera, head.view) * window.width_cm / head.width_cm / 2
        centre = head.pixels(window.centre_cm)
        low = (centre - half_px).clip(0, np.subtract(picture.size_px, 1))
        high = (centre + half_px).clip(low + 1, picture.size_px)
        zoom = size_px / (high - low).max()
        image, scale = picture.pixels(zoom)
        width, height = np.ceil((high - low) * zoom - 1e-9).astype(int)
        box = np.r_[low * scale, np.minimum(high * scale, image.size)]
        image = image.resize((width, height), Image.Resampling.BICUBIC, tuple(box))
        depth_map = method.read_depth(picture, head, range_cm)
        return cls(image, head.in_cut(low, zoom), face, method, depth_map)

    @property
    def source_cm(self) -> float | None:
        """The estimated range, if there is one."""
        return self.face.range_cm

    def render(
        self, target_cm: float, source_cm: float | None = None, show_filled: bool = False
    ) -> Image.Image:
        """The window as seen from `target_cm`, with the filled places tinted if asked."""
        depth_map = self.depth_map
        source_cm = source_of(self.face) if source_cm is None else source_cm
        _check(self.method, self.head, source_cm, target_cm)
        if source_cm != self.source_cm:
            depth_map = self.method.read_depth(Picture.from_array(self.image), self.head, source_cm)
        size_px = self.image.size
        warp = self.method.warp(self.head, source_cm, target_cm, size_px, depth_map, _PREVIEW_CELLS)
        image = warp.apply(self.image, Image.Resampling.BICUBIC)
        if show_filled:
            image.paste(_TINT, warp.filled_mask(size_px).point(lambda level: level * _TINT_OPACITY))
        return image


def _check(method: Method, head: Head, source_cm: float, target_cm: float) -> None:
    method.check_pose(head)
    method.check_distance("target", target_cm)
    method.check_distance("source", min(source_cm, method.farthest_cm))
