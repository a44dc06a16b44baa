import math
import subprocess
import tarfile
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

import facialscd
from facialscd.geometry.growth import AGE_GROUP_EDGES_YEARS, age_group, face_growth, length_shares
from facialscd.geometry.normal import Z_95
from facialscd.inference.inputs import SubjectHints
from facialscd.inference.size import size_of

RELEASED = "c1ca74d"


@pytest.fixture(scope="module")
def measurement():
    face = facialscd.estimate(facialscd.SAMPLE).faces[0].measurement
    return replace(face, head_size_sd=0.04, image_sd=0.015, transfer_sd=0.0, male_probability=0.5)


def size(measurement, probabilities, **subject):
    """`probabilities` maps an age to that of its group."""
    groups = np.zeros(len(AGE_GROUP_EDGES_YEARS))
    for age, probability in probabilities.items():
        groups[age_group(age)] = probability
    return size_of(replace(measurement, age_probabilities=groups), SubjectHints(**subject))


def test_growth_follows_the_published_pupil_spacing_and_never_turns_back():
    assert [62.8 * length_shares(age)[0] for age in (0, 1, 6)] == pytest.approx([38.9, 45.5, 51.1])
    assert (np.diff([face_growth(age) for age in np.linspace(0, 18, 100)]) > 0).all()
    assert face_growth(18) == face_growth(80) == 1


def test_a_plain_adult_is_left_as_measured(measurement):
    adult = size(measurement, {30: 1})
    assert adult.factor == pytest.approx(1, abs=1e-3)
    assert adult.head_size_sd == pytest.approx(0.04, abs=5e-4)
    assert not adult.warnings


def test_a_toddler_is_allowed_for_unasked(measurement):
    toddler = size(measurement, {2: 1})
    assert toddler.factor == pytest.approx(face_growth(2.2), rel=0.01)
    assert toddler.source.startswith("child") and "looks like a child" in toddler.warnings[0]


def test_an_unclear_age_widens_the_interval_to_both_answers(measurement):
    unclear = size(measurement, {30: 0.7, 6: 0.3})
    reach = Z_95 * math.hypot(unclear.head_size_sd, unclear.photo_sd)
    assert unclear.factor == pytest.approx(1, abs=0.03)
    assert unclear.factor * math.exp(-reach) < face_growth(6)
    assert "may be a child" in unclear.warnings[0]


@pytest.mark.parametrize(("age", "factor"), [(0, 0.58), (0.5, 0.69), (6, 0.84), (40, 1)])
def test_the_age_given_replaces_the_guess(measurement, age, factor):
    for guess in {30: 1}, {2: 1}:
        assert size(measurement, guess, age_years=age).factor == pytest.approx(factor, abs=0.01)


def test_the_sex_given_replaces_the_guess(measurement):
    sure = replace(measurement, male_probability=1.0)
    assert size(sure, {30: 1}, sex="male").factor == pytest.approx(1, abs=1e-3)
    assert size(sure, {30: 1}, sex="female").factor == pytest.approx(math.exp(-0.05), abs=1e-3)
    assert size(measurement, {30: 1}, sex="male").head_size_sd < 0.035


def test_the_released_bundle_of_format_1_measures_as_it_did(tmp_path):
    command = ["git", "archive", f"{RELEASED}:src/facialscd", "inference/shipped", "sample.jpg"]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    model = tmp_path / "inference/shipped"
    for known, distance_cm in ({}, 58.37), ({"age_years": 6, "sex": "female"}, 51.71):
        (face,) = facialscd.estimate(tmp_path / "sample.jpg", model=model, **known).faces
        assert face.distance_cm == pytest.approx(distance_cm, rel=0.01)
        assert (face.yaw_deg, face.pitch_deg) == pytest.approx((7.3, -4.5), abs=1)
