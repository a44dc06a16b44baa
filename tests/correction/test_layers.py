"""The whole head, by the shipped depth network, against renders from the other distance."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import facialscd
from facialscd.correction.head import Head
from facialscd.correction.method import Method
from facialscd.geometry import landmarks
from facialscd.inference.bundle import Bundle
from facialscd.photo.picture import Picture
from facialscd.pipeline.depth_model.renders import above_the_jaw
from facialscd.pipeline.paper2015.misfits import misfit, outline_px

BILINEAR = Image.Resampling.BILINEAR


@pytest.fixture(scope="module")
def truth(portrait, renderer):
    """The picture, the masks of the person and of the head, and the landmarks."""

    def truth(range_cm, yaw_deg=0):
        pixels, camera, scene = portrait(range_cm, yaw_deg)
        rgba, depth_cm = renderer.render_with_depth(scene, camera, (640, 640))
        person = rgba[..., 3] > 0
        head = person & above_the_jaw(scene, camera, depth_cm)
        return pixels, person[:480], head[:480], camera.project(scene.landmarks_cm)

    return truth


@pytest.fixture(scope="module")
def near(truth):
    return facialscd.correct(truth(30)[0], 160, from_cm=30, focal_px=320)


def moved(warp, mask):
    return np.asarray(warp.apply(Image.fromarray(mask * np.uint8(255)), BILINEAR)) > 127


@pytest.mark.parametrize(
    ("source_cm", "target_cm", "left"), [(30, 160, 0.55), (10, 160, 0.8), (160, 30, 0.55)]
)
def test_the_outline_approaches_that_of_the_other_picture(truth, source_cm, target_cm, left):
    pixels, _, head, points = truth(source_cm)
    *_, wanted_head, wanted_points = truth(target_cm)
    # The middle of the frame, since no lens is wide enough to see all of it from 10 cm.
    known = {
        "from_cm": source_cm,
        "focal_px": source_cm * 32 / 3,
        "picture_box_px": (180, 60, 460, 420),
    }
    warp = facialscd.correct(pixels, target_cm, **known).warp
    before, after = (
        misfit(outline_px(mask), outline_px(wanted_head), (pupils, wanted_points[landmarks.PUPILS]))
        for mask, pupils in (
            (head, points[landmarks.PUPILS]),
            (moved(warp, head), warp.carry(points[landmarks.PUPILS])),
        )
    )
    assert after < left * before


def test_a_profile_is_corrected(truth):
    (pixels, *_, points), (*_, wanted) = truth(25, 80), truth(160, 80)
    warp = facialscd.correct(pixels, 160, from_cm=25, focal_px=25 * 32 / 3).warp
    shown = np.r_[:9, 17:22, 27:34, 36:40, 48:52]
    assert misfit(warp.carry(points[shown]), wanted[shown]) < 0.6 * misfit(
        points[shown], wanted[shown]
    )


@pytest.mark.parametrize("yaw_deg", [35, 45])
def test_the_chin_of_a_turned_face_gains_no_corner(truth, yaw_deg):
    pixels, _, head, points = truth(30, yaw_deg)
    warp = facialscd.correct(pixels, 160, from_cm=30, focal_px=320).warp
    outline = outline_px(head)
    chin = outline[np.linalg.norm(outline - points[landmarks.CHIN], axis=1) < 50]
    bends_px = np.diff(warp.carry(chin) - chin, 2, axis=0)
    assert np.linalg.norm(bends_px, axis=1).max() < 3


def test_a_straight_line_2_cm_beside_the_head_keeps_every_pixel(truth):
    pixels, _, head, _ = truth(30)
    rows, columns = np.nonzero(head)
    lined = pixels.copy()
    lines = (
        np.s_[:300, columns.min() - 24 : columns.min() - 21],
        np.s_[rows.min() - 24 : rows.min() - 21],
    )
    for line in lines:
        lined[line] = 255
    result = np.asarray(facialscd.correct(lined, 160, from_cm=30, focal_px=320).image)
    assert all((result[line] == 255).all() for line in lines)
    assert not np.array_equal(result, lined)


def test_the_chin_rises_in_front_of_the_neck_and_the_gap_is_marked(truth, near):
    points = truth(30)[3]
    (x, old_y), (_, new_y) = points[landmarks.CHIN], near.warp.carry(points)[landmarks.CHIN]
    filled = np.asarray(near.filled) > 0
    assert old_y - new_y > 8
    assert filled[int(new_y) : int(old_y) + 8, int(x)].any()
    inner = near.warp.carry(points[17:]).astype(int)
    assert not filled[inner[:, 1], inner[:, 0]].any()
    assert filled.sum() < 0.15 * truth(30)[2].sum()


def test_the_same_distance_fills_nothing(truth):
    assert not np.any(facialscd.correct(truth(30)[0], 30, from_cm=30).filled)


@pytest.mark.parametrize("seed", range(12))
def test_any_move_of_any_depth_map_stays_within_the_frame(near, seed):
    rng = np.random.default_rng(seed)
    method, head = Method.named("posed", Bundle.load()), Head.of(near.face.measurement)
    source_cm, target_cm = 10 / rng.uniform(0.001, 1, 2)
    depth = method.read_depth(Picture.from_array(near.image), head, source_cm)
    if seed % 3 == 0:
        noise = rng.random((4, *depth.head.shape), np.float32) * (seed > 0)
        depth = replace(depth, person=noise[0], head=noise[1], head_cm=60 * noise[2] - 30)
    camera = replace(head.camera, cx_px=rng.uniform(0, 640), cy_px=rng.uniform(0, 480))
    warp = method.warp(replace(head, camera=camera), source_cm, target_cm, (640, 480), depth, 32)
    assert (warp.sources_px >= 0).all() and (warp.sources_px <= (640, 480)).all()
    assert (warp.filled >= 0).all() and (warp.filled <= warp.cover).all() and warp.cover.max() <= 1
