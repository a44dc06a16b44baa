"""Where a profile's stages read and write, from the project's root."""

from __future__ import annotations

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from facialscd.pipeline.runtime.hashing import digest
from facialscd.pipeline.runtime.params import stage_inputs

ASSETS = Path("data/assets")
SIDES = Path("data/sides.csv")
_LEARNING_SIDES = ("train", "validation")


@dataclass(frozen=True)
class Folders:
    """Profiles share the downloads and the user's own data, and nothing else."""

    name: str

    @property
    def assets(self) -> Path:
        return ASSETS

    @property
    def data(self) -> Path:
        return Path("data", self.name)

    @property
    def renders(self) -> Path:
        return self.data / "renders"

    @property
    def tables(self) -> Path:
        return self.data / "tables"

    @property
    def splits(self) -> Path:
        return self.data / "splits"

    @property
    def models(self) -> Path:
        return Path("models", self.name)

    @property
    def reports(self) -> Path:
        return Path("reports", self.name)

    @property
    def frames(self) -> Path:
        return self.data / "frames"

    @property
    def vgg16(self) -> Path:
        return self.assets / "vgg16.safetensors"

    @property
    def frame_inputs(self) -> list[Path]:
        """All that the `paper` model is pretrained from."""
        return [*self.sides("frames"), self.frames, self.vgg16]

    def tuned(self, model: str) -> Path:
        """The values that tuning chose for `crop` or `paper`."""
        return self.models / f"tuned-{model}.json"

    def sides(self, table: str, *names: str) -> list[Path]:
        """The files of some sides of a table; by default, those that training reads."""
        return [self.splits / f"{table}-{side}.parquet" for side in names or _LEARNING_SIDES]

    def photo_splits(self, side: str) -> list[Path]:
        """One side's tables of rendered photographs and of the user's, or the stand-in."""
        return [self.splits / f"{name}-{side}.parquet" for name in ("photos", "real")]

    @property
    def real_source(self) -> str:
        """`real` if the user's photographs are in use, or else `stand-in`."""
        import pandas as pd

        return pd.read_parquet(self.splits / "real-train.parquet")["source"].iloc[0]

    def checkpoints(self, stage: str, part: object = "") -> Path:
        """A folder that outlives a killed stage, or one `part` of a matrix of stages.

        It is empty again after any change to what dvc.yaml says that the stage depends on.
        """
        deps, params = stage_inputs(stage, self.name)
        identity = repr(([digest(dep) for dep in deps], params))
        parent = self.data / "checkpoints" / f"{stage}{part}"
        folder = parent / hashlib.sha256(identity.encode()).hexdigest()[:16]
        if parent.exists() and not folder.exists():
            shutil.rmtree(parent)
        folder.mkdir(parents=True, exist_ok=True)
        return folder
