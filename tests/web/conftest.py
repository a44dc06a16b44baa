import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def server():
    """The address of a real `facialscd serve` on a free loopback port."""
    command = [sys.executable, "-m", "facialscd", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[1].rstrip("/")
        finally:
            process.terminate()
