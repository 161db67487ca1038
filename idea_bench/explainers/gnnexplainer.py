"""GNNExplainer (Ying et al., 2019)."""

import torch.nn.functional as F
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Masker, Sparsity, Stage2
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Mask, Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Step
from idea_bench.validation import checked


class GNNExplainer(Masker):
    """Each graph gets its own logits ω, one for each directed edge, which minimise CE(f(G, σ(ω)), ŷ) + R(σ(ω)).

    The graphs' losses are summed and Adam works entry by entry, so a batch equals separate runs.
    """

    @checked
    def __init__(
        self,
        stage2: Stage2 = Stage2(masking="message"),
        steps: PositiveInt = 100,
        lr: PositiveFloat = 0.01,
        sparsity: Sparsity = Sparsity(),
    ) -> None:
        super().__init__(stage2)
        self.steps, self.lr, self.sparsity = steps, lr, sparsity

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        label = self.teach(Intact.of(target, batch), classes).label
        start = noise.normal(batch.arc_keys, noise.derive(self.task.seed, "gnnexplainer"))
        logits = (start * (2 / batch.n_nodes[batch.edge_graph, None]).sqrt()).requires_grad_()
        optimiser = Adam([logits], self.lr)
        for number in range(self.steps):
            mask = logits.sigmoid()
            loss = F.cross_entropy(target(batch, Mask(mask, self.stage2.masking)), label, reduction="sum")
            Step(self.name, number, self.steps, number, label).descend(
                loss + self.sparsity(mask, batch).sum(), optimiser
            )
        return logits.mean(1)
