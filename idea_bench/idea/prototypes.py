"""Where a representation lies among the deep prototypes (Eq. 8–10)."""

import torch
from torch import Tensor

from idea_bench.idea.tokenizer import Tokenizer, distances, nearest


def shallow_part(tokenizer: Tokenizer, h: Tensor) -> Tensor:
    """[n, d] GQ_S(h), the non-explanatory part that purifying removes (Eq. 8)."""
    return tokenizer.shallow.index_select(0, nearest(h, tokenizer.shallow))


def assignment(h: Tensor, codebook: Tensor, temperature: Tensor | float) -> Tensor:
    """[n, K] Eq. 10, with Norm as softmax(−‖h − q‖² / temperature). ‖h‖² cancels in the softmax."""
    return (torch.addmm(codebook.square().sum(1), h, codebook.T, beta=-1, alpha=2) / temperature).softmax(1)


@torch.no_grad()
def spread(h: Tensor, codebook: Tensor) -> Tensor:
    """The standard deviation of a row's distances over codewords, averaged: a temperature in their units."""
    return distances(h, codebook).std(1).mean().clamp(min=1e-8)


def ground_cost(codebook: Tensor) -> Tensor:
    """[K, K] squared distances between codewords, over their mean."""
    cost = distances(codebook, codebook).clamp(min=0)
    return cost / cost.mean().clamp(min=1e-12)
