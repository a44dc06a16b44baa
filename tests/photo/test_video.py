import av
import numpy as np
import pytest

from facialscd.errors import PhotoError
from facialscd.photo.video import Stretch, read_frames


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Three seconds at 10 frames a second; frame n has brightness 8 n."""
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", rate=10, width=64, height=48)
        for index in range(30):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 8 * index, np.uint8))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("stretch", "expected"),
    [
        (Stretch(), [0, 10, 20]),
        (Stretch(frame=17), [17]),
        (Stretch(1.25, 1.25), [13]),
        (Stretch(0.5, 1.5, 0.5), [5, 10, 15]),
        (Stretch(2.7, every_s=0), [27, 28, 29]),
    ],
)
def test_a_stretch_gives_the_frames_it_names(clip, stretch, expected):
    frames = list(read_frames(clip, stretch))
    assert [frame.index for frame in frames] == expected
    assert [round(np.mean(frame.picture.pixels()[0]) / 8) for frame in frames] == expected


def test_a_frame_past_the_end_is_named(clip):
    with pytest.raises(PhotoError, match="it has 30"):
        list(read_frames(clip, Stretch(frame=30)))


def test_a_playlist_is_not_followed(clip):
    playlist = clip.with_name("list.mp4")
    playlist.write_text(f"ffconcat version 1.0\nfile {clip.name}\n")
    with pytest.raises(PhotoError, match="unknown kind"):
        list(read_frames(playlist, Stretch()))


def test_tags_that_are_not_utf8_do_no_harm(clip):
    data = clip.read_bytes()
    assert b"Lavf" in data
    latin = clip.with_name("latin.mp4")
    latin.write_bytes(data.replace(b"Lavf", "Tür ".encode("latin-1")))
    assert len(list(read_frames(latin, Stretch()))) == 3
