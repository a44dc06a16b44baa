import json
import shutil

import pytest

from facialscd.errors import BundleError
from facialscd.inference.bundle import CARD, FORMAT_VERSION, SHIPPED, Bundle, update_card


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


def rewrite(folder, **changes):
    (folder / CARD).write_text(json.dumps(json.loads((folder / CARD).read_text()) | changes))


def test_the_shipped_bundle_is_small_and_says_what_made_it():
    bundle = Bundle.load()
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) < 25e6
    assert {path.name for path in bundle.folder.iterdir()} == {CARD, *bundle.card.files}
    assert bundle.card.data and bundle.card.licences


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "crop.onnx").write_bytes(b"x"), "crop.onnx fails its checksum"),
        (lambda f: (f / "mesh.onnx").unlink(), "mesh.onnx is missing"),
        (lambda f: (f / CARD).unlink(), "not a model bundle"),
        (lambda f: (f / CARD).write_text("{"), "damaged: card.json"),
        (lambda f: (f / CARD).write_text("[]"), "damaged: card.json"),
        (lambda f: rewrite(f, format_version=FORMAT_VERSION + 1, novel=1), "newer"),
        (lambda f: rewrite(f, kind="other"), "kind is 'other'"),
        (lambda f: rewrite(f, files={}), "is missing"),
        (lambda f: rewrite(f, calibration={"head_size_sd": "3%"}), "damaged: card.json"),
        (lambda f: rewrite(f, calibration={"head_size_sd": float("nan")}), "not finite"),
    ],
)
def test_a_bad_bundle_is_refused_by_name(folder, damage, message):
    damage(folder)
    with pytest.raises(BundleError, match=message) as refusal:
        Bundle.load(folder)
    assert str(folder) in str(refusal.value)


def test_a_card_cannot_point_outside_its_folder(folder):
    files = Bundle.load(folder).card.files
    rewrite(folder, files=files | {"../bundle/crop.onnx": files["crop.onnx"]})
    with pytest.raises(BundleError):
        Bundle.load(folder)


def test_adding_a_file_changes_the_hash_and_keeps_the_rest(folder):
    before = Bundle.load(folder)
    (folder / "extra.bin").write_bytes(b"extra")
    after = update_card(folder, ["extra.bin"])
    assert after.has("extra.bin") and after.sha256 != before.sha256
    assert before.card.files.items() < after.card.files.items()
    assert after.card.calibration == before.card.calibration
