"""MLflow runs. They go to a sqlite file in the project unless MLFLOW_TRACKING_URI is set."""

from __future__ import annotations

import math
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mlflow
from filelock import FileLock
from pydantic import BaseModel

from facialscd.datasets.hashing import digest

STORE = Path("mlruns")
DATABASE = STORE / "mlflow.db"


def commit() -> str | None:
    """The checkout's commit, marked if its code or parameters have been changed since."""
    head = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True)
    if head.returncode:
        return None
    changed = ["git", "diff", "--quiet", "HEAD", "--", "src", "stages", "dvc.yaml", "params.yaml"]
    return head.stdout.strip() + ("-dirty" if subprocess.run(changed).returncode else "")


def use_store() -> None:
    """Point MLflow at the project's database, unless the environment names a server."""
    if "MLFLOW_TRACKING_URI" not in os.environ:
        mlflow.set_tracking_uri(f"sqlite:///{DATABASE.resolve()}")


def connect(profile: str) -> None:
    """Choose the store and the profile's experiment, creating them on first use."""
    STORE.mkdir(exist_ok=True)
    use_store()
    with FileLock(STORE / "lock"):  # Stages that start together would each create the database.
        mlflow.set_experiment(f"facialscd-{profile}")


@contextmanager
def tracked(
    profile: str,
    stage: str,
    settings: BaseModel | None = None,
    inputs: Iterable[Path] = (),
    data: str = "rendered",
) -> Iterator[str]:
    """A run with its settings, commit and input hashes, which fails if the block does.

    `data` says what kind of pictures it used. Yields the run's id.
    """
    connect(profile)
    tags = {"profile": profile, "stage": stage, "data": data, "commit": commit() or "unknown"}
    tags |= {f"sha256/{path.as_posix()}": digest(path) for path in inputs}
    with mlflow.start_run(run_name=stage, tags=tags) as run:
        if settings is not None:
            log_settings(settings)
        yield run.info.run_id


def child(name: str) -> Any:
    """A run inside the current one, with its tags. Use it in a `with` statement."""
    inherited = mlflow.active_run().data.tags
    tags = {key: value for key, value in inherited.items() if not key.startswith("mlflow.")}
    return mlflow.start_run(run_name=name, nested=True, tags=tags)


def log_settings(*sections: BaseModel) -> None:
    """Record parameters in the current run."""
    for section in sections:
        mlflow.log_params(flatten(section.model_dump(mode="json")))


def log_epoch(step: int, metrics: Mapping[str, float]) -> None:
    """Record one epoch in the current run."""
    mlflow.log_metrics(dict(metrics), step=step)


def log_results(metrics: Mapping[str, Any], files: Iterable[Path] = ()) -> None:
    """Record the numbers among nested `metrics`, and files that show no face."""
    numbers = {
        name: value
        for name, value in flatten(metrics).items()
        if isinstance(value, int | float) and math.isfinite(value)
    }
    mlflow.log_metrics(numbers)
    for file in files:
        mlflow.log_artifact(str(file))


def flatten(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as one, with dotted names."""
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        is_nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{name}.") if is_nested else {f"{prefix}{name}": value}
    return flat
