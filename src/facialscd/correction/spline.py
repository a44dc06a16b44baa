"""From a few moved points to a dense warp that fades out around the head and never folds."""

from __future__ import annotations

import numpy as np

from facialscd.correction.head import Moves
from facialscd.correction.warp import Warp, lattice, within_frame
from facialscd.errors import InputError

_REACH = 1.8
"""The warp ends this many times the head's radius from its middle."""
_FADE_FROM = 0.75
_RING_GAP = 0.22
_RING_WEIGHT = 0.05
_ANCHORS = np.array([(np.cos(a), np.sin(a)) for a in np.linspace(0, 2 * np.pi, 16, endpoint=False)])
_MAX_TRIES = 16
_SLACK = 1.5e-4
"""How loosely the spline may pass a point, before any fold makes it looser."""
_MIN_AREA_RATIO = 0.2


def settled(moves: Moves) -> np.ndarray:
    """Where the points go once the zoom keeps the head's outline as near its place as it can.

    Shoulders and hair lie at about the outline's depth, so the surroundings hardly need to move.
    """
    weights = (moves.outline + 1e-9) / (moves.outline + 1e-9).sum()
    before, after = (points - weights @ points for points in (moves.before_cm, moves.after_cm))
    zoom = (weights @ (before * after)).sum() / ((weights @ (after * after)).sum() + 1e-12)
    return moves.before_cm + (zoom * after - before)


def dense_warp(
    before_px: np.ndarray,
    after_px: np.ndarray,
    weights: np.ndarray,
    size_px: tuple[int, int],
    cells: int,
) -> Warp:
    """A thin-plate spline through the points (n, 2), made smoother wherever it would fold.

    `cells` is how many lattice cells span the warp's whole width.
    """
    centre = (after_px.min(axis=0) + after_px.max(axis=0)) / 2
    radius = _REACH * np.linalg.norm(after_px - centre, axis=1).max()
    if not (np.isfinite(before_px).all() and 1 < radius < 1e6):
        raise InputError("The landmarks of this face make no shape that could be corrected.")
    x_px, y_px, nodes_px = lattice(centre - radius, centre + radius, 2 * radius / cells, size_px)
    if np.abs(after_px - before_px).max() < 1e-3:
        return Warp(x_px, y_px, np.zeros_like(nodes_px))

    shown = weights > 0
    moved = (after_px[shown] - centre) / radius
    # A loose ring just outside the head keeps straight lines in the background nearly straight.
    ring = _ANCHORS * ((moved @ _ANCHORS.T).max(axis=0)[:, None] + _RING_GAP)
    sites = np.vstack([moved, ring, _ANCHORS])
    shifts = np.vstack([(before_px - after_px)[shown], np.zeros((2 * len(ring), 2))])
    slack = _SLACK / np.r_[weights[shown], np.repeat([_RING_WEIGHT, 1], len(ring))]

    nodes = (nodes_px.reshape(-1, 2) - centre) / radius
    inward = ((1 - np.hypot(*nodes.T)) / (1 - _FADE_FROM)).clip(0, 1)[:, None]
    basis = _basis(nodes, sites) * inward**2 * (3 - 2 * inward)
    for attempt in range(_MAX_TRIES):
        field = (basis @ _terms(sites, shifts, slack)).reshape(nodes_px.shape)
        warp = Warp(x_px, y_px, within_frame(field, nodes_px, size_px))
        folding = ~(warp.area_ratios > _MIN_AREA_RATIO)
        if not folding.any():
            return warp
        places = nodes.reshape(nodes_px.shape)[:-1, :-1][folding]
        gaps = np.linalg.norm(sites[:, None] - places, axis=-1).min(axis=1)
        slack *= 1 + 3 * np.exp(-((gaps / (0.07 * 1.2**attempt)) ** 2))
    raise InputError("This face cannot be moved so far without folding the picture over.")


def thin_plate(
    sites: np.ndarray, values: np.ndarray, slack: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """At points (m, 2), the smoothest surface that passes near the values at the sites (n, 2)."""
    return _basis(points, sites.astype(points.dtype)) @ _terms(sites, values, slack)


def _terms(sites: np.ndarray, values: np.ndarray, slack: np.ndarray) -> np.ndarray:
    rows = _basis(sites, sites)
    system = np.vstack([rows, np.c_[rows[:, -3:].T, np.zeros((3, 3))]])
    sides = np.concatenate([values, np.zeros((3, *values.shape[1:]))])
    return np.linalg.solve(system + np.diag(np.r_[slack, 0, 0, 0]), sides)


def _basis(points: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """r² ln r to each site, then the three terms of an affine map."""
    squares = (points**2).sum(axis=1)[:, None] + (sites**2).sum(axis=1) - 2 * points @ sites.T
    squares = squares.clip(1e-12)
    return np.hstack([0.5 * squares * np.log(squares), np.ones_like(points[:, :1]), points])
