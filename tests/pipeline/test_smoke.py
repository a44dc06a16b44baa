"""The whole pipeline, for real, in a copy of the project. Each test leaves it as it found it."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ["flows", "scripts", "src", "stages"]
FILES = [
    ".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore", "dvc.yaml", "params.yaml",
    "profile.yaml", *(f"data/{folder}/README.md" for folder in ("dolly", "real", "scans")),
]  # fmt: skip


class Project:
    def __init__(self, root):
        self.root = root
        outside = ("MLFLOW_TRACKING", "PREFECT_API", "PREFECT_PROFILE", "GIT_DIR", "GIT_INDEX")
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(outside)
        }
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env["PREFECT_HOME"] = str(root.parent / "prefect")

    def run(self, *command, status=0):
        done = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout[-6000:] + done.stderr[-6000:]
        return done.stdout + done.stderr * bool(status)

    def repro(self):
        return re.findall(r"Running stage '([\w-]+)", self.run("dvc", "repro"))

    def read(self, path):
        return json.loads((self.root / path).read_text())

    @contextmanager
    def changed(self, path, text):
        file, lock = self.root / path, (self.root / "dvc.lock").read_text()
        before = file.read_text() if file.exists() else None
        file.write_text(text)
        try:
            yield
        finally:
            file.unlink() if before is None else file.write_text(before)
            (self.root / "dvc.lock").write_text(lock)
            self.run("dvc", "checkout", "--force")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("smoke") / "project")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, project.root / folder)
    for file in FILES:
        (project.root / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, project.root / file)
    project.run("git", "init")
    project.run("scripts/pipeline", "profile", "smoke")
    project.run("scripts/python", "flows/pipeline.py")
    return project


def test_every_method_is_measured_and_the_stand_in_is_called_one(project):
    crop = project.read("reports/smoke/evaluate.json")
    assert set(crop) == {"rendered", "stand-in", "unseen-look"}
    assert crop["rendered"]["found"] > 50
    assert all(crop["rendered"][name]["p99"] > 0 for name in ("mae", "mre", "distortion"))
    # Farkas's fissure is about an eighth longer than these heads', and nothing else is uncertain.
    exact = project.read("reports/smoke/baseline.json")["perspectivex"]["rendered"]["exact"]
    assert 0 < exact["mre"]["mean"] < 35
    card = project.read("models/smoke/crop/card.json")
    assert card["data"]["fine_tuning"]["source"] == "stand-in"
    assert card["measured"]["rendered"] == crop["rendered"]
    assert re.search(r"paper +stand-in", project.run("scripts/pipeline", "results"))
    assert "only prove the wiring" in (project.root / "reports/smoke/report/index.html").read_text()


def test_mlflow_holds_a_finished_run_for_each_stage(project):
    query = "select name, status, value from runs join tags using (run_uuid) where key = 'data'"
    with closing(sqlite3.connect(project.root / "mlruns/mlflow.db")) as database:
        runs = {name: rest for name, *rest in database.execute(query)}
    assert runs["pretrain"] == runs["trial 1"] == ["FINISHED", "rendered"]
    for name in ["finetune", "finetune_paper-85", "evaluate", "ablation", "explain", "register"]:
        assert runs[name] == ["FINISHED", "stand-in"]


def test_the_registered_model_and_the_paper_bundle_estimate(project):
    photos = sorted(project.root.glob("data/smoke/renders/standin/*.jpg"))[:4]

    def estimate(model):
        command = ["estimate", *photos, "--format", "json", "--model", model]
        lines = project.run("scripts/python", "-m", "facialscd", *command).splitlines()
        records = [json.loads(line) for line in lines]
        return records[0]["model"]["sha256"], {
            face["method"] for r in records for face in r["faces"]
        }

    sha256 = project.read("models/smoke/registered.json")["sha256"]
    assert estimate("models:/facialscd@challenger") == (sha256, {"size"})
    assert estimate("models/smoke/paper")[1] == {"paper"}


def test_a_second_run_does_nothing_even_after_switching_profiles(project):
    project.run("scripts/pipeline", "profile", "quick")
    try:
        assert "render@quick" in project.run("dvc", "stage", "list", "--name-only")
    finally:
        project.run("scripts/pipeline", "profile", "smoke")
    assert project.repro() == []


def test_one_parameter_reruns_only_the_stages_that_read_it(project):
    params = (project.root / "params.yaml").read_text()
    with project.changed("params.yaml", params.replace("fissure_mm: 31.3", "fissure_mm: 28")):
        assert project.repro() == ["baseline", "evaluate_report"]


def test_a_bad_label_fails_the_flow_and_is_named(project):
    with project.changed("data/real/labels.csv", "path,subject,distance_cm\ngone.jpg,a,100\n"):
        said = project.run("scripts/python", "flows/pipeline.py", "split", status=1)
    assert "line 2 (gone.jpg)" in said
    assert "Running stage 'split" not in said
