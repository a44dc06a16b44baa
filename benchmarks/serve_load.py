"""The server under load, and how fast its page answers. It starts its own server on loopback.

python benchmarks/serve_load.py
"""

import argparse
import io
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

import facialscd

_TIME_SLIDER = """async () => {
  const [slider, image] = ["target", "after"].map((id) => document.getElementById(id));
  const times = [];
  for (let step = 0; step < 20; step++) {
    const start = performance.now();
    await new Promise((drawn) => {
      image.onload = () => requestAnimationFrame(drawn);
      slider.value = Math.log(30 + 25 * step);
      slider.dispatchEvent(new Event("input"));
    });
    times.push(performance.now() - start);
  }
  return times;
}"""


def portrait(megapixels: float) -> bytes:
    """The rendered sample at another size, with enough grain to weigh what a photograph does."""
    image, file = Image.open(facialscd.SAMPLE), io.BytesIO()
    scale = (megapixels * 1e6 / image.width / image.height) ** 0.5
    size = (round(image.width * scale), round(image.height * scale))
    grainy = Image.blend(image.resize(size), Image.effect_noise(size, 60).convert("RGB"), 0.07)
    grainy.save(file, "JPEG", quality=92, exif=image.getexif())
    return file.getvalue()


def load(address: str, server: psutil.Process, uploads: int, clients: int) -> bool:
    good = [portrait(megapixels) for megapixels in (0.5, 2, 12)]
    cases = [
        (data, {"focal_35mm": mm}, facialscd.estimate(data, focal_35mm=mm).to_record()["faces"])
        for data in good
        for mm in (28, 85)
    ]
    cases += [(data, {}, None) for data in (b"", b"words", good[2][:100_000])]
    cases += [(good[0], {"focal_px": 18}, None)]

    def send(number: int) -> tuple[bool, float]:
        data, fields, faces = random.Random(number).choice(cases)
        response = client.post("/api/estimate", files={"photo": (str(number), data)}, data=fields)
        record, status = response.json(), 200 if faces else 422
        right = (response.status_code, record["path"], record["faces"]) == (
            status, str(number), faces or []
        )  # fmt: skip
        return right, server.memory_info().rss / 2**20

    start = time.perf_counter()
    with (
        httpx.Client(base_url=address, trust_env=False, timeout=120) as client,
        ThreadPoolExecutor(clients) as pool,
    ):
        rights, megabytes = zip(*pool.map(send, range(uploads)), strict=True)
    seconds, fifth = time.perf_counter() - start, uploads // 5
    peaks = [f"{max(megabytes[at : at + fifth]):.0f}" for at in range(0, 5 * fifth, fifth)]
    print(f"{clients} clients: {sum(rights)} of {uploads} right in {seconds:.1f} s")
    print(f"peak memory of the server in each fifth: {', '.join(peaks)} MB")
    return all(rights)


def page_times(address: str) -> None:
    photo = {"name": "12MP.jpg", "mimeType": "image/jpeg", "buffer": portrait(12)}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        shown_ms = []
        for _ in range(5):
            page.goto(address)
            page.evaluate("""() => {
              addEventListener("change", () => { window.start = performance.now(); }, true);
              window.shown = new Promise((done) => document.getElementById("picture").onload =
                () => document.querySelector(".distance") && done(performance.now() - start));
            }""")
            page.set_input_files("#files", photo)
            shown_ms.append(page.evaluate("shown"))
        page.get_by_role("tab", name="Change perspective").click()
        page.wait_for_selector("#after[aria-busy=false]")
        slider_ms = page.evaluate(_TIME_SLIDER)
    print(f"12 MP upload to result: median {median(shown_ms):.0f} ms, worst {max(shown_ms):.0f}")
    print(f"slider to redraw: median {median(slider_ms):.0f} ms, worst {max(slider_ms):.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uploads", type=int, default=500)
    parser.add_argument("--clients", type=int, default=8)
    args = parser.parse_args()
    command = [sys.executable, "-m", "facialscd", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[1]
            page_times(url)
            sys.exit(0 if load(url, psutil.Process(process.pid), args.uploads, args.clients) else 1)
        finally:
            process.terminate()
