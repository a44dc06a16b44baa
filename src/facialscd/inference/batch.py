"""Many photographs at once: on every core, in order, in flat memory."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from facialscd.errors import InputError, PhotoError
from facialscd.inference.bundle import Bundle
from facialscd.inference.estimator import estimate_picture
from facialscd.inference.inputs import Inputs
from facialscd.inference.results import Estimate
from facialscd.photo import video
from facialscd.photo.picture import Picture

_MOST_WORKERS = 8
_HUGE_PX = 40_000_000
_one_huge_picture = threading.Lock()

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Job:
    """A photograph, or one frame of a video, or the reason why a video gave no more frames."""

    path: Path
    inputs: Inputs
    frame: video.Frame | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None

    def picture(self) -> Picture:
        if self.error:
            raise PhotoError(self.error)
        return self.frame.picture if self.frame else Picture.open(self.path)


def jobs_of(job: Job, stretch: video.Stretch) -> Iterator[Job]:
    """A photograph's job as it is, or one for each chosen frame of a video."""
    if job.path.suffix.lower() not in video.SUFFIXES:
        yield job
        return
    try:
        for frame in video.read_frames(job.path, stretch):
            yield replace(job, frame=frame)
    except PhotoError as error:
        yield replace(job, error=str(error))


def run_job(
    job: Job, bundle: Bundle, then: Callable[[Picture, Estimate], None] | None = None
) -> Estimate:
    """The job's estimate, or its error as an estimate. `then` sees the picture while it is open."""
    when = (job.frame.index, job.frame.time_s) if job.frame else (None, None)
    try:
        picture = job.picture()
        with memory_guard(picture):
            result = estimate_picture(picture, job.inputs, bundle)
            warnings = job.warnings + result.general_warnings
            result = replace(result, frame=when[0], time_s=when[1], general_warnings=warnings)
            if then:
                then(picture, result)
            return result
    except (PhotoError, InputError) as error:
        failed = Estimate(str(job.path), bundle.sha256, job.inputs, str(error))
        return replace(failed, frame=when[0], time_s=when[1])


def memory_guard(picture: Picture) -> threading.Lock | nullcontext[None]:
    """Hold this while decoding, so that huge pictures take turns."""
    return (
        _one_huge_picture if picture.size_px[0] * picture.size_px[1] > _HUGE_PX else nullcontext()
    )


def worker_count() -> int:
    """The cores that this process may use, up to a number that keeps memory modest."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(usable) or os.cpu_count() or 1, _MOST_WORKERS)


def in_order(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`, on threads, reading only a few items ahead."""
    workers = worker_count()
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[_Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
