"""A picture with its faces, landmarks and distances drawn on."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facialscd.casework import wording
from facialscd.inference.results import Estimate
from facialscd.photo.picture import Picture

_MARK, _INK = (255, 214, 10), (16, 24, 32)


def preview(picture: Picture, long_side_px: int) -> Image.Image:
    """A new upright copy with this longer side."""
    scale = long_side_px / max(picture.size_px)
    width, height = (max(1, round(side * scale)) for side in picture.size_px)
    image, _ = picture.pixels(0.7 * scale)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def annotate(picture: Picture, estimate: Estimate, long_side_px: int = 1600) -> Image.Image:
    """Draw on a copy: each face's box, landmarks, distance and 95% interval."""
    image = preview(picture, long_side_px)
    scale, unit = image.width / picture.size_px[0], long_side_px / 800
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(round(14 * unit))
    for face in reversed(estimate.faces):
        left, top, right, bottom = np.multiply(face.box_px, scale).tolist()
        draw.rectangle((left, top, right, bottom), outline=_MARK, width=max(1, round(1.5 * unit)))
        radius = float(np.clip((right - left) / 130, 0.5, 2 * unit))
        for x, y in face.landmarks_px * scale:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), _MARK)
        label = wording.span(face.interval_cm).replace("–", " to ")  # The font has no dash.
        if face.distance_cm is not None:
            label = f"{wording.length(face.distance_cm)}\n{label}"
        label = f"{face.number}: {label}" if len(estimate.faces) > 1 else label
        _, _, width, height = draw.multiline_textbbox((0, 0), label, font)
        pad = 4 * unit
        x = max(0, min(left, image.width - width - 2 * pad))
        below = max(bottom, face.landmarks_px[:, 1].max() * scale + pad)
        y = max(0, min(below, image.height - height - 2 * pad))
        draw.rectangle((x, y, x + width + 2 * pad, y + height + 2 * pad), _MARK)
        draw.multiline_text((x + pad, y + pad / 2), label, _INK, font)
    return image
