"""`scripts/pipeline`: the commands around `dvc repro`."""

from __future__ import annotations

import argparse

from facialscd.inference.bundle import SHIPPED
from facialscd.pipeline import selection
from facialscd.pipeline.console import prepare_console
from facialscd.pipeline.profile import Profile
from facialscd.pipeline.results import results_table
from facialscd.pipeline.shipping import ship


def _profile(name: str | None) -> None:
    if name:
        selection.choose(name)
    print(selection.current())


def _results(name: str | None) -> None:
    print(results_table(Profile.load(name or selection.current()).reports))


def _ship(name: str | None) -> None:
    bundle = ship(Profile.load(name or selection.current()).models / "complete", SHIPPED)
    print(f"{bundle.folder} now holds model {bundle.sha256[:12]}.")


def main() -> None:
    """Run one command in the project's root."""
    parser = argparse.ArgumentParser(prog="scripts/pipeline")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, summary in [
        ("profile", _profile, "show the profile that dvc repro runs, or choose another"),
        ("results", _results, "print a profile's results"),
        ("ship", _ship, "copy a profile's finished bundle into the package"),
    ]:
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("profile", nargs="?", help="default: the current one")
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    prepare_console()
    arguments.run(arguments.profile)


if __name__ == "__main__":
    main()
