"""`idea-bench explain`: finished runs applied to new molecules, a chunk at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import torch
from rdkit import Chem

from idea_bench.config import Config
from idea_bench.console import progress, say
from idea_bench.data.dataset import Featuriser, rejection_notice
from idea_bench.data.graphs import Graphs
from idea_bench.data.molecules import Features, Rejection, featurise, parse_rows, smiles_of
from idea_bench.data.tables import Row
from idea_bench.errors import UserError
from idea_bench.explainers.base import Explainer, Task
from idea_bench.explanations import Explanations
from idea_bench.job import choose_device, make_explainer, make_target
from idea_bench.reporting import cards, tables
from idea_bench.reporting.page import write_report
from idea_bench.stages import threads
from idea_bench.storage import runs
from idea_bench.storage.files import FORMAT_VERSION, read_tensors
from idea_bench.storage.folders import EXPLAIN_MARK, RUN_MARK, SWEEP_MARK, publishing, write_json
from idea_bench.targets.base import Target
from idea_bench.validation import refusing

CHUNK = 2048


@dataclass(frozen=True)
class Finished:
    """A run, loaded from its folder alone."""

    folder: Path
    config: Config
    target: Target
    explainer: Explainer
    classes: list[str]

    @classmethod
    def load(cls, folder: Path, device: torch.device, model: torch.nn.Module | None = None) -> "Finished":
        with refusing():
            config = Config(**runs.read_settings(folder))
        if config.target.get("model", "") is None and model is None:
            raise UserError(f"{folder} was run on a model object. Pass it again: idea_bench.explain(…, model=model).")
        target, explainer = make_target(config, model), make_explainer(config)
        weights, task = runs.read_explainer(folder)
        try:
            with torch.random.fork_rng(devices=[]):
                target.restore(*read_tensors(folder / "target.safetensors"))
                explainer.build(target)
                explainer.load_state_dict(weights)
        except RuntimeError as error:
            raise UserError(
                f"The weights in {folder} do not fit its config.yaml, or your model has changed."
            ) from error
        explainer.task = Task(config.seed, task["explained_class"], config.stage1.label_noise)
        return cls(folder, config, target.to(device), explainer.to(device).eval(), task["classes"])

    @property
    def features(self) -> Features | Featuriser:
        features = self.target.featuriser or self.config.dataset.get("features")
        if features is None:
            raise UserError(
                f"{self.folder} was not trained on molecules read from SMILES, so it cannot featurise new ones. "
                "With your own graphs, name their featuriser in target.featuriser."
            )
        return features

    def explain(self, graphs: Graphs, classes: torch.Tensor | None = None) -> Explanations:
        return Explanations.of(self.target, self.explainer, graphs, self.config.uncertainty, classes)


def apply(
    folders: Sequence[Path],
    rows: Iterator[Row],
    title: str,
    out: Path,
    device: str = "auto",
    overwrite: bool = False,
    model: torch.nn.Module | None = None,
) -> dict[str, Any]:
    """Write predictions.csv, edges.csv and report.html for `rows`. A sweep's folder stands for its runs."""
    if (out / RUN_MARK).exists() or (out / SWEEP_MARK).exists():
        raise UserError(f"{out} holds a run. Give --out a folder of its own.")
    where = choose_device(device)
    finished = [Finished.load(run, where, model) for folder in folders for run in _runs_in(folder)]
    first = finished[0]
    if (
        len({(run.features, *run.classes, run.explainer.task.explained_class, run.explainer.name) for run in finished})
        > 1
    ):
        raise UserError(
            "The runs must share their features, classes and explainer, or their scores cannot be averaged."
        )
    rejected: list[Rejection] = []
    drawn: list[cards.Card] = []
    count = 0
    with publishing(out, EXPLAIN_MARK, overwrite, "--overwrite") as folder, threads(first.config.threads):
        for chunk, graphs in progress(_chunks(parse_rows(rows, rejected), first.features), "explaining"):
            predictions, edges, nodes = _tables(finished, chunk, graphs.to(where))
            for name, table in {"predictions": predictions, "edges": edges, "nodes": nodes}.items():
                if table is not None:
                    tables.write_csv(folder / f"{name}.csv", table)
            drawn = cards.choose(drawn, predictions, edges, graphs, [row.structure for row in chunk])
            count += len(chunk)
        if not count:
            raise UserError(
                f"{title} has no usable row." + (f" Row {rejected[0][0]}: {rejected[0][2]}." if rejected else "")
            )
        notices = rejection_notice(rejected)
        for notice in notices:
            say(notice)
        tables.write_rejected(folder, rejected)
        notices += [f"Scores are means over {len(finished)} runs; the results and gallery are the first's."] * (
            len(finished) > 1
        )
        write_report(
            folder, title, runs.read_metrics(first.folder), drawn, count, runs.read_prototypes(first.folder), notices
        )
        summary = {
            "format_version": FORMAT_VERSION,
            "runs": [str(run.folder) for run in finished],
            "n_molecules": count,
            "n_rejected": len(rejected),
        }
        write_json(folder / EXPLAIN_MARK, summary)
    return summary


def _runs_in(folder: Path) -> list[Path]:
    inside = sorted(mark.parent for mark in folder.glob(f"*/{RUN_MARK}")) if (folder / SWEEP_MARK).exists() else []
    return inside or [folder]


def _chunks(
    molecules: Iterator[tuple[Row, Chem.Mol]], features: Features | Featuriser
) -> Iterator[tuple[list[Row], Graphs]]:
    for first in molecules:
        rows: list[Row] = []
        # Each molecule is dropped as soon as it is featurised, while it is still in the processor's cache.
        chunk = (rows.append(pair[0]) or pair for pair in chain([first], islice(molecules, CHUNK - 1)))  # type: ignore[func-returns-value]
        yield rows, featurise(chunk, features)


def _tables(
    finished: list[Finished], rows: list[Row], graphs: Graphs
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None]:
    """With several runs: mean scores and probabilities, each bond's spread, and how often it was selected."""
    numbers, first = torch.tensor([row.number for row in rows], device=graphs.device), finished[0]
    size = first.config.evaluation.size
    if len(finished) == 1:
        found = first.explain(graphs)
        edges = found.edge_table(numbers, size)
    else:
        samples, classes = torch.stack([run.target.probabilities(graphs) for run in finished]), None
        if first.explainer.task.explained_class is None:
            classes = samples.mean(0).argmax(1)  # so that every run explains the same class
        each = [run.explain(graphs, classes) for run in finished]
        scores = torch.stack([one.scores for one in each])
        selected = torch.stack([graphs.top_edges(row, size) for row in scores])
        found = replace(each[0], samples=samples, scores=scores.mean(0), edges=None, nodes=None)
        edges = found.edge_table(numbers, size).assign(
            spread=scores.std(0).cpu().numpy(), selected=selected.float().mean(0).cpu().numpy()
        )
    smiles = [smiles_of(row.structure) for row in rows]
    return (
        found.prediction_table(numbers, [row.id for row in rows], smiles, first.classes),
        edges,
        found.node_table(numbers),
    )
