"""params.yaml as typed settings."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from facialscd.datasets.assets import Asset
from facialscd.datasets.settings import SplitSettings
from facialscd.errors import InputError
from facialscd.pipeline.section import Section
from facialscd.synthesis.settings import RenderSettings
from facialscd.training.crop_settings import CropTrainingSettings

PARAMS = Path("params.yaml")
_ASSETS = "assets"
_Parsed = TypeVar("_Parsed")


class Settings(Section):
    """One profile. Each section is named after the stage that reads it."""

    render: RenderSettings
    split: SplitSettings
    pretrain: CropTrainingSettings
    finetune: CropTrainingSettings


def profile_names(params: Path = PARAMS) -> list[str]:
    """Every top-level key but `assets` is a profile."""
    return [name for name in _read(params.resolve()) if name != _ASSETS]


def load_settings(profile: str, params: Path = PARAMS) -> Settings:
    """The checked settings of one profile."""
    if profile not in (names := profile_names(params)):
        raise InputError(f"{params} has no profile {profile!r}; it has {', '.join(names)}.")
    return _parse(Settings, profile, params)


def load_assets(params: Path = PARAMS) -> dict[str, Asset]:
    """The pinned downloads, by the name of their file."""
    return _parse(dict[str, Asset], _ASSETS, params)


@functools.cache
def _read(params: Path) -> dict[str, Any]:
    try:
        return YAML(typ="safe").load(params)  # YAML 1.2, as DVC reads it: 1e-4 is a number.
    except (OSError, YAMLError) as error:
        raise InputError(f"Cannot read {params.name} in {params.parent}: {error}") from error


def _parse(kind: type[_Parsed], key: str, params: Path) -> _Parsed:
    try:
        return TypeAdapter(kind).validate_python(_read(params.resolve()).get(key))
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, (key, *fault['loc'])))}: {fault['msg']} (got {fault['input']!r:.60})"
            for fault in error.errors()
        ]
        raise InputError("\n  ".join([f"{params} is not valid:", *faults])) from None
