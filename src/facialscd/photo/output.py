"""Writing results: whole or not at all, and never over an input."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from facialscd.errors import OutputError


@contextmanager
def atomic_output(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    scratch = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        if path.exists():
            if not path.is_file():
                raise OutputError(f"{path} is not a plain file; give another output name.")
            if any(source.exists() and path.samefile(source) for source in inputs):
                raise OutputError(f"{path} is an input and is never overwritten; use another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
