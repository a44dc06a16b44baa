import math

import numpy as np
import pytest

from facialscd.geometry.distortion import covering_ranges_cm, distortion, skull_window_cm


@pytest.mark.parametrize(
    ("range_cm", "window_cm"),
    [(50, (47, 53)), (100, (91, 111)), (200, (169, 243)), (300, (238, 403))],
)
def test_published_skull_windows(range_cm, window_cm):
    assert skull_window_cm(range_cm) == pytest.approx(window_cm, abs=0.6)


def test_the_window_has_no_upper_end_beyond_12_53_m():
    assert skull_window_cm(1253)[1] < math.inf
    assert skull_window_cm(1254)[1] == math.inf


def test_a_window_or_its_covering_ranges_serve_the_whole_interval():
    generator = np.random.default_rng(0)
    for near in generator.uniform(15, 900, 200):
        far = near * generator.uniform(1, 1.6)
        levels = distortion(np.geomspace(near, far, 50))
        stands = covering_ranges_cm(near, far)
        window = skull_window_cm(near, far)
        assert (window is None) == (len(stands) > 1)
        assert np.abs(levels[:, None] - distortion(np.array(stands))).min(1).max() <= 0.01 + 1e-12
        for end in window or ():
            assert np.abs(levels - distortion(end)).max() <= 0.01 + 1e-12
