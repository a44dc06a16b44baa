"""A profile: its settings and its folders, and which one `dvc repro` runs."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facialscd.errors import InputError
from facialscd.pipeline.config import Settings, load_own_data, load_settings
from facialscd.pipeline.runtime.folders import Folders
from facialscd.pipeline.runtime.params import read_yaml

SELECTION = Path("profile.yaml")


@dataclass(frozen=True)
class Profile(Folders):
    settings: Settings

    @classmethod
    def load(cls, name: str | None = None) -> Profile:
        """The profile of this name in params.yaml, or the chosen one."""
        name = name or chosen()
        return cls(name, load_settings(name))

    def own_folder(self, kind: Literal["photographs", "scans", "dolly", "studio"]) -> Path | None:
        """The user's folder of this kind, if params.yaml says to use it."""
        if (name := getattr(load_own_data(), kind)) is None:
            return None
        if not any((folder := Path("data", name)).glob("*")):
            raise InputError(
                f"params.yaml has own_data.{kind}: {name}, but {folder} is missing or empty. "
                "Put the files there, or set it to null."
            )
        return folder


def chosen() -> str:
    """The name of the profile that `dvc repro` runs."""
    return str(read_yaml(SELECTION)["profile"])


def choose(name: str) -> None:
    """Make this the profile that `dvc repro` runs, if its settings are sound."""
    load_settings(name)
    SELECTION.write_text(f"profile: {name}\n")
