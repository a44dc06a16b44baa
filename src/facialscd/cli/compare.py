"""`facialscd compare`."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from facialscd import api
from facialscd.casework import wording
from facialscd.casework.compare import compare_estimates
from facialscd.casework.fields import FIELDS, parse_fields
from facialscd.cli import options
from facialscd.cli.table import write_table
from facialscd.errors import InputError
from facialscd.inference.batch import Job, in_order, run_job
from facialscd.photo.picture import file_sha256
from facialscd.photo.video import Stretch


def add_parser(commands: Any) -> None:
    about = "are two perspectives within 1 per cent, and how surely?"
    parser = commands.add_parser("compare", help=about, description=about)
    parser.add_argument("photos", nargs=2, type=Path, metavar="PHOTO")
    for side in ("first", "second"):
        parser.add_argument(
            f"--{side}",
            action="append",
            default=[],
            metavar="OPTION=VALUE",
            help=f"an option below, or frame, for the {side} photograph alone: focal-35mm=50",
        )
    parser.add_argument("--format", choices=["table", "json"], default="table")
    parser.add_argument("--report", type=Path, metavar="HTML", help="write a printable report")
    options.add_model_option(parser)
    options.add_cameras_option(parser)
    options.add_camera_options(parser)
    options.add_subject_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    bundle = options.load_bundle(args)
    jobs = [_job(args, *pair) for pair in zip(args.photos, (args.first, args.second), strict=True)]
    estimates = list(in_order(lambda job: run_job(job, bundle), jobs))
    comparison = compare_estimates(*estimates)
    if args.report:
        from facialscd.casework.report import Exhibit, render_report

        exhibits = [
            Exhibit.of(job.picture(), estimate, file_sha256(job.path))
            for job, estimate in zip(jobs, estimates, strict=True)
        ]
        protected = [*args.photos, args.cameras, args.calibration]
        with options.text_output(args.report, protected) as report:
            report.write(render_report(exhibits, bundle, comparison))
    if args.format == "json":
        print(json.dumps(comparison.to_record()))
        return 0
    write_table(estimates, sys.stdout, max(len(str(photo)) for photo in args.photos))
    print(f"\n{wording.verdict(comparison)}\nProbability that they are truly within 1%:")
    print(
        f"  if both show one person:  {wording.probability(comparison.probability_if_one_person)}"
    )
    print(
        f"  if they show two people:  {wording.probability(comparison.probability_if_two_people)}"
    )
    print(wording.NO_IDENTITY)
    return 0


def _job(args: argparse.Namespace, path: Path, own: list[str]) -> Job:
    names = {field.flag: field.name for field in FIELDS}
    texts = vars(args) | {"frame": "0"}
    for setting in own:
        option, _, text = setting.partition("=")
        name = names.get(f"--{option}", option)
        if name not in (*names.values(), "frame", "calibration") or not text:
            raise InputError(f"{setting!r} is not an option and its value, such as focal-35mm=50.")
        texts[name] = text
    if not texts["frame"].isdecimal():
        raise InputError(f"frame is {texts['frame']!r}; expected a whole number.")
    inputs = api.gather_inputs(parse_fields(texts), texts["calibration"])
    return next(api.plan_jobs([path], inputs, args.cameras, Stretch(frame=int(texts["frame"]))))
