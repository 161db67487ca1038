"""Node pairs inside each graph, for methods that reconstruct or rewire the adjacency."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import pointers, positions


@dataclass(frozen=True)
class Padded:
    """Some graphs of a batch in dense form: b graphs of at most n nodes."""

    index: Tensor  # [b] their places in the batch
    nodes: Tensor  # [b, n] rows of the batch's nodes; padding repeats a graph's first node
    real: Tensor  # [b, n] false on padding
    edges: Tensor  # [e] rows of the batch's edges
    cells: tuple[Tensor, Tensor, Tensor]  # (graph, u, v) of those edges in a [b, n, n] tensor

    @property
    def pairs(self) -> Tensor:
        """[b, n, n] 1 for two different real nodes, else 0."""
        real = self.real.float()
        return real[:, :, None] * real[:, None, :] * (1 - torch.eye(real.shape[1], device=real.device))

    def adjacency(self) -> Tensor:
        b, n = self.real.shape
        upper = torch.zeros(b, n, n, device=self.real.device)
        upper[self.cells] = 1
        return torch.maximum(upper, upper.mT)


def buckets(graphs: Graphs, cells: int = 40_000, padding: bool = True) -> Iterator[Padded]:
    """Group graphs of like size, with about `cells` matrix entries a group, so that little is padding.

    Without `padding`, a group's graphs all have the same size.
    """
    sizes, order = graphs.n_nodes.sort(descending=True, stable=True)
    start = 0
    while start < len(graphs):
        n = int(sizes[start])
        index = order[start : start + max(1, cells // n**2)]
        index = index if padding else index[graphs.n_nodes[index] == n]
        start += len(index)
        place = torch.arange(n, device=graphs.device)
        real = place < graphs.n_nodes[index, None]
        owner = torch.repeat_interleave(graphs.n_edges[index])
        edges = graphs.edge_ptr[index][owner] + positions(pointers(graphs.n_edges[index]), owner)
        first = graphs.node_ptr[index, None]
        u, v = (graphs.edges[edges] - first[owner]).T
        yield Padded(index, first + place * real, real, edges, (owner, u, v))


def complete(graphs: Graphs) -> tuple[Graphs, Tensor]:
    """The complete graphs on the same nodes, and the row [E] of each real edge among their edges."""
    nodes = torch.arange(len(graphs.x), device=graphs.device)
    later = graphs.node_ptr[graphs.node_graph + 1] - nodes - 1
    ptr, u = pointers(later), torch.repeat_interleave(later)
    low, high = graphs.edges.aminmax(dim=1)
    return graphs.with_edges(torch.stack([u, u + 1 + positions(ptr, u)], 1)), ptr[low] + high - low - 1


def two_hops(graphs: Graphs) -> tuple[Graphs, Tensor]:
    """The graphs with an edge between any nodes up to two hops apart, and the row [E] of each real edge."""
    ptr, senders = graphs.neighbours
    n, onward = len(graphs.x), graphs.degree[graphs.receivers]
    arc = torch.repeat_interleave(onward)
    u, v = graphs.senders[arc], senders[ptr[graphs.receivers[arc]] + positions(pointers(onward), arc)]
    low, high = graphs.edges.aminmax(dim=1)
    real = low * n + high
    cells = (u * n + v)[u < v].unique()
    cells = cells[~torch.isin(cells, real)]
    edges = torch.cat([graphs.edges, torch.stack([cells // n, cells % n], 1)])
    order = graphs.node_graph[edges[:, 0]].argsort(stable=True)
    return graphs.with_edges(edges[order]), order.argsort()[: len(real)]
