"""Gradient saliency (Simonyan et al., 2014), on an edge mask."""

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Masker, margin
from idea_bench.targets.base import Mask, Masking, Target


class Saliency(Masker):
    """|∂y/∂m| at m = 1, where y is the class's margin."""

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        return mask_gradient(target, batch, classes, 1.0, self.stage2.masking).abs()


def mask_gradient(target: Target, batch: Graphs, classes: Tensor, level: float, rule: Masking) -> Tensor:
    """[E] ∂y/∂m where every m equals `level`. Graphs are independent, so one backward pass serves all."""
    mask = torch.full((len(batch.edges),), level, device=batch.device, requires_grad=True)
    return torch.autograd.grad(margin(target(batch, Mask(mask, rule)), classes).sum(), mask)[0]
