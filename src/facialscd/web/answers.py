"""What each endpoint answers. Nothing here outlives its request."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import HTMLResponse, JSONResponse, Response

from facialscd.casework import record, wording
from facialscd.casework.compare import compare_estimates
from facialscd.casework.report import Exhibit, render_part, render_report
from facialscd.casework.spreadsheet import write_csv
from facialscd.correction.photograph import correct_picture, source_of
from facialscd.errors import InputError, PhotoError
from facialscd.inference.batch import memory_guard
from facialscd.inference.bundle import Bundle
from facialscd.inference.estimator import estimate_picture
from facialscd.inference.results import Estimate
from facialscd.photo.picture import Picture
from facialscd.web.forms import Upload

UNUSABLE = 422


def estimate(bundle: Bundle, upload: Upload) -> Response:
    """Measure the faces in one photograph. A failure gives the same record with `error` set."""
    result = _exhibit(bundle, upload, illustrated=False).estimate
    return JSONResponse(result.to_record(), UNUSABLE if result.error else 200)


def compare(bundle: Bundle, *uploads: Upload) -> Response:
    """Are the perspectives of two photographs within 1%, and with what probability?"""
    estimates = [_exhibit(bundle, upload, illustrated=False).estimate for upload in uploads]
    return JSONResponse(compare_estimates(*estimates).to_record())


def table(bundle: Bundle, *uploads: Upload) -> Response:
    """A CSV table with a row for each face."""
    estimates = [_exhibit(bundle, upload, illustrated=False).estimate for upload in uploads]
    return Response(_csv(estimates), media_type="text/csv")


def report(bundle: Bundle, *uploads: Upload) -> Response:
    """A printable, self-contained report. Of two photographs with faces, it compares them too."""
    exhibits = [_exhibit(bundle, upload) for upload in uploads]
    estimates = [exhibit.estimate for exhibit in exhibits]
    is_pair = len(estimates) == 2 and all(one.faces for one in estimates)
    comparison = compare_estimates(*estimates) if is_pair else None
    return HTMLResponse(render_report(exhibits, bundle, comparison))


def case(bundle: Bundle, *uploads: Upload) -> Response:
    """A zip of case records and the model that made them, for `facialscd verify`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for upload in uploads:
            with _measured(bundle, upload) as (picture, result):
                entry = record.case_record(result, picture.sha256 or "", bundle)
            archive.writestr(f"{record.case_name(entry)}.json", json.dumps(entry, indent=1))
        for place, source in record.bundle_files(bundle):
            archive.writestr(place, source.read_bytes())
    return Response(file.getvalue(), media_type="application/zip")


def correct(bundle: Bundle, upload: Upload, to_cm: str, from_cm: str) -> Response:
    """The photograph as a PNG marked as derived, with its face as seen from another distance."""
    try:
        target_cm, source_cm = float(to_cm), float(from_cm) if from_cm else None
    except ValueError:
        raise InputError("to_cm, and from_cm if it is given, must be numbers.") from None
    picture = upload.picture()
    with memory_guard(picture):
        correction = correct_picture(picture, target_cm, source_cm, "posed", upload.inputs, bundle)
        return Response(correction.encoded(".png"), media_type="image/png")


def page_result(bundle: Bundle, upload: Upload) -> Response:
    exhibit = _exhibit(bundle, upload)
    result = exhibit.estimate
    face = next(iter(result.faces), None)
    return JSONResponse(
        {
            "error": result.error,
            "record": result.to_record(),
            "csv": _csv([result]),
            "picture": exhibit.picture_uri,
            "html": None if result.error else render_part("result", result),
            "source_cm": face and source_of(face),
            "summary": wording.span(face.interval_cm) if face else "No face found",
        }
    )


def page_comparison(bundle: Bundle, *uploads: Upload) -> Response:
    estimates = [_exhibit(bundle, upload, illustrated=False).estimate for upload in uploads]
    return JSONResponse({"html": render_part("comparison", compare_estimates(*estimates))})


@contextmanager
def _measured(bundle: Bundle, upload: Upload) -> Iterator[tuple[Picture, Estimate]]:
    picture = upload.picture()
    with memory_guard(picture):
        yield picture, estimate_picture(picture, upload.inputs, bundle)


def _exhibit(bundle: Bundle, upload: Upload, illustrated: bool = True) -> Exhibit:
    try:
        with _measured(bundle, upload) as (picture, result):
            return Exhibit.of(picture, result, picture.sha256) if illustrated else Exhibit(result)
    except (PhotoError, InputError) as error:
        return Exhibit(Estimate(upload.name, bundle.sha256, upload.inputs, str(error)))


def _csv(estimates: list[Estimate]) -> str:
    text = io.StringIO()
    write_csv(estimates, text)
    return text.getvalue()
