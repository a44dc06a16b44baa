from pathlib import Path

import pytest

import facialscd.pipeline  # noqa: F401  # Switches telemetry off before any test imports a library.

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def assets(tmp_path_factory):
    """The folder that the `assets` stage makes. It is downloaded once for each user."""
    from facialscd.datasets.assets import fetch
    from facialscd.pipeline.settings import load_assets

    folder = tmp_path_factory.mktemp("assets")
    for name, asset in load_assets(ROOT / "params.yaml").items():
        fetch(asset, folder / name)
    return folder


@pytest.fixture(scope="session")
def population(assets):
    from facialscd.synthesis.people import Population

    return Population(assets / "anny.whl")


@pytest.fixture(scope="session")
def renderer():
    from facialscd.synthesis.renderer import Renderer

    return Renderer()
