"""A photograph as upright RGB pixels, decoded no finer than its user needs."""

from __future__ import annotations

import copy
import hashlib
import io
import math
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from facialscd.errors import PhotoError
from facialscd.photo import formats
from facialscd.photo.decoding import interlace, jpeg, metadata, pdf, raw, rgb
from facialscd.photo.decoding.xmp import read_xmp
from facialscd.photo.input import file_sha256, open_input

MAX_MEGAPIXELS = 250
MAX_PAGES = 1000
PAGED_FORMATS = ("TIFF", "PDF", "HEIF", "GIF")
"""Those whose further pictures are exhibits of their own, not previews or an animation."""
_JPEG_BLOCK_BYTES = 4 << 20
"""After each block the decoder waits for the interpreter's lock, so they are few."""
_SD_VIDEO_WIDTHS_PX = (352, 640, 704, 720, 768, 928, 944, 960)
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow's own guard would turn away a 200 MP phone photograph.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_MEGAPIXELS * 1_000_000)
# And a PNG into which an editor has packed over 1 MB of history or colour profile.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 32 << 20)


class Picture:
    """One still image. Opening reads only the header; pixels are decoded on demand."""

    size_px: tuple[int, int]
    """Width and height of the upright image."""
    tags: Mapping[int, Any]
    """EXIF tags of the main directory and the Exif sub-directory together. Never GPS."""

    def __init__(self, name: str, source: Path | bytes | None) -> None:
        self.name = name
        self.tags = {}
        self.orientation = 1
        """The EXIF orientation that turns the stored pixels upright."""
        self.stated_pixel_aspect = 1.0
        """An upright pixel's width over its height, as the file has it."""
        self.pixel_aspect = 1.0
        """The same as it is taken to be, which `inference.pixel_shape` may know better."""
        self.icc_profile: bytes | None = None
        """The colour profile, if it still describes the RGB pixels."""
        self.format = "array"
        """Pillow's name for the file's format, such as JPEG; or RAW, PDF, video or array."""
        self.page: int | None = None
        """Counted from 1, in a file that holds several pictures."""
        self.warnings: tuple[str, ...] = ()
        """What the user should know about how the file was read. Decoding may add to them."""
        self.shows: Callable[[np.ndarray], np.ndarray] | None = None
        """Which of some points (..., 2) lie in the photograph, if it is only part of the file."""
        self._source = source
        self._payload: bytes | None = None
        """What is decoded in place of the source: a mended JPEG, or a picture out of a PDF."""
        self._pages: list[Any] = []
        """Where each picture is: Pillow's frame number, or a PDF's object and page."""
        self._frame = 0
        self._exif_block = self._xmp_packet = b""
        self._transpose: Image.Transpose | None = None
        self._decoded: tuple[Image.Image, float] | None = None

    @classmethod
    def open(
        cls,
        source: str | os.PathLike[str] | bytes,
        name: str | None = None,
        page: int | None = None,
    ) -> Picture:
        """Open a file, or a file's bytes, whatever its extension says."""
        if isinstance(source, bytes):
            picture = cls(name or "photograph", source)
        else:
            picture = cls(name or os.fspath(source), Path(source))
        picture._read_header(1 if page is None else page)
        if page is None and picture.page:
            others = f"The file holds {picture.page_count} pictures, and this is only the first."
            picture.warnings += (others,)
        return picture

    @classmethod
    def from_array(cls, pixels: np.ndarray | Image.Image, name: str = "frame") -> Picture:
        """Wrap upright pixels: (height, width, 3) RGB, (height, width) grey, or a Pillow image."""
        image = rgb.to_rgb(pixels) if isinstance(pixels, Image.Image) else rgb.from_array(pixels)
        if not (image.width and image.height):
            raise PhotoError("The image has no pixels.")
        picture = cls(name, None)
        picture.size_px, picture._decoded = image.size, (image, 1.0)
        return picture

    @property
    def page_count(self) -> int:
        """How many pictures the file holds."""
        return max(len(self._pages), 1)

    def at_page(self, page: int) -> Picture:
        """Another picture of the same file."""
        picture = Picture(self.name, self._source)
        picture._pages = self._pages
        picture._read_header(page)
        return picture

    def showing(self, shows: Callable[[np.ndarray], np.ndarray]) -> Picture:
        """The same file, of which the networks are to see no border, page or other picture."""
        picture = copy.copy(self)
        picture.shows = shows
        return picture

    def state_pixel_aspect(self, stored: float, sideways: bool) -> None:
        """Take the file's word for the shape of its pixels as they are stored."""
        self.stated_pixel_aspect = self.pixel_aspect = 1 / stored if sideways else stored

    def pixels(self, min_scale: float = 1.0) -> tuple[Image.Image, float]:
        """The upright RGB image and its scale, at least `min_scale` of full size (at most 1).

        A JPEG decodes at 1/8, 1/4, 1/2 or full size, RAW at 1/2 or full size, anything else at
        full size. The finest decode so far is kept and shared: do not change it.
        """
        min_scale = min(min_scale, 1.0)
        if self._decoded is None or self._decoded[1] < min_scale:
            self._decoded = None
            if self.format == "RAW":
                self._develop(min_scale)
            else:
                self._decode_or_mend(min_scale)
        assert self._decoded is not None
        return self._decoded

    @cached_property
    def xmp(self) -> Mapping[str, str]:
        """XMP properties by names such as `crs:CropLeft`."""
        return read_xmp(self._xmp_packet) if self._xmp_packet else {}

    def thumbnail(self) -> Image.Image | None:
        """The EXIF thumbnail in RGB, turned as the picture is. None if it is absent or damaged."""
        small = metadata.thumbnail_in(self._exif_block) if self._exif_block else None
        if small is None or self.orientation == 1:
            return small
        return small.transpose(_TO_UPRIGHT[self.orientation])

    @cached_property
    def sha256(self) -> str | None:
        """The hash of the file, or None for pixels that came from no file."""
        if isinstance(self._source, bytes):
            return hashlib.sha256(self._source).hexdigest()
        return None if self._source is None else file_sha256(self._source)

    def _read_header(self, page: int) -> None:
        with self._stream() as stream:
            head = stream.read(formats.HEAD_BYTES)
            if not head:
                raise PhotoError("The file is empty.")
            name = formats.format_of(head)
            if name is None or not name.isupper():
                raise PhotoError(formats.why_unreadable(name))
            self.format = "RAW" if name == "TIFF" and raw.is_raw_tiff(stream) else name
            if self.format == "RAW":
                self._choose(page)
                self.size_px, self.orientation, self.tags = raw.read_header(stream)
                _check_size(self.size_px)
                return
            if self.format == "PDF":
                self._extract(stream, page)
        try:
            self._describe(page)
        except PhotoError as error:
            if self.format != "JPEG" or not isinstance(error.__cause__, UnidentifiedImageError):
                raise
            # Pillow refuses a JPEG whose metadata trips it up.
            self._payload, self._exif_block, self._xmp_packet = jpeg.without_metadata(self._bytes())
            self._describe(page)

    def _extract(self, stream: BinaryIO, page: int) -> None:
        self._pages = self._pages or pdf.list_pictures(stream)
        object_number, pdf_page = self._pages[self._choose(page)]
        self._payload = pdf.extract(stream, object_number)
        self.warnings += (
            f"This picture is from page {pdf_page} of a PDF, as it is stored there. The page may "
            "show it turned or cropped.",
        )

    def _choose(self, page: int) -> int:
        """Note the page, and give its place in `_pages`."""
        if self.page_count > MAX_PAGES:
            raise PhotoError(f"The file holds over {MAX_PAGES} pictures. Split it.")
        if not 1 <= page <= self.page_count:
            raise PhotoError(f"There is no page {page}: the file holds {self.page_count}.")
        self.page = page if self.page_count > 1 else None
        return page - 1

    def _describe(self, page: int) -> None:
        with self._image() as image:
            if self.format != "PDF":
                self._pages = self._pages or _frame_numbers(image)
                self._frame = self._pages[self._choose(page)]
                if len(self._pages) > 1 or self._frame != image.tell():
                    image.seek(self._frame)
            _check_size(image.size)
            if image.format == "PNG":  # Its tags may follow its pixels.
                image.load()
            self.tags = metadata.tags_of(self._exif_block or image)
            self._exif_block = self._exif_block or image.info.get("exif") or b""
            packet = self._xmp_packet or image.info.get("xmp") or b""
            self._xmp_packet = packet if isinstance(packet, bytes) else str(packet).encode()
            if image.mode in ("RGB", "RGBA"):
                self.icc_profile = image.info.get("icc_profile")
            stated = self.tags.get(Base.Orientation)
            if isinstance(stated, int) and stated in _TO_UPRIGHT:
                self.orientation = stated
            # The TIFF and HEIF decoders turn the pixels themselves.
            if image.format not in ("TIFF", "HEIF"):
                self._transpose = _TO_UPRIGHT.get(self.orientation)
            sideways = self.orientation >= 5
            self.size_px = image.size[::-1] if sideways and self._transpose else image.size
            self.state_pixel_aspect(metadata.stated_pixel_aspect(image, self.tags), sideways)
            if image.format == "PNG":
                self._decode(image, 1.0)

    def _decode_or_mend(self, min_scale: float) -> None:
        try:
            with self._image() as image:
                if self.format != "PDF" and self._frame != image.tell():
                    image.seek(self._frame)
                self._decode(image, min_scale)
        except PhotoError:
            data = self._bytes() if self.format == "JPEG" else jpeg.END_MARKER
            if data.endswith(jpeg.END_MARKER) or not jpeg.lacks_only_end_marker(data):
                raise
            self._payload = data + jpeg.END_MARKER
            self.warnings += ("The JPEG lacks its end marker, but every row is present.",)
            self._decode_or_mend(min_scale)

    def _decode(self, image: Image.Image, min_scale: float) -> None:
        scale, width = 1.0, image.width
        may_comb = (
            image.height in interlace.HEIGHTS_PX
            and width in _SD_VIDEO_WIDTHS_PX
            and Base.FocalLength not in self.tags
        )
        if image.format in ("JPEG", "MPO") and not may_comb:
            step = 2 ** min(3, math.floor(-math.log2(max(min_scale, 1e-3))))
            drafted = image.draft(None, (max(1, width // step), max(1, image.height // step)))
            scale = drafted[1][2] / width if drafted else 1.0
            image.decodermaxblock = _JPEG_BLOCK_BYTES  # type: ignore[attr-defined]
        stated_px = image.size
        image.load()
        if image.size != stated_px:
            raise ValueError("its header gives another size than its pixels have")
        pixels = rgb.to_rgb(image)
        if may_comb and (progressive := interlace.deinterlaced(pixels)):
            pixels = progressive
            self.warnings += (interlace.WARNING,)
        if self._transpose is not None:
            pixels = pixels.transpose(self._transpose)
        self._decoded = (pixels, scale)

    def _develop(self, min_scale: float) -> None:
        with self._stream() as stream:
            image = raw.develop(stream, half_size=min_scale <= 0.5)
        for scale in (1.0, 0.5):
            if math.dist(image.size, np.multiply(self.size_px, scale)) < 3:
                self._decoded = (image, scale)
                return
        raise PhotoError(
            "This camera's RAW sensor is not a plain grid. Export it uncropped as TIFF or JPEG, "
            "keeping its tags."
        )

    def _stream(self) -> BinaryIO:
        source = self._payload or self._source
        assert source is not None
        return io.BytesIO(source) if isinstance(source, bytes) else open_input(source)

    def _bytes(self) -> bytes:
        with self._stream() as stream:
            return stream.read()

    @contextmanager
    def _image(self) -> Iterator[Image.Image]:
        if self.format == "HEIF":
            import pillow_heif

            pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
        names = ["JPEG", "BMP", "JPEG2000"] if self.format == "PDF" else [self.format]
        with self._stream() as stream:
            try:
                yield Image.open(stream, formats=names)
            except PhotoError:
                raise
            except (Image.DecompressionBombError, Image.DecompressionBombWarning):
                raise _too_large() from None
            except UnidentifiedImageError as error:
                raise PhotoError(
                    f"This {self.format} file's header is damaged, or of a kind that is not read."
                ) from error
            except Exception as error:  # Decoders raise a dozen types on damaged data.
                raise PhotoError(f"The image is damaged or truncated ({error}).") from error


def _frame_numbers(image: Image.Image) -> list[int]:
    """Pillow's frames that are pictures in their own right, the main one first."""
    main = image.tell()
    if image.format in ("JPEG", "MPO") or not getattr(image, "is_animated", False):
        return [main]
    if image.format != "TIFF":
        count = min(image.n_frames, MAX_PAGES + 1)  # type: ignore[attr-defined]
        return [main, *(number for number in range(count) if number != main)]
    numbers = []
    for number in range(2 * MAX_PAGES + 1):
        try:
            image.seek(number)
        except EOFError:
            break
        except Exception:  # A damaged page is listed, and fails when it is opened.
            numbers.append(number)
            break
        if not image.tag_v2.get(Base.NewSubfileType, 0) & 0b101:  # type: ignore[attr-defined]
            numbers.append(number)  # Neither a reduced copy nor a mask.
    return numbers or [main]


def _check_size(size_px: tuple[int, int]) -> None:
    if math.prod(size_px) > MAX_MEGAPIXELS * 1_000_000:
        raise _too_large()


def _too_large() -> PhotoError:
    return PhotoError(
        f"The image is over the limit of {MAX_MEGAPIXELS} megapixels. Reduce it without cropping, "
        "keeping its EXIF tags."
    )
