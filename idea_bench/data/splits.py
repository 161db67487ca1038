"""Training, validation and test parts. Rows of one group always land in one part."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import accumulate

import torch
from torch import Tensor

from idea_bench import noise
from idea_bench.data.dataset import PARTS
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import segment_sum
from idea_bench.errors import UserError

Shares = tuple[float, float, float]
DEFAULT_SHARES = (0.7, 0.1, 0.2)


def stratified(y: Tensor, groups: Sequence[Hashable], shares: Shares = DEFAULT_SHARES, seed: int = 0) -> Tensor:
    """[B] each row's part. Each class is dealt out alone; a group counts under its first row's class."""
    members, labels = _members(groups), y.tolist()
    order = torch.randperm(len(members), generator=noise.generator(seed, "split")).tolist()
    parts, sizes = [0] * len(labels), torch.bincount(y).tolist()
    room = [[0, *(max(1, round(share * size)) for share in shares[1:])] for size in sizes]
    for rows in (members[i] for i in order):
        left = room[labels[rows[0]]]
        part = next((part for part in (2, 1) if left[part] >= len(rows)), 0)
        left[part] -= len(rows)
        for row in rows:
            parts[row] = part
    return _checked(torch.tensor(parts), y)


def by_scaffold(y: Tensor, scaffolds: Sequence[Hashable], shares: Shares = DEFAULT_SHARES) -> Tensor:
    """MoleculeNet's split: common scaffolds fill the training part, so that the rare ones are tested."""
    parts, sizes = torch.zeros_like(y), [0, 0, 0]
    limits = [share * len(y) + 1e-6 for share in accumulate(shares)]  # 0.7 + 0.1 falls just short of 0.8
    for rows in sorted(_members(scaffolds), key=lambda rows: (len(rows), rows[0]), reverse=True):
        fits = (part for part in (0, 1) if sum(sizes[: part + 1]) + len(rows) <= limits[part])
        parts[rows] = part = next(fits, 2)
        sizes[part] += len(rows)
    return _checked(parts, y)


def shapes(graphs: Graphs) -> list[int]:
    """A Weisfeiler-Lehman hash of each graph, which isomorphic graphs share."""
    return segment_sum(noise.mix(colours(graphs, 8)), graphs.node_graph, len(graphs)).tolist()


def colours(graphs: Graphs, radius: int) -> Tensor:
    """[N] a hash of each node's surroundings, out to `radius` edges."""
    colour = noise.rows(graphs.x)
    for _ in range(radius):
        colour = noise.mix(colour)
        colour = colour + segment_sum(noise.mix(colour)[graphs.senders], graphs.receivers, len(colour))
    return colour


def _members(groups: Sequence[Hashable]) -> list[list[int]]:
    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    return list(members.values())


def _checked(parts: Tensor, y: Tensor) -> Tensor:
    advice = "there are too few distinct graphs or scaffolds. Add rows, or use dataset.split=random."
    for part, name in enumerate(PARTS):
        if not (parts == part).any():
            raise UserError(f"The {name} part would be empty: {advice}")
    if len(y[parts == 0].unique()) < len(y.unique()):
        raise UserError(f"The training part would lack a class: {advice}")
    return parts
