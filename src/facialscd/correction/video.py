"""Correct a video file frame by frame, keeping its sound and its timing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av

from facialscd.correction.derived import describe
from facialscd.correction.live import LiveCorrection
from facialscd.errors import InputError, OutputError
from facialscd.photo.output import atomic_output
from facialscd.photo.video import opened, picture_of

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")
_ENCODING = {"crf": "18", "preset": "superfast"}
_COLOUR_TAGS = ("colorspace", "color_range", "color_primaries", "color_trc")


def correct_frames(
    path: Path, output: Path, live: LiveCorrection, inputs: Iterable[Path] = ()
) -> Iterator[int]:
    """Yield each frame's number as it is done. The output appears only when all are."""
    if output.suffix.lower() not in SUFFIXES:
        raise OutputError(f"A video's output name must end in one of {', '.join(SUFFIXES)}.")
    with (
        opened(path) as source,
        atomic_output(output, [path, *inputs]) as scratch,
        av.open(str(scratch.absolute()), "w") as sink,
    ):
        # Nothing else of the file's metadata is copied, and so neither is its position.
        sink.metadata["comment"] = describe(live.method.name, None, live.target_cm)
        video = source.streams.video[0]
        video.thread_type = "AUTO"
        pictures = sink.add_stream("libx264", video.guessed_rate or 25, _ENCODING)
        sounds = {stream.index: _copy_of(stream, sink) for stream in source.streams.audio}
        early: list[Any] = []  # Sound waits for the first frame, which gives the picture's size.
        for packet in source.demux(video, *source.streams.audio):
            if packet.stream.index in sounds:
                if packet.size:
                    packet.stream = sounds[packet.stream.index]
                    early.append(packet)
            else:
                for frame in packet.decode():
                    sink.mux(_encoded(frame, video, pictures, live))
                    yield live.frames
            while live.frames and early:
                sink.mux(early.pop(0))
        if not live.corrected_frames:
            raise InputError(
                f"None of the {live.frames} frames has a face within the limits of the "
                f"{live.method.name} method, so nothing was written."
            )
        sink.mux(pictures.encode(None))


def _copy_of(sound: Any, sink: Any) -> Any:
    try:
        return sink.add_stream_from_template(sound)
    except ValueError as error:
        raise OutputError(
            f"This kind of file cannot hold the video's sound ({sound.codec_context.name}): "
            "name the output .mkv."
        ) from error


def _encoded(frame: Any, video: Any, pictures: Any, live: LiveCorrection) -> list[Any]:
    picture = picture_of(frame, video, "frame")
    if not live.frames:
        pictures.width, pictures.height = picture.size_px
        pictures.pix_fmt = "yuv444p" if any(side % 2 for side in picture.size_px) else "yuv420p"
        pictures.time_base = pictures.codec_context.time_base = video.time_base
        pictures.thread_type = "FRAME"
        if aspect := video.sample_aspect_ratio:
            pictures.sample_aspect_ratio = 1 / aspect if frame.rotation % 180 else aspect
        if not frame.format.is_rgb:
            for tag in _COLOUR_TAGS:
                setattr(pictures.codec_context, tag, getattr(frame, tag))
    index = live.frames
    coded = av.VideoFrame.from_image(live.correct(picture)).reformat(
        pictures.width,
        pictures.height,
        pictures.pix_fmt,
        dst_colorspace=pictures.codec_context.colorspace,
        dst_color_range=pictures.codec_context.color_range,
    )
    counted = round(index / (video.guessed_rate or 25) / video.time_base)
    coded.pts, coded.time_base = counted if frame.pts is None else frame.pts, video.time_base
    return pictures.encode(coded)
