"""Graph DropConnect (Hasanzadeh et al., 2020)."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from idea_bench import noise
from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.targets.propagation import propagate
from idea_bench.targets.stochastic import Stochastic
from idea_bench.training import Step
from idea_bench.validation import checked

PRIOR, TEMPERATURE, WARM_UP_EPOCHS = 0.8, 0.67, 20


class GDC(Stochastic):
    """Each block of a layer's input channels gets its own random mask on the arcs. The first layer has one block.

    A layer's keep probability π has a learnt Kumaraswamy(a, b) posterior and a Beta(0.8, 1) prior. The loss is
    CE + Σ KL / (training graphs) + decay·Σ π·mean(W²). The centre uses the mean of π in place of masks.
    """

    @checked
    def __init__(self, blocks: PositiveInt = 2, decay: NonNegativeFloat = 0.005, **gnn: Any) -> None:
        super().__init__(**gnn)
        self.blocks, self.decay = blocks, decay

    def build(self, n_features: int, n_classes: int) -> None:
        super().build(n_features, n_classes)
        depth = len(self.widths)
        self.shapes = nn.Parameter(torch.stack([1 + torch.rand(depth) / 2, torch.full((depth,), 0.5)]))

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        self.n_train = len(train_part.y)
        super().fit(train_part, validation)

    def keep_probability(self, u: Tensor | None = None) -> Tensor:
        """[layers] π by its inverse distribution function at u; without u, its mean b·B(1 + 1/a, b)."""
        a, b = F.softplus(self.shapes)
        if u is None:
            return b * ((1 + 1 / a).lgamma() + b.lgamma() - (1 + 1 / a + b).lgamma()).exp()
        return (1 - u.clamp(1e-4, 1 - 1e-4) ** (1 / b)).clamp(min=1e-6) ** (1 / a)

    def kl(self) -> Tensor:
        """[layers] KL(Kumaraswamy(a, b) ‖ Beta(0.8, 1))."""
        a, b = F.softplus(self.shapes)
        return (1 - PRIOR / a) * (-np.euler_gamma - b.digamma() - 1 / b) + (a * b / PRIOR).log() - (b - 1) / b

    def loss(self, batch: Graphs, y: Tensor, class_weights: Tensor, step: Step) -> Tensor:
        sizes = torch.stack([convolution.linear.weight.square().mean() for convolution in self.convolutions])
        prior = min(1, (step.epoch + 1) / WARM_UP_EPOCHS) * self.kl().sum() / self.n_train
        return super().loss(batch, y, class_weights, step) + prior + self.decay * self.keep_probability() @ sizes

    def aggregate(self, depth: int, batch: Graphs, h: Tensor, arcs: Tensor, loops: Tensor) -> Tensor:
        if not self.training and self.seed is None:
            return propagate(batch, h, arcs * self.keep_probability()[depth], loops)
        blocks = h.chunk(self.blocks if depth else 1, 1)
        if self.seed is None:
            u, masks = torch.rand((), device=h.device), torch.rand(len(arcs), len(blocks), device=h.device)
        else:
            seed = noise.derive(self.seed, depth)
            u = noise.uniform(torch.zeros((), dtype=torch.long, device=h.device), seed)
            masks = noise.uniform(noise.spread(batch.arc_keys.view(-1), len(blocks)), seed)
        masks = noise.concrete(torch.logit(self.keep_probability(u)[depth], eps=1e-6), TEMPERATURE, masks)
        return torch.cat(
            [propagate(batch, part.contiguous(), arcs * m, loops) for part, m in zip(blocks, masks.T, strict=True)], 1
        )
