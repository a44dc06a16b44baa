"""The work pools, and the flows that Prefect's UI offers on them."""

from __future__ import annotations

import contextlib
from typing import Any

from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import EntrypointType
from prefect.exceptions import ObjectAlreadyExists
from prefect.workers.process import ProcessWorker

from flows.estimation import estimate_folder
from flows.graph import COORDINATOR, CPU, GPU
from flows.nodes import on_node
from flows.pipeline import pipeline, tuning

NIGHTLY = "0 2 * * *"
_IN_THE_WORKERS_CHECKOUT = {"working_dir": ".", "command": "scripts/python -m prefect.engine"}


def is_deployed() -> bool:
    with get_client(sync_client=True) as client:
        return any(one.work_pool_name == COORDINATOR for one in client.read_deployments())


def deploy(cron: str = NIGHTLY, **parameters: Any) -> None:
    """Create or update everything. `parameters` become the defaults of the pipeline's runs."""
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client:
        for name in (COORDINATOR, CPU, GPU):
            pool = WorkPoolCreate(name=name, type="process", base_job_template=template)
            with contextlib.suppress(ObjectAlreadyExists):
                client.create_work_pool(pool)
    # A run that falls due while the last is still going is dropped, so that none pile up.
    alone = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)
    shared = {name: one for name, one in parameters.items() if name in tuning.parameters.properties}
    for flow, name, pool, options in [
        (pipeline, "pipeline", COORDINATOR, {"cron": cron, "concurrency_limit": alone}),
        (tuning, "tuning", COORDINATOR, {}),
        (estimate_folder, "folder", COORDINATOR, {}),
        (on_node, CPU, CPU, {}),
        (on_node, GPU, GPU, {}),
    ]:
        flow.to_deployment(
            name,
            work_pool_name=pool,
            parameters={pipeline: parameters, tuning: shared}.get(flow, {}),
            job_variables=_IN_THE_WORKERS_CHECKOUT,
            entrypoint_type=EntrypointType.MODULE_PATH,
            **options,
        ).apply()
