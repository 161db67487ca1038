"""The protocol: which graphs are scored, and by what. NaN marks a figure that is undefined."""

import math
from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from torch import Tensor

from idea_bench import noise
from idea_bench.data.dataset import Dataset
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import segment_max
from idea_bench.metrics.classification import classification
from idea_bench.metrics.fidelity import fidelity, harmonic_mean, robust_fidelity
from idea_bench.metrics.ranking import precision_by_graph, roc_auc, roc_auc_by_graph
from idea_bench.targets.base import Target
from idea_bench.validation import settings

Share = Annotated[float, Field(gt=0, le=1)]
ROBUST_SAMPLES, ROBUST_DRAWS, NOISE_DRAWS = 50, 2000, 3


@settings
class Evaluation:
    part: Literal["test", "validation"] = "test"
    size: Share = 0.3
    sizes: tuple[Share, ...] = (0.1, 0.5, 0.7)
    robust_samples: NonNegativeInt | None = None
    sanity_check: bool = False
    noisy_nodes: tuple[Share, ...] = ()
    noise: NonNegativeFloat = 1.0


def scored_graphs(data: Dataset, truth: Tensor | None) -> Tensor:
    """[B] bool: the graphs that have both true and false edges."""
    if truth is None:
        return torch.zeros_like(data.y, dtype=torch.bool)
    return (data.graphs.sum_edges((truth == 1).long()) > 0) & (data.graphs.sum_edges((truth == 0).long()) > 0)


def agreement(data: Dataset, scores: Tensor) -> dict[str, float]:
    """ROC-AUC and precision against the true explanations."""
    figures = dict.fromkeys(("roc_auc", "roc_auc_pooled", "roc_auc_first_match", "precision"), math.nan)
    owner, size, scored = data.graphs.edge_graph, len(data.graphs), scored_graphs(data, data.truth)
    if data.truth is not None and scored.any():
        figures["roc_auc"] = roc_auc_by_graph(scores, data.truth == 1, owner, size)[scored].mean().item()
        figures["roc_auc_pooled"] = roc_auc(scores[scored[owner]], data.truth[scored[owner]] == 1)
        figures["precision"] = precision_by_graph(scores, data.truth == 1, owner, size)[scored].mean().item()
    if data.first_match is not None:
        figures["roc_auc_first_match"] = roc_auc_by_graph(scores, data.first_match == 1, owner, size).nanmean().item()
    return figures


class Faithfulness:
    """Fidelity over the scored graphs or, without any, over those predicted as the class explained."""

    def __init__(self, target: Target, data: Dataset) -> None:
        predicted, members = target.logits(data.graphs).argmax(1), scored_graphs(data, data.truth)
        if not members.any():
            wanted = data.notes.explained_class
            members = (data.graphs.n_edges > 0) & (True if wanted is None else predicted == wanted)
        self.target, self.predicted = target, predicted[members]
        self.graphs, _, self.edges = data.graphs.take(members.nonzero()[:, 0])

    def plain(self, scores: Tensor, size: float) -> dict[str, float]:
        figures = (math.nan,) * 3
        if len(self.graphs):
            plus, minus = fidelity(
                self.target, self.graphs, self.graphs.top_edges(scores[self.edges], size), self.predicted
            )
            figures = plus, minus, harmonic_mean(plus, minus)
        return dict(zip(("fidelity_plus", "fidelity_minus", "harmonic_mean"), figures, strict=True))

    def robust(self, scores: Tensor, settings: Evaluation, seed: int) -> dict[str, float]:
        """By default, as many samples a graph as give 2,000 in all, and 50 at most: only the mean is reported."""
        samples, plus, minus = settings.robust_samples, math.nan, math.nan
        if samples is None:
            samples = min(ROBUST_SAMPLES, math.ceil(ROBUST_DRAWS / max(1, len(self.graphs))))
        if samples and len(self.graphs):
            chosen = self.graphs.top_edges(scores[self.edges], settings.size)
            plus, minus = robust_fidelity(self.target, self.graphs, chosen, samples, seed)
        return {"robust_fidelity_plus": plus, "robust_fidelity_minus": minus, "robust_samples": samples}


def constant_share(graphs: Graphs, scores: Tensor) -> float:
    """The share of graphs of three edges or more in which every edge has the same score."""
    high, low = (segment_max(values, graphs.edge_graph, len(graphs)) for values in (scores, -scores))
    return (high + low <= 1e-7 * high.abs())[graphs.n_edges >= 3].double().mean().item()


def under_noise(target: Target, data: Dataset, share: float, spread: float) -> dict[str, float]:
    """The target's figures with Gaussian noise on a share of the nodes (EU-GNN, Table 1), over three draws.

    The noise is keyed by the node alone, so every target and every seed meets the same.
    """
    graphs, draws = data.graphs, []
    for draw in range(NOISE_DRAWS):
        hit = noise.uniform(graphs.keys, noise.derive(draw, "noisy nodes")) < share
        error = noise.normal(noise.spread(graphs.keys, graphs.x.shape[1]), noise.derive(draw, "node noise"))
        noisy = graphs.with_features(graphs.x + spread * hit[:, None] * error)
        probabilities = target.expecting_noise(share * spread**2).probabilities(noisy)
        draws.append(classification(probabilities, data.y, data.notes.explained_class))
    return {name: sum(figures[name] for figures in draws) / NOISE_DRAWS for name in draws[0]}
