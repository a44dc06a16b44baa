"""`facialscd multiview`."""

from __future__ import annotations

import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

from facialscd.cli import options
from facialscd.correction.multiview import judge_pictures
from facialscd.photo.picture import Picture


def add_parser(commands: Any) -> None:
    about = "tell a real head from a flat print, by pictures from different distances"
    parser = commands.add_parser("multiview", help=about, description=about)
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO")
    parser.add_argument("--format", choices=["table", "json"], default="table")
    options.add_model_option(parser)
    options.add_camera_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    pictures = map(Picture.open, args.photos)
    verdict = judge_pictures(pictures, options.given_inputs(args), options.load_bundle(args))
    if args.format == "json":
        print(json.dumps(dataclasses.asdict(verdict)))
        return 0
    for path, range_cm in zip(args.photos, verdict.ranges_cm, strict=True):
        print(f"{range_cm:6.0f} cm  {path}")
    print(
        f"{'A head in relief' if verdict.is_head else 'Flat, as a print is'}: the parallax is "
        f"{verdict.relief:.2f} of a head's, and the threshold is {verdict.threshold:.2f}.\n"
        "This says nothing about identity, and a mask or several different prints can pass."
    )
    return 0
