"""The plain targets: a stack of GCN, GAT or GIN layers, mean pooling and a linear head."""

from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Literal

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import segment_sum
from idea_bench.optimisers import Adam, Muon
from idea_bench.targets.base import Edit, Gates, Layer, Mask, Reading, Target
from idea_bench.targets.layers import LAYERS, Convolution
from idea_bench.targets.propagation import propagate
from idea_bench.targets.training import Training, train
from idea_bench.training import Step
from idea_bench.validation import checked


class GNN(Target):
    """ReLU follows every layer. `widths` has one entry a layer.

    `feature_noise` is the standard deviation of Gaussian noise added to the features while training.
    """

    @checked
    def __init__(
        self,
        layer: Literal["gcn", "gat", "gin"] = "gcn",
        widths: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (64, 64, 64),
        batch_norm: bool = True,
        feature_noise: NonNegativeFloat = 0.0,
        training: Training = Training(),
    ) -> None:
        super().__init__()
        self.layer, self.widths, self.batch_norm = layer, widths, batch_norm
        self.feature_noise, self.schedule, self.width = feature_noise, training, widths[-1]

    def build(self, n_features: int, n_classes: int) -> None:
        super().build(n_features, n_classes)
        self.layer_widths = (n_features, *self.widths[:-1])
        sizes = pairwise((n_features, *self.widths))
        self.convolutions: list[Convolution] = nn.ModuleList(  # type: ignore[assignment]
            LAYERS[self.layer](inputs, outputs, self.batch_norm) for inputs, outputs in sizes
        )
        self.head = nn.Linear(self.width, n_classes)

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        train(self, self.loss, self.optimiser(), train_part, validation, self.schedule)
        self.calibrate(train_part.graphs)

    def optimiser(self) -> Adam:
        """Muon's steps have a fixed size, which only suits layers whose scale BatchNorm removes."""
        matrices = [
            module.weight for layer in self.convolutions for module in layer.children() if isinstance(module, nn.Linear)
        ]
        trained = (parameter for parameter in self.parameters() if parameter.requires_grad)
        return Muon(trained, self.schedule.lr, list(matrices)) if self.batch_norm else Adam(trained, self.schedule.lr)

    def loss(self, batch: Graphs, y: Tensor, class_weights: Tensor, step: Step) -> Tensor:
        return F.cross_entropy(self(self.perturb(batch)), y, class_weights)

    def perturb(self, batch: Graphs) -> Graphs:
        if not self.feature_noise:
            return batch
        return batch.with_features(batch.x + self.feature_noise * torch.randn_like(batch.x))

    def encode(self, batch: Graphs, edit: Edit = None, record: list[Layer] | None = None) -> Tensor:
        h, weighted = batch.x, weigh(batch, edit)
        for depth, convolution in enumerate(self.convolutions):
            arcs, loops, refill = self.route(depth, weighted, h, edit, record)
            h = convolution(refill(self.aggregate(depth, batch, h, arcs, loops))).relu_()
        return h

    def route(
        self, depth: int, batch: Graphs, h: Tensor, edit: Edit, record: list[Layer] | None
    ) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]]:
        """A layer's edited factors on arcs and self-loops, and what adds the replacement messages to its sum.

        `batch` comes from `weigh`, which applies a `weight` mask.
        """
        convolution, gates, replacement = self.convolutions[depth], None, None
        match edit:
            case Gates():
                gates, replacement = edit.values[depth], edit.replacements[depth]
            case Mask(rule="mean" | "message" as rule):
                gates, replacement = edit.arcs, convolution.mean_message if rule == "mean" else None
        arcs, loops = convolution.coefficients(h, batch)
        if record is not None:
            record.append(Layer(h, arcs))
        if gates is None or replacement is None:
            return arcs if gates is None else arcs * gates, loops, lambda summed: summed
        lost = segment_sum(1 - gates, batch.receivers, len(h))
        return arcs * gates, loops, lambda summed: summed.addmm_(lost[:, None], replacement[None])

    def aggregate(self, depth: int, batch: Graphs, h: Tensor, arcs: Tensor, loops: Tensor) -> Tensor:
        """A layer's sum over neighbours. This is where dropout and DropConnect come in."""
        return propagate(batch, h, arcs, loops)

    def predict(self, graphs: Tensor) -> Tensor:
        return self.head(graphs)

    def read(self, batch: Graphs, edit: Edit = None) -> Reading:
        layers: list[Layer] = []
        nodes = self.encode(batch, edit, layers)
        pooled = self.pool(nodes, batch)
        return Reading(nodes, pooled, self.predict(pooled), layers)

    @torch.no_grad()
    def calibrate(self, graphs: Graphs) -> None:
        totals = [torch.zeros_like(convolution.mean_message) for convolution in self.convolutions]
        for batch in graphs.chunks():
            for total, layer in zip(totals, self.read(batch).layers, strict=True):
                total += segment_sum(layer.arcs, batch.senders, len(batch.x)) @ layer.states
        for convolution, total in zip(self.convolutions, totals, strict=True):
            convolution.mean_message.copy_(total / max(1, len(graphs.senders)))


def weigh(batch: Graphs, edit: Edit) -> Graphs:
    """The batch with a `weight` mask in its edge weights, so that all layers share one normalisation."""
    return batch.weighted(edit.arcs.view(-1, 2)) if isinstance(edit, Mask) and edit.rule == "weight" else batch
