"""Working the page as an examiner does, with a pointer or with the keyboard alone."""

from playwright.sync_api import expect

import facialscd
from facialscd.casework.wording import length
from tests.web.pictures import SAMPLE

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_VIEWPORT = "(await import('/static/picture/viewport.js'))"


class Desk:
    """It fails on a script error, and on any request that the page's policy has to block."""

    def __init__(self, page, address, folder, size, way):
        self.address, self.folder, self.by_keyboard = address, folder, way == "keyboard"
        self.page, self.context, self.faults = page, page.context, []
        self._listeners = {
            "weberror": lambda error: self.faults.append(error.error),
            "console": lambda line: "Content Security" in line.text and self.faults.append(line),
        }
        page.set_viewport_size(size)

    def __enter__(self):
        for event, listener in self._listeners.items():
            self.context.on(event, listener)
        self.open(self.address)
        return self

    def __exit__(self, *_):
        """Leave the first tab empty for the next test, since a new profile is slow to start."""
        first, *others = self.context.pages
        for other in others:
            other.close()
        first.goto("about:blank")
        everything = {"origin": self.address, "storageTypes": "all"}
        self.context.new_cdp_session(first).send("Storage.clearDataForOrigin", everything)
        for event, listener in self._listeners.items():
            self.context.remove_listener(event, listener)
        assert self.faults == []

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, address):
        self.page.goto(address)
        expect(self("#welcome")).to_be_visible()

    def add(self, into="#files", **files):
        """Each keyword is a file's stem, or its name with `_` for the dot."""
        names = [name.replace("_", ".") if "_" in name else f"{name}.jpg" for name in files]
        payloads = zip(names, files.values(), strict=True)
        self(into).set_input_files([{"name": n, "mimeType": "", "buffer": b} for n, b in payloads])

    def activate(self, control, key="Enter"):
        if not self.by_keyboard:
            return control.click()
        expect(control).to_be_visible()
        assert control.evaluate("element => element.tabIndex") == 0
        control.press(key)

    def press(self, name):
        self.activate(self.page.get_by_role("button", name=name).last)

    def tick(self, name):
        self.activate(self.page.get_by_role("checkbox", name=name), "Space")

    def _move_along(self, target, current):
        """In a row that is one stop for the Tab key."""
        if not self.by_keyboard:
            return target.click()
        expect(target).to_be_attached()
        current.press("Home")
        for _ in range(250):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("ArrowRight")
        raise AssertionError("the arrow keys do not reach it")

    def tab(self, name):
        tab = self.page.get_by_role("tab", name=name, exact=True)
        self._move_along(tab, tab.locator("..").locator("[aria-selected=true]"))

    def exhibit(self, name):
        entry = self("#exhibits").get_by_role("button", name=name)
        self._move_along(entry, self("#exhibits [aria-current=true]"))

    def unfold(self, title):
        self.activate(self("summary").filter(has_text=title))

    def field(self, label, within="main"):
        fields = self(within).get_by_label(label).filter(visible=True)
        return fields.and_(self("input:not([type=range]), select, textarea")).first

    def type(self, label, text, within="main"):
        self.field(label, within).fill(text)
        self.page.keyboard.press("Enter")

    def choose(self, label, option):
        field = self.field(label)
        if not self.by_keyboard:
            return field.select_option(label=option)
        expect(field.get_by_role("option", name=option, exact=True)).to_be_attached()
        field.focus()
        self.page.keyboard.type(option)

    def open_files(self, button, files):
        """Through the browser's own chooser."""
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(files)

    def note(self, label):
        return self(f"#{self.field(label).get_attribute('aria-describedby')}")

    def scale(self):
        return self.page.evaluate(f"async () => {_VIEWPORT}.scale()")

    def on_screen(self, point_px):
        x, y = self.page.evaluate(f"async (p) => {_VIEWPORT}.toScreen(p)", list(point_px))
        stage = self("#stage").bounding_box()
        return stage["x"] + x, stage["y"] + y

    def place(self, *points_px):
        """Click each point, or steer the cursor there with the arrow keys."""
        for point_px in points_px:
            if not self.by_keyboard:
                self.page.mouse.click(*self.on_screen(point_px))
                continue
            for axis, (side, keys) in enumerate([("x", "Left Right"), ("y", "Up Down")]):
                cursor = self("#cursor").bounding_box()
                gap = round(self.on_screen(point_px)[axis] - cursor[side] - cursor["width"] / 2)
                key = "Arrow" + keys.split()[gap > 0]
                for step in [f"Shift+{key}"] * (abs(gap) // 10) + [key] * (abs(gap) % 10):
                    self.page.keyboard.press(step)
            self.page.keyboard.press("Enter")

    def case(self):
        """The working copy, as the browser keeps it."""
        return self.page.evaluate("JSON.parse(localStorage.facialscd).case")

    def shows(self, photo=SAMPLE, index=0, **known):
        """Wait until the headline is the library's own result, and return that face."""
        face = facialscd.estimate(photo, **known).faces[index]
        expect(self("#headline strong")).to_have_text(length(face.distance_cm))
        return face

    def drawn(self, figure):
        expect(self(figure)).to_have_attribute("aria-busy", "false")
        expect(self(f"{figure} img")).to_be_visible()
        return self(f"{figure} img").get_attribute("src")

    def download(self, button):
        with self.page.expect_download(timeout=60_000) as started:
            self.press(button)
        path = self.folder / started.value.suggested_filename
        started.value.save_as(path)
        return path
