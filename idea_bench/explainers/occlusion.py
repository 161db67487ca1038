"""Occlusion: delete one edge at a time."""

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Explainer, margin
from idea_bench.targets.base import Target

NODES_AT_ONCE = 10_000


class Occlusion(Explainer):
    """y(G) − y(G without the edge), where y is the class's margin."""

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        owner, without = batch.edge_graph, []
        groups = (batch.n_nodes[owner].cumsum(0) // NODES_AT_ONCE).unique_consecutive(return_counts=True)[1]
        for deleted in torch.arange(len(owner), device=batch.device).split(groups.tolist()):
            copies, _, edges = batch.take(owner[deleted])
            logits = target(copies.keep_edges(edges != deleted[copies.edge_graph]))
            without.append(margin(logits, classes[owner[deleted]]))
        return margin(target(batch), classes)[owner] - torch.cat(without)
