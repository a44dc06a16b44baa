"""The two ways to correct a face, and the limits within which each was validated."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from facialscd.correction import depth, family, posed
from facialscd.correction.depth import DepthMap
from facialscd.correction.head import Head, Moves
from facialscd.correction.layers import layered_warp
from facialscd.correction.spline import dense_warp, settled
from facialscd.correction.warp import Warp
from facialscd.errors import InputError
from facialscd.inference.bundle import Bundle
from facialscd.photo.picture import Picture

Name = Literal["posed", "paper"]
NAMES: tuple[Name, ...] = get_args(Name)
_SPLINE_CELLS_SHARE = 2 / 3
_NO_DEPTH = (
    "This model has no depth network, so only the face's features are moved, and the cheeks may "
    "look swollen. The shipped model corrects the whole head."
)


@dataclass(frozen=True)
class Method:
    """Distances are ranges: straight lines from the camera to the midpoint of the eyes."""

    name: Name
    moves: Callable[[Head, float, float], Moves]
    max_yaw_deg: float
    max_pitch_deg: float
    nearest_cm: float
    farthest_cm: float = math.inf
    depth_bundle: Bundle | None = None
    """The bundle whose depth network it uses. Without one, a spline joins the landmarks."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def named(cls, name: str, bundle: Bundle) -> Method:
        """`posed` with the bundle's depth network if it has one, or `paper` with its family."""
        if name not in NAMES:
            raise InputError(f"The method must be {' or '.join(NAMES)}; got {name!r}.", "method")
        if name == "paper":
            return cls.paper(family.WarpFamily.of(bundle))
        if not bundle.has(depth.FILE):
            return LANDMARKS_ONLY
        return cls("posed", posed.moves, 100.0, 45.0, 10.0, depth_bundle=bundle)

    @classmethod
    def paper(cls, fitted: family.WarpFamily) -> Method:
        """The paper's method, over the distances that it learnt."""
        nearest_cm, farthest_cm = fitted.distances_cm[[0, -1]].tolist()
        limits = family.MAX_YAW_DEG, family.MAX_PITCH_DEG, nearest_cm, farthest_cm
        return cls("paper", fitted.moves, *limits)

    def check_distance(self, what: Literal["source", "target"], distance_cm: float) -> None:
        """Refuse a distance outside the validated range."""
        if not self.nearest_cm <= distance_cm <= self.farthest_cm:
            far = f"to {self.farthest_cm:.0f} cm" if self.farthest_cm < math.inf else "outwards"
            raise InputError(
                f"The {what} distance is {distance_cm:.3g} cm, but the {self.name} method is "
                f"validated only from {self.nearest_cm:.3g} cm {far}.",
                "from_cm" if what == "source" else "to_cm",
            )

    def check_pose(self, head: Head) -> None:
        """Refuse a face that is turned further than was validated."""
        if abs(head.yaw_deg) > self.max_yaw_deg or abs(head.pitch_deg) > self.max_pitch_deg:
            raise InputError(
                f"The face is turned {abs(head.yaw_deg):.0f}° sideways and "
                f"{abs(head.pitch_deg):.0f}° up or down, but the {self.name} method is validated "
                f"only to {self.max_yaw_deg:.0f}° and {self.max_pitch_deg:.0f}°."
            )

    def read_depth(
        self, picture: Picture, head: Head, source_cm: float, mirror: bool = True
    ) -> DepthMap | None:
        """What `warp` needs of the picture, if anything."""
        bundle = self.depth_bundle
        return DepthMap.read(picture, head, source_cm, bundle, mirror) if bundle else None

    def warp(
        self,
        head: Head,
        source_cm: float,
        target_cm: float,
        size_px: tuple[int, int],
        depth_map: DepthMap | None = None,
        cells: int = 96,
    ) -> Warp:
        """The warp for the photograph of `head`, some `cells` across. It checks no limits."""
        box_px = np.reshape(head.picture_box_px or (0, 0, *size_px), (2, 2))
        low_px, high_px = box_px.round().clip(0, size_px).astype(int)
        head, size_px = head.in_cut(low_px), tuple(high_px - low_px)
        moves = self.moves(head, source_cm, target_cm)
        if depth_map:
            warp = layered_warp(head, depth_map, moves, (source_cm, target_cm), size_px, cells)
        else:
            before_px, after_px = head.pixels(moves.before_cm), head.pixels(settled(moves))
            cells = round(_SPLINE_CELLS_SHARE * cells)
            warp = dense_warp(before_px, after_px, moves.weights, size_px, cells)
        return replace(warp, x_px=warp.x_px + low_px[0], y_px=warp.y_px + low_px[1])


LANDMARKS_ONLY = Method("posed", posed.moves, 45.0, 35.0, 15.0, warnings=(_NO_DEPTH,))
"""For a bundle with no depth network."""
