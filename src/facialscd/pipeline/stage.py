"""What every script in stages/ does alike: start, and record its run."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from facialscd.pipeline.config import load_settings
from facialscd.pipeline.data.sources import RENDERED
from facialscd.pipeline.profile import Profile
from facialscd.pipeline.runtime.console import collect_rarely, prepare_console
from facialscd.pipeline.runtime.gpus import check_gpu

_ON_RENDERS_ALONE = ("pretrain", "train_depth", "fit_warp", "tune_paper", "pretrain_paper")


@dataclass(frozen=True)
class Stage(Profile):
    """A profile, as one stage of dvc.yaml sees it."""

    script: str
    focal_35mm: int
    """In a stage that runs once for each focal length; otherwise 0."""

    def tracked(
        self, settings: BaseModel | None, inputs: Iterable[Path], checkpoints: Path | None = None
    ) -> AbstractContextManager[str]:
        """This stage's MLflow run. It is marked as real or stand-in if it reads photographs."""
        from facialscd.pipeline.mlops import tracking

        data = RENDERED if self.script in _ON_RENDERS_ALONE else self.real_source
        name = f"{self.script}-{self.focal_35mm}" if self.focal_35mm else self.script
        return tracking.tracked(self.name, name, settings, inputs, data, checkpoints)

    @contextmanager
    def resumable(self, settings: BaseModel, inputs: Iterable[Path]) -> Iterator[Path]:
        """The same, with a folder that outlives a kill, and goes once the block is done."""
        folder = self.checkpoints(self.script, self.focal_35mm or "")
        with self.tracked(settings, inputs, folder):
            yield folder
        shutil.rmtree(folder)


def run_as_stage(main: Callable[[Stage], None]) -> None:
    """Run the last function of a script, unless a worker process is importing that."""
    if main.__module__ != "__main__":
        return
    prepare_console()
    collect_rarely()
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} PROFILE")
    check_gpu()
    script, profile, focal_35mm = [*sys.argv, "0"][:3]
    main(Stage(profile, load_settings(profile), Path(script).stem, int(focal_35mm)))
