"""The Python interface, with the shipped model on the rendered sample."""

import io
import json
import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

import facialscd
from facialscd.casework.fields import FIELDS
from facialscd.errors import InputError
from facialscd.inference.inputs import Inputs
from facialscd.known import Known

pillow_heif.register_heif_opener()
PORTRAIT = Image.open(facialscd.SAMPLE)
UNDO = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}
"""The Pillow transposition that stores an upright picture under each EXIF orientation."""


@pytest.fixture(scope="module")
def sample():
    return facialscd.estimate(facialscd.SAMPLE)


def saved(image, kind="JPEG", orientation=1, **options):
    exif, file = Image.open(facialscd.SAMPLE).getexif(), io.BytesIO()
    exif[274] = orientation
    stored = image.transpose(UNDO[orientation]) if orientation > 1 else image
    stored.save(file, kind, exif=exif.tobytes(), **options)
    return file.getvalue()


COPIES = {
    **{f"orientation {n}": lambda n=n: saved(PORTRAIT, orientation=n, quality=92) for n in UNDO},
    "PNG": lambda: saved(PORTRAIT.convert("RGBA"), "PNG", 6, compress_level=1),
    "TIFF": lambda: saved(PORTRAIT, "TIFF", 8),
    "WebP": lambda: saved(PORTRAIT, "WEBP", 6, quality=90, method=0),
    "HEIC": lambda: saved(PORTRAIT, "HEIF", 6, quality=70, enc_params={"preset": "ultrafast"}),
    "CMYK": lambda: saved(PORTRAIT.convert("CMYK"), quality=92),
    "mirrored": lambda: saved(ImageOps.mirror(PORTRAIT), quality=92),
    "half size": lambda: saved(PORTRAIT.reduce(2), quality=92),
    "on its side with no tag": lambda: saved(PORTRAIT.rotate(90, expand=True), quality=92),
}


@pytest.mark.parametrize("name", COPIES)
def test_every_format_and_orientation_gives_one_distance(sample, name):
    copy = facialscd.estimate(COPIES[name]())
    assert copy.faces[0].distance_cm == pytest.approx(sample.faces[0].distance_cm, rel=0.02)


def test_the_distance_follows_the_focal_length(sample):
    doubled = facialscd.estimate(facialscd.SAMPLE, focal_px=2 * sample.camera.focal_px)
    assert doubled.faces[0].distance_cm / sample.faces[0].distance_cm == pytest.approx(2, rel=0.03)


def test_a_face_of_25_px_in_a_large_frame_is_found(sample):
    scale = 25 / sample.faces[0].face_px
    frame = Image.new("RGB", (3000, 2000), (120, 125, 130))
    frame.paste(ImageOps.scale(PORTRAIT, scale), (2100, 400))
    (face,) = facialscd.estimate(frame, focal_35mm=35).faces
    expected_px = np.multiply(sample.faces[0].eye_px, scale) + (2100, 400)  # noqa: RUF005
    assert face.eye_px == pytest.approx(expected_px, abs=5)
    assert "tiny" in face.warnings[0]


def test_a_face_that_fills_the_frame_is_found(sample):
    left, top, *_ = box = tuple(map(round, sample.faces[0].box_px))
    cut = facialscd.estimate(
        PORTRAIT.crop(box),
        focal_px=sample.camera.focal_px,
        original_size_px=PORTRAIT.size,
        crop_offset_px=(left, top),
    )
    near_cm, far_cm = cut.faces[0].interval_cm
    assert near_cm < sample.faces[0].distance_cm < far_cm


def test_no_face_or_no_focal_length_says_which():
    blank = facialscd.estimate(np.full((200, 300), 90, np.uint8), focal_35mm=50)
    assert (blank.faces, len(blank.warnings)) == ((), 1)
    assert "No face" in blank.warnings[0]
    bare = facialscd.estimate(np.asarray(PORTRAIT))
    assert (bare.camera.focal_px, bare.faces[0].method) == (None, "perspective")
    assert "no trustworthy focal length" in bare.warnings[0]


def test_a_face_can_be_chosen_or_marked(sample):
    head = PORTRAIT.crop(np.add(sample.faces[0].box_px, [-150, -150, 150, 150]).round().tolist())
    pair = Image.new("RGB", (2 * head.width, head.height), "grey")
    pair.paste(head.reduce(2))
    pair.paste(head, (head.width, 0))
    large, small = facialscd.estimate(pair, focal_35mm=85).faces
    assert small.distance_cm / large.distance_cm == pytest.approx(2, rel=0.06)
    for choice in ({"face": 2}, {"face_at_px": small.eye_px}, {"face_box_px": small.box_px}):
        (face,) = facialscd.estimate(pair, focal_35mm=85, **choice).faces
        assert face.distance_cm == pytest.approx(small.distance_cm, rel=0.03)
    with pytest.raises(InputError, match="no face 3"):
        facialscd.estimate(pair, focal_35mm=85, face=3)
    one_child = facialscd.estimate(pair, focal_35mm=85, age_years=6)
    assert [face.size_source for face in one_child.faces] == ["child of 6", "adult"]


def test_the_result_says_that_it_assumes_an_adult_until_told(sample):
    assert "adult" in " ".join(sample.assumptions)
    assert "adult" not in " ".join(facialscd.estimate(facialscd.SAMPLE, age_years=30).assumptions)


@pytest.mark.parametrize(
    ("known", "named"),
    [
        ({"focal35": 50}, "focal35"),
        ({"face_box_px": (1, 2, 3)}, "4 numbers"),
        ({"focal_35mm": "50"}, "a number"),
        ({"focal_35mm": [50, 60]}, "a number"),
        ({"face": 1.5}, "whole number"),
        ({"whole_frame": "no"}, "True or False"),
        ({"camera": "drone"}, "one of phone"),
        ({"people": [{"age_years": 9}]}, "face_at_px"),
        ({"people": "Ann"}, "list"),
        ({"picture_box_px": (5000, 0, 6000, 900)}, "outside"),
    ],
)
def test_an_unusable_input_is_named(known, named):
    with pytest.raises(InputError, match=named):
        facialscd.estimate(facialscd.SAMPLE, **known)


def test_the_python_signature_offers_every_input():
    assert Known.__annotations__.keys() == {field.name for field in FIELDS} | {"people"}


def test_each_person_keeps_their_own_facts_and_a_marked_face_is_added(sample):
    row = Image.new("RGB", (2400, 1600), (90, 150, 230))
    row.paste(PORTRAIT.reduce(2), (0, 500))
    row.paste(PORTRAIT.resize((1000, 750)), (1400, 500))
    large, small = facialscd.estimate(row, focal_px=2000).faces
    people = [
        {"face_at_px": small.eye_px, "distance_cm": 150},
        {"face_box_px": (1000, 100, 1200, 350), "sex": "female"},
    ]
    result = facialscd.estimate(row, focal_px=2000, people=people)
    assert [face.method for face in result.faces] == ["size", "given", "size"]
    assert result.faces[0] == large
    assert "female" in result.faces[2].size_source
    assert Inputs.of(**json.loads(json.dumps(result.to_record()["inputs"]))) == result.inputs


def test_an_estimate_imports_nothing_heavy():
    heavy = {"av", "fastapi", "jinja2", "pandas", "pillow_heif", "pydantic", "scipy"}
    code = "import sys, facialscd.cli as c; c.main(['estimate', '--sample']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "onnxruntime" in done.stdout.split()
    assert heavy.isdisjoint(done.stdout.split())
