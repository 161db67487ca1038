"""One run: data → target → tokenizer → explainer → scores → metrics → run folder."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from idea_bench.assessment import assess, mispredicted
from idea_bench.compose import dated_folder
from idea_bench.console import say
from idea_bench.data.dataset import Dataset
from idea_bench.data.molecules import smiles_of
from idea_bench.explanations import Explanations
from idea_bench.job import Job
from idea_bench.reporting import cards, gallery, tables
from idea_bench.reporting.page import write_report
from idea_bench.reporting.tracking import log_to_wandb
from idea_bench.stages import load_data, set_task, stage_one, threads, train_target
from idea_bench.storage import runs
from idea_bench.storage.files import FORMAT_VERSION, write_tensors
from idea_bench.storage.folders import RUN_MARK, publishing, without_nan, write_json
from idea_bench.training import recording_losses
from idea_bench.uncertainty.detection import roc_curves

LIBRARIES = ("idea-bench", "torch", "torch-geometric", "rdkit", "pot", "hydra-core", "numpy")


@dataclass(frozen=True)
class Result:
    metrics: dict[str, Any]  # as in metrics.json
    scores: pd.DataFrame  # as in edges.csv
    predictions: pd.DataFrame  # as in predictions.csv
    folder: Path


class Clock(dict[str, float]):
    """Seconds by stage."""

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        self[stage] = round(time.perf_counter() - start, 3)


def execute(job: Job, group: str | None = None) -> Result:
    """`group` names the sweep that the job belongs to, for the tracker."""
    out = Path(job.config.out or dated_folder()).expanduser()
    with publishing(out, RUN_MARK, job.config.overwrite) as folder, threads(job.config.threads):
        with recording_losses() as curves:
            data, found, metrics = measure(job)
        scores, predictions, drawn = write_run(folder, job, data, found, metrics)
    if job.config.tracker == "wandb":
        log_to_wandb(job.settings, metrics, curves, drawn, group, out)
    return Result(metrics, scores, predictions, out)


def measure(job: Job) -> tuple[Dataset, Explanations, dict[str, Any]]:
    """Train, explain and evaluate, without writing a folder."""
    clock = Clock()
    with clock("data"):
        data = load_data(job)
        train_graphs, held_out = data.part("train").graphs, data.part(job.config.evaluation.part)
    for notice in data.notes.notices:
        say(notice)
    with clock("target"):
        train_target(job, data)
    set_task(job, data)
    with clock("stage1"):
        diagnostics = stage_one(job.explainer, job.target, train_graphs)
    with clock("stage2"):
        job.explainer.fit(job.target, train_graphs)
    with clock("explain"):
        found = Explanations.of(job.target, job.explainer, held_out.graphs, job.config.uncertainty)
    with clock("evaluate"):
        figures = assess(job, train_graphs, held_out, found)
    return data, found, without_nan(describe(job, data) | figures | diagnostics | {"seconds": dict(clock)})


def describe(job: Job, data: Dataset) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "dataset": data.notes.title,
        "target": job.config.target["name"],
        "method": job.method,
        "masking": job.explainer.masking,
        "seed": job.config.seed,
        "part": job.config.evaluation.part,
        "data_graphs": len(data.graphs),
        "data_mean_nodes": len(data.graphs.x) / len(data.graphs),
        "data_mean_directed_edges": len(data.graphs.senders) / len(data.graphs),
        "data_features": data.graphs.x.shape[1],
        "n_rejected": len(data.notes.rejected),
        "device": str(job.device),
        "versions": {library: version(library) for library in LIBRARIES},
    }


def write_run(
    folder: Path, job: Job, data: Dataset, found: Explanations, metrics: dict[str, Any]
) -> tuple[pd.DataFrame, pd.DataFrame, list[cards.Card]]:
    """Write every file of a run folder, and return the edges, the predictions and the graphs chosen for drawing."""
    held_out = data.part(job.config.evaluation.part)
    notes, rows = held_out.notes, held_out.rows
    edges = found.edge_table(rows, job.config.evaluation.size, held_out.truth)
    predictions = found.prediction_table(rows, notes.ids, list(map(smiles_of, notes.structures)), notes.classes)
    predictions.insert(3, "label", [notes.classes[label] for label in held_out.y.tolist()])
    tables.write_csv(folder / "edges.csv", edges)
    tables.write_csv(folder / "predictions.csv", predictions)
    if (nodes := found.node_table(rows, held_out.node_truth)) is not None:
        tables.write_csv(folder / "nodes.csv", nodes)
    if found.edges is not None:
        tables.write_csv(
            folder / "roc_curves.csv", roc_curves(found.graph_uncertainty(), mispredicted(held_out, found))
        )
    tables.write_rejected(folder, notes.rejected)
    tables.write_table(folder, "results", tables.results_table(metrics), tables.remarks(metrics))

    runs.write_settings(folder, job.portable_settings())
    write_tensors(folder / "target.safetensors", job.target.state_dict(), job.target.notes())
    task = {"classes": notes.classes, "explained_class": notes.explained_class}
    runs.write_explainer(folder, job.explainer.state_dict(), task)

    prototypes = gallery.prototypes(job.tokenized.tokenizer, job.target, data.part("train")) if job.tokenized else []
    if prototypes:
        write_json(folder / "prototypes.json", {"format_version": FORMAT_VERSION, "prototypes": prototypes})
    drawn = cards.choose([], predictions, edges, held_out.graphs, notes.structures, notes.node_names)
    if job.config.report:
        write_report(folder, notes.title, metrics, drawn, len(predictions), prototypes, notes.notices)
    write_json(folder / RUN_MARK, metrics)
    return edges, predictions, drawn
