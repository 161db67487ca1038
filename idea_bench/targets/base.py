"""The target contract: what an explainer may ask of the model that it explains."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Literal

import torch
from torch import Tensor, nn

from idea_bench.data.dataset import Featuriser, Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.targets.propagation import mean_pool

Masking = Literal["mean", "message", "weight"]


class Ability(Enum):
    """Something that not every target offers. The value completes "… needs a target that"."""

    NODES = "exposes its node representations"
    HEAD = "exposes its head"
    LINEAR_HEAD = "ends in mean pooling and a linear head"
    GATES = "exposes each layer's messages"
    WEIGHTS = "takes edge weights (masking=weight)"
    REWIRING = "runs on new, weighted edges"


@dataclass(frozen=True)
class Mask:
    """One mask m for all layers, on edges [E] or on arcs [E, 2]. Self-loops are never masked.

    `message`: a message μ becomes m·μ, after degree normalisation, as in PyG.
    `mean`: it becomes m·μ + (1 − m)·μ̄, where μ̄ is that layer's mean message over the training edges.
    `weight`: m is the edge's weight, so degrees or attention are recomputed, and 0 deletes the edge.

    A new edge list with differentiable weights is `graphs.with_edges(…)` under a `weight` mask.
    """

    values: Tensor
    rule: Masking = "mean"

    @cached_property
    def arcs(self) -> Tensor:
        """[2E]."""
        return (torch.stack([self.values] * 2, 1) if self.values.dim() == 1 else self.values).reshape(-1)


@dataclass(frozen=True)
class Gates:
    """For each layer, gates z [2E] and a replacement b [width]: a message μ becomes z·μ + (1 − z)·b."""

    values: Sequence[Tensor]
    replacements: Sequence[Tensor]


Edit = Mask | Gates | None


@dataclass(frozen=True)
class Layer:
    """One layer of a pass. Before any gate, the message on arc j → i is arcs_ji · statesⱼ."""

    states: Tensor  # [N, width] what the layer reads
    arcs: Tensor  # [2E]


@dataclass(frozen=True)
class Reading:
    """What a target computes for a batch (IDEA, Eq. 1). The width is 0 where it exposes no nodes."""

    nodes: Tensor  # [N, d]
    pooled: Tensor  # [B, d]
    logits: Tensor  # [B, C]
    layers: Sequence[Layer] = ()  # with `Ability.GATES`


class Target(nn.Module):
    """A graph classifier. An edit is an argument of one call, and leaves nothing on the model."""

    abilities: frozenset[Ability] = frozenset(Ability)
    stochastic = False
    pretrained = False  # then `fit` only calibrates, and nothing is cached
    featuriser: Featuriser | None = None
    n_features: int
    n_classes: int
    width: int  # of the node representations
    layer_widths: tuple[int, ...] = ()  # of the states that each layer reads, with `Ability.GATES`

    def build(self, n_features: int, n_classes: int) -> None:
        """Make the layers. Stored weights can be loaded after this."""
        self.n_features, self.n_classes = n_features, n_classes

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        raise NotImplementedError

    def encode(self, batch: Graphs, edit: Edit = None) -> Tensor:
        """Node representations [N, d]."""
        raise NotImplementedError

    def pool(self, nodes: Tensor, batch: Graphs) -> Tensor:
        """[N, d] → [B, d]. The mean keeps a graph on the scale of IDEA's codewords."""
        return mean_pool(nodes, batch)

    def predict(self, graphs: Tensor) -> Tensor:
        """[B, d] → logits [B, C]."""
        raise NotImplementedError

    def draw(self, generator: torch.Generator) -> Target:
        """One deterministic model from the posterior. A deterministic target is its own draw."""
        return self

    def read(self, batch: Graphs, edit: Edit = None) -> Reading:
        nodes = self.encode(batch, edit)
        pooled = self.pool(nodes, batch)
        return Reading(nodes, pooled, self.predict(pooled))

    def forward(self, batch: Graphs, edit: Edit = None) -> Tensor:
        return self.read(batch, edit).logits

    @torch.no_grad()
    def logits(self, graphs: Graphs) -> Tensor:
        """[B, C] for any number of graphs."""
        return torch.cat([self(batch) for batch in graphs.chunks()])

    def sample_probabilities(self, graphs: Graphs) -> Tensor:
        """[J, B, C] over a fixed set of draws, of which a deterministic target has one."""
        return self.logits(graphs).softmax(1)[None]

    def probabilities(self, graphs: Graphs) -> Tensor:
        """[B, C] the prediction that is reported."""
        return self.sample_probabilities(graphs).mean(0)

    def logit_variance(self, graphs: Graphs) -> Tensor | None:
        """[B, C] from a target that carries the features' noise through to its output."""
        return None

    def expecting_noise(self, variance: float) -> Target:
        """The target, told the variance of the noise on the features, if it has a use for that."""
        return self

    def calibrate(self, graphs: Graphs) -> None:
        """Store each layer's mean message over the edges of `graphs`, for mean masking."""
        raise NotImplementedError

    def randomised(self, graphs: Graphs) -> Target:
        """A copy with fresh random weights, calibrated on `graphs`."""
        target = deepcopy(self)
        for module in target.modules():
            if callable(reset := getattr(module, "reset_parameters", None)):
                reset()
        target.calibrate(graphs)
        return target

    def notes(self) -> dict[str, Any]:
        """What `restore` needs besides the weights."""
        return {"n_features": self.n_features, "n_classes": self.n_classes}

    def restore(self, weights: dict[str, Tensor], notes: dict[str, Any]) -> None:
        self.build(notes["n_features"], notes["n_classes"])
        self.load_state_dict(weights)
        self.freeze()

    def advice(self, missing: list[Ability]) -> str:
        """What a user can do about abilities that this target lacks."""
        return ""

    def freeze(self) -> None:
        self.eval().requires_grad_(False)
