from pathlib import Path

import pytest

from facialscd.photo import sensors
from scripts.lensfun_table import table


def test_the_shipped_crop_factors_are_lensfun_s():
    assert Path(sensors.__file__).with_name("crop_factors.tsv").read_text("utf-8") == table()


@pytest.mark.parametrize(
    ("make", "model", "focal_mm", "expected"),
    [
        ("Canon", "Canon EOS 5D Mark II", 400, 1.0),
        ("NIKON CORPORATION", "NIKON D90", None, 1.53),
        ("Apple", "iPhone XS", 4.25, 6.1),
        ("Apple", "iPhone XS", 2.87, None),  # Its front camera has another sensor.
        ("Sony", "NIKON D90", 35, None),
    ],
)
def test_a_named_camera_gives_its_published_crop_factor(make, model, focal_mm, expected):
    assert sensors.crop_factor(make, model, focal_mm) == (
        expected and pytest.approx(expected, 0.01)
    )
