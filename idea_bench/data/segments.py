"""Reductions over the graphs of a flat tensor. `owner` gives each row's graph; `ptr` each graph's start."""

import torch
from torch import Tensor


def pointers(counts: Tensor) -> Tensor:
    """Counts [B] → boundaries [B + 1]."""
    return torch.cat([counts.new_zeros(1), counts.cumsum(0)])


def positions(ptr: Tensor, owner: Tensor) -> Tensor:
    """Each row's place inside its graph, from 0."""
    return torch.arange(len(owner), device=owner.device) - ptr[owner]


def segment_sum(values: Tensor, owner: Tensor, size: int) -> Tensor:
    return values.new_zeros(size, *values.shape[1:]).index_add_(0, owner, values)


def segment_mean(values: Tensor, owner: Tensor, size: int) -> Tensor:
    """The mean of a vector in each segment; 0 in an empty one."""
    return segment_sum(values, owner, size) / torch.bincount(owner, minlength=size).clamp(min=1)


def segment_max(values: Tensor, owner: Tensor, size: int) -> Tensor:
    """The maximum of a vector in each segment; 0 in an empty one."""
    return values.new_zeros(size).scatter_reduce(0, owner, values, "amax", include_self=False)


def rank_order(scores: Tensor, owner: Tensor) -> Tensor:
    """The permutation that sorts rows by graph, then by falling score. Ties keep their order."""
    by_score = scores.argsort(descending=True, stable=True)
    return by_score[owner[by_score].argsort(stable=True)]
