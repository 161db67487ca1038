"""GraphMask (Schlichtkrull et al., 2021)."""

import math

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Explainer, Stage2
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Ability, Gates, Layer, Target
from idea_bench.validation import checked

# The hard concrete distribution: its temperature, and the interval it is stretched to.
BETA, GAMMA, ZETA = 1 / 3, -0.2, 1.0


class Gate(nn.Module):
    """One layer's gate network, which reads an arc's sender, message and receiver; and its baseline b."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.inputs = nn.Linear(width, 3 * hidden, bias=False)
        self.norms = nn.ModuleList(nn.LayerNorm(hidden) for _ in range(3))
        self.bias = nn.Parameter(torch.zeros(hidden))
        self.output = nn.Linear(hidden, 1)
        self.baseline = nn.Parameter(torch.empty(width).uniform_(-1, 1) / math.sqrt(width))

    def forward(self, layer: Layer, batch: Graphs) -> Tensor:
        """[2E] the gates' logits. Adding 3 starts them open."""
        sender, message, receiver = self.inputs(layer.states).chunk(3, 1)
        total = (
            (self.norms[0](sender) + self.bias).index_select(0, batch.senders)
            + self.norms[1](message.index_select(0, batch.senders) * layer.arcs[:, None])
            + self.norms[2](receiver).index_select(0, batch.receivers)
        )
        return self.output(total.relu_())[:, 0] / 3 + 3


class Multiplier:
    """The Lagrange multiplier softplus(λ). λ ascends by centred RMSprop, and stays in [−2, 30]."""

    def __init__(self) -> None:
        self.raw, self.mean, self.square = 0.55, 0.0, 0.0

    @property
    def value(self) -> float:
        return math.log1p(math.exp(self.raw))

    def ascend(self, violation: float) -> None:
        gradient = violation / (1 + math.exp(-self.raw))
        self.mean += 0.01 * (gradient - self.mean)
        self.square += 0.01 * (gradient**2 - self.square)
        spread = math.sqrt(max(self.square - self.mean**2, 0)) + 1e-8
        self.raw = min(max(self.raw + 0.01 * gradient / spread, -2), 30)


class GraphMask(Explainer):
    """Each layer learns gates z ∈ {0, 1} and a baseline b, so that a message μ becomes z·μ + (1 − z)·b.

    The loss is penalty·Σ_layers mean P(z open) + softplus(λ)·max(0, CE(f(G, z), ŷ) − allowance). Layers are
    unfrozen from the last to the first, at even intervals. An edge scores its mean P(open) over layers.
    """

    @checked
    def __init__(
        self,
        stage2: Stage2 = Stage2(lr=3e-4, batch_size=64),
        hidden: PositiveInt = 32,
        penalty: PositiveFloat = 5.0,
        allowance: NonNegativeFloat = 0.03,
    ) -> None:
        super().__init__()
        self.stage2, self.hidden, self.penalty, self.allowance = stage2, hidden, penalty, allowance

    def needs(self) -> set[Ability]:
        return {Ability.GATES}

    def build(self, target: Target) -> None:
        self.gates: list[Gate] = nn.ModuleList(Gate(w, self.hidden) for w in target.layer_widths)  # type: ignore[assignment]
        self.multiplier = Multiplier()

    def learn(self, target: Target, graphs: Graphs) -> None:
        examples, first = self.examples(target, graphs), len(self.gates)
        for step in self.stage2.run(self.name, len(examples), graphs.device):
            if (unfrozen := len(self.gates) - 1 - int(step.done * len(self.gates))) < first:
                first = unfrozen
                optimiser = Adam((p for gate in self.gates[first:] for p in gate.parameters()), self.stage2.lr)
            batch, logits = examples.graphs[step.index], []
            for depth, (gate, layer) in enumerate(zip(self.gates, target.read(batch).layers, strict=True)):
                with torch.set_grad_enabled(depth >= first):
                    logits.append(gate(layer, batch))
            edit = Gates([hard_concrete(a) for a in logits], [gate.baseline for gate in self.gates])
            divergence = F.cross_entropy(target(batch, edit), examples.label[step.index], reduction="none")
            violation = (divergence - self.allowance).relu().mean()
            size = sum(open_probability(a).mean() for a in logits)
            step.descend(self.penalty * size + self.multiplier.value * violation, optimiser)
            self.multiplier.ascend(violation.item())

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        logits = [gate(layer, batch) for gate, layer in zip(self.gates, target.read(batch).layers, strict=True)]
        return open_probability(torch.stack(logits)).mean(0).view(-1, 2).mean(1)


def hard_concrete(logits: Tensor) -> Tensor:
    """A sample in {0, 1}, with the gradient of the stretched and clipped concrete sample."""
    soft = (noise.concrete(logits, BETA) * (ZETA - GAMMA) + GAMMA).clamp(0, 1)
    return (soft > 0.5) + (soft - soft.detach())


def open_probability(logits: Tensor) -> Tensor:
    return torch.sigmoid(logits - BETA * math.log(-GAMMA / ZETA))
