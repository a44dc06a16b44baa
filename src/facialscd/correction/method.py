"""The two ways to correct a face, and the limits within which each was validated."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from facialscd.correction import family, posed
from facialscd.correction.head import Head, Moves
from facialscd.correction.spline import dense_warp, settled
from facialscd.correction.warp import Warp
from facialscd.errors import InputError
from facialscd.inference.bundle import Bundle

NAMES = ("posed", "paper")
NEAREST_CM = 15.0


@dataclass(frozen=True)
class Method:
    """Distances are ranges: straight lines from the camera to the midpoint of the eyes."""

    name: str
    moves: Callable[[Head, float, float], Moves]
    most_yaw_deg: float
    most_pitch_deg: float
    nearest_cm: float = NEAREST_CM
    farthest_cm: float = math.inf

    @classmethod
    def named(cls, name: str, bundle: Bundle) -> Method:
        """`posed`, or `paper` with the warp family that the bundle carries."""
        if name not in NAMES:
            raise InputError(f"The method must be {' or '.join(NAMES)}; got {name!r}.")
        return POSED if name == "posed" else cls.paper(family.WarpFamily.of(bundle))

    @classmethod
    def paper(cls, fitted: family.WarpFamily) -> Method:
        """The paper's method, over the distances that it learnt."""
        nearest_cm, farthest_cm = fitted.distances_cm[[0, -1]].tolist()
        limits = family.MOST_YAW_DEG, family.MOST_PITCH_DEG, nearest_cm, farthest_cm
        return cls("paper", fitted.moves, *limits)

    def check_distance(self, what: str, distance_cm: float) -> None:
        """Refuse a distance outside the validated range."""
        if not self.nearest_cm <= distance_cm <= self.farthest_cm:
            far = f"to {self.farthest_cm:.0f} cm" if self.farthest_cm < math.inf else "outwards"
            raise InputError(
                f"The {what} distance is {distance_cm:.3g} cm, but the {self.name} method is "
                f"validated only from {self.nearest_cm:.3g} cm {far}."
            )

    def check_pose(self, head: Head) -> None:
        """Refuse a face that is turned further than was validated."""
        if abs(head.yaw_deg) > self.most_yaw_deg or abs(head.pitch_deg) > self.most_pitch_deg:
            raise InputError(
                f"The face is turned {abs(head.yaw_deg):.0f}° sideways and "
                f"{abs(head.pitch_deg):.0f}° up or down, but the {self.name} method is validated "
                f"only to {self.most_yaw_deg:.0f}° and {self.most_pitch_deg:.0f}°."
            )

    def warp(
        self,
        head: Head,
        source_cm: float,
        target_cm: float,
        size_px: tuple[int, int],
        cells: int = 64,
    ) -> Warp:
        """The dense warp for the photograph of `head`. It checks no limits."""
        moves = self.moves(head, source_cm, target_cm)
        before_px, after_px = head.pixels(moves.before_cm), head.pixels(settled(moves))
        return dense_warp(before_px, after_px, moves.weights, size_px, cells)


POSED = Method("posed", posed.moves, posed.MOST_YAW_DEG, posed.MOST_PITCH_DEG)
