import pytest

from facialscd.casework.fields import parse_fields
from facialscd.errors import InputError


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("focal_35mm", " 50 mm", 50),
        ("focal_35mm_range", "24 – 70", (24, 70)),
        ("original_size_px", "4032×3024", (4032, 3024)),
        ("face_box_px", "-5, -8.5, 30, 40", (-5, -8.5, 30, 40)),
        ("sex", "F", "female"),
        ("film_format", "6X7", "6x7"),
    ],
)
def test_values_as_people_type_them(name, text, value):
    assert parse_fields({name: text}) == {name: value}


@pytest.mark.parametrize("text", ["62,5", "six", "6 cm"])
def test_a_value_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match="pupil_spacing_mm"):
        parse_fields({"pupil_spacing_mm": text})
