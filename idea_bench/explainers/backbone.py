"""Backbones: explainers with a network that scores edges, trained for any objective."""

import math
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Masker, Stage2
from idea_bench.objectives.base import Objective
from idea_bench.objectives.label import Label
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Ability, Mask, Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Step

BUDGET_WEIGHT, FIRST_GRADIENT = 20.0, 8.0


class EdgeScorer(nn.Module):
    """ω_ij = MLP([hᵢ ‖ hⱼ]) (IDEA, Eq. 16), averaged over an edge's two directions.

    The first layer is applied to nodes and then gathered: the same function, at half the cost. It reads
    (h − centre) / unit, and that too is folded into its weights, since the nodes far outnumber them.
    """

    centre: Tensor
    unit: Tensor

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.sender, self.receiver = nn.Linear(width, hidden), nn.Linear(width, hidden, bias=False)
        self.output = nn.Linear(hidden, 1)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("unit", torch.ones(width))

    def standardise(self, h: Tensor) -> None:
        """Take `centre` and `unit` from these nodes."""
        spread, self.centre = torch.std_mean(h, 0)
        self.unit = spread + 0.01 * spread.mean() + 1e-8

    def hidden(self, h: Tensor, graphs: Graphs) -> Tensor:
        """[2E, hidden], before the activation."""
        sender, receiver = self.sender.weight / self.unit, self.receiver.weight / self.unit
        sent = F.linear(h, sender, self.sender.bias - (sender + receiver) @ self.centre)
        return sent.index_select(0, graphs.senders).add_(F.linear(h, receiver).index_select(0, graphs.receivers))

    def forward(self, h: Tensor, graphs: Graphs) -> Tensor:
        return self.output(self.hidden(h, graphs).relu_()).view(-1, 2).mean(1)


class Backbone(Masker):
    """Trains logits ω so that the graph under a concrete sample of them (Eq. 15, 17) meets the objective.

    With `objective=None` the method trains as its paper says. A budgeted objective replaces its loss and
    its size control, and leaves its other terms. The size is then held by 20·(mean σ(ω) − keep)²; every edge
    starts at `keep`; τ = 1; and the objective is scaled so that its first gradient on the mask has L1
    norm 8, which lets one budget serve objectives of any size.
    """

    takes_objective = True
    scale: Tensor

    def __init__(self, objective: Objective | None, stage2: Stage2, published: Label) -> None:
        super().__init__(stage2)
        self.objective = objective or published
        self.as_published = objective is None
        self.budgeted = objective is not None and objective.budgeted
        self.register_buffer("scale", torch.tensor(0.0 if self.budgeted else 1.0))

    def loss(self, target: Target, intact: Intact, step: Step) -> Tensor:
        """One step's loss: `mask_loss` of a `sample` of the logits, plus any terms of the method's own."""
        raise NotImplementedError

    def temperature(self, step: Step) -> float:
        """The method's own τ."""
        return 1.0

    def sparsity(self, mask: Tensor, logits: Tensor, graphs: Graphs) -> Tensor:
        """[B] the method's own size control."""
        raise NotImplementedError

    def edited(self, target: Target, intact: Intact, mask: Tensor) -> Reading:
        """The target's reading of the explanation."""
        return target.read(intact.graphs, Mask(mask, self.stage2.masking))

    def needs(self) -> set[Ability]:
        return super().needs() | self.objective.needs

    def build(self, target: Target) -> None:
        self.objective.build(target)

    def learn(self, target: Target, graphs: Graphs) -> None:
        self.train_on(target, self.examples(target, graphs))

    def examples(self, target: Target, graphs: Graphs, every_class: bool = False, every_layer: bool = False) -> Intact:
        return super().examples(target, graphs, every_class or not self.objective.budgeted, every_layer)

    def train_on(self, target: Target, examples: Intact) -> None:
        self.objective.prepare(target, examples)
        if self.budgeted:
            for scorer in (module for module in self.modules() if isinstance(module, EdgeScorer)):
                nn.init.zeros_(scorer.output.weight)
                nn.init.constant_(scorer.output.bias, math.log(self.stage2.keep / (1 - self.stage2.keep)))
        optimiser = Adam(self.trained(), self.stage2.lr)
        for step in self.stage2.run(self.name, len(examples), examples.graphs.device):
            step.descend(self.loss(target, examples[step.index], step) + self.objective.own_loss(target), optimiser)

    def trained(self) -> Iterator[nn.Parameter]:
        """The parameters that `loss` trains."""
        return (parameter for parameter in self.parameters() if parameter.requires_grad)

    def sample(self, logits: Tensor, step: Step) -> Tensor:
        return noise.concrete(logits, 1.0 if self.budgeted else self.temperature(step))

    def mask_loss(self, target: Target, intact: Intact, logits: Tensor, mask: Tensor) -> Tensor:
        """The objective and the size control, averaged over the batch."""
        fit = self.objective(self.edited(target, intact, mask), intact).mean()
        if not self.scale:
            pull = torch.autograd.grad(fit, mask, retain_graph=True)[0].abs().sum()
            self.scale = FIRST_GRADIENT / pull if pull > 1e-12 else self.scale
        return self.scale * fit + self.size_loss(mask, logits, intact.graphs).mean()

    def size_loss(self, mask: Tensor, logits: Tensor, graphs: Graphs) -> Tensor:
        if self.budgeted:
            return BUDGET_WEIGHT * (graphs.mean_edges(logits.sigmoid()) - self.stage2.keep).square()
        return self.sparsity(mask, logits, graphs) if self.as_published else logits.new_zeros(len(graphs))
