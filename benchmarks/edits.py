"""What phones, editors, messengers and scanners do to a camera's file."""

import io
import struct
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from PIL.ExifTags import IFD, Base

from facialscd.geometry.camera import Camera
from facialscd.inference.networks.crop import mesh_cells


@dataclass(frozen=True)
class File:
    """Pixels, and the metadata that may or may not still describe them."""

    image: Image.Image
    tags: dict | None = None
    thumbnail: Image.Image | None = None
    xmp: bytes = b""

    @classmethod
    def from_camera(cls, image, focal_35mm, **tags):
        size = {"ExifImageWidth": image.width, "ExifImageHeight": image.height}
        tags = {"FocalLengthIn35mmFilm": round(focal_35mm), **size, **tags}
        return cls(image, tags, ImageOps.pad(image, (160, 120), color="black"))

    def jpeg(self):
        file = io.BytesIO()
        self.image.save(file, "JPEG", quality=92, exif=self._exif(), xmp=self.xmp, comment=b"")
        return file.getvalue()

    def _exif(self):
        if self.tags is None:
            return b""
        exif = Image.Exif()
        exif.endian = "<"
        exif[Base.Orientation] = 1
        for name, value in self.tags.items():
            is_main = name in ("Make", "Model", "Software", "Orientation")
            (exif if is_main else exif.get_ifd(IFD.Exif))[Base[name]] = value
        block = bytearray(exif.tobytes()[6:])
        if self.thumbnail:  # Pillow writes no second directory.
            small = File(self.thumbnail).jpeg()
            struct.pack_into("<I", block, 10 + 12 * block[8], len(block))
            entries = (513, 4, 1, len(block) + 30, 514, 4, 1, len(small))
            block += struct.pack("<H" + "HHII" * 2 + "I", 2, *entries, 0) + small
        return b"Exif\0\0" + bytes(block)


def rectified(image, camera):
    """As a camera writes it whose maker corrects the lens: a pinhole's picture, on its axis.

    It is enlarged just enough to fill the frame. That pinhole camera is returned with it.
    """
    nodes_px = [np.linspace(0, side, 33).round().astype(int) for side in image.size]
    for zoom in np.arange(1, 2, 0.005):
        ideal = Camera.centred(zoom * camera.focal_px, image.size)
        sources_px = camera.project(ideal.rays(np.dstack(np.meshgrid(*nodes_px))))
        if np.abs(sources_px - sources_px.clip(0, image.size)).max() < 1:
            break
    if ideal == camera:
        return image, ideal
    cells = mesh_cells(*nodes_px, sources_px, np.ones((32, 32), bool))
    return image.transform(image.size, Image.Transform.MESH, cells, Image.Resampling.BICUBIC), ideal


def box_around(size, point_px, shares):
    """A box of these shares of the picture, as near to centred on the point as fits."""
    sides = np.multiply(size, shares).round()
    corner = (point_px - sides / 2).clip(0, size - sides).round()
    return tuple(np.r_[corner, corner + sides].astype(int).tolist())


def cropped(file, box):
    """By a simple editor, which leaves the tags and the thumbnail."""
    return replace(file, image=file.image.crop(box))


def without_thumbnail(file):
    return replace(file, thumbnail=None)


def redrawn(file):
    """With a new thumbnail, as a phone's gallery saves it."""
    return replace(file, thumbnail=ImageOps.contain(file.image, (160, 160)))


def retagged(file, **tags):
    size = {"ExifImageWidth": file.image.width, "ExifImageHeight": file.image.height}
    return replace(redrawn(file), tags=file.tags | size | tags)


def resized(file, long_side_px):
    return replace(file, image=ImageOps.contain(file.image, (long_side_px, long_side_px)))


def developed(file, box, angle_deg=0.0):
    """Cropped by Lightroom, which states two opposite corners of the crop as they lay."""
    size, centre = np.array(file.image.size), np.add(box[:2], box[2:]) / 2
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    half = (np.subtract(box[2:], box[:2]) / 2) @ [(cos, sin), (-sin, cos)]
    corners = np.r_[(centre - half) / size, (centre + half) / size]
    sides = zip(("Left", "Top", "Right", "Bottom"), corners, strict=True)
    properties = " ".join(f'crs:Crop{side}="{share:.6f}"' for side, share in sides)
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
        'xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:HasCrop="True" '
        f'{properties} crs:CropAngle="{angle_deg}"/></rdf:RDF></x:xmpmeta>'
    )
    image = file.image.rotate(angle_deg, Image.Resampling.BICUBIC, center=tuple(centre)).crop(box)
    return retagged(replace(file, image=image, xmp=xmp.encode()), Software="Adobe Lightroom")


def bordered(file, border_px, colour):
    return replace(file, image=ImageOps.expand(file.image, border_px, colour))


def collage(file):
    """The picture and three altered copies, at the size of one."""
    tile = file.image.reduce(2)
    sheet = Image.new("RGB", file.image.size)
    others = (ImageOps.invert(ImageOps.flip(tile)), ImageOps.invert(tile), tile.rotate(180))
    for index, part in enumerate((tile, *others)):
        sheet.paste(part, (index % 2 * tile.width, index // 2 * tile.height))
    return replace(file, image=sheet)


def fisheye(file, focal_px):
    """The same view through an equidistant lens of the same focal length."""
    pixels = np.asarray(file.image)
    centre = np.divide(file.image.size, 2)
    offsets = np.dstack(np.meshgrid(*map(np.arange, file.image.size))) + 0.5 - centre
    angle = np.linalg.norm(offsets, axis=-1, keepdims=True).clip(1e-6) / focal_px
    source = centre + offsets * np.tan(angle.clip(max=1.4)) / angle
    x, y = np.moveaxis(source.astype(int).clip(0, np.subtract(file.image.size, 1)), -1, 0)
    return redrawn(replace(file, image=Image.fromarray(pixels[y, x])))


def vignetted(file, point_px):
    """Lit around the point and black far from it, as by a flash at night."""
    x, y = np.meshgrid(*map(np.arange, file.image.size))
    gaps = np.hypot(x - point_px[0], y - point_px[1]) / min(file.image.size)
    light = (2 - 3 * gaps).clip(0, 1)[..., None]
    return replace(file, image=Image.fromarray((np.asarray(file.image) * light).astype(np.uint8)))


def screenshot(file):
    """In a phone's viewer, with text and icons in the bars, and no tags."""
    screen = ImageOps.pad(file.image, (1170, 2532), color="black")
    draw = ImageDraw.Draw(screen)
    draw.text((60, 40), "9:41        Saturday        100%", "white", font_size=48)
    for left in range(100, 1100, 280):
        draw.ellipse((left, 2380, left + 70, 2450), "white")
    return File(screen)


def scanned(file, angle_deg, seed=0):
    """A print with a white margin, askew on a grainy A4 page."""
    card = ImageOps.expand(ImageOps.contain(file.image, (900, 900)), 24, "white")
    card = card.convert("RGBA").rotate(angle_deg, Image.Resampling.BICUBIC, expand=True)
    grain = np.random.default_rng(seed).normal(0, 2, (1754, 1240, 1))
    page = Image.fromarray((grain + np.array([238, 236, 230])).astype(np.uint8))
    page.paste(card, (40, 120), card)
    return File(page)
