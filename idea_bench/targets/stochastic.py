"""What the Bayesian targets share: one way to draw a model, and a prediction averaged over draws."""

from copy import copy
from typing import Annotated, Any, Self

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.targets.gnn import GNN
from idea_bench.validation import checked

PREDICTION_DRAWS = 20


class Stochastic(GNN):
    """A GNN with a posterior. Called directly it is the posterior's centre, which explainers are fitted to.

    A draw fixes its randomness by a seed. Its masks are keyed by node or arc, so batching changes nothing.
    """

    stochastic = True
    seed: int | None = None

    def draw(self, generator: torch.Generator) -> Self:
        return self.fixed(noise.next_seed(generator)) if self.stochastic else self

    def fixed(self, seed: int) -> Self:
        model = copy(self)
        model.stochastic, model.seed = False, seed
        return model

    def sample_probabilities(self, graphs: Graphs) -> Tensor:
        generator = noise.generator(0, "prediction")
        models = [self.draw(generator) for _ in range(PREDICTION_DRAWS if self.stochastic else 1)]
        with torch.no_grad():
            return torch.cat(
                [torch.stack([model(batch).softmax(1) for model in models]) for batch in graphs.chunks()], 1
            )


class Dropout(Stochastic):
    """Monte Carlo dropout on the hidden states (Gal and Ghahramani, 2016)."""

    @checked
    def __init__(self, dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5, **gnn: Any) -> None:
        super().__init__(**gnn)
        self.dropout = dropout

    def dropout_mask(self, depth: int, batch: Graphs, h: Tensor) -> Tensor | float:
        if depth == 0 or not (self.training or self.seed is not None):
            return 1.0
        if self.seed is None:
            return F.dropout(torch.ones_like(h), self.dropout)
        u = noise.uniform(noise.spread(batch.keys, h.shape[1]), noise.derive(self.seed, depth))
        return (u >= self.dropout) / (1 - self.dropout)

    def aggregate(self, depth: int, batch: Graphs, h: Tensor, arcs: Tensor, loops: Tensor) -> Tensor:
        return super().aggregate(depth, batch, h * self.dropout_mask(depth, batch, h), arcs, loops)
