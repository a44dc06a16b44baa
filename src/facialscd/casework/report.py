"""Results as HTML: the pieces of the examiner's page, and a self-contained report to print."""

from __future__ import annotations

import base64
import functools
import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from facialscd.casework import wording
from facialscd.casework.annotate import annotate
from facialscd.casework.compare import Comparison
from facialscd.casework.curve import Curve
from facialscd.casework.record import software_versions
from facialscd.inference.bundle import Bundle
from facialscd.inference.results import Estimate
from facialscd.photo.picture import Picture

TEMPLATES = Path(__file__).parent / "templates"
_PICTURE_PX = 1200


@dataclass(frozen=True)
class Exhibit:
    """One photograph in a report. One that could not be read has neither picture nor hash."""

    estimate: Estimate
    picture_uri: str | None = None
    sha256: str | None = None

    @classmethod
    def of(cls, picture: Picture, estimate: Estimate, sha256: str | None) -> Exhibit:
        return cls(estimate, data_uri(annotate(picture, estimate, _PICTURE_PX)), sha256)


def jpeg_bytes(image: Image.Image) -> bytes:
    """The pixels alone, without the source's comment or tags."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88, comment=b"")
    return file.getvalue()


def data_uri(image: Image.Image) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg_bytes(image)).decode()


def render_report(
    exhibits: Sequence[Exhibit], bundle: Bundle, comparison: Comparison | None = None
) -> str:
    """One HTML file that needs nothing else."""
    return (
        _templates()
        .get_template("report.html")
        .render(
            exhibits=exhibits,
            bundle=bundle,
            comparison=comparison,
            created=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
            software=software_versions(),
        )
    )


def render_part(name: str, *arguments: Any) -> str:
    """One macro of `parts.html`."""
    return str(getattr(_templates().get_template("parts.html").module, name)(*arguments))


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(say=wording, Curve=Curve)
    return templates
