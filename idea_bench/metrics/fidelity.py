"""Does the target's prediction really depend on the explanation? Edges are really deleted; nodes stay."""

import torch
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.targets.base import Target

DELETE_INSIDE, KEEP_OUTSIDE = 0.1, 0.9


def fidelity(target: Target, graphs: Graphs, chosen: Tensor, predicted: Tensor) -> tuple[float, float]:
    """The share of graphs whose prediction changes without the `chosen` [E] edges, and with only them.

    These are Fidelity₊, where higher is better, and Fidelity₋, where lower is (IDEA, Eq. 29 and 30).
    """
    plus, minus = (target.logits(graphs.keep_edges(kept)).argmax(1) != predicted for kept in (~chosen, chosen))
    return plus.double().mean().item(), minus.double().mean().item()


def harmonic_mean(plus: float, minus: float) -> float:
    """Of Fidelity₊ and 1 − Fidelity₋."""
    return 2 * plus * (1 - minus) / (plus + 1 - minus) if plus and minus < 1 else 0.0


def robust_fidelity(target: Target, graphs: Graphs, chosen: Tensor, samples: int, seed: int) -> tuple[float, float]:
    """The mean fall in the predicted class's probability under small deletions (Zheng et al., 2024).

    Fid₊ deletes each chosen edge with probability 0.1, and Fid₋ keeps each other edge with probability 0.9,
    so the graphs stay close to those that the target knows. Either can be negative.
    """
    before, predicted = target.logits(graphs).softmax(1).max(1)
    falls, keys = torch.zeros(2, dtype=torch.double), graphs.edge_keys
    for sample in range(samples):
        u = noise.uniform(keys, noise.derive(seed, "robust fidelity", sample))
        for side, kept in enumerate((~chosen | (u >= DELETE_INSIDE), chosen | (u < KEEP_OUTSIDE))):
            after = target.logits(graphs.keep_edges(kept)).softmax(1).gather(1, predicted[:, None])[:, 0]
            falls[side] += (before - after).mean().item() / samples
    return falls[0].item(), falls[1].item()
