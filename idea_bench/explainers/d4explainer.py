"""D4Explainer (Chen et al., 2023)."""

import math

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.data.pairs import Padded, buckets, complete
from idea_bench.explainers.base import Masker, Stage2
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Ability, Mask, Target
from idea_bench.targets.intact import Intact
from idea_bench.validation import checked

MAX_FLIP, EDGE_WEIGHT, CELLS = 0.4, 2.5, 20_000


class Pairwise(nn.Linear):
    """A linear map over the channels of [b, channels, n, n]."""

    def forward(self, u: Tensor) -> Tensor:
        mapped = torch.baddbmm(self.bias[:, None], self.weight.expand(len(u), -1, -1), u.flatten(2))
        return mapped.unflatten(2, u.shape[2:])


class Block(nn.Module):
    """A provably powerful block (Maron et al., 2019): a matrix product in each channel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.left, self.right, self.merge = (Pairwise(width, width), Pairwise(width, width), Pairwise(2 * width, width))
        self.norm = nn.GroupNorm(width, width)  # one group a channel is instance normalisation

    def forward(self, u: Tensor) -> Tensor:
        product = (self.left(u) @ self.right(u)).div_(math.sqrt(u.shape[-1]))
        return self.norm(self.merge(torch.cat([u, product], 1))).relu_()


class Denoiser(nn.Module):
    """The PPGN, which predicts the clean adjacency from a noisy one in a single pass."""

    def __init__(self, n_features: int, width: int, depth: int) -> None:
        super().__init__()
        self.level = nn.Sequential(nn.Linear(1, 4), nn.GELU(), nn.Linear(4, 1))
        # The raw input is mapped twice, for the first block and for the skip to the output. Mapping its
        # parts separately is the same linear map, and spares us 2F channels of size n × n.
        self.pair, self.ends = Pairwise(2, 2 * width), nn.Linear(n_features, 4 * width, bias=False)
        self.blocks = nn.ModuleList(Block(width) for _ in range(depth))
        self.gather, self.norm, self.output = (
            Pairwise(depth * width, width),
            nn.GroupNorm(width, width),
            Pairwise(width, 1),
        )

    def forward(self, noisy: Tensor, x: Tensor, level: Tensor) -> Tensor:
        """Adjacencies [b, n, n], features [b, n, F] and noise levels [b] → symmetric logits [b, n, n]."""
        diagonal = torch.diag_embed(self.level(level[:, None]).expand(-1, x.shape[1]))
        rows, columns = self.ends(x).mT.contiguous().chunk(2, 1)
        u, skip = (self.pair(torch.stack([noisy, diagonal], 1)) + rows[..., None] + columns[:, :, None]).chunk(2, 1)
        outputs = [u := block(u) for block in self.blocks]
        logits = self.output(self.norm((skip + self.gather(torch.cat(outputs, 1))).relu_()))[:, 0]
        return (logits + logits.mT) / 2


class D4Explainer(Masker):
    """A denoising diffusion model that is also pushed to change the prediction.

    Each node pair flips with probability β. The loss is Σ_β (1 − 2β + 1/K)·BCE(denoised, A), over K levels,
    plus counterfactual·(−ln(1 − p_ŷ)), where the target reads the complete graph with the denoised weights.
    The rules other than `weight` cannot add edges, so under them it reads the real edges only.
    An edge matters if the counterfactual wants it gone, so it scores minus its mean logit.
    """

    @checked
    def __init__(
        self,
        stage2: Stage2 = Stage2(steps=800, lr=0.003, batch_size=8, masking="weight"),
        width: PositiveInt = 16,
        depth: PositiveInt = 3,
        train_levels: PositiveInt = 2,
        levels: PositiveInt = 10,
        counterfactual: NonNegativeFloat = 0.5,
        max_nodes: PositiveInt = 60,
    ) -> None:
        super().__init__(stage2)
        self.width, self.depth, self.counterfactual = width, depth, counterfactual
        self.train_levels, self.levels, self.max_nodes = train_levels, levels, max_nodes

    def needs(self) -> set[Ability]:
        return {Ability.REWIRING} if self.masking == "weight" else set()

    def build(self, target: Target) -> None:
        self.denoiser = Denoiser(target.n_features, self.width, self.depth)

    def learn(self, target: Target, graphs: Graphs) -> None:
        examples = self.examples(target, graphs).smallest(self.max_nodes)
        optimiser = Adam(self.parameters(), self.stage2.lr)
        for step in self.stage2.run(self.name, len(examples), graphs.device):
            distribution, counterfactual = self.losses(target, examples[step.index])
            step.descend(distribution + self.counterfactual * counterfactual, optimiser, 0.999**step.epoch)

    def losses(self, target: Target, intact: Intact) -> tuple[Tensor, Tensor]:
        """L_dist and L_cf, averaged over the batch."""
        graphs, (full, real) = intact.graphs, complete(intact.graphs)
        levels = torch.rand(self.train_levels, device=graphs.device) * MAX_FLIP
        distribution, weights = levels.new_zeros(()), levels.new_zeros(len(full.edges))
        for dense in buckets(graphs, CELLS, padding=False):
            clean = dense.adjacency()
            logits = self.denoise(graphs, dense, levels, torch.rand(len(levels), *clean.shape, device=clean.device))
            u, v = torch.triu_indices(clean.shape[1], clean.shape[1], 1, device=clean.device)
            logits, clean = logits[..., u, v], clean[:, u, v].expand(len(levels), -1, -1)
            error = F.binary_cross_entropy_with_logits(logits, clean, 1 + (EDGE_WEIGHT - 1) * clean, reduction="none")
            distribution = distribution + ((1 - 2 * levels + 1 / len(levels)) * error.mean(2).sum(1)).mean()
            rows = full.edge_ptr[dense.index, None] + torch.arange(len(u), device=u.device)
            weights = weights.index_put((rows,), logits.mean(0).sigmoid())
        read, weights = (full, weights) if self.masking == "weight" else (graphs, weights[real])
        log_p = target(read, Mask(weights, self.masking)).log_softmax(1)
        others = log_p.scatter(1, intact.label[:, None], -torch.inf).logsumexp(1)
        return distribution / len(graphs), -others.mean()

    def denoise(self, graphs: Graphs, dense: Padded, levels: Tensor, u: Tensor) -> Tensor:
        """[K, b, n, n] logits, after flipping the pairs whose uniform number in `u` is under the level."""
        flips = (u < levels[:, None, None, None]).triu(1)
        noisy = (dense.adjacency().bool() ^ (flips | flips.mT)).float()
        x = graphs.x[dense.nodes].repeat(len(levels), 1, 1)
        return self.denoiser(noisy.flatten(0, 1), x, levels.repeat_interleave(len(dense.index))).view_as(noisy)

    @torch.no_grad()
    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        scores = torch.zeros(len(batch.edges), device=batch.device)
        levels = (torch.arange(self.levels, device=batch.device) + 0.5) * MAX_FLIP / self.levels
        for dense in buckets(batch, CELLS // self.levels, padding=False):
            if len(dense.edges):
                keys = batch.keys[dense.nodes]
                pair_keys = noise.spread(keys[:, :, None] + keys[:, None], self.levels).permute(3, 0, 1, 2)
                u = noise.uniform(pair_keys, noise.derive(self.task.seed, "d4explainer"))
                at_once = max(1, CELLS // u[0].numel())
                parts = zip(levels.split(at_once), u.split(at_once), strict=True)
                scores[dense.edges] = -torch.cat([self.denoise(batch, dense, *part) for part in parts]).mean(0)[
                    dense.cells
                ]
        return scores
