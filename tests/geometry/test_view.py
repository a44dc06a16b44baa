import numpy as np
import pytest

from facialscd.geometry import landmarks
from facialscd.geometry.view import View


@pytest.mark.parametrize("seed", range(20))
def test_a_point_is_recovered_from_any_view_of_it(seed):
    rng = np.random.default_rng(seed)
    point_cm = np.append(rng.uniform(-0.7, 0.7, 2), 1) * rng.uniform(12, 1200)
    view = View.towards(point_cm, rng.uniform(0.02, 2), rng.uniform(-180, 180))
    view = view.adjusted(rng.uniform(-0.3, 0.3, 2), rng.uniform(0.5, 2), rng.uniform(-30, 30))
    assert view.rotation @ view.rotation.T == pytest.approx(np.eye(3), abs=1e-12)
    assert view.locate_cm(view.project(point_cm), view.width_cm(point_cm)) == pytest.approx(
        point_cm
    )


def test_rolling_levels_what_leans_clockwise():
    lower_on_the_right = np.array([(-1, -1, 100), (1, 1, 100)])
    left, right = View.towards(np.array([0, 0, 1.0]), 0.1, 45).project(lower_on_the_right)
    assert left[1] == pytest.approx(right[1])
    assert left[0] < right[0]


def test_adjusting_centres_the_chosen_point():
    view, centre = View.towards(np.array([0.4, -0.2, 1]), 0.5, 20), np.array([0.2, -0.1])
    assert view.adjusted(centre, 2, 10).project(view.rays(centre)) == pytest.approx([0, 0])


def test_mirroring_twice_changes_nothing():
    assert landmarks.MIRRORED[landmarks.MIRRORED].tolist() == list(range(landmarks.COUNT))
