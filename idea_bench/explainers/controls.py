"""Controls that never look at the model. A method that cannot beat them has shown nothing."""

from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Explainer
from idea_bench.targets.base import Target


class Random(Explainer):
    """Uniform noise."""

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        return noise.uniform(batch.edge_keys, noise.derive(self.task.seed, "random scores"))


class Degree(Explainer):
    """Minus the sum of an edge's end degrees, so terminal groups come first."""

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        return -batch.degree[batch.edges].sum(1).float()
