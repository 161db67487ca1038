"""The part of a run folder that lets it be used again: its settings and its weights."""

import json
from pathlib import Path
from typing import Any

import yaml
from torch import Tensor

from idea_bench.errors import UserError
from idea_bench.storage.files import FORMAT_VERSION, check_version, read_tensors, write_tensors
from idea_bench.storage.folders import RUN_MARK

TOKENIZER = "objective.tokenizer."


def write_settings(folder: Path, settings: dict[str, Any]) -> None:
    text = yaml.safe_dump({"format_version": FORMAT_VERSION, **settings}, sort_keys=False, allow_unicode=True)
    (folder / "config.yaml").write_text(text, encoding="utf-8")


def read_settings(folder: Path) -> dict[str, Any]:
    read_metrics(folder)
    return _read(folder / "config.yaml")


def read_metrics(folder: Path) -> dict[str, Any]:
    if not (folder / RUN_MARK).is_file():
        raise UserError(f"{folder} is not a finished run: it has no {RUN_MARK}.")
    return _read(folder / RUN_MARK)


def read_prototypes(folder: Path) -> list[dict[str, Any]]:
    path = folder / "prototypes.json"
    return _read(path)["prototypes"] if path.exists() else []


def write_explainer(folder: Path, weights: dict[str, Tensor], notes: dict[str, Any]) -> None:
    """The tokenizer gets a file of its own, so that it can be used without the explainer."""
    if tokenizer := {name.removeprefix(TOKENIZER): w for name, w in weights.items() if name.startswith(TOKENIZER)}:
        write_tensors(folder / "tokenizer.safetensors", tokenizer, {})
    rest = {name: w for name, w in weights.items() if not name.startswith(TOKENIZER)}
    write_tensors(folder / "explainer.safetensors", rest, notes | {"has_tokenizer": bool(tokenizer)})


def read_explainer(folder: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    weights, notes = read_tensors(folder / "explainer.safetensors")
    if notes["has_tokenizer"]:
        weights |= {TOKENIZER + name: w for name, w in read_tensors(folder / "tokenizer.safetensors")[0].items()}
    return weights, notes


def _read(path: Path) -> dict[str, Any]:
    try:
        content = dict((json.loads if path.suffix == ".json" else yaml.safe_load)(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
        raise UserError(f"{path} is missing or damaged.") from error
    check_version(content.pop("format_version", None), path)
    return content
