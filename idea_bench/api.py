"""The two verbs, from Python."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from idea_bench.apply import apply
from idea_bench.compose import compose, quoted
from idea_bench.data.tables import read_rows
from idea_bench.job import Job
from idea_bench.pipeline import Result, execute

File = str | PathLike[str]


def run(
    *overrides: str | Sequence[str],
    model: torch.nn.Module | None = None,
    graphs: Sequence[Any] | None = None,
    **settings: Any,
) -> Result:
    """Do what `idea-bench run` does, and return its metrics, scores, predictions and folder.

    Settings are given as on the command line, as keywords, or both:
    `run("stage2.lr=0.01", dataset="benzene", stage1={"lambda_s": 0.1})`.
    `model` is your own trained PyG model, and `graphs` a list of PyG `Data`, each with a class `y`.
    """
    words = [word for item in overrides for word in ([item] if isinstance(item, str) else item)]
    own = ["target=custom"] * (model is not None) + ["dataset=_graphs"] * (graphs is not None)
    return execute(Job.of(compose([*words, *_overrides(settings), *own]), model, graphs))


def explain(
    runs: File | Sequence[File],
    file: File,
    out: File,
    *,
    model: torch.nn.Module | None = None,
    smiles_column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> dict[str, Any]:
    """Do what `idea-bench explain` does, and return the content of explain.json.

    `model` is needed only for a run that was given a model object.
    """
    folders = [Path(run).expanduser() for run in ([runs] if isinstance(runs, str | PathLike) else runs)]
    path = Path(file).expanduser()
    rows = read_rows(path, smiles_column, id_column, sheet=sheet)
    return apply(folders, rows, path.name, Path(out).expanduser(), device, overwrite, model)


def _overrides(settings: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _overrides(value, f"{prefix}{key}.")
        else:
            yield f"{'+' * prefix.startswith('target.arguments.')}{prefix}{key}={_written(value)}"


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_written, value))}]"
    return "null" if value is None else str(value) if isinstance(value, int | float) else quoted(str(value))
