"""Spread rendering over one process per core."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import TypeVar

import cv2
import joblib
from threadpoolctl import threadpool_limits

from facialscd.synthesis.people import Population
from facialscd.synthesis.renderer import Renderer

Job = TypeVar("Job")
Result = TypeVar("Result")

_studio: tuple[Population, Renderer]
"""This worker process's own."""


def render_jobs(
    work: Callable[[Population, Renderer, Job], Result], population: Population, jobs: Sequence[Job]
) -> Iterator[Result]:
    """`work` for each job, in order. It must be a module-level function, or a partial of one."""
    cores, context = joblib.cpu_count(), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(cores, context, _start, (population,)) as pool:
        yield from pool.map(partial(_run, work), jobs)


def _start(population: Population) -> None:
    global _studio
    threadpool_limits(1)
    cv2.setNumThreads(1)
    _studio = population, Renderer()


def _run(work: Callable[[Population, Renderer, Job], Result], job: Job) -> Result:
    return work(*_studio, job)
