"""BGNN-AE (Munikoti et al., 2023)."""

import math
from copy import copy
from typing import Any, Self

import torch
import torch.nn.functional as F
from pydantic import PositiveFloat
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.targets.base import Edit, Layer
from idea_bench.targets.gnn import weigh
from idea_bench.targets.propagation import propagate
from idea_bench.targets.stochastic import Dropout
from idea_bench.validation import checked


class BGNNAE(Dropout):
    """A GCN trained with dropout. Once trained, assumed density filtering carries a mean and a diagonal
    variance through it, starting from the features and `input_variance`. One dropout mask serves both.
    """

    @checked
    def __init__(self, input_variance: PositiveFloat = 0.01, dropout: float = 0.1, **gnn: Any) -> None:
        super().__init__(dropout=dropout, layer="gcn", **gnn)
        self.input_variance = input_variance

    def expecting_noise(self, variance: float) -> Self:
        model = copy(self)
        model.input_variance = max(self.input_variance, variance)
        return model

    def encode(self, batch: Graphs, edit: Edit = None, record: list[Layer] | None = None) -> Tensor:
        return super().encode(batch, edit, record) if self.training else self.moments(batch, edit, record)[0]

    def moments(self, batch: Graphs, edit: Edit = None, record: list[Layer] | None = None) -> tuple[Tensor, Tensor]:
        """The mean and the variance [N, d] of the node representations."""
        mean, variance, weighted = batch.x, torch.full_like(batch.x, self.input_variance), weigh(batch, edit)
        for depth, convolution in enumerate(self.convolutions):
            arcs, loops, refill = self.route(depth, weighted, mean, edit, record)
            mask, (weight, bias) = self.dropout_mask(depth, batch, mean), convolution.affine()
            mean = F.linear(refill(propagate(batch, mean * mask, arcs, loops)), weight, bias)
            variance = F.linear(propagate(batch, variance * mask**2, arcs.square(), loops.square()), weight.square())
            mean, variance = rectify(mean, variance)
        return mean, variance

    @torch.no_grad()
    def logit_variance(self, graphs: Graphs) -> Tensor:
        pooled = [self.pool(self.moments(batch)[1], batch) / batch.n_nodes[:, None] for batch in graphs.chunks()]
        return F.linear(torch.cat(pooled), self.head.weight.square())


def rectify(mean: Tensor, variance: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and variance of ReLU(x), for x ~ N(mean, variance)."""
    spread = variance.clamp(min=1e-8).sqrt()
    # Past 8 the normal's tail is nothing in floats, and computing it would only make slow subnormal numbers.
    ratio = (mean / spread).clamp(-8, 8)
    below, density = (torch.special.ndtr(ratio), (-ratio.square() / 2).exp() * (spread / math.sqrt(2 * math.pi)))
    rectified = mean * below + density
    return rectified, ((mean.square() + variance) * below + mean * density - rectified.square()).clamp(min=1e-8)
