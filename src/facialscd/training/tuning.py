"""A pruned, resumable TPE search over the paper's Table 1, with a child run for each trial."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import mlflow
import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from facialscd.training import tracking
from facialscd.training.paper_settings import TuneSettings

TABLE_1 = {
    "optimizer": CategoricalDistribution(["adam", "adagrad", "rmsprop"]),
    "learning_rate": FloatDistribution(1e-6, 1e-3, log=True),
    "batch_size": IntDistribution(32, 128),
    "patience": IntDistribution(2, 4),
    "early_stopping": IntDistribution(4, 8),
}
log = logging.getLogger(__name__)

Report = Callable[[int, float], None]
"""Takes an epoch and its validation loss, and raises if the trial is to be pruned."""


def search(
    train: Callable[[dict[str, Any], Report], float],
    start: Mapping[str, Any],
    settings: TuneSettings,
    folder: Path,
) -> dict[str, Any]:
    """The values with the least loss, among the rows of Table 1 that `start` has.

    `start` is the first trial. Trials already finished in `folder` are not run again.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        storage=f"sqlite:///{folder.resolve() / 'study.db'}",
        study_name="table-1",
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
        load_if_exists=True,
    )
    space = {name: TABLE_1[name] for name in TABLE_1 if name in start}
    for killed in study.get_trials(states=[TrialState.RUNNING]):
        study.tell(killed.number, state=TrialState.FAIL)
    done = len(study.get_trials(states=[TrialState.COMPLETE, TrialState.PRUNED]))
    for number in range(done, settings.trials):
        # Seeded for each trial, so that a resumed search draws what an unbroken one would.
        study.sampler = optuna.samplers.TPESampler(
            seed=settings.seed + number, n_startup_trials=min(10, max(2, settings.trials // 3))
        )
        if number == 0:
            study.enqueue_trial({name: start[name] for name in space})
        _run(study, study.ask(space), number, train)
    mlflow.log_metric("best_loss", study.best_value)
    return study.best_params


def _run(
    study: optuna.Study,
    trial: optuna.Trial,
    number: int,
    train: Callable[[dict[str, Any], Report], float],
) -> None:
    def report(epoch: int, loss: float) -> None:
        tracking.log_epoch(epoch, {"validation_loss": loss})
        trial.report(loss, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned

    with tracking.child(f"trial {number}"):
        mlflow.log_params(trial.params)
        try:
            loss = train(trial.params, report)
        except optuna.TrialPruned:
            study.tell(trial, state=TrialState.PRUNED)
            mlflow.set_tag("pruned", True)
            log.info("trial %d: pruned", number)
        else:
            study.tell(trial, loss)
            mlflow.log_metric("loss", loss)
            log.info("trial %d: loss %.4g with %s", number, loss, json.dumps(trial.params))
