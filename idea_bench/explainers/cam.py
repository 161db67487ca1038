"""Class activation maps (Pope et al., 2019)."""

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Explainer, margin
from idea_bench.targets.base import Ability, Target


class CAM(Explainer):
    """A node scores wᵀhᵢ, where w is the head's weights for the class's margin. An edge averages its ends."""

    def needs(self) -> set[Ability]:
        return {Ability.LINEAR_HEAD}

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        nodes = target.read(batch).nodes
        without_bias = target.predict(nodes) - target.predict(torch.zeros_like(nodes[:1]))
        return margin(without_bias, classes[batch.node_graph])[batch.edges].mean(1)
