"""Reading the one kind of form that every endpoint takes."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO

from starlette.datastructures import FormData, UploadFile

from facialscd.api import gather_inputs
from facialscd.casework.fields import FIELDS, parse_fields
from facialscd.errors import InputError
from facialscd.inference.inputs import Inputs
from facialscd.photo.picture import Picture

_INPUT_NAMES = frozenset([*(field.name for field in FIELDS), "calibration"])


@dataclass(frozen=True)
class Upload:
    """One photograph of a request, and what is known about it."""

    name: str
    file: BinaryIO
    inputs: Inputs

    @classmethod
    def from_bytes(cls, data: bytes, known: str) -> Upload:
        return cls("photograph", io.BytesIO(data), _inputs(_known(known)))

    def picture(self) -> Picture:
        return Picture.open(self.file.read(), self.name)


def read_uploads(
    form: FormData, count: int | None, other_fields: Mapping[str, str]
) -> list[Upload]:
    """The form's photographs, which must be `count` unless that is None."""
    photos, own = form.getlist("photo"), form.getlist("known")
    files = [photo for photo in photos if isinstance(photo, UploadFile)]
    if not files or len(files) != (count or len(photos)):
        wanted = {1: "one file", 2: "two files"}.get(count or 0, "the files")
        raise InputError(f"Send {wanted} as multipart form data, under the name photo.")
    if own and len(own) != len(files):
        raise InputError("Send the field known once for each photograph, or not at all.")
    shared = {name: _text(form[name]) for name in form.keys() - {"photo", "known", *other_fields}}
    knowns = [_known(_text(text)) for text in own] or [{}] * len(files)
    return [
        Upload(file.filename or "photograph", file.file, _inputs(shared | known))
        for file, known in zip(files, knowns, strict=True)
    ]


def form_schema(count: int | None, other_fields: Mapping[str, str]) -> dict[str, Any]:
    """The OpenAPI description of the form."""
    file = {"type": "string", "format": "binary"}
    texts = {field.name: f"{field.help} ({field.shape or 'yes|no'})" for field in FIELDS}
    texts["known"] = "a JSON object of these fields for one photograph; repeat it in their order"
    properties = {
        "photo": file if count == 1 else {"type": "array", "items": file},
        "calibration": file | {"description": "an OpenCV calibration file"},
        **{
            name: {"type": "string", "description": text}
            for name, text in {**other_fields, **texts}.items()
        },
    }
    schema = {"type": "object", "required": ["photo"], "properties": properties}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


def _text(value: UploadFile | str) -> str:
    return value if isinstance(value, str) else value.file.read().decode(errors="replace")


def _known(text: str) -> dict[str, str]:
    try:
        return {
            name: ",".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in json.loads(text).items()
            if value is not None
        }
    except (ValueError, AttributeError, RecursionError):
        raise InputError('known must be a JSON object, such as {"focal_35mm": 50}.') from None


def _inputs(texts: Mapping[str, str]) -> Inputs:
    if unknown := texts.keys() - _INPUT_NAMES:
        raise InputError(f"There is no input named {min(unknown)!r}.")
    return gather_inputs(parse_fields(texts), texts.get("calibration", "").encode() or None)
