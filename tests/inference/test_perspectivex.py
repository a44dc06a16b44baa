import numpy as np
import pytest

from facialscd.inference import perspectivex


@pytest.mark.parametrize(("on_sensor_mm", "expected_mm"), [(3.478, 1089), (1.079, 3286)])
def test_published_vectors(on_sensor_mm, expected_mm):
    pitch_mm = 0.0064
    found_cm = perspectivex.distance_cm(on_sensor_mm / pitch_mm, 100 / pitch_mm, 34.39, 100)
    assert found_cm * 10 == pytest.approx(expected_mm, rel=5e-4)


def test_a_nose_turned_to_the_right_brings_the_eye_on_the_left_forward():
    numbered = np.arange(70)
    assert perspectivex.nearer_eye_corners_px(numbered, 20).tolist() == [36, 39]
    assert perspectivex.nearer_eye_corners_px(numbered, -20).tolist() == [45, 42]
