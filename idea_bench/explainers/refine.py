"""ReFine (Wang et al., 2021)."""

from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.backbone import Backbone, EdgeScorer
from idea_bench.explainers.base import Sparsity, Stage2
from idea_bench.objectives.base import Objective
from idea_bench.objectives.label import Label
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Ability, Mask, Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.targets.propagation import propagate
from idea_bench.training import Step
from idea_bench.validation import checked


class Generator(nn.Module):
    """One class's mask generator: a linear map of the raw features, two ARMA convolutions, and an MLP."""

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(n_features, width)
        self.convolutions = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(2))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(2))
        self.scorer = EdgeScorer(width, width)

    def forward(self, graphs: Graphs) -> Tensor:
        """[E, width] what the last linear layer reads, averaged over an edge's two directions."""
        scale = graphs.degree.clamp(min=1).rsqrt()
        arcs, h = scale[graphs.senders] * scale[graphs.receivers], self.embed(graphs.x.float()).relu_()
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            # ARMA with one stack and one layer: ReLU(Â h W + h V + b), where Â has no self-loops.
            h = norm(convolution(torch.cat([propagate(graphs, h, arcs, torch.zeros_like(scale)), h], 1)).relu_())
        return self.scorer.hidden(h, graphs).tanh_().unflatten(0, (-1, 2)).mean(1)


class ReFine(Backbone):
    """A generator for each class is pre-trained with a contrastive term, then fine-tuned on each graph.

    Its own loss is −p_ŷ + size·mean m + entropy·mean Ent(m). The contrastive term draws the top `ratio` of
    a graph's edges toward those of its class. Fine-tuning drops that term and the noise, shows the target
    only those top edges, and moves a copy of the last layer for each graph, which lets it run in batches.
    """

    @checked
    def __init__(
        self,
        objective: Objective | None = None,
        stage2: Stage2 = Stage2(),
        width: PositiveInt = 50,
        ratio: Annotated[float, Field(gt=0, le=1)] = 0.4,
        contrast: NonNegativeFloat = 0.02,
        sparsity: Sparsity = Sparsity(1e-4, 1e-2),
        tune_steps: NonNegativeInt = 20,
        tune_lr: PositiveFloat = 1e-4,
    ) -> None:
        super().__init__(objective, stage2, Label("probability"))
        self.width, self.ratio, self.contrast, self.regulariser = width, ratio, contrast, sparsity
        self.tune_steps, self.tune_lr = tune_steps, tune_lr

    def needs(self) -> set[Ability]:
        return super().needs() | {Ability.NODES}

    def build(self, target: Target) -> None:
        super().build(target)
        self.generators: list[Generator] = nn.ModuleList(  # type: ignore[assignment]
            Generator(target.n_features, self.width) for _ in range(target.n_classes)
        )

    def learn(self, target: Target, graphs: Graphs) -> None:
        # The contrastive term needs every class in a batch, so rare classes are repeated.
        examples = self.examples(target, graphs, every_class=True)
        members = [(examples.label == label).nonzero()[:, 0] for label in examples.label.unique()]
        size = max(map(len, members))
        self.train_on(target, examples[torch.cat([rows.repeat(size // len(rows) + 1)[:size] for rows in members])])

    def last_layer(self, intact: Intact) -> tuple[Tensor, Tensor, Tensor]:
        """From each graph's own generator: the last layer's inputs [E, width], weights [B, width] and bias [B]."""
        inputs = intact.pooled.new_zeros(len(intact.graphs.edges), self.width)
        for label in intact.label.unique().tolist():
            graphs, _, edges = intact.graphs.take((intact.label == label).nonzero()[:, 0])
            inputs = inputs.index_copy(0, edges, self.generators[label](graphs))
        outputs = [generator.scorer.output for generator in self.generators]
        return (
            inputs,
            torch.cat([o.weight for o in outputs])[intact.label],
            torch.cat([o.bias for o in outputs])[intact.label],
        )

    def loss(self, target: Target, intact: Intact, step: Step) -> Tensor:
        logits = _apply(intact.graphs, *self.last_layer(intact))
        mask = self.sample(logits, step)
        contrastive = contrastive_loss(self.top_part(target, intact.graphs, mask).pooled, intact.label)
        return self.mask_loss(target, intact, logits, mask) + self.contrast * contrastive

    def top_part(self, target: Target, graphs: Graphs, mask: Tensor) -> Reading:
        """The target's reading of each graph's top edges, with their soft weights and without the other nodes."""
        # Rounding keeps symmetric edges tied, whatever the batch does to their last digits.
        top = graphs.top_edges(mask.detach().round(decimals=3), self.ratio)
        return target.read(graphs.keep_edges(top).without_isolated(), Mask(mask[top], self.stage2.masking))

    def sparsity(self, mask: Tensor, logits: Tensor, graphs: Graphs) -> Tensor:
        return self.regulariser(mask, graphs, mean_size=True)

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        intact = self.teach(Intact.of(target, batch), classes)
        with torch.no_grad():
            inputs, weights, bias = self.last_layer(intact)
        optimiser = Adam([weights.requires_grad_(), bias.requires_grad_()], self.tune_lr)
        for _ in range(self.tune_steps):
            logits = _apply(batch, inputs, weights, bias)
            fit = self.objective(self.top_part(target, batch, logits.sigmoid()), intact)
            optimiser.descend((self.scale * fit + self.size_loss(logits.sigmoid(), logits, batch)).sum())
        return _apply(batch, inputs, weights, bias)


def contrastive_loss(explanations: Tensor, labels: Tensor) -> Tensor:
    """−ln Σ_a exp(r_a / 0.1), where r_a is the share of graph a's positive cosines that stays in its class."""
    unit = F.normalize(explanations)
    similarity = (unit @ unit.T).relu()
    within = (similarity * (labels[:, None] == labels)).sum(1) / similarity.sum(1).clamp(min=1e-8)
    return -(within / 0.1).logsumexp(0)


def _apply(graphs: Graphs, inputs: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
    return (inputs * weights.index_select(0, graphs.edge_graph)).sum(1) + bias[graphs.edge_graph]
