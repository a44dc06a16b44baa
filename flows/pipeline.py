"""The DVC pipeline as a Prefect flow: `scripts/python flows/pipeline.py [STAGE ...]`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys

import facialscd.pipeline  # noqa: F401  # First, so that telemetry is off.

# Without PREFECT_API_URL the flow starts a server of its own, which a user's settings may forbid.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_ENABLED", "true")

import networkx
from dvc.repo import Repo
from filelock import FileLock
from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, wait
from prefect.states import Completed, State
from prefect.task_runners import ThreadPoolTaskRunner

from facialscd.inference.batch import worker_count

_MOST_AT_ONCE = min(worker_count(), 4)


def read_graph(targets: list[str]) -> tuple[networkx.DiGraph, set[str]]:
    """The stages that the targets need, each pointing at those after it, and the stale ones."""
    with Repo() as repo:
        graph = repo.index.graph.reverse()
        wanted = {
            stage for target in targets for stage in repo.stage.collect(target, with_deps=True)
        }
        graph = graph.subgraph(wanted or graph)
        with repo.lock:
            changed = {stage for stage in graph if stage.status()}
        stale = changed.union(*(networkx.descendants(graph, stage) for stage in changed))
        named = networkx.relabel_nodes(graph, lambda stage: stage.addressing)
        return named, {stage.addressing for stage in stale}


@task(task_run_name="{stage}", cache_policy=NO_CACHE)
def reproduce(stage: str, stale: bool) -> State | None:
    """DVC decides again whether a stale stage has to run, now that those before it have."""
    if not stale:
        return Completed(name="Cached")
    logger = get_run_logger()
    command = [sys.executable, "-m", "dvc", "--wait-for-lock", "repro", "--single-item", stage]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as dvc:
        for line in filter(None, map(str.rstrip, dvc.stdout or ())):
            logger.info("%s", line)
    if dvc.returncode:
        raise RuntimeError(f"The stage {stage} failed; its log says why.")
    return None


@flow(name="facialscd", task_runner=ThreadPoolTaskRunner(max_workers=_MOST_AT_ONCE))
def pipeline(targets: list[str] | None = None) -> list[PrefectFuture]:
    """Run the current profile, with independent stages side by side."""
    with FileLock(".dvc/flow.lock"):
        graph, stale = read_graph(targets or [])
        runs: dict[str, PrefectFuture] = {}
        # By generation, so that a worker seldom waits while another stage is ready.
        for generation in networkx.topological_generations(graph):
            for stage in sorted(generation):
                before = [runs[earlier] for earlier in graph.predecessors(stage)]
                runs[stage] = reproduce.submit(stage, stage in stale, wait_for=before)
        wait(list(runs.values()))
    return list(runs.values())  # Prefect fails the flow only for failures that it is handed.


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=pipeline.description)
    parser.add_argument("targets", nargs="*", metavar="STAGE", help="default: all of them")
    state = pipeline(parser.parse_args().targets, return_state=True)
    sys.exit(0 if state.is_completed() else 1)
