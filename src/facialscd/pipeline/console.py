"""What a stage prints: its progress, and faults that the user can mend, with no traceback."""

from __future__ import annotations

import errno
import logging
import os
import sys
from types import TracebackType

from facialscd.errors import FacialSCDError

_QUIET = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


def prepare_console() -> None:
    """Call it before importing TensorFlow or MLflow."""
    for name, value in _QUIET.items():
        os.environ.setdefault(name, value)
    logger = logging.getLogger("facialscd")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.propagate = False
    sys.excepthook = _report


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if isinstance(error, FacialSCDError):
        print(f"error: {error}", file=sys.stderr)
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
        print("error: The disk is full. Free some space and run again.", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, trace)
