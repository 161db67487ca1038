"""Stage 1: the hierarchical graph tokenizer, and the objective that trains it (Eq. 2–7)."""

import math
from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from idea_bench.data.pairs import buckets
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Schedule
from idea_bench.validation import settings

REVIVE_EVERY = 20


@settings
class Stage1(Schedule):
    steps: PositiveInt = 100
    lr: PositiveFloat = 0.01
    codebook_size: Annotated[int, Field(ge=2, le=1024)] = 32
    lambda_s: NonNegativeFloat = 1.0
    lambda_q: NonNegativeFloat = 1.0
    label_noise: Annotated[float, Field(ge=0, le=1)] = 0.0
    cached: bool = True


def distances(h: Tensor, codebook: Tensor) -> Tensor:
    """Squared Euclidean distances (Eq. 23): [n, d], [K, d] → [n, K]."""
    return torch.addmm(h.square().sum(1, keepdim=True) + codebook.square().sum(1), h, codebook.T, alpha=-2)


@torch.no_grad()
def nearest(h: Tensor, codebook: Tensor) -> Tensor:
    """[n] the closest codeword to each row. ‖h‖² is left out, since it is the same for all of them."""
    return torch.addmm(codebook.square().sum(1), h, codebook.T, alpha=-2).min(1).indices


class Tokenizer(nn.Module):
    """Two codebooks of K codewords. The shallow one quantises h, and the deep one what is left."""

    def __init__(self, width: int, n_features: int, codebook_size: int) -> None:
        super().__init__()
        self.shallow = nn.Parameter(torch.zeros(codebook_size, width))
        self.deep = nn.Parameter(torch.randn(codebook_size, width))
        self.decoder = nn.Linear(width, n_features)

    def codes(self, h: Tensor) -> tuple[Tensor, Tensor]:
        """The shallow and the deep codeword's number [n] for each row of h (Eq. 2, 3)."""
        shallow = nearest(h, self.shallow)
        return shallow, nearest(h - self.shallow.index_select(0, shallow), self.deep)

    def forward(self, h: Tensor) -> tuple[Tensor, Tensor]:
        """q_S and q_D [n, d]. They index the codebooks, so every loss on them reaches the codewords.

        A straight-through estimator would send the gradient to h instead, which is frozen.
        """
        shallow, deep = self.codes(h)
        return self.shallow.index_select(0, shallow), self.deep.index_select(0, deep)

    def terms(self, target: Target, intact: Intact) -> tuple[Tensor, Tensor, Tensor]:
        """L_D, L_S and L_Q, each [B]. A squared norm is taken as a mean over the graph's entries.

        L_D = KL[ŷ_S ‖ uniform] + CE(ŷ_D, ŷ), with each quantisation pooled and sent through the head (Eq. 5)
        L_S = ‖A − σ(QQᵀ)‖² + ‖X − f_d(Q)‖², where Q = Q_S + Q_D (Eq. 4)
        L_Q = ‖H − Q‖² (Eq. 6)
        """
        graphs = intact.graphs
        shallow, deep = self(intact.nodes)
        log_shallow, log_deep = (target.predict(target.pool(q, graphs)).log_softmax(1) for q in (shallow, deep))
        to_uniform = (log_shallow.exp() * log_shallow).sum(1) + math.log(log_shallow.shape[1])
        disentangle = to_uniform + F.nll_loss(log_deep, intact.label, reduction="none")

        q = shallow + deep
        structure = graphs.mean_nodes((graphs.x - self.decoder(q)).square().mean(1))
        for dense in buckets(graphs):
            rows = F.embedding(dense.nodes, q)
            error = (dense.adjacency() - torch.sigmoid(rows @ rows.mT)).square() * dense.pairs
            structure = structure.index_add(0, dense.index, error.sum((1, 2)) / graphs.n_nodes[dense.index] ** 2)
        return disentangle, structure, graphs.mean_nodes((intact.nodes - q).square().mean(1))

    def loss(self, target: Target, intact: Intact, settings: Stage1) -> Tensor:
        """L_SAD = L_D + λ_S·L_S + λ_Q·L_Q (Eq. 7), [B]."""
        disentangle, structure, quantise = self.terms(target, intact)
        return disentangle + settings.lambda_s * structure + settings.lambda_q * quantise

    def fit(self, target: Target, intact: Intact, settings: Stage1) -> None:
        self.revive(intact.nodes, everything=True)
        optimiser = Adam(self.parameters(), settings.lr)
        for step in settings.run("stage 1", len(intact), intact.graphs.device):
            step.descend(self.loss(target, intact[step.index], settings).mean(), optimiser)
            # Late revivals would be left untrained.
            if step.number % REVIVE_EVERY == REVIVE_EVERY - 1 and step.done < 0.75:
                self.revive(intact.nodes)

    @torch.no_grad()
    def revive(self, nodes: Tensor, everything: bool = False) -> None:
        """Move unused codewords onto nodes, drawn by their distance from the live ones, as in k-means++."""
        h = nodes[torch.randint(len(nodes), (4096,), device=nodes.device)]
        for codebook in (self.shallow, self.deep):
            alive = torch.bincount(nearest(h, codebook), minlength=len(codebook)) > (len(h) if everything else 0)
            gap = distances(h, codebook[alive] if alive.any() else h.mean(0, keepdim=True)).amin(1)
            for dead in (~alive).nonzero()[:, 0]:
                codebook[dead] = h[torch.multinomial(gap.clamp(min=1e-12), 1)[0]]
                gap = torch.minimum(gap, (h - codebook[dead]).square().sum(1))
            h = h - codebook[nearest(h, codebook)]

    @torch.no_grad()
    def diagnose(self, target: Target, intact: Intact) -> dict[str, float]:
        """For each codebook, how many codewords are used, and how often it alone gives the target's prediction."""
        figures: dict[str, float] = {}
        books = zip(("shallow", "deep"), (self.shallow, self.deep), self.codes(intact.nodes), strict=True)
        for name, codebook, codes in books:
            predicted = target.predict(target.pool(codebook[codes], intact.graphs)).argmax(1)
            figures[f"{name}_codewords_used"] = len(codes.unique())
            figures[f"{name}_accuracy"] = (predicted == intact.logits.argmax(1)).float().mean().item()
        return figures
