"""Correct a video file frame by frame, keeping its sound and its timing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import av

from facialscd.correction.derived import describe
from facialscd.correction.live import LiveCorrection, warped
from facialscd.correction.warp import Warp
from facialscd.errors import InputError, OutputError
from facialscd.inference.batch import in_order
from facialscd.photo.output import atomic_output
from facialscd.photo.picture import Picture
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
        video.codec_context.thread_type = "AUTO"
        pictures = sink.add_stream("libx264", video.guessed_rate or 25, _ENCODING)
        sounds = {stream.index: _copy_of(stream, sink) for stream in source.streams.audio}
        # The face is followed here, in order, while other threads move the pixels.
        steps = _steps(source, pictures, sounds, live)
        for number, (frame, sound) in enumerate(in_order(lambda step: step(), steps)):
            sink.mux(sound + pictures.encode(frame))
            yield number
        if not live.corrected_frames:
            raise InputError(
                f"None of the {live.frames} frames has a face within the limits of the "
                f"{live.method.name} method, so nothing was written."
            )


def _copy_of(sound: Any, sink: Any) -> Any:
    try:
        return sink.add_stream_from_template(sound)
    except ValueError as error:
        raise OutputError(
            f"This kind of file cannot hold the video's sound ({sound.codec_context.name}): "
            "name the output .mkv."
        ) from error


def _steps(
    source: Any, pictures: Any, sounds: dict[int, Any], live: LiveCorrection
) -> Iterator[Callable[[], tuple[Any, list[Any]]]]:
    """For each frame, work that gives it ready to encode, with the sound that came before it."""
    video, sound = source.streams.video[0], []
    for packet in source.demux(video, *source.streams.audio):
        if packet.stream.index in sounds:
            if packet.size:
                packet.stream = sounds[packet.stream.index]
                sound.append(packet)
            continue
        for frame in packet.decode():
            picture = picture_of(frame, video, "frame")
            if not live.frames:
                _describe_stream(pictures, video, frame, picture.size_px)
            counted = round(live.frames / (video.guessed_rate or 25) / video.time_base)
            stamp = counted if frame.pts is None else frame.pts
            yield partial(_finished, picture, live.follow(picture), stamp, pictures, sound)
            sound = []
    if live.frames:
        yield lambda: (None, sound)  # No frame empties the encoder.


def _describe_stream(pictures: Any, video: Any, frame: Any, size_px: tuple[int, int]) -> None:
    codec = pictures.codec_context
    codec.width, codec.height = size_px
    codec.pix_fmt = "yuv444p" if any(side % 2 for side in size_px) else "yuv420p"
    pictures.time_base = codec.time_base = video.time_base
    codec.thread_type = "FRAME"
    if aspect := video.sample_aspect_ratio:
        codec.sample_aspect_ratio = 1 / aspect if frame.rotation % 180 else aspect
    if not frame.format.is_rgb:
        for tag in _COLOUR_TAGS:
            setattr(codec, tag, getattr(frame, tag))


def _finished(
    picture: Picture, warp: Warp | None, stamp: int, pictures: Any, sound: list[Any]
) -> tuple[Any, list[Any]]:
    codec = pictures.codec_context
    frame = av.VideoFrame.from_image(warped(picture, warp)).reformat(
        codec.width,
        codec.height,
        codec.pix_fmt,
        dst_colorspace=codec.colorspace,
        dst_color_range=codec.color_range,
    )
    frame.pts, frame.time_base = stamp, codec.time_base
    return frame, sound
