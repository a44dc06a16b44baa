import hashlib
import json
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

import facialscd
from facialscd.cli import main
from facialscd.correction.field import read_field
from facialscd.correction.photograph import Preview
from facialscd.errors import InputError
from facialscd.inference.bundle import SHIPPED
from facialscd.photo.picture import Picture
from facialscd.pipeline.paper2015.misfits import misfit

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def selfie(portrait, tmp_path):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Make: "Maker", ExifTags.Base.Artist: "Author"})
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 17
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = "SECRET"
    path = tmp_path / "selfie.jpg"
    extras = {"exif": exif, "xmp": b"SECRET", "comment": "SECRET", "icc_profile": PROFILE}
    Image.fromarray(np.rot90(portrait(30)[0])).save(path, **extras)
    return path


@pytest.mark.parametrize(
    ("method", "yaw_deg", "least"), [("posed", 0, 0.7), ("posed", 35, 0.45), ("paper", 0, 0.6)]
)
def test_the_true_landmarks_approach_those_of_the_far_picture(portrait, method, yaw_deg, least):
    pixels, camera, scene = portrait(30, yaw_deg)
    _, far_camera, far_scene = portrait(160, yaw_deg)
    correction = facialscd.correct(pixels, 160, method=method, focal_px=camera.focal_px)
    seen, wanted = camera.project(scene.landmarks_cm), far_camera.project(far_scene.landmarks_cm)
    # The cheeks hide the ends of the jaw, and a turn hides its far side.
    shown = np.r_[:10, 17:70] if yaw_deg else np.r_[3:14, 17:70]
    seen, wanted = seen[shown], wanted[shown]
    assert 1 - misfit(correction.warp.carry(seen), wanted) / misfit(seen, wanted) > least
    assert np.array_equal(np.asarray(correction.image)[:, :40], pixels[:, :40])


@pytest.mark.parametrize("method", ["posed", "paper"])
def test_correcting_to_the_source_distance_changes_nothing(portrait, method):
    pixels = portrait(30)[0]
    assert np.array_equal(facialscd.correct(pixels, 37, from_cm=37, method=method).image, pixels)


@pytest.mark.parametrize(
    ("yaw_deg", "options", "message"),
    [
        (30, {"to_cm": 160, "method": "paper"}, "turned"),
        (0, {"to_cm": 1.6}, "target distance"),
        (0, {"to_cm": float("nan")}, "target distance"),
        (0, {"to_cm": 160, "from_cm": 0}, "source distance"),
        (0, {"to_cm": 900, "method": "paper"}, "to 600 cm"),
        (0, {"to_cm": 160, "method": "other"}, "posed or paper"),
    ],
)
def test_what_was_not_validated_is_refused(portrait, yaw_deg, options, message):
    with pytest.raises(InputError, match=message):
        facialscd.correct(portrait(50, yaw_deg)[0], focal_px=533, **options)


@pytest.mark.parametrize("suffix", [".jpg", ".PNG", ".tif", ".webp"])
def test_the_file_is_marked_and_keeps_no_camera_or_position(selfie, suffix):
    output = selfie.with_name("far" + suffix)
    assert main(["correct", str(selfie), "--to-cm", "160", "--output", str(output)]) == 0
    picture = Picture.open(output)
    assert picture.size_px == (640, 480) and picture.icc_profile == PROFILE
    assert picture.tags[ExifTags.Base.Artist] == "Author"
    assert b"SECRET" not in output.read_bytes() and b"Maker" not in output.read_bytes()
    result = facialscd.estimate(output)
    assert result.camera.focal_px is None
    assert any("facialscd correct" in warning for warning in result.warnings)


def test_the_saved_field_rebuilds_the_picture(selfie):
    output, field = selfie.with_name("far.png"), selfie.with_name("field.npz")
    main(["correct", str(selfie), "--to-cm", "160", "-o", str(output), "--field", str(field)])
    warp, size_px = read_field(field)
    assert size_px == (640, 480)
    rebuilt = warp.apply(Picture.open(selfie).pixels()[0], Image.Resampling.BICUBIC)
    assert np.array_equal(rebuilt, Picture.open(output).pixels()[0])


@pytest.mark.parametrize("name", ["selfie.jpg", "far.bmp"])
def test_a_bad_output_name_writes_nothing(selfie, name):
    original = selfie.read_bytes()
    assert main(["correct", str(selfie), "--to-cm", "160", "-o", str(selfie.with_name(name))]) == 2
    assert list(selfie.parent.iterdir()) == [selfie] and selfie.read_bytes() == original


def test_a_preview_shows_what_the_full_correction_does(selfie):
    picture = Picture.open(selfie)
    (face,) = facialscd.estimate(picture).faces
    preview = Preview.of(picture, face, 256)
    full = Preview.of(Picture.from_array(facialscd.correct(picture, 200).image), face, 256).image
    before, after = (
        np.abs(np.subtract(image, full, dtype=float))[50:-50, 50:-50].mean()
        for image in (preview.image, preview.render(200))
    )
    assert after < 0.3 * before


def test_the_file_names_its_input_face_distances_and_condition(selfie):
    with Image.open(selfie) as whole:
        whole.crop((0, 60, 480, 600)).save(selfie, exif=whole.getexif())
    correction = facialscd.correct(selfie, 160)
    assert correction.condition.startswith("if ")
    written = Picture.open(correction.encoded()).tags[ExifTags.Base.ImageDescription]
    assert hashlib.sha256(selfie.read_bytes()).hexdigest() in written
    assert "face 1" in written
    assert f"{correction.source_cm:.1f} cm (estimated, {correction.condition}) to 160 cm" in written
    assert facialscd.correct(selfie, 160, from_cm=30).condition is None


def test_with_no_focal_length_nothing_is_warped_from_a_guess(portrait):
    pixels = portrait(30)[0]
    with pytest.raises(InputError, match=r"--from-cm.*--camera.*phone \(\d+ to \d+ cm"):
        facialscd.correct(pixels, 160)
    # The frame is 60 cm wide, and a phone's lens of about 26 mm sees that from 45 cm.
    assert facialscd.correct(pixels, 160, camera="phone").source_cm == pytest.approx(45, rel=0.15)


def test_a_recorded_correction_verifies_until_it_is_changed(selfie):
    output, case, mask = (selfie.with_name(name) for name in ("far.jpg", "case", "filled.png"))
    command = ["correct", selfie, "--to-cm", 160, "-o", output, "--case", case, "--filled", mask]
    assert main(list(map(str, command))) == 0
    assert set(np.unique(Image.open(mask))) == {0, 255}
    assert main(["verify", str(case)]) == 0
    output.write_bytes(output.read_bytes() + b" ")
    assert main(["verify", str(case)]) != 0


def test_a_bundle_with_no_depth_network_still_corrects(portrait, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    card = json.loads((folder / "card.json").read_text())
    del card["files"]["depth.onnx"]
    (folder / "card.json").write_text(json.dumps(card))
    pixels, camera, scene = portrait(30)
    _, far_camera, far_scene = portrait(160)
    correction = facialscd.correct(pixels, 160, from_cm=30, model=folder)
    seen, wanted = camera.project(scene.landmarks_cm), far_camera.project(far_scene.landmarks_cm)
    assert misfit(correction.warp.carry(seen), wanted) < 0.3 * misfit(seen, wanted)
    assert any("no depth network" in warning for warning in correction.warnings)


def test_a_field_of_format_1_opens(tmp_path):
    shifts_px = np.zeros((3, 3, 2))
    shifts_px[1, 1] = (4, 0)
    nodes_px = np.array([0, 20, 40])
    path = tmp_path / "field.npz"
    np.savez(
        path, format_version=1, size_px=(50, 40), x_px=nodes_px, y_px=nodes_px, shifts_px=shifts_px
    )
    warp, size_px = read_field(path)
    ramp = Image.fromarray(np.tile(np.arange(0, 250, 5, dtype=np.uint8), (40, 1)))
    moved = np.asarray(warp.apply(ramp, Image.Resampling.BILINEAR))
    assert size_px == (50, 40)
    assert moved[20, 20] == pytest.approx(5 * 24, abs=2)
    np.savez(path, format_version=3)
    with pytest.raises(InputError, match="newer"):
        read_field(path)


def test_nothing_outside_the_marked_photograph_moves_or_is_drawn_in(portrait):
    pixels, camera, _ = portrait(30)
    height, width = pixels.shape[:2]
    inner = np.s_[height // 4 : height * 3 // 4, width // 5 : width * 4 // 5]
    box_px = inner[1].start, inner[0].start, inner[1].stop, inner[0].stop
    pages = [np.full_like(pixels, colour) for colour in ((255, 0, 0), (0, 0, 255))]
    shown = []
    for page in pages:
        page[inner] = pixels[inner]
        moved = facialscd.correct(page, 160, focal_px=camera.focal_px, picture_box_px=box_px)
        shown.append(np.asarray(moved.image)[inner].astype(int))
        assert np.abs(shown[-1] - pixels[inner]).mean() > 2
        page[inner] = shown[-1]
        assert (page == moved.image).all()
    assert np.abs(shown[0] - shown[1]).mean() < 2
