"""Integrated gradients (Sundararajan et al., 2017), on an edge mask."""

import torch
from pydantic import PositiveInt
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Masker, Stage2
from idea_bench.explainers.saliency import mask_gradient
from idea_bench.targets.base import Target
from idea_bench.validation import checked


class IntegratedGradients(Masker):
    """∫₀¹ ∂y/∂m at m = t, by the midpoint rule. A graph's scores add up to y(m = 1) − y(m = 0)."""

    @checked
    def __init__(self, stage2: Stage2 = Stage2(), steps: PositiveInt = 32) -> None:
        super().__init__(stage2)
        self.steps = steps

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        total = torch.zeros(len(batch.edges), device=batch.device)
        for step in range(self.steps):
            total += mask_gradient(target, batch, classes, (step + 0.5) / self.steps, self.stage2.masking)
        return total / self.steps
