"""Many undirected graphs as a few flat tensors. A data set and a batch are the same type."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property

import torch
from torch import Tensor

from idea_bench import noise
from idea_bench.data.segments import pointers, positions, rank_order, segment_sum


@dataclass(frozen=True, eq=False)
class Graphs:
    """B graphs with N nodes and E undirected edges in all. Make one with `Graphs.build`.

    Edge e = (u, v) has two *arcs*: 2e runs u → v and 2e + 1 runs v → u. Values on arcs have shape [E, 2].
    Labels and true explanations are kept elsewhere, so that no explainer can see them.
    """

    x: Tensor  # [N, F] node features
    edges: Tensor  # [E, 2] rows of x, grouped by graph
    node_ptr: Tensor  # [B + 1]
    edge_ptr: Tensor  # [B + 1]
    keys: Tensor  # [N] for keyed noise; a node has the same key in every batch and every file
    inbox: Tensor  # [E, 2] all arcs, in order of the node they point to; sorted once, then only sliced
    edge_attr: Tensor | None = None  # [E, 2, ...] for a user's own model
    edge_weight: Tensor | None = None  # [E, 2]

    @classmethod
    def build(
        cls,
        x: Tensor,
        edges: Tensor,
        n_nodes: Tensor,
        n_edges: Tensor,
        edge_attr: Tensor | None = None,
        edge_weight: Tensor | None = None,
    ) -> Graphs:
        """`edges` [E, 2] counts nodes from 0 within each graph; `n_nodes` and `n_edges` are [B]."""
        node_ptr, node_graph, edge_graph = (pointers(n_nodes), *map(torch.repeat_interleave, (n_nodes, n_edges)))
        place = positions(node_ptr, node_graph)
        # A graph's key hashes its content in integers, so that it is exact and ignores the order of edges.
        content = segment_sum(noise.mix(noise.rows(x) + place), node_graph, len(n_nodes))
        content += segment_sum(noise.mix(noise.mix(edges).sum(1)), edge_graph, len(n_nodes))
        keys = noise.mix(noise.mix(content)[node_graph] + place)
        edges = edges + node_ptr[edge_graph, None]
        return cls(x, edges, node_ptr, pointers(n_edges), keys, _inbox(edges), edge_attr, edge_weight)

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    @property
    def device(self) -> torch.device:
        return self.x.device

    @cached_property
    def n_nodes(self) -> Tensor:
        return self.node_ptr.diff()

    @cached_property
    def n_edges(self) -> Tensor:
        return self.edge_ptr.diff()

    @cached_property
    def node_graph(self) -> Tensor:
        return torch.repeat_interleave(self.n_nodes, output_size=len(self.x))

    @cached_property
    def edge_graph(self) -> Tensor:
        return torch.repeat_interleave(self.n_edges, output_size=len(self.edges))

    @cached_property
    def senders(self) -> Tensor:
        """[2E] the node that each arc leaves."""
        return self.edges.reshape(-1)

    @cached_property
    def receivers(self) -> Tensor:
        """[2E] the node that each arc points to."""
        return self.edges.flip(1).reshape(-1)

    @cached_property
    def degree(self) -> Tensor:
        return torch.bincount(self.senders, minlength=len(self.x))

    @cached_property
    def neighbours(self) -> tuple[Tensor, Tensor]:
        """The adjacency in compressed rows: boundaries [N + 1], and the senders [2E] in `inbox` order."""
        return pointers(self.degree), self.senders.index_select(0, self.inbox.view(-1))

    @cached_property
    def normalised(self) -> tuple[Tensor, Tensor]:
        """D^(-1/2) (A + I) D^(-1/2), as its values on arcs [2E] and on self-loops [N]. A holds any edge weights."""
        if self.edge_weight is None:
            loops = 1 / (self.degree + 1)
            return (loops.index_select(0, self.senders) * loops.index_select(0, self.receivers)).sqrt(), loops
        weights = self.edge_weight.view(-1)
        degree = weights.new_ones(len(self.x)).index_add(0, self.receivers, weights)
        scale = degree.rsqrt()
        return weights * scale.index_select(0, self.senders) * scale.index_select(0, self.receivers), 1 / degree

    @property
    def edge_keys(self) -> Tensor:
        return self.keys[self.edges].sum(1)

    @property
    def arc_keys(self) -> Tensor:
        ends = self.keys[self.edges]
        return noise.mix(ends) + ends.flip(1)

    @property
    def local_edges(self) -> Tensor:
        """[E, 2] the edges, with nodes counted from 0 within each graph."""
        return self.edges - self.node_ptr[self.edge_graph, None]

    def sum_edges(self, values: Tensor) -> Tensor:
        """[E] → [B]."""
        return segment_sum(values, self.edge_graph, len(self))

    def mean_edges(self, values: Tensor) -> Tensor:
        """[E] → [B], with 0 for a graph without edges."""
        return self.sum_edges(values) / self.n_edges.clamp(min=1)

    def mean_nodes(self, values: Tensor) -> Tensor:
        """[N] → [B]."""
        return segment_sum(values, self.node_graph, len(self)) / self.n_nodes

    def top_count(self, share: float) -> Tensor:
        """[B] ⌈share · edges⌉."""
        return (self.n_edges.double() * share - 1e-9).ceil().long()

    def top_edges(self, scores: Tensor, share: float) -> Tensor:
        """[E] bool: each graph's ⌈share · edges⌉ highest scores. Ties fall by key, not by input order."""
        shuffle = self.edge_keys.argsort()
        order = shuffle[rank_order(scores[shuffle], self.edge_graph[shuffle])]
        chosen = positions(self.edge_ptr, self.edge_graph) < self.top_count(share)[self.edge_graph]
        return torch.empty_like(chosen).scatter_(0, order, chosen)

    def take(self, index: Tensor) -> tuple[Graphs, Tensor, Tensor]:
        """The graphs at `index`, and the rows of their nodes and of their edges in `self`."""
        node_ptr, node_shift, nodes = _gather(self.node_ptr, self.n_nodes, index)
        edge_ptr, edge_shift, edges = _gather(self.edge_ptr, self.n_edges, index)
        shifts = torch.stack([node_shift, 2 * edge_shift], 1).repeat_interleave(edge_ptr.diff(), 0)
        batch = Graphs(
            self.x.index_select(0, nodes),
            self.edges.index_select(0, edges) - shifts[:, :1],
            node_ptr,
            edge_ptr,
            self.keys.index_select(0, nodes),
            self.inbox.index_select(0, edges) - shifts[:, 1:],
            *self._edge_data(edges),
        )
        return batch, nodes, edges

    def __getitem__(self, index: Tensor) -> Graphs:
        return self.take(index)[0]

    def chunks(self, size: int = 512) -> Iterator[Graphs]:
        """The graphs in order, `size` at a time."""
        return (self[index] for index in torch.arange(len(self), device=self.device).split(size))

    def with_features(self, x: Tensor) -> Graphs:
        return replace(self, x=x)

    def weighted(self, factors: Tensor) -> Graphs:
        """With the edge weights, or ones, multiplied by `factors` [E, 2]."""
        return replace(self, edge_weight=factors if self.edge_weight is None else self.edge_weight * factors)

    def permuted(self, order: Tensor) -> Graphs:
        """Node `order[i]` becomes node i, within its graph. Edges keep their order."""
        edges = order.argsort()[self.edges]
        return replace(self, x=self.x[order], keys=self.keys[order], edges=edges, inbox=_inbox(edges))

    def with_edges(self, edges: Tensor) -> Graphs:
        """The same nodes, joined by `edges` [E', 2], which must be grouped by graph."""
        counts = torch.bincount(self.node_graph[edges[:, 0]], minlength=len(self))
        return Graphs(self.x, edges, self.node_ptr, pointers(counts), self.keys, _inbox(edges))

    def keep_edges(self, kept: Tensor) -> Graphs:
        """Really delete the edges where `kept` [E] is false. Every node stays."""
        rows, before = kept.nonzero()[:, 0], pointers(kept.long())
        arcs = self.inbox.view(-1)[kept[self.inbox.view(-1) >> 1]]
        inbox = (2 * before[arcs >> 1] + (arcs & 1)).view(-1, 2)
        return Graphs(
            self.x, self.edges[rows], self.node_ptr, before[self.edge_ptr], self.keys, inbox, *self._edge_data(rows)
        )

    def without_isolated(self) -> Graphs:
        """Drop the nodes that have no edge, except in a graph that has no edge at all."""
        kept = (self.degree > 0) | (self.n_edges == 0)[self.node_graph]
        before = pointers(kept.long())
        return replace(
            self, x=self.x[kept], keys=self.keys[kept], edges=before[self.edges], node_ptr=before[self.node_ptr]
        )

    def tensors(self) -> dict[str, Tensor]:
        """What `Graphs(**tensors)` needs."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}

    def to(self, device: torch.device | str) -> Graphs:
        return Graphs(**{name: value.to(device) for name, value in self.tensors().items()})

    def _edge_data(self, rows: Tensor) -> list[Tensor | None]:
        return [None if values is None else values[rows] for values in (self.edge_attr, self.edge_weight)]


def fingerprint(tensors: dict[str, Tensor]) -> str:
    """A SHA-256 of the names, shapes and values."""
    digest = hashlib.sha256()
    for name, value in sorted(tensors.items()):
        digest.update(f"{name}{tuple(value.shape)}".encode())
        digest.update(value.detach().cpu().contiguous().view(-1).numpy().data)
    return digest.hexdigest()


def _inbox(edges: Tensor) -> Tensor:
    return edges.flip(1).reshape(-1).argsort(stable=True).view(-1, 2)


def _gather(ptr: Tensor, counts: Tensor, index: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Pack the segments at `index`: their new boundaries, how far each moved down, and their old rows."""
    counts = counts[index]
    packed = pointers(counts)
    shift = ptr[index] - packed[:-1]
    rows = shift.repeat_interleave(counts)
    return packed, shift, rows + torch.arange(len(rows), device=rows.device)
