"""Subject-to-camera distance from one facial photograph."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from facialscd.errors import FacialSCDError

if TYPE_CHECKING:
    from facialscd.api import (
        SAMPLE,
        Comparison,
        Estimate,
        Face,
        Stretch,
        compare,
        correct,
        correct_live,
        correct_video,
        estimate,
        estimate_many,
        evaluate,
        load_model,
        multiview,
        verify,
    )

__all__ = [
    "SAMPLE",
    "Comparison",
    "Estimate",
    "Face",
    "FacialSCDError",
    "Stretch",
    "compare",
    "correct",
    "correct_live",
    "correct_video",
    "estimate",
    "estimate_many",
    "evaluate",
    "load_model",
    "multiview",
    "verify",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `facialscd.geometry` alone costs nothing more."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("facialscd.api"), name)
