"""The page in a real, headless Chromium."""

import csv
import hashlib
import io
import shutil
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import facialscd
from facialscd.casework.wording import length

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on the PATH")
SAMPLE = facialscd.SAMPLE.read_bytes()
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """A page that must raise no script error and ask for nothing from elsewhere."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.goto(server)
    yield page
    page.close()
    assert faults == []


def upload(page, *files):
    payloads = [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
    page.set_input_files("#files", payloads)


def shows_distance(page, **known):
    distance_cm = facialscd.estimate(SAMPLE, **known).faces[0].distance_cm
    expect(page.locator("#result .distance strong")).to_have_text(length(distance_cm))


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def test_an_upload_is_measured_and_follows_what_the_examiner_types(page):
    upload(page, ("a.jpg", SAMPLE))
    shows_distance(page)
    expect(page.locator("#result")).to_contain_text("from the file's 35 mm equivalent tag")
    page.get_by_label("35 mm equivalent").focus()
    page.keyboard.type("105\n")
    shows_distance(page, focal_35mm=105)
    page.get_by_label("Age in years").fill("300")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“Age in years” must be from 0 to 120")
    page.get_by_role("button", name="Clear all").click()
    shows_distance(page)


def test_two_clicks_give_a_known_size_or_mark_a_face(page):
    sample = facialscd.estimate(SAMPLE)

    def click(button, *points_px):
        page.get_by_role("button", name=button).click()
        scale = page.locator("#overlay").bounding_box()["width"] / sample.size_px[0]
        for x, y in points_px:
            page.locator("#overlay").click(position={"x": x * scale, "y": y * scale})

    upload(page, ("a.jpg", SAMPLE))
    shows_distance(page)
    click("Pick two points", *sample.faces[0].landmarks_px[68:].tolist())
    page.keyboard.type("70\n")
    points = [float(x) for x in page.input_value("[name=known_points_px]").split(",")]
    assert points == pytest.approx(sample.faces[0].landmarks_px[68:].ravel(), abs=4)
    shows_distance(page, known_points_px=points, known_length_mm=70)
    page.get_by_role("button", name="Clear all").click()
    click("Mark a missed face", sample.faces[0].box_px[2:], sample.faces[0].box_px[:2])
    box = [float(x) for x in page.input_value("[name=face_box_px]").split(",")]
    assert box == pytest.approx(sample.faces[0].box_px, abs=4)
    shows_distance(page, face_box_px=box)


def test_the_slider_redraws_the_face_by_keyboard(page):
    upload(page, ("a.jpg", SAMPLE))
    shows_distance(page)
    page.get_by_role("tab", name="Measure").press("ArrowRight")
    after = page.locator("#after")
    expect(after).to_have_attribute("aria-busy", "false")
    source, pixels = after.get_attribute("src"), after.screenshot()
    page.locator("#target").press("Home")
    expect(page.locator("#target-text")).to_have_text("20 cm")
    expect(after).not_to_have_attribute("src", source)
    assert after.screenshot() != pixels
    assert Image.open(io.BytesIO(downloaded(page, "full size"))).format == "PNG"


def test_two_photographs_are_compared_and_shown_at_one_perspective(page):
    upload(page, ("a.jpg", SAMPLE), ("b.jpg", SAMPLE))
    page.get_by_label("35 mm equivalent").fill("200")
    page.get_by_role("tab", name="Compare").click()
    expect(page.locator("#comparison")).to_contain_text("outside the 1% tolerance")
    for view in ("#first-view", "#second-view"):
        expect(page.locator(view)).to_have_attribute("aria-busy", "false")
    assert b"if they show two people" in downloaded(page, "Report")


def test_a_bad_file_is_explained_and_everything_downloads(page):
    upload(page, ("notes.jpg", b"words"), ("a.jpg", SAMPLE))
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg: The file is not a JPEG")
    page.get_by_role("button", name="a.jpg").click()
    shows_distance(page)
    bad, good = csv.DictReader(io.StringIO(downloaded(page, "Table").decode("utf-8-sig")))
    assert (bad["distance_cm"], good["error"], good["path"]) == ("", "", "a.jpg")
    assert hashlib.sha256(SAMPLE).hexdigest().encode() in downloaded(page, "Report")
    assert zipfile.ZipFile(io.BytesIO(downloaded(page, "Case record"))).testzip() is None


def test_file_names_and_exif_text_stay_text(page):
    image, file = Image.open(facialscd.SAMPLE), io.BytesIO()
    exif = image.getexif()
    exif.update({271: "Maker", 272: "<u>model</u>", 37386: 50.0})
    image.save(file, "JPEG", exif=exif)
    upload(page, ("<u>name.jpg", file.getvalue()))
    expect(page.locator("#result")).to_contain_text("<u>model</u>")
    expect(page.locator("#photos")).to_contain_text("<u>name.jpg")
    expect(page.locator("u")).to_have_count(0)
    assert b"<u>" not in downloaded(page, "Report")
