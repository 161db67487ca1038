"""Data draws: noisy, permuted and resampled copies of graphs (EU-GNN, §3.2)."""

from typing import Literal

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import rank_order
from idea_bench.errors import UserError
from idea_bench.validation import settings


@settings
class Uncertainty:
    """J = `model_draws` and K = `data_draws`. `noise` is the standard deviation added to node features."""

    name: Literal["none", "measurement", "structure", "full"] = "none"
    model_draws: PositiveInt = 10
    data_draws: PositiveInt = 8
    noise: NonNegativeFloat = 0.1
    walk_length: PositiveInt = 4
    score: Literal["mean", "plain"] = "mean"


def draw_copies(batch: Graphs, draws: range, settings: Uncertainty, seed: int) -> tuple[Graphs, Tensor, Tensor]:
    """One copy of the batch for each draw, and the row in `batch` of each copied node and edge.

    Those rows undo the permutation. The noise is keyed by the node and the draw, so batching changes nothing.
    """
    copies, nodes, edges = batch.take(torch.arange(len(batch), device=batch.device).repeat(len(draws)))
    salts = torch.tensor([noise.derive(seed, "data draw", draw) for draw in draws], device=batch.device)
    keys = noise.mix(copies.keys ^ salts.repeat_interleave(len(batch.x)))
    if settings.name in ("structure", "full"):
        walked = walk(copies, keys, settings.walk_length)
        copies, edges = copies.keep_edges(walked), edges[walked]
    if settings.name in ("measurement", "full"):
        if not copies.x.is_floating_point():
            raise UserError("Noise cannot be added to integer node features. Use uncertainty=structure.")
        error = noise.normal(noise.spread(keys, copies.x.shape[1]), noise.derive(0, "measurement"))
        order = rank_order(keys, copies.node_graph)
        copies, nodes = copies.with_features(copies.x + settings.noise * error).permuted(order), nodes[order]
    return copies, nodes, edges


def walk(graphs: Graphs, keys: Tensor, length: int) -> Tensor:
    """[E] bool: the edges crossed by uniform random walks, one from each node that has an edge."""
    ptr, senders = graphs.neighbours
    place = graphs.degree.nonzero()[:, 0]
    crossed = torch.zeros(len(graphs.edges), dtype=torch.bool, device=graphs.device)
    for u in noise.uniform(noise.spread(keys[place], length), noise.derive(0, "walk")).T:
        slot = ptr[place] + (u.double() * graphs.degree[place]).long()
        crossed[graphs.inbox.view(-1)[slot] >> 1] = True
        place = senders[slot]
    return crossed
