"""OpenCV and ROS calibration files, in YAML, XML or JSON."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from facialscd.errors import InputError
from facialscd.geometry.camera import LENS_TERMS
from facialscd.photo.hints import CameraHints

MAX_MEGABYTES = 20
_MATRIX_KEYS = ("cameramatrix", "intrinsicmatrix", "intrinsics", "matrix", "mtx", "k", "m")
_LENS_KEYS = (
    "distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distcoefs",
    "distortions", "distortion", "dist", "d",
)  # fmt: skip
_PINHOLE_MODELS = ("", "plumb_bob", "rational_polynomial", "radtan", "opencv", "pinhole")


def read_calibration(source: str | os.PathLike[str] | bytes) -> CameraHints:
    """The camera in a calibration file, or in its bytes."""
    name = "The calibration" if isinstance(source, bytes) else os.fspath(source)
    try:
        if not isinstance(source, bytes):
            with Path(source).open("rb") as stream:
                source = stream.read(MAX_MEGABYTES * 10**6 + 1)
        if len(source) > MAX_MEGABYTES * 10**6:
            raise ValueError(f"it is over {MAX_MEGABYTES} MB")
        return _camera(_entries(source.decode("utf-8-sig").strip()))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, SyntaxError, RecursionError, yaml.YAMLError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{name} cannot be used as an OpenCV calibration: {reason}.") from error


def _entries(text: str) -> dict[str, Any]:
    """The top-level entries, by names without case or underscores."""
    entries: Any
    if text.startswith("<"):
        entries = {e.tag: e.findtext("data", e.text) for e in ElementTree.fromstring(text)}
    elif text.startswith("{"):
        entries = json.loads(text)
    else:  # OpenCV's first line is not valid YAML. The base loader ignores its matrix tags.
        entries = yaml.load(re.sub(r"^%YAML.*", "", text), yaml.BaseLoader)
    if not isinstance(entries, dict):
        raise ValueError("it has no named entries")
    return {re.sub(r"[\W_]", "", key.lower()): value for key, value in entries.items()}


def _numbers(entries: dict[str, Any], keys: tuple[str, ...]) -> np.ndarray | None:
    value = next((entries[key] for key in keys if key in entries), None)
    if isinstance(value, dict):
        value = value["data"]
    if value is None:
        return None
    return np.array(value.split() if isinstance(value, str) else value, float).ravel()


def _camera(entries: dict[str, Any]) -> CameraHints:
    matrix, lens = _numbers(entries, _MATRIX_KEYS), _numbers(entries, _LENS_KEYS)
    if matrix is None or matrix.size != 9:
        raise ValueError("it has no 3×3 camera_matrix")
    fx, skew, cx, _, fy, cy, *last_row = map(float, matrix)
    if last_row != [0, 0, 1] or not (fx > 0 and fy > 0) or abs(skew) > 0.002 * fx:
        raise ValueError("camera_matrix is not of the form [fx 0 cx; 0 fy cy; 0 0 1]")
    if lens is None:
        raise ValueError("it has no distortion_coefficients (write five zeros for an ideal lens)")
    _check_model(entries, lens)
    width = _numbers(entries, ("imagewidth", "width"))
    height = _numbers(entries, ("imageheight", "height"))
    size = _numbers(entries, ("imagesize", "cameraresolution", "resolution", "size"))
    if width is not None and height is not None:
        size = np.r_[width, height]
    if size is not None and size.size != 2:
        raise ValueError("the image size is not a width and a height")
    return CameraHints(
        focal_px=fx,
        pixel_aspect=fy / fx,
        cx_px=cx + 0.5,  # OpenCV counts from the middle of the first pixel.
        cy_px=cy + 0.5,
        lens=tuple(lens[:LENS_TERMS].tolist()),
        calibrated_size_px=None if size is None else (float(size[0]), float(size[1])),
        origin="calibration",
    )


def _check_model(entries: dict[str, Any], lens: np.ndarray) -> None:
    named = entries.get("distortionmodel") or entries.get("cameramodel") or ""
    model = str(named).strip(' "\n').lower()
    flag = str(entries.get("fisheyemodel", entries.get("fisheye", 0))).strip().lower()
    if flag not in ("0", "false") or model not in _PINHOLE_MODELS:
        kind = model if model not in _PINHOLE_MODELS else "fisheye"
        raise ValueError(
            f"its lens model is {kind}, and fisheye models are not supported. Undistort the frame "
            "with OpenCV and give the new camera matrix"
        )
    if lens.size == 4 and lens.any() and not model and "fisheyemodel" not in entries:
        raise ValueError(
            "four distortion coefficients usually mean OpenCV's fisheye model, which is not "
            "supported. If they are k1, k2, p1 and p2, add a fifth of 0"
        )
    if lens[LENS_TERMS:].any():
        raise ValueError("a tilted sensor (tauX, tauY) is not supported")
