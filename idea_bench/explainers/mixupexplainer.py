"""MixupExplainer (Zhang et al., 2023), on PGExplainer."""

from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.pgexplainer import PGExplainer
from idea_bench.targets.base import Ability, Mask, Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.validation import checked


class MixupExplainer(PGExplainer):
    """The target reads a graph's explanation joined to the rest of another graph, which keeps it in distribution."""

    takes_objective = False

    @checked
    def __init__(self, cross_edges: NonNegativeFloat = 5.0, **pgexplainer: Any) -> None:
        super().__init__(None, **pgexplainer)
        self.cross_edges = cross_edges

    def needs(self) -> set[Ability]:
        return super().needs() | {Ability.REWIRING}

    def edited(self, target: Target, intact: Intact, mask: Tensor) -> Reading:
        mixed, weights = mix_up(intact.graphs, mask, self.cross_edges)
        return target.read(mixed, Mask(weights, self.stage2.masking))


def mix_up(graphs: Graphs, mask: Tensor, cross_edges: float, dropout: float = 0.1) -> tuple[Graphs, Tensor]:
    """Join each graph a to a partner b, found by a random cyclic shift, as one graph.

    The weights are m on a's edges, 1 − m on b's, and uniform on the cross edges, of which there are
    `cross_edges` on average. Dropout acts on the last two.
    """
    own = torch.arange(len(graphs), device=graphs.device)
    partner = own.roll(int(torch.randint(1, max(2, len(own)), ())))
    both, _, rows = graphs.take(torch.stack([own, partner], 1).view(-1))
    weights = torch.where(both.edge_graph % 2 == 0, mask[rows], 1 - mask[rows])

    sizes, starts = both.n_nodes.view(-1, 2), both.node_ptr[:-1].view(-1, 2)
    pairs = sizes.prod(1).float()
    owner = torch.repeat_interleave(torch.binomial(pairs, (cross_edges / pairs).clamp(max=1)).long())
    cross = (starts[owner] + (torch.rand(len(owner), 2, device=own.device) * sizes[owner]).long()).unique(dim=0)

    edges = torch.cat([both.edges, cross])
    weights = torch.cat([weights, torch.rand(len(cross), device=own.device)])
    borrowed = torch.cat([both.edge_graph % 2 == 1, torch.ones_like(cross[:, 0], dtype=torch.bool)])
    weights = torch.where(borrowed, F.dropout(weights, dropout) * (1 - dropout), weights)
    order = edges[:, 0].argsort(stable=True)
    joined = replace(both, node_ptr=both.node_ptr[::2], edge_ptr=both.edge_ptr[::2])
    return joined.with_edges(edges[order]), weights[order]
