"""The Bayesian GCN with non-parametric graph learning (Pal et al., 2019)."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import torch
from pydantic import PositiveInt
from torch import Tensor

from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.data.pairs import two_hops
from idea_bench.data.segments import segment_max, segment_sum
from idea_bench.optimisers import Adam
from idea_bench.targets.autoencoder import Encoder, variational_loss
from idea_bench.targets.base import Ability, Edit, Gates, Layer, Mask
from idea_bench.targets.stochastic import Dropout
from idea_bench.training import Schedule
from idea_bench.validation import checked

LATENT = 16


class BayesianGCN(Dropout):
    """A GCN with Monte Carlo dropout that reads each graph's MAP estimate, in place of the observed graph.

    The estimate W is `map_weights` of the distances between a graph VAE's embeddings, on pairs within two
    hops. The GCN reads (A + W / max W) / 2, so that real bonds survive. Edits act on the observed edges.
    """

    abilities = frozenset(Ability) - {Ability.REWIRING}
    theta: Tensor

    @checked
    def __init__(self, vae_steps: PositiveInt = 200, **dropout: Any) -> None:
        super().__init__(**dropout)
        self.vae_steps = vae_steps
        # Explainers and draws read one batch many times. Draws are shallow copies, so they share this.
        self.inferred: WeakKeyDictionary[Graphs, tuple[Graphs, Tensor]] = WeakKeyDictionary()

    def build(self, n_features: int, n_classes: int) -> None:
        super().build(n_features, n_classes)
        self.encoder = Encoder(n_features, 32, 2 * LATENT)
        self.register_buffer("theta", torch.ones(()))

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        graphs, optimiser = train_part.graphs, Adam(self.encoder.parameters(), 0.01)
        for step in Schedule(self.vae_steps).run("graph VAE", len(graphs), graphs.device):
            batch = graphs[step.index]
            step.descend(variational_loss(self.encoder(batch.x, batch), batch)[1].mean(), optimiser)
        self.encoder.requires_grad_(False)
        self.choose_theta(graphs[torch.randperm(len(graphs))[:128]])
        super().fit(*(Labelled(self.infer(part.graphs)[0], part.y) for part in (train_part, validation)))

    def choose_theta(self, sample: Graphs) -> None:
        """Bisect for the θ at which W / max W has the observed mean degree."""
        low, high = -4.0, 6.0
        for _ in range(10):
            self.theta.fill_((low + high) / 2).exp_()
            too_dense = self.estimate(sample)[2].sum() > len(sample.edges)
            low, high = ((low + high) / 2, high) if too_dense else (low, (low + high) / 2)

    @torch.no_grad()
    def estimate(self, graphs: Graphs) -> tuple[Graphs, Tensor, Tensor]:
        """The pairs within two hops, the rows [E] of the observed edges among them, and W / max W on them."""
        pairs, observed = two_hops(graphs)
        z = self.encoder(graphs.x, graphs)[:, :LATENT]
        distance = (z[pairs.edges[:, 0]] - z[pairs.edges[:, 1]]).square().sum(1)
        distance = distance / pairs.mean_edges(distance)[pairs.edge_graph].clamp(min=1e-8)
        weights = map_weights(pairs, self.theta * distance, torch.zeros_like(distance).index_fill(0, observed, 1))
        return (
            pairs,
            observed,
            weights / segment_max(weights, pairs.edge_graph, len(pairs))[pairs.edge_graph].clamp(min=1e-8),
        )

    def infer(self, graphs: Graphs) -> tuple[Graphs, Tensor]:
        """The weighted graphs that the GCN reads, and the rows of the observed edges in them."""
        if graphs not in self.inferred:
            pairs, observed, weights = self.estimate(graphs)
            weights[observed] += 1
            self.inferred[graphs] = replace(pairs, edge_weight=torch.stack([weights / 2] * 2, 1)), observed
        return self.inferred[graphs]

    def encode(self, batch: Graphs, edit: Edit = None, record: list[Layer] | None = None) -> Tensor:
        if batch.edge_weight is not None:  # `fit` infers its graphs once, ahead of training
            return super().encode(batch, edit, record)
        learnt, observed = self.infer(batch)

        def widen(arcs: Tensor) -> Tensor:
            return arcs.new_ones(len(learnt.edges), 2).index_copy(0, observed, arcs.view(-1, 2))

        if isinstance(edit, Mask):
            edit = Mask(widen(edit.arcs), edit.rule)
        elif isinstance(edit, Gates):
            edit = Gates([widen(gates).view(-1) for gates in edit.values], edit.replacements)
        layers: list[Layer] = []
        nodes = super().encode(learnt, edit, layers)
        if record is not None:
            record.extend(Layer(layer.states, layer.arcs.view(-1, 2)[observed].view(-1)) for layer in layers)
        return nodes


def map_weights(pairs: Graphs, cost: Tensor, start: Tensor, steps: int = 200) -> Tensor:
    """[E] the W ≥ 0 that minimises Σ_ij W_ij·cost_ij − Σ_i ln Σ_j W_ij + ‖W‖², by projected Adam.

    The rate decays to zero, so that the result is the minimum and not a point on an orbit around it.
    """
    weights = start.clone()
    optimiser = Adam([weights], 0.05)
    for step in range(steps):
        pull = 1 / (segment_sum(weights.repeat_interleave(2), pairs.senders, len(pairs.x)) + 1e-2)
        gradient = 2 * cost + 4 * weights - pull.index_select(0, pairs.senders).view(-1, 2).sum(1)
        weights.sub_(optimiser.direction(gradient), alpha=optimiser.lr * (1 - step / steps)).clamp_(min=0)
    return weights
