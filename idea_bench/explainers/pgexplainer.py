"""PGExplainer (Luo et al., 2020)."""

from typing import Literal

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.explainers.backbone import Backbone, EdgeScorer
from idea_bench.explainers.base import Sparsity, Stage2
from idea_bench.objectives.base import Objective
from idea_bench.objectives.label import Label
from idea_bench.targets.base import Ability, Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Step
from idea_bench.validation import checked


class PGExplainer(Backbone):
    """One MLP scores each edge from the target's states at its two ends. Its own loss is CE + R(m).

    `reads=last` gives it the last layer, as published. `reads=all` adds the features and the earlier layers,
    each standardised over the training nodes. τ falls geometrically between the two `temperatures`.
    """

    @checked
    def __init__(
        self,
        objective: Objective | None = None,
        stage2: Stage2 = Stage2(),
        hidden: PositiveInt = 64,
        reads: Literal["last", "all"] = "last",
        sparsity: Sparsity = Sparsity(0.005, 0.1),
        temperatures: tuple[PositiveFloat, PositiveFloat] = (5.0, 1.0),
    ) -> None:
        super().__init__(objective, stage2, Label())
        self.hidden, self.every_layer, self.regulariser, self.temperatures = (
            hidden,
            reads == "all",
            sparsity,
            temperatures,
        )

    def needs(self) -> set[Ability]:
        return super().needs() | {Ability.NODES}

    def build(self, target: Target) -> None:
        super().build(target)
        width = target.width + self.every_layer * sum(target.layer_widths)
        self.scorer = EdgeScorer(width, self.hidden)

    def examples(self, target: Target, graphs: Graphs, every_class: bool = False, every_layer: bool = False) -> Intact:
        examples = super().examples(target, graphs, every_class, self.every_layer)
        if self.every_layer:
            self.scorer.standardise(examples.states)
        return examples

    def logits(self, intact: Intact) -> Tensor:
        return self.scorer(intact.states, intact.graphs)

    def loss(self, target: Target, intact: Intact, step: Step) -> Tensor:
        logits = self.logits(intact)
        return self.mask_loss(target, intact, logits, self.sample(logits, step))

    def temperature(self, step: Step) -> float:
        first, last = self.temperatures
        return first * (last / first) ** step.done

    def sparsity(self, mask: Tensor, logits: Tensor, graphs: Graphs) -> Tensor:
        return self.regulariser(mask, graphs)

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        return self.logits(Intact.of(target, batch, self.every_layer))
