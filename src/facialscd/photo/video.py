"""Frames of a video, as pictures."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from facialscd.errors import InputError, PhotoError
from facialscd.photo.picture import MAX_MEGAPIXELS, Picture, open_input

SUFFIXES = frozenset(
    [".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts",
     ".wmv", ".asf", ".flv", ".3gp", ".dav", ".h264", ".264", ".h265", ".265"]
)  # fmt: skip
# Not playlists, which would have FFmpeg open other files and addresses.
DEMUXERS = "mov,avi,matroska,mpeg,mpegts,mpegvideo,m4v,asf,flv,dhav,h264,hevc,mjpeg"


@dataclass(frozen=True)
class Stretch:
    """Which frames to take. Times count from the first frame."""

    start_s: float = 0.0
    end_s: float = math.inf
    every_s: float = 1.0
    """0 takes every frame."""
    frame: int | None = None
    """Only this frame, counted from 0."""

    def __post_init__(self) -> None:
        if not (0 <= self.start_s <= self.end_s and self.every_s >= 0 and (self.frame or 0) >= 0):
            raise InputError("Times and frames cannot be negative, nor the end before the start.")


@dataclass(frozen=True)
class Frame:
    index: int
    time_s: float
    picture: Picture


def read_frames(path: Path, stretch: Stretch) -> Iterator[Frame]:
    """The chosen frames, upright. It decodes from the start, so that frame numbers are exact."""
    import av

    count, taken, time_s, due_s = 0, 0, 0.0, stretch.start_s
    options = {"format_whitelist": DEMUXERS}
    try:
        with open_input(path) as file, av.open(file, "r", container_options=options) as container:
            if not container.streams.video:
                raise PhotoError("The file holds no video.")
            stream = container.streams.video[0]
            stream.codec_context.options = {"max_pixels": str(MAX_MEGAPIXELS * 10**6)}
            first_s = None
            for index, frame in enumerate(container.decode(stream)):
                count = index + 1
                stamp_s = (
                    index / float(stream.guessed_rate or 25) if frame.pts is None else frame.time
                )
                first_s = stamp_s if first_s is None else first_s
                time_s = stamp_s - first_s
                if stretch.frame is None and time_s > stretch.end_s + 1e-6 and taken:
                    return
                if index == stretch.frame or (stretch.frame is None and time_s >= due_s - 1e-6):
                    image = frame.to_image().rotate(frame.rotation, expand=True)
                    picture = Picture.from_array(image, str(path))
                    aspect = float(stream.sample_aspect_ratio or 1)
                    picture.pixel_aspect = 1 / aspect if frame.rotation % 180 else aspect
                    yield Frame(index, time_s, picture)
                    if stretch.frame is not None:
                        return
                    taken += 1
                    if stretch.every_s:
                        steps = math.floor((time_s + 1e-6 - stretch.start_s) / stretch.every_s) + 1
                        due_s = stretch.start_s + steps * stretch.every_s
    except (av.FFmpegError, OSError) as error:
        raise PhotoError(
            f"The video is damaged or of an unknown kind ({error.strerror})."
        ) from error
    if not taken:
        raise PhotoError(f"The video has no such frame: it has {count}, over {time_s:.2f} s.")
