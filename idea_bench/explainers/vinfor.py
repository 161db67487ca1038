"""V-InFoR (Wang et al., 2023)."""

import math
from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.backbone import Backbone, EdgeScorer
from idea_bench.explainers.base import Stage2
from idea_bench.objectives.base import Objective
from idea_bench.objectives.label import Label
from idea_bench.optimisers import Adam
from idea_bench.targets.autoencoder import Encoder, variational_loss
from idea_bench.targets.base import Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Schedule, Step
from idea_bench.validation import checked


class VInFoR(Backbone):
    """A variational graph auto-encoder reads the raw graph, and an MLP scores edges from its latents z.

    The auto-encoder is warmed up alone, then trained along with the mask. The method's own loss is the soft
    cross-entropy against f(G), plus an information bottleneck: β·mean KL(Bern(σ(ω)) ‖ Bern(prior)).
    Scores use z = μ.
    """

    @checked
    def __init__(
        self,
        objective: Objective | None = None,
        stage2: Stage2 = Stage2(),
        hidden: PositiveInt = 64,
        latent: PositiveInt = 16,
        beta: NonNegativeFloat = 1.0,
        prior: Annotated[float, Field(gt=0, lt=1)] = 0.5,
        warm_up: PositiveInt = 100,
    ) -> None:
        super().__init__(objective, stage2, Label("soft"))
        self.hidden, self.latent, self.beta, self.prior, self.warm_up = hidden, latent, beta, prior, warm_up

    def build(self, target: Target) -> None:
        super().build(target)
        self.encoder = Encoder(target.n_features, self.hidden, self.hidden, 2 * self.latent)
        self.scorer = EdgeScorer(self.latent, self.hidden)

    def train_on(self, target: Target, examples: Intact) -> None:
        optimiser = Adam(self.encoder.parameters(), self.stage2.lr)
        schedule = Schedule(self.warm_up, batch_size=self.stage2.batch_size)
        for step in schedule.run(f"{self.name}'s auto-encoder", len(examples), examples.graphs.device):
            batch = examples.graphs[step.index]
            step.descend(variational_loss(self.encode(batch), batch)[1].mean(), optimiser)
        super().train_on(target, examples)

    def encode(self, graphs: Graphs) -> Tensor:
        """[N, 2·latent] μ and ln s."""
        return self.encoder(graphs.x.float(), graphs)

    def loss(self, target: Target, intact: Intact, step: Step) -> Tensor:
        z, reconstruction = variational_loss(self.encode(intact.graphs), intact.graphs)
        logits = self.scorer(z, intact.graphs)
        return reconstruction.mean() + self.mask_loss(target, intact, logits, self.sample(logits, step))

    def temperature(self, step: Step) -> float:
        return 0.3

    def sparsity(self, mask: Tensor, logits: Tensor, graphs: Graphs) -> Tensor:
        p = logits.sigmoid()
        kl = p * (F.logsigmoid(logits) - math.log(self.prior)) + (1 - p) * (
            F.logsigmoid(-logits) - math.log1p(-self.prior)
        )
        return self.beta * graphs.mean_edges(kl)

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        return self.scorer(self.encode(batch)[:, : self.latent], batch)
