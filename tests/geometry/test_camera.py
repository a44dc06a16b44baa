import cv2
import numpy as np
import pytest

from facialscd.geometry.camera import Camera, focal_35mm_from_px, focal_px_from_35mm

LENSES = [
    (),
    (-0.33,),
    (0.18,),
    (-0.28, 0.09, 0.002, -0.001, -0.01),
    (0.4, -0.1, 0.001, 0.002, 0.02, 0.7, -0.05, 0.01, 0.002, -0.001, 0.003, 0.001),
]


def points(seed):
    rng = np.random.default_rng(seed)
    return np.c_[rng.uniform(-0.55, 0.55, (200, 2)), np.ones(200)] * rng.uniform(20, 900, (200, 1))


@pytest.mark.parametrize("lens", LENSES)
def test_projection_is_opencvs(lens):
    camera = Camera(900, 620, 390, 1.1, lens)
    matrix = np.array([[900, 0, 620], [0, 990, 390], [0, 0, 1.0]])
    terms = np.pad(np.array(lens, float), (0, 12 - len(lens)))
    expected, _ = cv2.projectPoints(points(0), np.zeros(3), np.zeros(3), matrix, terms)
    assert camera.project(points(0)) == pytest.approx(expected[:, 0], abs=1e-6)


@pytest.mark.parametrize("lens", LENSES)
def test_rays_undo_projection(lens):
    camera, cloud = Camera(900, 620, 390, 0.9, lens), points(1)
    directions = cloud / np.linalg.norm(cloud, axis=1, keepdims=True)
    assert camera.rays(camera.project(cloud)) == pytest.approx(directions, abs=1e-7)


def test_35mm_equivalent_goes_by_the_diagonal():
    assert focal_px_from_35mm(50, (3600, 2400)) == pytest.approx(5000)
    assert focal_px_from_35mm(29, (2448, 3264)) == pytest.approx(2735, abs=1)
    assert focal_35mm_from_px(2735, (3264, 2448)) == pytest.approx(29, abs=0.01)
