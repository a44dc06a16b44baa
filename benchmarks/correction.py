"""Time `facialscd correct` on a 12 MP photograph and on 720p video, as whole processes.

    python benchmarks/correction.py [PORTRAIT]

The portrait is enlarged until the head fills two thirds of the frame's height, as in a selfie.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from PIL import Image

import facialscd
from facialscd.photo.picture import Picture

FRAME_HEIGHT_CM = 36
FRAME_COUNTS = (50, 300)


def framed(
    image: Image.Image, face: facialscd.Face, size_px: tuple[int, int], sway: float
) -> Image.Image:
    height_px = FRAME_HEIGHT_CM * face.face_px / 13.8
    half = np.array([size_px[0] / size_px[1], 1]) * height_px / 2
    centre = np.add(face.eye_px, (sway * face.face_px, 0.15 * face.face_px))
    box = (*(centre - half), *(centre + half))
    return image.transform(size_px, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR)


def write_video(image: Image.Image, face: facialscd.Face, path: Path, count: int) -> None:
    swing = [framed(image, face, (1280, 720), 0.3 * np.sin(i * np.pi / 25)) for i in range(50)]
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream("libx264", 25, {"preset": "ultrafast"}, width=1280, height=720)
        for index in range(count):
            clip.mux(stream.encode(av.VideoFrame.from_image(swing[index % len(swing)])))
        clip.mux(stream.encode(None))


def seconds(source: Path, model: str | None) -> float:
    command = [Path(sys.executable).with_name("facialscd"), "correct", source, "--to-cm", "160"]
    command += ["--focal-35mm", "26", "--output", source.with_stem("corrected")]
    start_s = time.perf_counter()
    subprocess.run(command + (["--model", model] if model else []), capture_output=True, check=True)
    return time.perf_counter() - start_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("portrait", nargs="?", type=Path, default=facialscd.SAMPLE)
    parser.add_argument("--model", help="a bundle's folder (default: the shipped one)")
    args = parser.parse_args()
    picture = Picture.open(args.portrait)
    face, image = facialscd.estimate(picture, model=args.model).faces[0], picture.pixels()[0]
    with tempfile.TemporaryDirectory() as scratch:
        photograph, video = Path(scratch, "photograph.jpg"), Path(scratch, "video.mp4")
        framed(image, face, (4000, 3000), 0).save(photograph, quality=95)
        median_s = statistics.median(seconds(photograph, args.model) for _ in range(3))
        print(f"12 MP photograph: {median_s:.2f} s")
        for count in FRAME_COUNTS:
            write_video(image, face, video, count)
            print(f"720p video, {count} frames: {count / seconds(video, args.model):.1f} a second")


if __name__ == "__main__":
    main()
