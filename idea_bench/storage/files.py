"""Stored tensors: safetensors files that carry a format version and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from idea_bench.data.graphs import fingerprint
from idea_bench.errors import UserError

FORMAT_VERSION = 1

Stored = tuple[dict[str, Tensor], dict[str, Any]]


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    tensors = {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}
    header = {"format_version": str(FORMAT_VERSION), "notes": json.dumps(notes)}
    path.write_bytes(save(tensors, header | {"checksum": _checksum(tensors, header["notes"])}))


def read_tensors(path: Path) -> Stored:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise UserError(f"{path} is missing or damaged: {error}") from error
    check_version(header.get("format_version"), path)
    if header.get("checksum") != _checksum(tensors, header.get("notes", "")):
        raise UserError(f"{path} is damaged: its checksum does not match.")
    return tensors, json.loads(header["notes"])


def check_version(version: object, path: Path) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise UserError(f"{path} has format version {version}; this idea-bench reads {FORMAT_VERSION}. Upgrade it.")


def _checksum(tensors: dict[str, Tensor], notes: str) -> str:
    return hashlib.sha256((fingerprint(tensors) + notes).encode()).hexdigest()
