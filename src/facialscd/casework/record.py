"""Case records: all that is needed to show later how a result came about, and to get it again."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from facialscd.errors import BundleError, InputError, OutputError, PhotoError
from facialscd.inference.bundle import CARD, Bundle
from facialscd.inference.results import Estimate
from facialscd.photo.input import file_sha256, open_input
from facialscd.photo.output import atomic_output
from facialscd.photo.paths import follow_link, link_to, shown_path

FORMAT = "facialscd-case"
FORMAT_VERSION = 2
TOLERANCE = 0.01
"""A re-run confirms a record if each figure is within this share. Processors round differently."""
_IDENTITY = (
    "sha256", "path", "frame", "inputs", "model", "software",
    "page", "stream", "face_numbers", "request", "output",
)  # fmt: skip
_MOST_BYTES = 200_000_000

Record = dict[str, Any]


@functools.cache
def software_versions() -> dict[str, str]:
    """Of this package and of those that its figures pass through."""
    from importlib.metadata import version

    names = ("facialscd", "numpy", "onnxruntime", "pillow", "pillow-heif", "av")
    return {name: version(name) for name in names}


def case_record(estimate: Estimate, photo_sha256: str, bundle: Bundle) -> Record:
    """The estimate's record with its provenance. It holds only tags that bear on the camera."""
    return with_provenance("estimate", estimate.to_record(), photo_sha256, bundle)


def write_correction(
    correction: Record, source: Path, output: Path, bundle: Bundle, folder: Path
) -> Path:
    """Record in a case folder how `output`, which has been written, was made from `source`."""
    record = with_provenance("correction", correction, file_sha256(source), bundle)
    record["output"] = {"path": shown_path(output), "sha256": file_sha256(output)}
    record["output_link"] = link_to(output, folder)
    archive_bundle(bundle, folder)
    return write_record(record, folder, source)


def with_provenance(kind: str, result: Record, photo_sha256: str, bundle: Bundle) -> Record:
    """A result's JSON values, with when and from what they were made."""
    provenance = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "software": dict(software_versions()),
        "sha256": photo_sha256,
        "tolerance": TOLERANCE,
    }
    model = {"sha256": bundle.sha256, "kind": bundle.card.kind, "commit": bundle.card.commit}
    return provenance | result | {"path": shown_path(result["path"]), "model": model}


def case_name(record: Record) -> str:
    """A file stem that differs between photographs, frames, inputs, models and releases."""
    identity = [record[key] for key in _IDENTITY if key in record]
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:10]
    stem = re.sub(r"[^\w-]+", "_", PureWindowsPath(record["path"]).stem)[:40]
    places = (key for key in ("stream", "page", "frame") if record.get(key) is not None)
    return ".".join([stem or "_", *(f"{key}{record[key]}" for key in places), digest])


def checksum(values: Record) -> str:
    """The SHA-256 of every value but the checksum itself, however the file is laid out."""
    content = {key: value for key, value in values.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def sealed(values: Record) -> bytes:
    """A JSON file of these values and their checksum, which shows any later change."""
    return (json.dumps(values | {"checksum": checksum(values)}, indent=1) + "\n").encode()


def write_record(record: Record, folder: Path, photo: Path | None = None) -> Path:
    """Write a record into a case folder. One that is there already is checked, and keeps its date.

    `photo` is where the photograph is now.
    """
    path = folder / f"{case_name(record)}.json"
    if not path.exists():
        if photo:
            record = record | {"photo": link_to(photo, folder)}
        with atomic_output(path) as scratch:
            scratch.write_bytes(sealed(record))
        return path
    try:
        kept = read_record(path)
        if kept.get("checksum") == checksum(kept) and case_name(kept) == path.stem:
            return path
    except (InputError, KeyError, TypeError):
        pass
    raise OutputError(
        f"The case record {path} has been damaged or changed since it was written. It is left as "
        "it is; move it out of the case to have it written again."
    )


def read_record(path: Path) -> Record:
    """A case record of this or an earlier format."""
    try:
        with open_input(path) as file:
            record = json.loads(file.read(_MOST_BYTES))
    except PhotoError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is empty, damaged or not a case record.") from error
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a case record.")
    if record.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path.name} is a newer kind of case record: upgrade facialscd.")
    return record


def last_seen(record: Record, folder: Path) -> list[Path]:
    """Where the photograph of a record in `folder` may be."""
    linked = [follow_link(record["photo"], folder)] if record.get("photo") else []
    return [*linked, Path(record["path"]), folder / PureWindowsPath(record["path"]).name]


def bundle_files(bundle: Bundle) -> Iterator[tuple[str, Path]]:
    """Each file of the bundle, and its place beside a case record. The card comes last."""
    for name in (*bundle.card.files, CARD):
        yield f"models/{bundle.sha256}/{name}", bundle.folder / name


def archive_bundle(bundle: Bundle, folder: Path) -> None:
    """Keep the bundle with the case, so that records can be run again after an upgrade."""
    try:
        if Bundle.load(folder / "models" / bundle.sha256).sha256 == bundle.sha256:
            return
    except BundleError:
        pass
    for place, source in bundle_files(bundle):
        with atomic_output(folder / place) as scratch:
            shutil.copyfile(source, scratch)


def recorded_bundle(folder: Path, sha256: str) -> Bundle:
    """The model archived in a case's folder, or else the shipped one if that is the same."""
    archive = folder / "models" / sha256
    bundle = Bundle.load(archive if archive.is_dir() else None)
    if bundle.sha256 != sha256:
        raise BundleError(f"The case lacks the model of this record: restore models/{sha256}.")
    return bundle
