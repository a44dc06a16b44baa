import subprocess
import sys
import zipfile

from playwright.sync_api import expect

import facialscd
from tests.web.pictures import SAMPLE, two_people
from tests.web.serving import Server

STORED = "async () => (await import('/static/case/storage.js')).keys('photos')"


def command(*arguments, folder):
    line = [sys.executable, "-m", "facialscd", *map(str, arguments)]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)


def test_a_reload_and_going_back_restore_even_a_half_typed_value(desk):
    desk.add(a=SAMPLE, b=SAMPLE)
    desk.exhibit("b.jpg")
    desk.shows()
    desk.tab("Person")
    desk.field("Age").fill("9 years")
    desk.page.reload()
    desk.shows(age_years=9)
    desk.page.goto("about:blank")
    desk.page.go_back()
    expect(desk.field("Age")).to_have_value("9 years")
    expect(desk("#exhibits [aria-current=true]")).to_contain_text("b.jpg")
    expect(desk("#pixels")).to_have_attribute("aria-busy", "false")
    expect(desk("#case-status")).to_contain_text("working copy in this browser")


def test_a_double_click_removes_one_photograph_and_undo_brings_it_back(desk):
    desk.add(a=SAMPLE, b=SAMPLE, c=SAMPLE)
    desk.exhibit("b.jpg")
    desk.tab("Camera")
    desk.type("35 mm equivalent", "85")
    if desk.by_keyboard:
        desk("#remove").focus()
        desk.page.keyboard.type("\n\n")
    else:
        desk("#remove").dblclick()
    expect(desk("#exhibits span")).to_have_text(["a.jpg", "c.jpg"])
    desk.press("Undo")
    expect(desk("#exhibits span")).to_have_text(["a.jpg", "b.jpg", "c.jpg"])
    desk.shows(focal_35mm=85)


def test_a_typed_distance_outlasts_other_tabs_other_photographs_and_a_reload(desk):
    desk.add(a=SAMPLE)
    desk.shows()
    desk.tab("Change perspective")
    before = desk.drawn("#after")
    desk.type("Show as if from", "1.73 m")
    expect(desk("#after")).to_contain_text("as if from 173 cm")
    assert desk.drawn("#after") != before
    desk.add(b=SAMPLE)
    expect(desk("#exhibits small").last).to_contain_text("cm")
    desk.tab("Measure")
    desk.tab("Change perspective")
    desk.page.reload()
    expect(desk.field("Show as if from")).to_have_value("173")
    desk.exhibit("b.jpg")
    expect(desk.field("Show as if from")).to_have_value("160")


def test_the_page_says_when_the_server_has_gone_and_carries_on_when_it_is_back(desk):
    with Server() as first:
        desk.open(first.address)
        desk.add(a=SAMPLE)
        desk.tab("Change perspective")
        before = desk.drawn("#after")
    expect(desk("#offline")).to_be_visible()
    desk.type("Show as if from", "30")
    expect(desk("#after")).to_have_attribute("aria-busy", "true")
    desk.tab("Measure")
    desk.tab("Person")
    desk.type("Age", "9")
    expect(desk("#outcome")).to_have_text("Waiting for facialscd.", use_inner_text=True)
    with Server(first.port) as second:
        desk.shows(age_years=9)
        desk.tab("Change perspective")
        assert desk.drawn("#after") != before
        expect(desk("#offline")).to_be_hidden()
    assert first.errors() == second.errors() == ""


def test_a_second_tab_takes_over_and_the_first_cannot_overwrite_it(laptop):
    laptop.add(a=SAMPLE)
    laptop.shows()
    first, laptop.page = laptop.page, laptop.context.new_page()
    laptop.page.goto(laptop.address)
    laptop.add(b=SAMPLE)
    expect(laptop("#exhibits li")).to_have_count(2)
    first.get_by_role("button", name="Work in this tab").click()
    expect(first.locator("#exhibits li")).to_have_count(2)


def test_a_browser_with_no_room_says_so_and_still_saves_even_a_wrong_value(laptop):
    laptop.page.evaluate("""() => { IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    } }""")
    laptop.add(a=SAMPLE, b=SAMPLE)
    expect(laptop("#not-kept")).to_be_visible()
    laptop.tab("Change perspective")
    laptop.tick("Put in the report")
    laptop.type("Show as if from", "200")
    laptop.exhibit("b.jpg")
    laptop.tab("Measure")
    laptop.tab("Camera")
    laptop.type("Range of focal lengths", "wide")
    expect(laptop.note("Range of focal lengths")).to_contain_text("24-70")
    with facialscd.open_case(laptop.download("Save case")) as saved:
        assert [view.to_cm for view in saved.case.corrections] == [200]
        assert saved.case.exhibits[1].inputs == {"focal_35mm_range": "wide"}
        assert len(saved.photos) == 1


def test_a_saved_case_verifies_on_the_command_line_and_opens_again(desk):
    desk.add(a=SAMPLE, group=two_people())
    desk.exhibit("group.jpg")
    desk.tab("Camera")
    desk.type("Range of focal lengths", "24 to 70")
    desk.press("Face 2")
    desk.tab("Person")
    desk.type("Age", "12 years")
    desk.tab("Exhibit")
    desk.type("Exhibit reference", "AB/3")
    desk.tab("Compare")
    desk.choose("Second photograph", "a.jpg")
    desk.tab("Case")
    desk.type("Case number", "24/117")
    desk.press("Close the case")
    desk.press("Keep working")
    saved = desk.download("Save case")
    assert saved.name.startswith("24-117_case_")
    assert SAMPLE in map(zipfile.ZipFile(saved).read, zipfile.ZipFile(saved).namelist())
    verified = command("verify", saved, folder=desk.folder)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    desk.press("Close the case")
    desk.press("Delete the working copy")
    expect(desk("#welcome")).to_be_visible()
    assert desk.page.evaluate(STORED) == []
    assert desk.page.evaluate("localStorage.length") == 0

    desk.open_files("a zip", saved)
    desk.exhibit("AB/3")
    desk.press("Face 2")
    desk.tab("Person")
    expect(desk.field("Age")).to_have_value("12")
    desk.tab("Compare")
    expect(desk("#verdict")).to_contain_text("group.jpg, face 2")
    expect(desk("#case-status")).to_contain_text("24/117")


def test_a_case_from_the_command_line_opens_and_finds_its_renamed_photograph(desk):
    (desk.folder / "group.jpg").write_bytes(two_people())
    known = ["--focal-35mm", 35, "--face", 2, "--age", 9]
    made = command("estimate", "group.jpg", *known, "--case", "case", folder=desk.folder)
    assert made.returncode == 0, made.stderr
    desk.open_files("a folder", desk.folder / "case")
    expect(desk("#exhibits")).to_contain_text("Photograph missing")
    desk.add(renamed=two_people())
    desk.shows(two_people(), focal_35mm=35)
    desk.press("Face 2")
    recorded = facialscd.estimate(two_people(), focal_35mm=35, face=2, age_years=9).faces[0]
    expect(desk("#headline")).to_contain_text(f"{recorded.distance_cm:.1f} cm")
    expect(desk("#exhibits span")).to_have_text(["group.jpg"])
