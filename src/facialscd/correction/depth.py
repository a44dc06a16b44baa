"""The depth and the masks of one person's head and shoulders, read from a photograph."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image

from facialscd.correction.grids import cell_centres, smoothstep
from facialscd.correction.head import Head
from facialscd.correction.window import INPUT_PX, Window
from facialscd.geometry.view import View
from facialscd.inference.bundle import Bundle
from facialscd.inference.networks.crop import crop
from facialscd.photo.frame.borders import Region
from facialscd.photo.picture import Picture

FILE = "depth.onnx"
_EDGE_LOG_ODDS = (-1.0, 1.0)
"""A mask is 0 below the first, so that no doubt about the background makes it move."""


@dataclass(frozen=True, eq=False)
class DepthMap:
    """Four square maps of one size, over a window."""

    window: Window
    person: np.ndarray
    """From 0 to 1: whether a cell shows the person."""
    head: np.ndarray
    """The same for the head, with its hair and hat."""
    head_cm: np.ndarray
    """Behind the eyes. Beyond the head it goes on with the depth of the head's rim."""
    body_cm: np.ndarray
    """The same for the neck and shoulders."""

    @classmethod
    def read(
        cls, picture: Picture, head: Head, range_cm: float, bundle: Bundle, mirror: bool = True
    ) -> DepthMap:
        """By the bundle's depth network; with `mirror`, averaged with the mirror image's."""
        window = Window.around(head.yaw_deg, head.pitch_deg, range_cm)
        # The view is shifted along the eye plane and not turned, as in the training pictures.
        axes = np.vstack([head.view.rotation[:2], head.view.rays(window.centre_cm / head.width_cm)])
        view = View(axes, head.view.span * window.width_cm / head.width_cm)
        if head.picture_box_px:
            picture = picture.showing(Region.of_box(head.picture_box_px).holds)
        pixels = crop(picture, head.camera, view, INPUT_PX).astype(np.float32)
        steps = (1, -1) if mirror else (1,)
        answers = bundle.run(FILE, np.stack([pixels[:, ::step] for step in steps]))["maps"]
        maps = np.mean([one[:, ::step] for one, step in zip(answers, steps, strict=True)], axis=0)
        person, own, head_cm, body_cm = (_enlarged(maps[..., index]) for index in range(4))
        person, own = (smoothstep(odds, *_EDGE_LOG_ODDS) for odds in (np.maximum(person, own), own))
        return cls(window, person, own, head_cm, body_cm)

    @property
    def places_cm(self) -> np.ndarray:
        """(S, S, 2) where each cell lies on the eye plane."""
        return self.window.places_cm(cell_centres(len(self.head)))

    def towards(self, fresh: DepthMap, share: float) -> DepthMap:
        """A blend with a later reading of the same head, over that one's window."""
        old, new = (np.stack(list(vars(one).values())[1:]) for one in (self, fresh))
        return DepthMap(fresh.window, *(old + share * (new - old)))


def _enlarged(values: np.ndarray) -> np.ndarray:
    image = Image.fromarray(np.ascontiguousarray(values))
    return np.asarray(image.resize((INPUT_PX, INPUT_PX), Image.Resampling.BICUBIC))
