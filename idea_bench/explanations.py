"""A trained target and explainer applied to some graphs, and the tables that list the result."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from idea_bench.console import progress
from idea_bench.data.dataset import UNKNOWN
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import positions, segment_mean
from idea_bench.explainers.base import Explainer
from idea_bench.metrics.classification import entropy
from idea_bench.targets.base import Target
from idea_bench.uncertainty.decomposition import Spread, decompose
from idea_bench.uncertainty.detection import bond_signals
from idea_bench.uncertainty.draws import Uncertainty

GRAPHS_AT_ONCE = 256
PARTS = ("variance", "aleatoric", "epistemic")


@dataclass(frozen=True)
class Explanations:
    graphs: Graphs
    samples: Tensor  # [J, B, C] the probabilities under each model draw
    classes: Tensor  # [B] the class explained
    scores: Tensor  # [E]
    edges: Spread | None = None
    nodes: Spread | None = None
    logit_variance: Tensor | None = None  # [B, C]

    @classmethod
    def of(
        cls,
        target: Target,
        explainer: Explainer,
        graphs: Graphs,
        uncertainty: Uncertainty,
        classes: Tensor | None = None,
    ) -> "Explanations":
        samples = target.sample_probabilities(graphs)
        classes = explainer.classes(target, graphs) if classes is None else classes
        if uncertainty.name == "none":
            return cls(graphs, samples, classes, explain_all(explainer, target, graphs, classes))
        edges, nodes = decompose(explainer, target, graphs, classes, uncertainty)
        return cls(graphs, samples, classes, edges.score, edges, nodes, target.logit_variance(graphs))

    @property
    def probabilities(self) -> Tensor:
        return self.samples.mean(0)

    def graph_uncertainty(self) -> dict[str, Tensor]:
        """[B] each: the prediction's entropy and variance, and the mean of each part over bonds and over atoms."""
        columns = {"entropy": entropy(self.probabilities)}
        if len(self.samples) > 1:
            columns["prediction_variance"] = self.samples.var(0, correction=0).mean(1)
        if self.logit_variance is not None:
            columns["logit_variance"] = self.logit_variance.mean(1)
        for prefix, spread, owner in (
            ("", self.edges, self.graphs.edge_graph),
            ("node_", self.nodes, self.graphs.node_graph),
        ):
            for part in PARTS if spread else ():
                values = getattr(spread, part)
                known = ~values.isnan()
                mean = segment_mean(values[known], owner[known], len(self.graphs))
                columns[prefix + part] = mean.masked_fill(owner[known].bincount(minlength=len(mean)) == 0, torch.nan)
        return columns

    def edge_table(self, rows: Tensor, size: float, truth: Tensor | None = None) -> pd.DataFrame:
        """`rows` [B] are the graphs' places in their source. `doubt` is about the top `size` of a graph's edges."""
        (source, target), owner = self.graphs.local_edges.T, self.graphs.edge_graph
        table = _table({"graph": rows[owner], "source": source, "target": target}, self.scores, truth, self.edges)
        if self.edges is not None:
            table["doubt"] = bond_signals(self.edges, self.graphs.top_count(size), owner)[1]["doubt"].cpu().numpy()
        return table

    def node_table(self, rows: Tensor, truth: Tensor | None = None) -> pd.DataFrame | None:
        if self.nodes is None:
            return None
        owner = self.graphs.node_graph
        places = {"graph": rows[owner], "node": positions(self.graphs.node_ptr, owner)}
        return _table(places, self.nodes.score, truth, self.nodes).drop(columns="present")

    def prediction_table(self, rows: Tensor, ids: list[str], smiles: list[str], names: list[str]) -> pd.DataFrame:
        """`probability` is that of the class explained; `names` are the classes'."""
        probabilities, words = self.probabilities, np.array(names)
        columns = {
            "graph": rows,
            "id": ids or "",
            "smiles": smiles or "",
            "prediction": words[probabilities.argmax(1).cpu().numpy()],
            "explained_class": words[self.classes.cpu().numpy()],
            "probability": probabilities.gather(1, self.classes[:, None])[:, 0],
            **(
                {f"probability_{name}": p for name, p in zip(names, probabilities.T, strict=True)}
                if len(names) > 2
                else {}
            ),
            **(self.graph_uncertainty() if self.edges else {}),
        }
        return pd.DataFrame({k: v.cpu().numpy() if isinstance(v, Tensor) else v for k, v in columns.items()})


def explain_all(explainer: Explainer, target: Target, graphs: Graphs, classes: Tensor) -> Tensor:
    """[E] for any number of graphs."""
    wanted = classes.split(GRAPHS_AT_ONCE)
    batches = progress(zip(graphs.chunks(GRAPHS_AT_ONCE), wanted, strict=True), "explaining", len(wanted))
    return torch.cat([explainer.explain(target, *batch) for batch in batches])


def _table(places: dict[str, Tensor], scores: Tensor, truth: Tensor | None, spread: Spread | None) -> pd.DataFrame:
    table = pd.DataFrame({name: values.cpu().numpy() for name, values in (places | {"score": scores}).items()})
    marks = np.full(len(table), UNKNOWN, np.int8) if truth is None else truth.cpu().numpy()
    table["truth"] = pd.arrays.IntegerArray(marks, marks == UNKNOWN)
    for part in (*PARTS, "present") if spread else ():
        table[part] = getattr(spread, part).cpu().numpy()
    return table
