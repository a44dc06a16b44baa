"""`scripts/pipeline`: the commands around `dvc repro`."""

from __future__ import annotations

import argparse

from facialscd.pipeline import selection
from facialscd.pipeline.console import prepare_console


def _profile(name: str | None) -> None:
    if name:
        selection.choose(name)
    print(selection.current())


def main() -> None:
    """Run one command in the project's root."""
    parser = argparse.ArgumentParser(prog="scripts/pipeline")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, summary in [
        ("profile", _profile, "show the profile that dvc repro runs, or choose another"),
    ]:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("profile", nargs="?", help="default: the current one")
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    prepare_console()
    arguments.run(arguments.profile)


if __name__ == "__main__":
    main()
