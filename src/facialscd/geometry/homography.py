"""The projective map between two pictures of one plane."""

from __future__ import annotations

import numpy as np


def homography_rows(points: np.ndarray, images: np.ndarray) -> np.ndarray:
    """(2n, 8): times a homography's eight terms, these give the points' images, x then y."""
    rows = np.zeros((len(points), 2, 8))
    rows[:, 0, :3] = rows[:, 1, 3:6] = np.hstack([points, np.ones((len(points), 1))])
    rows[:, :, 6:] = -images[:, :, None] * points[:, None]
    return rows.reshape(-1, 8)


def fit_homography(points: np.ndarray, images: np.ndarray) -> np.ndarray:
    """The (3, 3) map that best takes four or more points (n, 2) to their images."""
    terms = np.linalg.lstsq(homography_rows(points, images), images.ravel())[0]
    return np.append(terms, 1).reshape(3, 3)
