"""How large a face is for its age, whether the age is given or judged from the picture."""

from __future__ import annotations

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from facialscd.geometry.growth import AGE_GROUP_EDGES_YEARS, age_group, face_growth
from facialscd.geometry.normal import Z_95

_CHILD_UNDER_YEARS = 14
_GROWTH_DOUBT = 0.12
"""The growth tables' own error, and the step to real children, as a share of the log growth."""
_IGNORED = 0.06
"""Of the probability of being under 18. The network gives many real adults this much."""
_LOG_SIZES = np.linspace(-0.9, 0.4, 261)


@dataclass(frozen=True)
class Growth:
    """A face's size over an adult's, and the sd that this adds to its log."""

    factor: float
    sd: float


def growth_at(age_years: float) -> Growth:
    """For an age that is known to within a tenth of itself."""
    factor = face_growth(age_years)
    slack = math.log(face_growth(1.1 * age_years) / factor)
    return Growth(factor, math.hypot(_GROWTH_DOUBT * math.log(factor), slack))


def growth_from_face(age_probabilities: np.ndarray, adult_sd: float) -> Growth:
    """The median size over the age groups, with what widens `adult_sd` until it covers 95%."""
    means, sds = _groups()
    young = age_probabilities[:-1].sum()
    if young <= _IGNORED:
        return Growth(1.0, 0.0)
    kept = (young - _IGNORED) / (1 - _IGNORED)
    shares, sds = np.r_[age_probabilities[:-1] * kept / young, 1 - kept], np.hypot(sds, adult_sd)
    density = np.exp(-0.5 * ((_LOG_SIZES[:, None] - means) / sds) ** 2) @ (shares / sds)
    below = (np.cumsum(density) - density / 2) / density.sum()
    median = float(np.interp(0.5, below, _LOG_SIZES))
    reaches = _LOG_SIZES - _LOG_SIZES[0]
    far, near = (np.interp(median + side * reaches, _LOG_SIZES, below) for side in (1, -1))
    sd = float(np.interp(0.95, far - near, reaches)) / Z_95
    return Growth(math.exp(median), math.sqrt(max(sd**2 - adult_sd**2, 0)))


def child_probability(age_probabilities: np.ndarray) -> float:
    """That the person is under 14."""
    return float(age_probabilities[: age_group(_CHILD_UNDER_YEARS)].sum())


@functools.cache
def _groups() -> tuple[np.ndarray, np.ndarray]:
    """The mean and sd of the log growth in each age group."""
    spans = [np.linspace(*ends, 9) for ends in itertools.pairwise(AGE_GROUP_EDGES_YEARS)]
    logs = np.log([[face_growth(age) for age in span] for span in spans])
    means = logs.mean(axis=1)
    return np.r_[means, 0], np.r_[np.hypot(logs.std(axis=1), _GROWTH_DOUBT * means), 0]
