"""Download and check the head model and the pretrained weights."""

from facialscd.datasets.assets import fetch
from facialscd.pipeline.console import prepare_console
from facialscd.pipeline.profile import ASSETS
from facialscd.pipeline.settings import load_assets

if __name__ == "__main__":
    prepare_console()
    for name, asset in load_assets().items():
        fetch(asset, ASSETS / name)
