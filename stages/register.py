"""Put the complete bundle in MLflow's registry as the challenger."""

import json
import logging

from facialscd.inference.bundle import CARD, Bundle
from facialscd.pipeline.profile import Profile


def main(profile: Profile) -> None:
    import mlflow

    from facialscd.training import registry, tracking

    bundle, data = Bundle.load(profile.models / "complete"), profile.real_source
    example = min((profile.renders / "photos").glob("*.jpg"))
    with tracking.tracked(profile.name, "register", profile.settings, [bundle.folder], data):
        tracking.log_results(bundle.card.measured, [bundle.folder / CARD])
        version = registry.register(bundle, example, {"profile": profile.name, "data": data})
        mlflow.MlflowClient().set_registered_model_alias(registry.NAME, "challenger", version)
    record = {"uri": f"models:/{registry.NAME}/{version}", "sha256": bundle.sha256}
    (profile.models / "registered.json").write_text(json.dumps(record, indent=2) + "\n")
    logging.getLogger("facialscd").info("Registered as %s", record["uri"])


if __name__ == "__main__":
    main(Profile.from_command_line())
