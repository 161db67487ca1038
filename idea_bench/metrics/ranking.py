"""How well scores rank the true edges. An undefined value is NaN, and is counted, never scored as 0."""

import torch
from torch import Tensor

from idea_bench.data.segments import pointers, rank_order, segment_sum


def roc_auc_by_graph(scores: Tensor, truth: Tensor, owner: Tensor, size: int) -> Tensor:
    """[size] the chance that a true edge outscores a false one, with ties counted half."""
    tie_owner, above, tied, hits = _ties(scores, truth, owner, size)
    n, positives = torch.bincount(owner, minlength=size), segment_sum(truth.double(), owner, size)
    rank_sum = segment_sum(hits * (n[tie_owner] - above - (tied - 1) / 2), tie_owner, size)
    pairs = positives * (n - positives)
    return torch.where(pairs > 0, (rank_sum - positives * (positives + 1) / 2) / pairs, torch.nan)


def roc_auc(scores: Tensor, truth: Tensor) -> float:
    """One ranking of all the scores."""
    return roc_auc_by_graph(scores, truth, torch.zeros_like(truth, dtype=torch.long), 1).item()


def precision_by_graph(scores: Tensor, truth: Tensor, owner: Tensor, size: int) -> Tensor:
    """[size] the share of true edges in the top k, where k is the number of true edges. Ties share places."""
    tie_owner, above, tied, hits = _ties(scores, truth, owner, size)
    k = segment_sum(truth.double(), owner, size)
    inside = ((k[tie_owner] - above) / tied).clamp(0, 1)
    return segment_sum(hits * inside, tie_owner, size) / k


def ranks(scores: Tensor, owner: Tensor, size: int) -> Tensor:
    """Each score's place in its graph, from 0 for the highest. Ties get the mean of their places."""
    _, above, tied, _ = _ties(scores, scores, owner, size)
    places = (above + (tied - 1) / 2).repeat_interleave(tied.long())
    return torch.empty_like(places).scatter_(0, rank_order(scores, owner), places)


def spearman_by_graph(a: Tensor, b: Tensor, owner: Tensor, size: int) -> Tensor:
    """[size] rank correlations; NaN where either side is constant."""
    middle = (torch.bincount(owner, minlength=size)[owner] - 1) / 2
    a, b = ranks(a, owner, size) - middle, ranks(b, owner, size) - middle
    ab, aa, bb = (segment_sum(values, owner, size) for values in (a * b, a * a, b * b))
    return ab / (aa * bb).sqrt()


def _ties(scores: Tensor, truth: Tensor, owner: Tensor, size: int) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """For each run of equal scores in a graph: the graph, how many score higher, its size and its true edges."""
    order = rank_order(scores, owner)
    scores, owner = scores[order], owner[order]
    starts = torch.ones_like(owner, dtype=torch.bool)
    starts[1:] = (scores[1:] != scores[:-1]) | (owner[1:] != owner[:-1])
    first, run = starts.nonzero()[:, 0], starts.cumsum(0) - 1
    above = first - pointers(torch.bincount(owner, minlength=size))[owner[first]]
    tied, hits = torch.bincount(run).double(), segment_sum(truth[order].double(), run, len(first))
    return owner[first], above.double(), tied, hits
