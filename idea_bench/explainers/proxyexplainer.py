"""ProxyExplainer (Chen et al., 2024)."""

from collections.abc import Iterator
from typing import Any

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from idea_bench.data.graphs import Graphs
from idea_bench.data.pairs import complete
from idea_bench.explainers.pgexplainer import PGExplainer
from idea_bench.optimisers import Adam
from idea_bench.targets.autoencoder import Encoder, gaussian
from idea_bench.targets.base import Ability, Mask, Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.targets.propagation import edge_products
from idea_bench.training import Schedule, Step
from idea_bench.validation import checked

SLOTS, FAITHFUL = 64, 10.0


class ProxyGenerator(nn.Module):
    """An auto-encoder rebuilds the explanation, and a variational one redraws the remainder.

    Each decodes a pair as σ(zᵢ·zⱼ + bias). Features alone cannot tell one carbon from the next, so the
    encoders also read a node's slot: its row, modulo 64.
    """

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.explanation = Encoder(n_features + SLOTS, width, width)
        self.remainder = Encoder(n_features + SLOTS, width, 2 * width)
        self.bias = nn.Parameter(torch.full((2,), -4.0))

    def forward(self, graphs: Graphs, mask: Tensor, pairs: Graphs) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the decoded explanation and remainder on the edges of `pairs`, and the latter's KL [N]."""
        slots = F.one_hot(torch.arange(len(graphs.x), device=graphs.device) % SLOTS, SLOTS)
        x = torch.cat([graphs.x.float(), 4.0 * slots], 1)
        z, kl = gaussian(self.remainder(x, graphs, 1 - mask))
        explanation = edge_products(pairs, self.explanation(x, graphs, mask))
        return explanation + self.bias[0], edge_products(pairs, z) / z.shape[1] ** 0.5 + self.bias[1], kl


class ProxyExplainer(PGExplainer):
    """PGExplainer, where the target reads a generated proxy: the larger of the two decoded adjacencies.

    Before each step of the scorer, the generator takes `inner_steps` on the balanced BCE(proxy, A), the
    squared error between the decoded explanation and the masked adjacency, and kl·KL. Under `weight` masking
    the target reads the whole proxy. The other rules cannot add edges, so it reads the proxy on real edges.
    """

    @checked
    def __init__(
        self,
        width: PositiveInt = 32,
        kl: NonNegativeFloat = 0.1,
        inner_steps: PositiveInt = 1,
        inner_lr: PositiveFloat = 0.01,
        warm_up: PositiveInt = 100,
        max_nodes: PositiveInt = 64,
        **pgexplainer: Any,
    ) -> None:
        super().__init__(**pgexplainer)
        self.width, self.kl, self.inner_steps, self.inner_lr = width, kl, inner_steps, inner_lr
        self.warm_up, self.max_nodes = warm_up, max_nodes

    def needs(self) -> set[Ability]:
        return super().needs() | ({Ability.REWIRING} if self.stage2.masking == "weight" else set())

    def build(self, target: Target) -> None:
        super().build(target)
        self.generator = ProxyGenerator(target.n_features, self.width)

    def trained(self) -> Iterator[nn.Parameter]:
        inner = set(self.generator.parameters())
        return (parameter for parameter in super().trained() if parameter not in inner)

    def train_on(self, target: Target, examples: Intact) -> None:
        examples = examples.smallest(self.max_nodes)
        self.inner = Adam(self.generator.parameters(), self.inner_lr)
        # Through an untrained generator, the scorer would learn from noise.
        for step in Schedule(self.warm_up, batch_size=16).run(
            f"{self.name}'s generator", len(examples), examples.graphs.device
        ):
            graphs = examples.graphs[step.index]
            step.descend(self.inner_loss(graphs, torch.rand(len(graphs.edges), device=graphs.device)), self.inner)
        super().train_on(target, examples)

    def inner_loss(self, graphs: Graphs, mask: Tensor) -> Tensor:
        pairs, real = complete(graphs)
        explanation, remainder, kl = self.generator(graphs, mask, pairs)
        proxy = torch.maximum(explanation, remainder)
        absent = torch.ones_like(proxy).index_fill(0, real, 0)

        def balanced(on_edges: Tensor, on_pairs: Tensor) -> Tensor:
            return on_edges.mean() + on_pairs @ absent / absent.sum().clamp(min=1)

        decoded = explanation.sigmoid()
        faithful = balanced((decoded[real] - mask).square(), decoded.square())
        return balanced(F.softplus(-proxy[real]), F.softplus(proxy)) + FAITHFUL * faithful + self.kl * kl.mean()

    def loss(self, target: Target, intact: Intact, step: Step) -> Tensor:
        logits = self.logits(intact)
        mask = self.sample(logits, step)
        for _ in range(self.inner_steps):
            step.descend(self.inner_loss(intact.graphs, mask.detach()), self.inner)
        return self.mask_loss(target, intact, logits, mask)

    def edited(self, target: Target, intact: Intact, mask: Tensor) -> Reading:
        pairs = complete(intact.graphs)[0] if self.stage2.masking == "weight" else intact.graphs
        explanation, remainder, _ = self.generator(intact.graphs, mask, pairs)
        return target.read(pairs, Mask(torch.maximum(explanation, remainder).sigmoid(), self.stage2.masking))
