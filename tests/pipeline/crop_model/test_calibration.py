import dataclasses

import numpy as np
import pytest

from facialscd.geometry.normal import Z_95
from facialscd.inference.uncertainty import LEAST_HEAD_SIZE_SD, Calibration, profile_share
from facialscd.pipeline.crop_model.calibration import Residual, fit

NO_ALLOWANCE = Calibration(inverse_range_transfer_per_m=0)


def simulate(seed, people, head_sd=0.04):
    """It reads 2% long, and 3% more in profile; it is worse in profile than it expects."""
    rng = np.random.default_rng(seed)
    for person in range(people):
        own = 0.02 + rng.normal(0, head_sd)
        for claimed, yaw in rng.uniform((0.004, 0), (0.015, 90), (4, 2)):
            turn = profile_share(yaw)
            error = own + 0.03 * turn + rng.normal(0, np.hypot(2 * claimed, 0.03 * turn))
            yield Residual(str(person), 100, error, 0, yaw, 300, claimed, rng.normal(1, 0.45), 0.3)


def test_the_parts_of_the_error_are_recovered_and_cover_strangers():
    fitted = fit(list(simulate(0, 1500)), NO_ALLOWANCE)
    assert fitted.log_width_offset == pytest.approx(-0.02, abs=0.004)
    assert fitted.profile_log_offset == pytest.approx(-0.03, abs=0.004)
    assert fitted.head_size_sd == pytest.approx(0.04, rel=0.1)
    assert fitted.image_sd_scale == pytest.approx(2, rel=0.1)
    assert fitted.profile_sd == pytest.approx(0.03, rel=0.1)
    assert fitted.usual_width_sd == pytest.approx((0.004 + 0.015) / 2, rel=0.05)
    assert fitted.inverse_range_sd_scale == pytest.approx(1.5, rel=0.1)
    assert fitted.transfer_sd == Calibration().transfer_sd

    def covered(one):
        offset = fitted.log_width_offset + fitted.profile_log_offset * profile_share(one.yaw_deg)
        image_sd = fitted.image_sd(one.width_sd, one.yaw_deg, one.face_px)
        return abs(one.log_error + offset) < Z_95 * np.hypot(fitted.head_size_sd, image_sd)

    assert np.mean([covered(one) for one in simulate(1, 1500)]) == pytest.approx(0.95, abs=0.015)


def test_the_error_of_the_labels_is_not_taken_for_that_of_head_size():
    found = list(simulate(0, 800, head_sd=np.hypot(0.03, 0.04)))
    stated = [dataclasses.replace(one, truth_sd=0.04) for one in found]
    assert fit(found, NO_ALLOWANCE).head_size_sd == pytest.approx(0.05, rel=0.1)
    assert fit(stated, NO_ALLOWANCE).head_size_sd == pytest.approx(0.03, rel=0.15)


def test_no_sample_can_make_heads_all_one_size():
    assert fit(list(simulate(0, 500, head_sd=0)), NO_ALLOWANCE).head_size_sd == LEAST_HEAD_SIZE_SD


def test_one_person_hardly_moves_the_calibration_however_many_their_photographs():
    many = [dataclasses.replace(one, subject="one") for one in simulate(0, 100, head_sd=0)]
    fitted, prior = fit(many, Calibration(), real=True), Calibration()
    assert abs(fitted.log_width_offset) < 0.01
    assert fitted.transfer_sd > 0.9 * prior.transfer_sd
    assert fitted.head_size_sd > 0.9 * prior.head_size_sd
    assert fit([], prior) == prior


def test_many_real_people_replace_the_allowance_for_photographs():
    assert fit(list(simulate(0, 200)), Calibration(), real=True).transfer_sd < 0.005


def test_a_perspective_output_that_reads_close_faces_too_far_is_put_right():
    rng = np.random.default_rng(0)
    ranges_cm = np.exp(rng.uniform(np.log(20), np.log(600), 3000))
    said = 0.8 * 100 / ranges_cm - 0.3 + rng.normal(0, 0.1, 3000)
    residuals = [
        Residual(str(person), cm, 0, 0, 0, 300, 0.01, one, 0.1)
        for person, (cm, one) in enumerate(zip(ranges_cm, said, strict=True))
    ]
    fitted = fit(residuals, NO_ALLOWANCE)
    assert fitted.inverse_range_gain == pytest.approx(1 / 0.8, rel=0.02)
    assert fitted.inverse_range_offset_per_m == pytest.approx(0.3 / 0.8, abs=0.03)
    assert fitted.inverse_range_sd_scale == pytest.approx(1 / 0.8, rel=0.1)
