"""A stage whose deps miss code that it runs would silently keep stale outputs."""

import ast
import functools
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from facialscd.pipeline.config import SHARED_KEYS, Settings

ROOT = Path(__file__).parents[3]
PACKAGE = ROOT / "src/facialscd"
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
IGNORED = [ROOT / line[1:] for line in (ROOT / ".dvcignore").read_text().split() if line[0] == "/"]
NO_EFFECT_ON_OUTPUTS = [
    PACKAGE / name
    for name in [
        "__init__.py", "entry.py", "errors.py",  # Names, labels and messages.
        "photo/input.py", "photo/output.py",  # The file hasher and the atomic write.
        "inference/clips.py", "inference/following.py", "inference/tracking.py", "photo/clip.py",
        "photo/containers.py", "photo/video.py",  # Label tables list no video.
        "pipeline/config.py", "pipeline/profile.py",  # Each section is checked below.
        "pipeline/stage.py",
        "pipeline/data/assets.py",  # What it fetches is pinned by a hash in params.yaml.
        "pipeline/mlops/tracking.py", "pipeline/runtime",
    ]
]  # fmt: skip


def file_of(module):
    path = ROOT / "src" / module.replace(".", "/")
    return next(filter(Path.exists, [path.with_suffix(".py"), path / "__init__.py"]), None)


def within(file, paths):
    return any(map(file.is_relative_to, paths))


@functools.cache
def imports_of(file):
    found = set()
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            found |= {
                file_of(f"{node.module}.{a.name}") or file_of(node.module) for a in node.names
            }
        elif isinstance(node, ast.Import):
            found |= {file_of(alias.name) for alias in node.names}
    return {one for one in found if one and not within(one, NO_EFFECT_ON_OUTPUTS)}


def all_that_runs(files):
    """The files, and whatever they import, however indirectly."""
    while more := set().union(*map(imports_of, files)) - files:
        files = files | more
    return files


def test_every_script_is_a_stage():
    assert {path.stem for path in (ROOT / "stages").glob("*.py")} == set(STAGES)


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_all_the_code_that_it_runs(name):
    deps = [ROOT / dep for dep in STAGES[name]["deps"]]
    sections = [
        one
        for one in Settings.model_fields
        if f"${{profile}}.{one}" in STAGES[name].get("params", [])
    ]
    defaults = {file_of(Settings.model_fields[one].annotation.__module__) for one in sections}
    code = all_that_runs({ROOT / f"stages/{name}.py"}) | defaults
    missed = [file for file in code if not within(file, deps) or within(file, IGNORED)]
    assert sorted(file.relative_to(ROOT).as_posix() for file in missed) == []
    assert [dep for dep in deps if dep.is_relative_to(PACKAGE) and not dep.exists()] == []


def test_no_parameter_is_behind_an_anchor():
    events = YAML(typ="safe").parse((ROOT / "params.yaml").read_text())
    assert [event.anchor for event in events if getattr(event, "anchor", None)] == []


def test_every_parameter_is_declared_by_a_stage():
    keys = {key for stage in STAGES.values() for key in stage.get("params", [])}
    wanted = {f"${{profile}}.{section}" for section in Settings.model_fields} | set(SHARED_KEYS)
    assert wanted - keys == {"own_data"}  # It chooses the dependencies themselves.
