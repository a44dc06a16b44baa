"""Where a picture lies in its camera's frame, on files edited as exhibits are."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import facialscd
from benchmarks import edits
from facialscd.photo.focal import find_camera
from facialscd.photo.hints import CameraHints
from facialscd.photo.picture import Picture

IPHONE = {"Make": "Apple", "Model": "iPhone 12", "FocalLength": 4.2}
GALAXY = {"Make": "samsung", "Model": "SM-S721B", "FocalLength": 5.4}


def scene(size=(1280, 960), seed=0):
    """Coloured blotches of two sizes."""
    generator = np.random.default_rng(seed)
    coarse, fine = (
        Image.fromarray(generator.integers(0, 256, (rows, rows * 4 // 3, 3), np.uint8)).resize(
            size, Image.Resampling.BILINEAR
        )
        for rows in (6, 36)
    )
    return Image.blend(coarse, fine, 0.4)


ORIGINAL = edits.File.from_camera(scene(), 26)
FOCAL_PX = 26 * 1600 / 43.267
BOX = (300, 120, 1068, 696)


def camera(file, **hints):
    return find_camera(Picture.open(file.jpeg()), CameraHints(**hints))


def tagged(size, **tags):
    file = edits.File.from_camera(Image.new("L", size, 99), 23, **tags)
    return edits.without_thumbnail(file)


@pytest.mark.parametrize(
    ("size", "tags", "expected_35mm"),
    [
        ((4032, 3024), IPHONE, 23),
        ((3024, 4032), IPHONE | {"ExifImageWidth": 4032, "ExifImageHeight": 3024}, 23),
        ((3024, 3024), IPHONE, 27.1),
        ((4032, 3024), IPHONE | {"Software": "Adobe Photoshop"}, 23),
        ((4000, 2252), GALAXY, 25.05),
        ((4000, 1848), GALAXY, 26.1),
        ((2992, 2992), GALAXY, 27.1),
        ((640, 480), GALAXY | {"DateTimeOriginal": "2010:06:01 12:00:00"}, 23),
        ((1360, 1020), {"Make": "SONY"}, 23),
    ],
)
def test_what_cameras_write_is_original(size, tags, expected_35mm):
    found = camera(tagged(size, **tags))
    assert (found.frame, found.condition, found.warnings) == ("original", None, ())
    assert found.focal_35mm == pytest.approx(expected_35mm, rel=0.003)


@pytest.mark.parametrize(
    ("size", "tags"),
    [
        ((2378, 3171), IPHONE),
        ((1280, 960), IPHONE),
        ((2016, 1512), IPHONE),
        ((3144, 2358), GALAXY),
        ((3152, 2363), GALAXY),
        ((1280, 960), GALAXY),
        ((2000, 1500), GALAXY | {"ExifImageWidth": 4000, "ExifImageHeight": 3000}),
        ((1280, 960), {"Software": "GIMP 2.10"}),
        ((1280, 500), {}),
    ],
)
def test_a_gallery_crop_or_a_resized_copy_is_unproven_until_vouched_for(size, tags):
    file = tagged(size, **tags)
    assert (camera(file).frame, camera(file).is_least) == ("unproven", True)
    vouched = camera(file, whole_frame=True)
    assert (vouched.frame, vouched.is_least, vouched.condition) == ("given", False, None)


def test_a_redrawn_thumbnail_vouches_for_a_resize_but_not_for_a_crop():
    assert camera(edits.resized(ORIGINAL, 800)).frame == "recovered"
    assert camera(edits.redrawn(edits.cropped(ORIGINAL, BOX))).frame == "unproven"


@pytest.mark.parametrize("seed", range(8))
def test_any_crop_is_found_in_its_thumbnail_at_any_scale(seed):
    generator = np.random.default_rng(seed)
    whole = edits.File.from_camera(scene((1280, [960, 720][seed % 2]), seed), 26)
    shares = generator.uniform(0.3, 0.9, 2)
    box = edits.box_around(whole.image.size, generator.uniform(0, 1280, 2), shares)
    cut = edits.cropped(whole, box)
    copy = edits.resized(cut, int(generator.integers(300, 1500)))
    zoom = copy.image.width / cut.image.width
    found, truth = camera(copy), camera(whole).camera
    assert found.frame == "recovered"
    assert found.focal_px == pytest.approx(truth.focal_px * zoom, rel=0.015)
    centre_px = np.divide((found.camera.cx_px, found.camera.cy_px), zoom) + box[:2]
    assert centre_px == pytest.approx((truth.cx_px, truth.cy_px), abs=8)


def test_a_crop_enlarged_back_to_the_full_size_is_found():
    found = camera(edits.resized(edits.cropped(ORIGINAL, BOX), 1280))
    assert found.focal_px == pytest.approx(FOCAL_PX / 0.6, rel=0.015)


def test_a_thumbnail_left_on_its_side_does_not_spoil_an_original():
    turned = replace(ORIGINAL, image=ORIGINAL.image.rotate(90, expand=True))
    assert camera(turned).frame == "original"


def test_a_cut_that_keeps_one_side_keeps_the_scale():
    found = camera(edits.without_thumbnail(edits.cropped(ORIGINAL, (100, 0, 740, 960))))
    assert (found.frame, found.focal_px) == ("recovered", pytest.approx(FOCAL_PX, rel=1e-3))
    assert found.focal_log_sd > camera(ORIGINAL).focal_log_sd


@pytest.mark.parametrize("angle_deg", [0, 6, -9])
@pytest.mark.parametrize("box", [BOX, (500, 200, 900, 800)])
def test_a_crop_stated_in_xmp_is_undone(box, angle_deg):
    found = camera(edits.resized(edits.developed(ORIGINAL, box, angle_deg), 384))
    zoom = 384 / max(np.subtract(box[2:], box[:2]))
    assert found.frame == "recovered"
    assert found.focal_px == pytest.approx(FOCAL_PX * zoom, rel=0.005)
    if not angle_deg:
        assert found.camera.cx_px == pytest.approx((640 - box[0]) * zoom, abs=1)


def test_a_stated_crop_counts_only_if_it_is_the_last_and_was_applied():
    developed = edits.developed(ORIGINAL, BOX)
    assert camera(edits.cropped(developed, (100, 75, 500, 375))).frame == "unproven"
    pending = developed.xmp.replace(b"crs:HasCrop", b'crs:AlreadyApplied="False" crs:HasCrop')
    assert camera(replace(ORIGINAL, xmp=pending)).focal_px == pytest.approx(FOCAL_PX, rel=1e-3)


@pytest.mark.parametrize("save", [lambda file: file, edits.without_thumbnail, edits.retagged])
@pytest.mark.parametrize(
    ("border_px", "colour"),
    [(140, "white"), ((0, 240), "black"), ((213, 0), "black"), ((40, 40, 40, 200), "ivory")],
)
def test_borders_and_bars_are_set_aside(border_px, colour, save):
    found = camera(save(edits.bordered(ORIGINAL, border_px, colour)))
    assert (found.frame, found.focal_px) == ("recovered", pytest.approx(FOCAL_PX, rel=0.01))


@pytest.mark.parametrize("angle_deg", [0, 2.3, -11, 30])
def test_a_print_is_found_on_a_page_at_any_angle(angle_deg):
    found = camera(edits.scanned(ORIGINAL, angle_deg), focal_35mm=26)
    assert found.frame == "recovered"
    assert found.focal_px == pytest.approx(FOCAL_PX * 900 / 1280, rel=0.01)


def test_a_screenshot_is_read_between_its_text_and_icons():
    found = camera(edits.screenshot(ORIGINAL), focal_35mm=26)
    assert found.picture_box_px == pytest.approx((0, 827, 1170, 1705), abs=5)


@pytest.mark.parametrize("screen_px", [(1280, 2770), (1707, 960), (1280, 1280), (2560, 1440)])
def test_bars_that_blend_into_a_dark_picture_are_allowed_for(screen_px):
    dark = edits.vignetted(ORIGINAL, (640, 480)).image
    screen = Image.new("RGB", screen_px)
    screen.paste(dark, ((screen_px[0] - 1280) // 2, (screen_px[1] - 960) // 2))
    found = camera(edits.File(screen), focal_35mm=26)
    assert found.focal_px * found.focal_bounds[0] <= FOCAL_PX < found.focal_px
    assert (found.condition, "screenshot" in found.warnings[0]) == ("if not padded", True)
    assert camera(edits.File(screen), focal_35mm=26, whole_frame=True).focal_bounds == (1, 1)


def test_a_file_of_a_screen_s_size_may_be_a_screenshot_but_a_messenger_s_copy_is_not():
    feed = scene((1170, 2532), seed=3)
    feed.paste(ORIGINAL.image.resize((1170, 878)), (0, 600))
    found = camera(edits.File(feed), focal_35mm=26)
    assert found.focal_px * found.focal_bounds[0] == pytest.approx(FOCAL_PX * 1170 / 1280, rel=0.01)
    assert camera(edits.File(scene((720, 1600))), focal_35mm=26).focal_bounds == (1, 1)


def test_a_plain_backdrop_or_sky_is_no_border():
    studio = Image.new("RGB", (1280, 960), "white")
    ImageDraw.Draw(studio).ellipse((480, 150, 800, 600), "tan")
    ImageDraw.Draw(studio).ellipse((330, 560, 950, 1500), "navy")
    horizon = scene()
    horizon.paste("white", (0, 0, 1280, 240))
    for image in (studio, horizon):
        found = camera(edits.File.from_camera(image, 26))
        assert (found.frame, found.picture_box_px, found.focal_bounds) == ("original", None, (1, 1))


def test_the_face_says_which_thing_on_a_plain_ground_is_the_photograph():
    page = Image.new("RGB", (1240, 1754), "white")
    page.paste(scene((900, 600)), (100, 100))
    page.paste(scene((600, 400)), (300, 900))
    ImageDraw.Draw(page).ellipse((500, 1400, 700, 1700), "tan")
    picture, hints = Picture.from_array(page), CameraHints(focal_35mm=36)
    assert find_camera(picture, hints, [(500, 400)]).focal_px == pytest.approx(900, rel=0.01)
    assert find_camera(picture, hints, [(500, 1100)]).focal_px == pytest.approx(600, rel=0.01)
    assert find_camera(picture, hints, [(600, 1500)]).picture_box_px is None
    both = find_camera(picture, hints, [(500, 400), (500, 1100)])
    assert (both.frame, both.picture_box_px) == ("unproven", None)
    assert both.focal_px * both.focal_bounds[0] == pytest.approx(900, rel=0.01)


def test_a_collage_may_be_nearer_than_its_tags_say():
    found = camera(edits.without_thumbnail(edits.collage(ORIGINAL)))
    assert (found.frame, "collage" in found.warnings[0]) == ("unproven", True)
    assert found.focal_px * found.focal_bounds[0] == pytest.approx(FOCAL_PX / 2, rel=1e-3)


def test_the_thumbnail_finds_a_picture_pasted_into_another():
    poster = scene((2000, 1400), seed=5)
    poster.paste(ORIGINAL.image, (500, 100))
    found = camera(replace(ORIGINAL, image=poster))
    assert (found.frame, found.focal_px) == ("recovered", pytest.approx(FOCAL_PX, rel=0.015))
    assert found.picture_box_px == pytest.approx((500, 100, 1780, 1060), abs=12)


def test_a_photograph_of_a_print_is_doubted_and_its_box_drops_the_tags():
    table = ImageOps.expand(scene((900, 600)), (190, 180), "saddlebrown")
    file = edits.File.from_camera(table, 26)
    assert "print" in camera(file).warnings[0]
    assert camera(file).is_least
    marked = {"picture_box_px": (190, 180, 1090, 780)}
    assert (camera(file, **marked).focal_px, camera(file, **marked).tags) == (None, {})
    found = camera(file, focal_35mm=85, **marked)
    assert (found.frame, found.warnings) == ("given", ())
    assert found.focal_px == pytest.approx(85 * 900 / 36)


@pytest.mark.parametrize(
    ("size", "hints", "frame"),
    [
        ((413, 531), {"focal_35mm": 85}, "unproven"),
        ((413, 531), {"focal_px": 3000}, "given"),
        ((413, 531), {"camera": "phone"}, "unproven"),
        ((600, 400), {"focal_35mm": 85}, "given"),
        ((600, 400), {"focal_mm": 80, "film_format": "6x6"}, "unproven"),
        ((600, 400), {}, "unproven"),
    ],
)
def test_a_given_equivalent_needs_a_cameras_shape(size, hints, frame):
    assert camera(edits.File(scene(size)), **hints).frame == frame


@pytest.fixture(scope="module")
def portrait():
    return edits.File.from_camera(Image.open(facialscd.SAMPLE).convert("RGB"), 35)


def test_an_unproven_frame_keeps_its_near_end_and_opens_its_far_end(portrait):
    copy = edits.without_thumbnail(edits.cropped(portrait, (400, 250, 1200, 850))).jpeg()
    result, vouched = facialscd.estimate(copy), facialscd.estimate(copy, whole_frame=True)
    (face,), (closed,) = result.faces, vouched.faces
    assert (face.distance_cm, face.condition) == (closed.distance_cm, "if uncropped")
    assert face.interval_cm == (closed.interval_cm[0], None)
    assert face.scenarios[0].interval_cm == closed.interval_cm
    assert result.to_record()["camera"]["frame"] == "unproven"
    assert all("photograph of a print" in " ".join(one.assumptions) for one in (result, vouched))


def test_a_face_at_the_photograph_s_edge_is_measured_without_what_lies_beyond(portrait):
    tight = edits.File(portrait.image.crop((360, 515, 1240, 1175)))
    (bare,) = facialscd.estimate(tight.jpeg(), focal_35mm=56).faces
    for colour in ("white", "black"):
        padded = edits.bordered(tight, (0, 110), colour).jpeg()
        (face,) = facialscd.estimate(padded, focal_35mm=56).faces
        assert face.distance_cm == pytest.approx(bare.distance_cm, rel=0.015)
        assert (
            face.warnings == bare.warnings == ("The face is cut off by the edge of the picture.",)
        )


def test_choosing_a_scenario_makes_it_the_result(portrait):
    """The sample's lens is 35 mm and its distance 60 cm, so a phone's would be 23/35 to 30/35."""
    bare = edits.File(portrait.image).jpeg()
    (face,) = facialscd.estimate(bare).faces
    assert [one.name for one in face.scenarios] == ["phone", "compact", "webcam"]
    near_cm, far_cm = face.scenarios[0].interval_cm
    assert near_cm < 60 * 23 / 35 < 60 * 30 / 35 < far_cm <= 1.6 * near_cm
    for one in face.scenarios:
        (chosen,) = facialscd.estimate(bare, camera=one.name).faces
        assert chosen.interval_cm == pytest.approx(one.interval_cm, rel=0.015)
        assert chosen.condition == one.label


def test_a_passport_crop_is_offered_the_standard_and_no_camera(portrait):
    passport = edits.File(portrait.image.crop((590, 260, 1010, 800))).jpeg()
    assert [one.name for one in facialscd.estimate(passport).faces[0].scenarios] == ["identity"]
    (face,) = facialscd.estimate(passport, camera="identity").faces
    assert face.interval_cm == pytest.approx((70, 400))


def test_a_copy_borrows_the_camera_of_an_original(portrait):
    copy = edits.File(edits.resized(portrait, 1000).image).jpeg()
    borrowed = facialscd.estimate(copy, camera_like=portrait.jpeg())
    assert borrowed.camera.focal_source == "camera-like"
    assert borrowed.camera.focal_35mm == pytest.approx(35)
    assert facialscd.estimate(copy, **borrowed.inputs.values()).faces == borrowed.faces
    with pytest.raises(facialscd.FacialSCDError, match="no trustworthy focal length"):
        facialscd.estimate(copy, camera_like=copy)
