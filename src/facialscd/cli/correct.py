"""`facialscd correct`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from facialscd.cli import options
from facialscd.correction import derived
from facialscd.correction.live import LiveCorrection
from facialscd.correction.method import NAMES
from facialscd.correction.photograph import correct_picture
from facialscd.errors import InputError, OutputError
from facialscd.photo import video
from facialscd.photo.picture import Picture


def add_parser(commands: Any) -> None:
    about = "re-project a face in a photograph or video to another camera distance"
    parser = commands.add_parser("correct", help=about, description=about)
    parser.add_argument("source", type=Path, metavar="PHOTO|VIDEO")
    parser.add_argument("--to-cm", type=float, required=True, metavar="CM", help="the new distance")
    parser.add_argument("--output", "-o", type=Path, required=True, metavar="PATH")
    parser.add_argument("--from-cm", type=float, metavar="CM", help="default: the estimate")
    parser.add_argument(
        "--method",
        choices=NAMES,
        default=NAMES[0],
        help="paper: Valente and Soatto's, frontal only",
    )
    parser.add_argument("--field", type=Path, metavar="NPZ", help="save the displacement field")
    options.add_model_option(parser)
    options.add_camera_options(parser)
    options.add_subject_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    request = (
        args.to_cm,
        args.from_cm,
        args.method,
        options.given_inputs(args),
        options.load_bundle(args),
    )
    protected = [path for path in (args.source, args.calibration) if path]
    if args.source.suffix.lower() in video.SUFFIXES:
        if args.field:
            raise InputError("--field is for photographs: a video has another field in each frame.")
        from facialscd.correction.video import correct_frames

        live = LiveCorrection(*request)
        for _ in options.with_progress(
            correct_frames(args.source, args.output, live, protected), None
        ):
            pass
        print(f"{args.output}: corrected {live.corrected_frames} of {live.frames} frames.")
        return 0

    derived.check_suffix(args.output.suffix)
    if args.field and args.field.suffix.lower() != ".npz":
        raise OutputError("The displacement field's name must end in .npz.")
    correction = correct_picture(Picture.open(args.source), *request)
    correction.save(args.output, protected)
    if args.field:
        correction.save_field(args.field, protected)
    for warning in correction.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"{args.output}: {correction.description}")
    return 0
