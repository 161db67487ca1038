"""The graph auto-encoder (Kipf and Welling, 2016) that V-InFoR, ProxyExplainer and the Bayesian GCN build on."""

from dataclasses import replace
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from idea_bench.data.graphs import Graphs
from idea_bench.data.pairs import buckets
from idea_bench.targets.layers import GCNLayer
from idea_bench.targets.propagation import propagate


class Encoder(nn.Module):
    """GCN layers of the given widths, with ReLU between them."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        self.layers: list[GCNLayer] = nn.ModuleList(  # type: ignore[assignment]
            GCNLayer(inputs, outputs, batch_norm=False) for inputs, outputs in pairwise(widths)
        )

    def forward(self, x: Tensor, graphs: Graphs, weights: Tensor | None = None) -> Tensor:
        """x [N, F] → [N, last width], on edges weighted by `weights` [E]."""
        coefficients = replace(
            graphs, edge_weight=None if weights is None else torch.stack([weights] * 2, 1)
        ).normalised
        for depth, layer in enumerate(self.layers):
            x = layer(propagate(graphs, x.relu_() if depth else x, *coefficients))
        return x


def gaussian(encoded: Tensor, noise: float = 1.0) -> tuple[Tensor, Tensor]:
    """Read [N, 2d] as μ and ln s. Returns z = μ + noise·s·ε [N, d], and KL(N(μ, s²) ‖ N(0, I)) [N]."""
    mean, log_spread = encoded.chunk(2, 1)
    spread = log_spread.clamp(max=5).exp()
    kl = ((mean.square() + spread.square() - 1) / 2 - log_spread).sum(1)
    return mean + noise * spread * torch.randn_like(mean), kl


def variational_loss(encoded: Tensor, graphs: Graphs) -> tuple[Tensor, Tensor]:
    """A sample z, and [B] mean BCE(σ(zᵢ·zⱼ), A) over a graph's pairs, plus its mean KL over its node count."""
    z, kl = gaussian(encoded)
    loss = graphs.mean_nodes(kl) / graphs.n_nodes
    for dense in buckets(graphs):
        rows, pairs = F.embedding(dense.nodes, z), dense.pairs
        error = F.binary_cross_entropy_with_logits(rows @ rows.mT, dense.adjacency(), pairs, reduction="none")
        loss = loss.index_add(0, dense.index, error.sum((1, 2)) / pairs.sum((1, 2)).clamp(min=1))
    return z, loss
