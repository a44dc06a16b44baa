"""A model bundle: a folder of ONNX files and one JSON card that vouches for them."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import json
import math
import os
import shutil
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from facialscd.errors import BundleError
from facialscd.inference.uncertainty import Calibration
from facialscd.photo.input import file_sha256

FORMAT_VERSION = 2
"""2 added calibration values and the outputs for age and sex. Bundles of 1 load as they are."""
CARD = "card.json"
SHIPPED = Path(__file__).parent / "shipped"
_DETECTOR = [f"detector_{part}.onnx" for part in ("propose", "refine", "confirm", "blaze")]
REQUIRED_FILES = (*_DETECTOR, "crop.onnx")
KINDS = ("crop", "paper")
"""A `paper` bundle adds the whole-frame networks, and still finds faces as a `crop` one does."""


@dataclass(frozen=True)
class Card:
    """Everything that is known about a bundle."""

    kind: str = "crop"
    input_px: int = 0
    """Side of the main network's square input."""
    calibration: Calibration = field(default_factory=Calibration)
    files: dict[str, str] = field(default_factory=dict)
    """SHA-256 by file name."""
    data: dict[str, Any] = field(default_factory=dict)
    """What trained each part."""
    commit: str | None = None
    measured: dict[str, Any] = field(default_factory=dict)
    """Errors measured with this bundle, by test set."""
    licences: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """Whatever else this kind of bundle needs in order to run."""
    format_version: int = FORMAT_VERSION


class Bundle:
    """A checked bundle. Networks start on first use, and threads may share them."""

    def __init__(self, folder: Path, card: Card, sha256: str) -> None:
        self.folder = folder
        self.card = card
        self.sha256 = sha256
        """Of the card, which holds every other file's checksum."""
        self._sessions: dict[str, Any] = {}
        self._starting = {name: threading.Lock() for name in card.files}
        self._started_early = threading.Lock()

    @classmethod
    def load(cls, folder: str | os.PathLike[str] | None = None) -> Bundle:
        """Read and check the bundle in `folder`, or the one that ships with the package."""
        return _shipped() if folder is None else _read(Path(folder))

    def copy_to(self, folder: Path) -> Path:
        """Put writable copies of its files in `folder`, and return that."""
        shutil.copytree(self.folder, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        return folder

    def has(self, name: str) -> bool:
        """Whether the card lists a file of this name."""
        return name in self.card.files

    def run(self, name: str, batch: np.ndarray) -> dict[str, np.ndarray]:
        """The outputs, by name, of the network in the file `name`, computed on one core."""
        session = self._session(name)
        outputs = session.run(None, {session.get_inputs()[0].name: batch})
        return {node.name: out for node, out in zip(session.get_outputs(), outputs, strict=True)}

    def start(self, names: Iterable[str]) -> None:
        """Start those of these networks that it has, ahead of their use."""
        with contextlib.suppress(BundleError):  # `run` reports it.
            for name in filter(self.has, names):
                self._session(name)

    def start_early(self, names: Iterable[str]) -> None:
        """The same on another thread, once, while the caller decodes its picture."""
        if self._started_early.acquire(blocking=False):
            threading.Thread(target=self.start, args=[names]).start()

    def _session(self, name: str) -> Any:
        with self._starting[name]:
            if name not in self._sessions:
                try:
                    self._sessions[name] = start_network(self.folder / name)
                except Exception as error:  # onnxruntime's errors share no narrower base class
                    raise BundleError(f"{self.folder}: {name} does not load: {error}") from error
            return self._sessions[name]


def start_network(path: Path) -> Any:
    """An onnxruntime session that uses one core and reports to nobody."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it keeps one plan for every input shape ever seen
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def write_card(folder: Path, card: Card, add_files: Iterable[str] = ()) -> Bundle:
    """Write the card of the bundle in `folder`, listing `add_files` too, and load the result."""
    files = card.files | {name: file_sha256(folder / name) for name in add_files}
    fields = dataclasses.asdict(card) | {
        "files": dict(sorted(files.items())),
        "format_version": FORMAT_VERSION,
    }
    (folder / CARD).write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")
    return Bundle.load(folder)


def update_card(folder: Path, add_files: Iterable[str] = (), **changes: Any) -> Bundle:
    """Replace fields of an existing bundle's card, and list new or rewritten files in it."""
    card = _parse_card(folder, (folder / CARD).read_bytes())
    return write_card(folder, dataclasses.replace(card, **changes), add_files)


@functools.cache
def _shipped() -> Bundle:
    return _read(SHIPPED)


def _read(folder: Path) -> Bundle:
    try:
        text = (folder / CARD).read_bytes()
    except OSError as error:
        raise BundleError(f"{folder} is not a model bundle: {CARD}: {error.strerror}") from error
    card = _parse_card(folder, text)
    for name in dict.fromkeys([*REQUIRED_FILES, *card.files]):
        if Path(name).name != name or name not in card.files or not (folder / name).is_file():
            raise BundleError(f"the model bundle {folder} is damaged: {name} is missing")
        if file_sha256(folder / name) != card.files[name]:
            raise BundleError(f"the model bundle {folder} is damaged: {name} fails its checksum")
    return Bundle(folder, card, hashlib.sha256(text).hexdigest())


def _parse_card(folder: Path, text: bytes) -> Card:
    try:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise BundleError(
                f"the model bundle {folder} has format {fields['format_version']}, newer than "
                f"the {FORMAT_VERSION} that this program reads: upgrade facialscd"
            )
        card = Card(**fields | {"calibration": Calibration(**fields["calibration"])})
        if card.kind not in KINDS:
            raise ValueError(f"its kind is {card.kind!r}, not one of {', '.join(KINDS)}")
        if not isinstance(card.files, dict) or not isinstance(card.input_px, int):
            raise TypeError("its files or its input size have the wrong type")
        if not all(map(math.isfinite, dataclasses.astuple(card.calibration))):
            raise ValueError("its calibration is not finite")
    except (KeyError, TypeError, ValueError) as error:
        raise BundleError(f"the model bundle {folder} is damaged: {CARD}: {error}") from error
    return card
