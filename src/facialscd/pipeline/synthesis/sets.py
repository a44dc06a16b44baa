"""The rendered sets: training windows in shards, and folders of whole photographs."""

from __future__ import annotations

import logging
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facialscd.photo.output import atomic_output
from facialscd.pipeline.data.splits import builtin_side
from facialscd.pipeline.synthesis.people import CHILD, Population, seeded
from facialscd.pipeline.synthesis.photographs import render_photographs
from facialscd.pipeline.synthesis.renderer import Renderer
from facialscd.pipeline.synthesis.settings import RenderSettings
from facialscd.pipeline.synthesis.windows import render_windows
from facialscd.pipeline.synthesis.workers import render_jobs

log = logging.getLogger(__name__)

SETS = ("crops", "photos", "standin", "unseen", "children")
_PEOPLE_PER_CROP_SHARD = 50
_PEOPLE_PER_PHOTO_SHARD = 8


@dataclass(frozen=True)
class Shard:
    """A few people of one set, each with a number of views. Its table is written last."""

    set_name: str
    number: int
    views: dict[str, int]

    def table(self, folder: Path) -> Path:
        return folder / self.set_name / f"shard-{self.number:05}.parquet"


def builtin_names(settings: RenderSettings, count: int, child_share: float = 0) -> list[str]:
    """The first `count` built-in people, from both sources of heads if there are two."""
    from_ict = round(count * settings.ict_share) if settings.ict_folder else 0
    counts = {"makehuman": count - from_ict, "ict": from_ict}
    names = []
    for source, people in counts.items():
        children = round(people * child_share)
        names += [f"{source}-{index:05}" for index in range(people - children)]
        names += [f"{source}{CHILD}-{index:05}" for index in range(children)]
    return names


def plan(settings: RenderSettings) -> list[Shard]:
    """Who is drawn how often. Test people have no windows, and training people no photographs."""
    views_by_side = {
        "crops": {"train": settings.crops.views, "validation": 1},
        "photos": {"validation": settings.photos.views, "test": settings.photos.views},
        "children": {"test": settings.children.views},
    }
    child_shares = {"crops": settings.child_share, "photos": 0, "children": 1}
    shards = []
    for set_name in SETS:
        size = getattr(settings, set_name)
        if by_side := views_by_side.get(set_name):
            names = builtin_names(settings, size.people, child_shares[set_name])
            sides = {name: builtin_side(name) for name in names}
            people = [(name, by_side[side]) for name, side in sides.items() if side in by_side]
        else:
            people = [(f"{set_name}-{index:05}", size.views) for index in range(size.people)]
        step = _PEOPLE_PER_CROP_SHARD if set_name == "crops" else _PEOPLE_PER_PHOTO_SHARD
        for number, start in enumerate(range(0, len(people), step)):
            shards.append(Shard(set_name, number, dict(people[start : start + step])))
    return shards


def render_shard(
    population: Population, renderer: Renderer, shard: Shard, settings: RenderSettings, folder: Path
) -> None:
    """Write one shard; the result depends on the seed and the people's names alone."""
    table = shard.table(folder)
    table.parent.mkdir(parents=True, exist_ok=True)
    windows: list[np.ndarray] = []
    rows: list[dict[str, Any]] = []
    for name, views in shard.views.items():
        person, rng = population.person(name), seeded(f"{shard.set_name} {name}", settings.seed)
        if shard.set_name != "crops":
            rows += render_photographs(
                population, renderer, person, views, rng, settings, table.parent
            )
            continue
        for window, labels in render_windows(population, renderer, person, views, rng):
            rows.append({**labels, "shard": f"{table.stem}.npy", "row": len(windows)})
            windows.append(window)
    if windows:
        np.save(table.with_suffix(".npy"), windows)
    with atomic_output(table) as scratch:
        pd.DataFrame(rows).to_parquet(scratch)


def render_sets(settings: RenderSettings, wheel: Path, scratch: Path, output: Path) -> None:
    """Render every shard that `scratch` lacks, then move the finished sets under `output`."""
    shards = plan(settings)
    missing = [shard for shard in shards if not shard.table(scratch).exists()]
    population = Population(wheel, Path(settings.ict_folder) if settings.ict_folder else None)
    work = partial(render_shard, settings=settings, folder=scratch)
    for done, _ in enumerate(render_jobs(work, population, missing), 1):
        if done % max(len(missing) // 20, 1) == 0:
            log.info("rendered %d of %d shards", done, len(missing))

    output.mkdir(parents=True, exist_ok=True)
    for set_name in SETS:
        shutil.rmtree(output / set_name, ignore_errors=True)
        folder = (scratch / set_name).rename(output / set_name)
        if set_name != "crops":
            tables = sorted(folder.glob("shard-*.parquet"))
            pd.concat(map(pd.read_parquet, tables)).round(3).to_csv(
                folder / "labels.csv", index=False
            )
            for table in tables:
                table.unlink()
