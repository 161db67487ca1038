"""Grad-CAM for nodes (Pope et al., 2019), and its counterpart for edges from GNES (Gao et al., 2021)."""

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import segment_max
from idea_bench.explainers.base import Explainer, margin
from idea_bench.targets.base import Ability, Gates, Target
from idea_bench.targets.propagation import mean_pool


class GradCAM(Explainer):
    """An edge scores ReLU(∂y/∂Â_ij), averaged over its two directions, where y is the class's margin.

    Â is the normalised adjacency as the last layer alone uses it. Each graph's map is scaled to a maximum of 1.
    """

    def needs(self) -> set[Ability]:
        return {Ability.GATES}

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        layers = target.read(batch).layers
        gates = [torch.ones_like(layer.arcs) for layer in layers]
        gates[-1].requires_grad_()
        y = margin(target(batch, Gates(gates, [torch.zeros_like(layer.states[0]) for layer in layers])), classes)
        # A gate multiplies Â_ij, so its gradient is Â_ij times the one we want.
        gradient = torch.autograd.grad(y.sum(), gates[-1])[0] / layers[-1].arcs.clamp(min=1e-12)
        return _scaled(gradient.relu().view(-1, 2).mean(1), batch.edge_graph, len(batch))


def node_map(target: Target, batch: Graphs, classes: Tensor) -> Tensor:
    """[N] ReLU(Σ_k α_k H_ik), where α is the graph's mean of ∂y/∂H; scaled to a maximum of 1 in each graph."""
    with torch.enable_grad():
        nodes = target.read(batch).nodes.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(margin(target.predict(target.pool(nodes, batch)), classes).sum(), nodes)
    weights = mean_pool(gradient, batch).index_select(0, batch.node_graph)
    return _scaled((weights * nodes.detach()).sum(1).relu(), batch.node_graph, len(batch))


def _scaled(values: Tensor, owner: Tensor, size: int) -> Tensor:
    return values / (segment_max(values, owner, size)[owner] + 1e-6)
