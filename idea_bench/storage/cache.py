"""Processed graphs, targets and tokenizers, each stored under a hash of all that determines it."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from idea_bench.errors import UserError
from idea_bench.storage.files import Stored, read_tensors, write_tensors

# Raise an entry when a change to the code changes what is built from the same settings.
REVISIONS = {"graphs": 1, "target": 1, "tokenizer": 1, "settings": 1}


def cache_folder() -> Path:
    return Path(os.environ.get("IDEA_BENCH_CACHE") or user_cache_path("idea-bench")).expanduser()


def cached(kind: str, key: dict[str, Any], build: Callable[[], Stored]) -> Stored:
    """Read the entry, or build it if it is missing or damaged. Of parallel jobs, one builds and the rest wait."""
    full_key = [REVISIONS[kind], version("torch"), version("rdkit"), key]
    digest = hashlib.sha256(json.dumps(full_key, sort_keys=True).encode()).hexdigest()[:32]
    path = cache_folder() / kind / f"{digest}.safetensors"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        with suppress(UserError):
            return read_tensors(path)
        partial = path.with_suffix(".partial")
        try:
            write_tensors(partial, *build())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        # Reading back gives a cold run exactly what a warm one gets.
        return read_tensors(path)
