"""EU-GNN's classifier (§3.3): a decoder generates all the weights of a GCN."""

import math
from copy import deepcopy
from itertools import pairwise
from typing import Any, Self

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.func import functional_call

from idea_bench import noise
from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.optimisers import Adam
from idea_bench.targets.stochastic import Stochastic
from idea_bench.training import Step
from idea_bench.validation import checked

HIDDEN, KL_DRAWS = (512, 256, 128), 16


class Decoder(nn.Module):
    """z [J, latent] → weights [J, P], as w = 10·b + 0.1·U·h(z), where h has centred sigmoid layers.

    The two factors make the mean learn faster than the spread. With torch's default initialisation the
    sigmoids would flatten z, and every draw would be the same.
    """

    def __init__(self, latent: int, start: Tensor) -> None:
        super().__init__()
        layers = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise((latent, *HIDDEN))]
        for layer, gain in zip(layers, (1, 4, 4), strict=True):
            nn.init.normal_(layer.weight, std=gain / math.sqrt(layer.in_features))
            nn.init.zeros_(layer.bias)
        self.layers = nn.ModuleList(layers)
        self.spread = nn.Parameter(torch.randn(HIDDEN[-1], len(start)) / math.sqrt(HIDDEN[-1]))
        self.mean = nn.Parameter(start / 10)

    def forward(self, z: Tensor) -> Tensor:
        for layer in self.layers:
            z = layer(z).sigmoid() - 0.5
        return torch.addmm(self.mean, z, self.spread, beta=10, alpha=0.1)


class EUGNN(Stochastic):
    """Trained on the ELBO of Eq. 5: cross-entropy on noisy features, over `draws` decoded GCNs, + γ·KL / N.

    The layers hold the centre, the weights decoded from z = 0. The transformation's permutation is left out
    of training, since it cannot change a GCN's prediction.
    """

    @checked
    def __init__(
        self, latent: PositiveInt = 64, draws: PositiveInt = 4, gamma: NonNegativeFloat = 0.01, **gnn: Any
    ) -> None:
        super().__init__(layer="gcn", batch_norm=False, **gnn)
        self.latent, self.draws, self.gamma = latent, draws, gamma

    def build(self, n_features: int, n_classes: int) -> None:
        super().build(n_features, n_classes)
        self.generated = {name: weights.shape for name, weights in self.requires_grad_(False).named_parameters()}
        start = [nn.init.kaiming_normal_(w) if w.dim() == 2 else w.zero_() for w in self.parameters()]
        self.decoder = Decoder(self.latent, torch.cat([weights.view(-1) for weights in start]))

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        self.n_train = len(train_part.y)
        super().fit(train_part, validation)

    def optimiser(self) -> Adam:
        return Adam(self.decoder.parameters(), self.schedule.lr)

    def loss(self, batch: Graphs, y: Tensor, class_weights: Tensor, step: Step) -> Tensor:
        weights = self.decoder(torch.randn(max(KL_DRAWS, self.draws), self.latent, device=y.device))
        noisy = self.perturb(batch)
        logits = torch.cat([functional_call(self, self.unflatten(row), noisy) for row in weights[: self.draws]])
        return (
            F.cross_entropy(logits, y.repeat(self.draws), class_weights)
            + self.gamma * neighbour_kl(weights) / self.n_train
        )

    def unflatten(self, row: Tensor) -> dict[str, Tensor]:
        pieces = row.split([shape.numel() for shape in self.generated.values()])
        return {name: piece.view(shape) for (name, shape), piece in zip(self.generated.items(), pieces, strict=True)}

    @torch.no_grad()
    def decode(self, z: Tensor) -> None:
        """Put the weights for z [1, latent] into the layers."""
        for name, weights in self.unflatten(self.decoder(z.to(self.decoder.mean.device))[0]).items():
            self.get_parameter(name).copy_(weights)

    def train(self, mode: bool = True) -> Self:
        if self.training and not mode:
            self.decode(torch.zeros(1, self.latent))
        return super().train(mode)

    def fixed(self, seed: int) -> Self:
        model = deepcopy(super().fixed(seed), memo={id(self.decoder): self.decoder})
        model.decode(torch.randn(1, self.latent, generator=noise.generator(seed)))
        return model


def neighbour_kl(weights: Tensor) -> Tensor:
    """KL(q ‖ N(0, I)), up to a constant, from draws [J, P]: mean ‖w‖²/2 − P·mean ln(distance to the nearest draw).

    The true KL of a decoder is infinite, since its draws fill only a subspace. This keeps them apart.
    """
    centred = weights - weights.mean(0)
    gram = centred @ centred.T
    squares = (gram.diag()[:, None] + gram.diag() - 2 * gram).fill_diagonal_(torch.inf)
    return weights.square().sum(1).mean() / 2 - weights.shape[1] * squares.amin(1).clamp(min=1e-12).log().mean() / 2
