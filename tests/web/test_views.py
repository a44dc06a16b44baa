"""The comparison, the change of perspective, the camera's inputs and the downloads."""

import base64
import csv
import hashlib
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import facialscd
from facialscd.casework.wording import span
from tests.web.pictures import SAMPLE, clip, encoded, sample, two_pages, two_people, untagged


def test_a_comparison_keeps_its_pair_and_takes_a_known_distance(desk):
    desk.add(a=SAMPLE, b=SAMPLE, c=SAMPLE)
    distance_cm = desk.shows().distance_cm
    desk.tab("Compare")
    desk.choose("Second photograph", "b.jpg")
    expect(desk("#verdict dd")).to_contain_text(["a.jpg", "b.jpg"])
    desk.exhibit("b.jpg")
    desk.tab("Measure")
    desk.tab("Camera")
    desk.type("35 mm equivalent", "200")
    desk.tab("Compare")
    expect(desk("#verdict-lead p")).to_have_attribute("data-verdict", "differ")
    expect(desk("#verdict-lead p")).to_be_in_viewport()
    expect(desk("#verdict dd")).to_contain_text(["a.jpg", "b.jpg"])
    assert desk.drawn("#first-face") != desk.drawn("#second-face")
    expect(desk("#compare")).to_contain_text("The poses are alike")
    expect(desk("#compare")).not_to_contain_text("one person")
    desk.type("Known distance", f"{distance_cm:.0f} cm", within="#second")
    expect(desk("#verdict-lead p")).not_to_have_attribute("data-verdict", "differ")
    desk.type("Show both as if from", "160")
    expect(desk("#sides figcaption")).to_contain_text(["160 cm", "160 cm"])
    assert [pair["common_cm"] for pair in desk.case()["comparisons"]] == [160]


def test_every_view_can_choose_the_face(desk):
    desk.add(group=two_people(), a=SAMPLE)
    desk.tab("Change perspective")
    first = desk.drawn("#before")
    desk.press("Face 2")
    assert desk.drawn("#before") != first
    desk.tab("Compare")
    desk.choose("Second photograph", "a.jpg")
    expect(desk("#verdict")).to_contain_text("group.jpg, face 2")
    desk.choose("First photograph: face", "Face 1")
    expect(desk("#verdict")).to_contain_text("group.jpg, face 1")


def test_no_distance_is_guessed_and_a_scenario_s_condition_follows_the_result(desk):
    desk.add(copy=untagged())
    desk.tab("Change perspective")
    expect(desk("#perspective-status")).to_contain_text("none is guessed")
    expect(desk.field("Taken from")).to_have_value("")
    expect(desk("#after")).to_be_hidden()
    desk.tab("Measure")
    desk.activate(desk("#scenarios li").filter(has_text="phone").get_by_role("button"))
    condition = desk.shows(untagged(), camera="phone").condition
    expect(desk("#exhibits")).to_contain_text(condition)
    desk.tab("Change perspective")
    expect(desk.note("Taken from")).to_contain_text(condition)
    plain = desk.drawn("#after")
    desk.tick("Show filled places")
    assert desk.drawn("#after") != plain
    assert condition in Image.open(desk.download("Download at full size")).getexif()[270]


def test_a_picture_is_marked_inside_a_screenshot_and_borrows_a_camera(laptop):
    screenshot = Image.effect_noise((1100, 900), 60).convert("RGB")
    screenshot.paste(sample().reduce(2), (250, 150))
    data, box_px = encoded(screenshot, quality=92), (250, 150, 1050, 750)
    laptop.add(screenshot=data)
    expect(laptop("#headline")).to_be_visible()
    laptop.tab("Camera")
    laptop.unfold("Screenshot")
    laptop.press("Mark: Box of the photograph")
    laptop.place(box_px[2:], box_px[:2])
    marked_px = laptop.case()["exhibits"][0]["inputs"]["picture_box_px"]
    assert marked_px == pytest.approx(box_px, abs=3)
    laptop.unfold("Another picture")
    laptop.add("[name=camera_like]", original=SAMPLE)
    face = laptop.shows(data, picture_box_px=marked_px, camera_like=SAMPLE)
    original = facialscd.estimate(SAMPLE).faces[0]
    assert face.distance_cm == pytest.approx(original.distance_cm, rel=0.03)
    laptop.activate(laptop("#fixed-inputs button"))
    assert laptop.case()["exhibits"][0]["inputs"].keys() == {"picture_box_px"}


@pytest.mark.parametrize(
    ("mark", "order"), [("Rectangle", [0, 1, 2, 3]), ("Parallel lines", [0, 1, 3, 2, 0, 3, 1, 2])]
)
def test_straight_edges_that_are_marked_give_the_focal_length(laptop, mark, order):
    turn, tilt = np.radians([35, 25])
    across = np.array([np.cos(turn), 0, np.sin(turn)])
    down = np.array([-np.sin(turn) * np.sin(tilt), np.cos(tilt), np.cos(turn) * np.sin(tilt)])
    corners = [(0, 0, 3.5) + x * across + y * down for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    laptop.add(copy=untagged())
    expect(laptop("#scenarios")).to_be_visible()
    laptop.tab("Camera")
    laptop.unfold("Straight edges")
    laptop.press(f"Mark: {mark}")
    seen_px = [1200 * one[:2] / one[2] + np.divide(sample().size, 2) for one in corners]
    laptop.place(*(seen_px[index] for index in order))
    known = laptop.case()["exhibits"][0]["inputs"]
    laptop.shows(untagged(), **known)
    assert facialscd.estimate(untagged(), **known).camera.focal_px == pytest.approx(1200, rel=0.03)


def test_downloads_cover_every_page_and_failed_file_and_have_their_own_names(desk):
    desk.add(a=SAMPLE, notes=b"words", scan_tif=two_pages())
    names = ["a.jpg", "notes.jpg", "scan.tif · page 1", "scan.tif · page 2"]
    expect(desk("#exhibits span")).to_have_text(names)
    desk.shows()
    scene = desk.download("Export the camera")
    assert scene.read_bytes()[:4] == b"glTF"
    desk.exhibit("notes.jpg")
    expect(desk("#status")).to_contain_text("not a JPEG")
    table = desk.download("Table")
    rows = list(csv.DictReader(io.StringIO(table.read_text("utf-8-sig"))))
    files = [SAMPLE, b"words", two_pages(), two_pages()]
    assert [row["sha256"] for row in rows] == [hashlib.sha256(one).hexdigest() for one in files]
    assert [bool(row["error"]) for row in rows] == [False, True, False, False]
    desk.page.evaluate("""() => new MutationObserver(() => {
      window.seen = (window.seen ?? "") + document.querySelector("#tasks").textContent;
    }).observe(document.querySelector("#tasks"), {childList: true, subtree: true})""")
    report = desk.download("Report")
    assert "2 of 4 measured" in desk.page.evaluate("seen")
    assert "notes.jpg" in report.read_text()
    assert [path.name.split("_")[1] for path in (scene, table, report)] == [
        "face-1", "table", "report"
    ]  # fmt: skip


def test_another_frame_of_a_video_keeps_the_camera_and_no_one_s_facts(laptop):
    (path := laptop.folder / "clip.mkv").write_bytes(clip())
    laptop("#files").set_input_files(path)
    expect(laptop("#scenarios")).to_be_visible()
    laptop.tab("Camera")
    laptop.type("35 mm equivalent", "35")
    laptop.tab("Person")
    laptop.type("Age", "6")
    laptop.tab("Exhibit")
    laptop.type("Another frame", "2")
    laptop.activate(laptop("#add-frame"))
    expect(laptop("#exhibits span")).to_have_text(["clip.mkv · frame 0", "clip.mkv · frame 2"])
    [last] = facialscd.estimate_many(path, stretch=facialscd.Stretch(frame=2), focal_35mm=35)
    expect(laptop("#headline")).to_contain_text(f"{last.faces[0].distance_cm:.1f} cm")


def test_values_are_understood_as_people_type_them(desk):
    square = encoded(sample().resize((600, 600), box=(200, 0, 1400, 1200)))
    desk.add(square=square)
    desk.tab("Camera")
    for text in ("24-70 mm", "24 to 70"):
        desk.type("Range of focal lengths", text)
        face = desk.shows(square, focal_35mm_range=(24, 70))
        expect(desk("#headline")).to_contain_text(span(face.interval_cm))
        desk.press("Clear the camera")
    desk.unfold("Lens, sensor and film")
    desk.type("Focal length marked", "80 mm")
    desk.choose("Film format", "6x6")
    desk.tab("Person")
    desk.type("Age", "30 years")
    desk.shows(square, focal_mm=80, film_format="6x6", age_years=30)


def test_a_dropped_pdf_is_measured_through_a_calibration_and_pinched_larger(laptop):
    document = encoded(sample(), "PDF", quality=90)
    transfer = laptop.page.evaluate_handle(
        """(bytes) => {
          const transfer = new DataTransfer();
          const data = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0));
          transfer.items.add(new File([data], "a.pdf"));
          return transfer;
        }""",
        base64.b64encode(document).decode(),
    )
    laptop("body").dispatch_event("drop", {"dataTransfer": transfer})
    expect(laptop("#scenarios")).to_be_visible()
    laptop.tab("Camera")
    laptop.unfold("Another picture")
    laptop.add("[name=calibration]", cameras_txt=b"1 SIMPLE_PINHOLE 1600 1200 1618 800 600\n")
    assert laptop.shows(document, focal_px=1618).distance_cm == pytest.approx(60, rel=0.05)

    scale, (x, y) = laptop.scale(), laptop.on_screen((800, 600))
    touch = laptop.context.new_cdp_session(laptop.page)
    for kind, gap in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        points = [{"x": x + side * gap, "y": y} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert laptop.scale() == pytest.approx(2 * scale, rel=0.02)


def test_a_long_list_keeps_the_chosen_photograph_and_its_result_in_view(desk):
    desk.add(**{f"note{number}": b"words" for number in range(24)}, last=SAMPLE)
    expect(desk("#exhibits li")).to_have_count(25)
    if desk.by_keyboard:
        desk("#exhibits [aria-current=true]").press("End")
    else:
        desk.exhibit("last.jpg")
    desk.page.reload()
    desk.tab("Camera")
    desk.unfold("Lens, sensor and film")
    desk.type("Pixel shape", "1:1")
    desk.shows(pixel_aspect=1)
    for selector in ("#exhibits [aria-current=true]", "#stage", "#headline"):
        expect(desk(selector)).to_be_in_viewport(ratio=0.99)
    overflow = "[document.body.scrollWidth - innerWidth, document.body.scrollHeight - innerHeight]"
    assert desk.page.evaluate(overflow) == [0, 0]


def test_names_tags_and_notes_stay_text(laptop):
    exif = sample().getexif()
    exif.update({271: "Maker", 272: "<u>model</u>", 37386: 50.0})
    laptop.add(**{"<u>name": encoded(sample(), exif=exif)})
    expect(laptop("#result")).to_contain_text("<u>model</u>")
    expect(laptop("#exhibits")).to_contain_text("<u>name.jpg")
    laptop.tab("Case")
    laptop.type("Examiner", "<u>someone")
    report = laptop.download("Report").read_text()
    expect(laptop("u")).to_have_count(0)
    assert "<u>" not in report
    assert "&lt;u&gt;someone" in report
