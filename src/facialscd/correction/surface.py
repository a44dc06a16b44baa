"""The depth map, mended where the landmarks or the geometry know better."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from facialscd.correction.depth import DepthMap
from facialscd.correction.grids import blurred, cell_centres, sampled, smoothstep
from facialscd.correction.head import Head
from facialscd.correction.posed import uncovered
from facialscd.correction.spline import thin_plate
from facialscd.correction.window import SPAN_CM
from facialscd.geometry import landmarks

_SET_BACK_CM = 3.0
_SET_BACK_SD_CM = 2.0
_CROWN_SHARE = 0.8
_HEAD_RADIUS_CM = 8.0
_LANDMARK_SD_CM = 1.3
"""How far a landmark's depth speaks for the surface around it."""
_SPLINE_SD_CM = 1.1
_SPLINE_SLACK = 0.4
_MAX_DEEPENING_CM = 3.0
"""A jaw point that lies deeper under the map is behind the cheek, and would make it bulge."""
_STEEP = (1.4, 2.4)
"""Stricter than the spline method's: a far jaw point just behind the chin would bend it."""
_FEATURE_SD_CM = 0.6
_STRETCH_FROM_CM = 30.0
"""From nearer, so much of the head's sides is hidden that to stretch over it would show."""
_BROAD_SD_CM = 4.5
"""The features' common miss is carried this far, or they would look pinched beside the rest."""
_BROAD_NOISE = 1.0
_RIM_SD_CM = 1.2
_ALONG_RIM_SD_CM = 3.5
_SIDE_POINTS = np.r_[0:5, 12:17]
_TEMPLES_CM = np.array([(0, -1.7), (0, -3.4), (0, -5.1)])
"""From each end of the jaw."""
_SIDE_SD_CM = 0.8
_SIDE_SHARE = 0.6
_SIDE_YAWS_DEG = (10.0, 22.0)
"""Between these turns, one side of the face comes into plain sight."""
_EYE_POINTS = np.r_[18:26, 36:48]
_PROFILE_POINTS = np.r_[6:11, 27:36, 48:60]
"""The chin, nose and lips, whose own depth counts even where they form the outline."""
_JAW_YAWS_DEG = (12.0, 25.0)
"""Between these turns, the near jaw leaves the outline for the side of the head."""
_UNDER_CHIN_CM = 0.7
"""A camera that backs away sees further under the chin. Without this a face looks round."""
_CHIN_SHARES = np.interp(abs(np.arange(landmarks.COUNT) - landmarks.CHIN), (1, 5), (1, 0))


def mended(
    depth: DepthMap, head: Head, weights: np.ndarray, ranges_cm: tuple[float, float]
) -> DepthMap:
    """For a camera that moves from the first range to the second.

    `weights` (70,) run from 1 for a landmark in plain sight to 0 for a hidden one.
    """
    weights = np.minimum(weights, uncovered(head.seen_cm, head.depth_cm, _STEEP))
    features = _spread(depth, head.seen_cm, 1.0, _FEATURE_SD_CM).clip(0, 1)
    person, own = np.maximum(depth.person, features), np.maximum(depth.head, features)
    depth = replace(depth, person=person, head=own)
    stretching = min(ranges_cm[0] / _STRETCH_FROM_CM, 1) ** 2
    is_backing = ranges_cm[1] > ranges_cm[0]
    turned = float(np.interp(abs(head.yaw_deg), _JAW_YAWS_DEG, (0, 1)))

    inner = slice(landmarks.JAW.stop, None)
    misses_cm = (head.depth_cm - sampled(depth.head_cm, depth.window.shares(head.seen_cm)))[inner]
    noise = _BROAD_NOISE / (weights[inner] + 1e-6)
    head_cm = depth.head_cm + _fitted(depth, head.seen_cm[inner], misses_cm, noise, _BROAD_SD_CM)
    head_cm += is_backing * stretching * _set_back_cm(depth)

    under_chin_cm = is_backing * (1 - turned) * _UNDER_CHIN_CM * _CHIN_SHARES
    depth = replace(depth, head_cm=head_cm)
    head_cm = _drawn_to_landmarks(depth, head, weights, stretching, under_chin_cm)

    keeping = np.zeros(landmarks.COUNT)
    keeping[landmarks.JAW], keeping[_PROFILE_POINTS] = turned * weights[landmarks.JAW], 1
    depth = replace(depth, head_cm=head_cm)
    return replace(depth, head_cm=_even_along_rim(depth, head, stretching, keeping))


def _drawn_to_landmarks(
    depth: DepthMap, head: Head, weights: np.ndarray, stretching: float, added_cm: np.ndarray
) -> np.ndarray:
    """The head's depth, which near the landmarks in sight is a spline through theirs.

    That is flatter than the true surface, so a misplaced landmark does little harm. Fitting each
    one more closely puts corners into the chin.
    """
    near = _spread(depth, head.seen_cm, weights, _SPLINE_SD_CM).clip(0, 1)
    cells, slack, head_cm = near > 0.02, _SPLINE_SLACK / (weights + 1e-6), depth.head_cm.copy()
    spline_cm = thin_plate(head.seen_cm, head.depth_cm + added_cm, slack, depth.places_cm[cells])
    most_cm = stretching * _MAX_DEEPENING_CM + added_cm.max()
    head_cm[cells] += near[cells] * (spline_cm - head_cm[cells]).clip(max=most_cm)
    return head_cm


def _set_back_cm(depth: DepthMap) -> np.ndarray:
    """A camera that backs away sees a little further round the head.

    No pixel shows that strip, so the rim is set back, which takes it part of the way to the new
    outline. The whole way would make a face look too wide. The chin goes with its landmarks.
    """
    offsets = cell_centres(len(depth.head)) - 0.5
    upright = offsets[..., 1] ** 2 / (np.square(offsets).sum(axis=-1) + 1e-3)
    share = 1 - upright * np.where(offsets[..., 1] < 0, np.float32(1 - _CROWN_SHARE), 1)
    # A depth moves a place in proportion to its distance from the eyes, but the strip is even.
    share /= np.maximum(np.linalg.norm(depth.places_cm, axis=-1) / _HEAD_RADIUS_CM, 1)
    return (
        _SET_BACK_CM * share * smoothstep(blurred(depth.head, _SET_BACK_SD_CM / SPAN_CM), 1, 0.45)
    )


def _fitted(
    depth: DepthMap, places_cm: np.ndarray, values: np.ndarray, noise: np.ndarray, sd_cm: float
) -> np.ndarray:
    """A map through the values at these places, by a Gaussian process."""
    kernel = np.exp(-0.5 * np.square((places_cm[:, None] - places_cm) / sd_cm).sum(axis=-1))
    return _spread(depth, places_cm, np.linalg.solve(kernel + np.diag(noise), values), sd_cm)


def _even_along_rim(
    depth: DepthMap, head: Head, stretching: float, keeping: np.ndarray
) -> np.ndarray:
    """The rim's depth, averaged along the outline, where a ripple would pinch or swell it.

    `keeping` (70,) is 1 for each landmark whose own depth counts even there.
    """
    inside, in_head = blurred(np.stack([depth.person, depth.head]), _RIM_SD_CM / SPAN_CM)
    # From close by, the sides of the face are the outline, whatever the mask takes for hair.
    temples_cm = (head.seen_cm[_SIDE_POINTS[[0, -1]], None] + _TEMPLES_CM).reshape(-1, 2)
    sides = _spread(depth, np.r_[head.seen_cm[_SIDE_POINTS], temples_cm], 1.0, _SIDE_SD_CM).clip(
        0, 1
    )
    sides *= min(_SIDE_SHARE + 1 - stretching, 1) * np.interp(
        abs(head.yaw_deg), _SIDE_YAWS_DEG, (1, 0)
    )
    edge = np.square(in_head * (1 - inside)) + sides**4 + 1e-9
    total, weight = blurred(np.stack([edge * depth.head_cm, edge]), _ALONG_RIM_SD_CM / SPAN_CM)
    kept = _spread(depth, head.seen_cm, keeping, _LANDMARK_SD_CM).clip(0, 1)
    eyes = _spread(depth, head.seen_cm[_EYE_POINTS], 1.0, _FEATURE_SD_CM).clip(0, 1)
    share = np.maximum(smoothstep(inside, 0.99, 0.6), sides) * (1 - kept) * (1 - eyes)
    return depth.head_cm + share * (total / weight - depth.head_cm)


def _spread(
    depth: DepthMap, places_cm: np.ndarray, heights: np.ndarray | float, sd_cm: float
) -> np.ndarray:
    """A map of the sum of a Gaussian at each place."""
    centres = (np.arange(len(depth.head)) + 0.5) / len(depth.head)
    gaps = (depth.window.shares(places_cm).T[..., None] - centres) * (depth.window.width_cm / sd_cm)
    across, down = np.exp(-0.5 * np.square(gaps).clip(max=60))
    return ((down.T * heights) @ across).astype(np.float32)
