"""The variance of an explanation, split by its source (EU-GNN, Lemma 1)."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import lru_cache

import torch
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Explainer
from idea_bench.explainers.gradcam import node_map
from idea_bench.targets.base import Ability, Target
from idea_bench.uncertainty.draws import Uncertainty, draw_copies

GRAPHS_AT_ONCE, DRAWS_AT_ONCE = 64, 8


@dataclass(frozen=True)
class Spread:
    """For each of n items: the mean score over draws, and variance = aleatoric + epistemic.

    Aleatoric is the mean, over model draws, of the variance over data draws. Epistemic is the variance of
    the model draws' means; it is NaN, not 0, for a deterministic target. `present` counts the data draws
    that hold the item, and only those enter its moments.
    """

    score: Tensor
    variance: Tensor
    aleatoric: Tensor
    epistemic: Tensor
    present: Tensor

    @classmethod
    def join(cls, parts: list[Spread]) -> Spread:
        return cls(*(torch.cat([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class Moments:
    """Running sums, in doubles, whose size does not depend on the number of draws.

    Every model draw must see the same data draws: then an item weighs the same in each, and the parts add up.
    """

    def __init__(self, size: int, device: torch.device) -> None:
        self.current = torch.zeros(3, size, dtype=torch.double, device=device)  # count, Σ s, Σ s²
        self.totals = torch.zeros_like(self.current)  # over model draws: Σ mean, Σ mean², Σ mean of s²
        self.models = 0

    def add(self, items: Tensor, scores: Tensor) -> None:
        scores = scores.double()
        self.current.index_add_(1, items, torch.stack([torch.ones_like(scores), scores, scores.square()]))

    def next_model(self) -> None:
        self.present, (mean, square) = self.current[0].long(), self.current[1:] / self.current[0]
        self.totals += torch.stack([mean, mean.square(), square])
        self.current.zero_()
        self.models += 1

    def spread(self, stochastic: bool) -> Spread:
        mean, square_of_means, square = self.totals / self.models
        variances = square - mean.square(), square - square_of_means, square_of_means - mean.square()
        total, aleatoric, epistemic = (variance.clamp(min=0) for variance in variances)
        return Spread(mean.float(), total, aleatoric, epistemic if stochastic else epistemic * torch.nan, self.present)


def decompose(
    explainer: Explainer, target: Target, graphs: Graphs, classes: Tensor, settings: Uncertainty
) -> tuple[Spread, Spread | None]:
    """The spread of the explainer's edge scores, and of Grad-CAM on nodes if the target allows that."""
    batches = zip(graphs.chunks(GRAPHS_AT_ONCE), classes.split(GRAPHS_AT_ONCE), strict=True)
    edges, nodes = zip(*(_decompose(explainer, target, *batch, settings) for batch in batches), strict=True)
    return Spread.join(list(edges)), None if nodes[0] is None else Spread.join(list(nodes))


def _decompose(
    explainer: Explainer, target: Target, batch: Graphs, classes: Tensor, settings: Uncertainty
) -> tuple[Spread, Spread | None]:
    @lru_cache(maxsize=1)  # with more groups than one they are drawn again, to keep memory flat
    def copies(first: int) -> tuple[Graphs, Tensor, Tensor]:
        draws = range(first, min(first + DRAWS_AT_ONCE, settings.data_draws))
        return draw_copies(batch, draws, settings, explainer.task.seed)

    on_edges, on_nodes = Moments(len(batch.edges), batch.device), Moments(len(batch.x), batch.device)
    has_nodes = {Ability.NODES, Ability.HEAD} <= target.abilities
    generator = noise.generator(explainer.task.seed, "model draws")
    for _ in range(settings.model_draws if target.stochastic else 1):
        model = target.draw(generator)
        for first in range(0, settings.data_draws, DRAWS_AT_ONCE):
            graphs, nodes, edges = copies(first)
            repeated = classes.repeat(len(graphs) // len(batch))
            on_edges.add(edges, explainer.explain(model, graphs, repeated))
            if has_nodes:
                on_nodes.add(nodes, node_map(model, graphs, repeated))
        on_edges.next_model()
        on_nodes.next_model()
    spread = on_edges.spread(target.stochastic)
    # A bond that no walk crossed has no mean and no variance, so it keeps its plain score.
    if (plain := (spread.present == 0) | (settings.score == "plain")).any():
        spread.score[plain] = explainer.explain(target, batch, classes)[plain]
    return spread, on_nodes.spread(target.stochastic) if has_nodes else None
