"""`facialscd verify`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from facialscd import api
from facialscd.casework.wording import printable
from facialscd.errors import FacialSCDError


def add_parser(commands: Any) -> None:
    about = "run case records again and confirm their results"
    parser = commands.add_parser("verify", help=about, description=about)
    parser.add_argument("records", nargs="+", type=Path, metavar="RECORD.json")
    parser.add_argument("--photo", type=Path, help="where the photograph is now, if it has moved")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    confirmed = [_verify(record, args.photo) for record in args.records]
    return 0 if all(confirmed) else 1


def _verify(record: Path, photo: Path | None) -> bool:
    try:
        outcome = api.verify(record, photo)
    except FacialSCDError as error:
        print(printable(f"{record}: NOT confirmed. {error}"), file=sys.stderr)
        return False
    verdict = "confirmed" if outcome.confirmed else "NOT confirmed"
    print(printable(f"{record}: {verdict} within {outcome.tolerance:.0%}"))
    for difference in outcome.differences:
        print(printable(f"  {difference}"))
    return outcome.confirmed
