"""The command line. Each command is a module with `add_parser(subparsers)`."""

from __future__ import annotations

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from facialscd.errors import FacialSCDError

_COMMANDS = ("estimate", "compare", "correct", "multiview", "evaluate", "verify", "serve")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 for success, 1 if a file or a check failed, 2 if nothing could be done."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The cores are spent on photographs.
    warnings.filterwarnings("ignore", module="PIL|openpyxl")  # Remarks on damaged metadata.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="facialscd", description="How far was the camera from the face in a photograph?"
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS:
        import_module(f"facialscd.cli.{name}").add_parser(commands)
    args = parser.parse_args(arguments)
    if args.version:
        print("facialscd", import_module("importlib.metadata").version("facialscd"))
        return 0
    if "run" not in args:
        parser.print_help()
        return 2
    try:
        return int(args.run(args))
    except FacialSCDError as error:
        print(f"facialscd: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As under `| head`. Python would flush again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
