"""The two sparse products that message passing needs. Neither makes a row for each message."""

import warnings
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from idea_bench.data.graphs import Graphs

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def propagate(graphs: Graphs, h: Tensor, arcs: Tensor, loops: Tensor) -> Tensor:
    """outᵢ = loopsᵢ·hᵢ + Σ_{j→i} arcs_ji·hⱼ, for h [N, d], arcs [2E] and loops [N]. All get gradients."""
    return _Propagate.apply(graphs, h, arcs, loops)


def edge_products(graphs: Graphs, z: Tensor) -> Tensor:
    """[E] the inner product of each edge's two ends in z [N, d]."""
    return _EdgeProducts.apply(graphs, z)


def mean_pool(h: Tensor, graphs: Graphs) -> Tensor:
    """[N, d] → [B, d]."""
    return _MeanPool.apply(graphs, h)


def _weighted_sum(graphs: Graphs, h: Tensor, weights: Tensor) -> Tensor:
    """Σ_{j→i} weights·hⱼ, with the weights in `inbox` order. An embedding bag is torch's fastest kernel."""
    ptr, senders = graphs.neighbours
    return F.embedding_bag(senders, h.detach(), ptr[:-1], mode="sum", per_sample_weights=weights.detach())


def _arc_products(graphs: Graphs, at_receiver: Tensor, at_sender: Tensor) -> Tensor:
    ptr, senders = graphs.neighbours
    zeros = at_sender.new_zeros(len(senders))
    pattern = torch.sparse_csr_tensor(ptr, senders, zeros, (len(at_sender),) * 2, check_invariants=False)
    products = torch.sparse.sampled_addmm(pattern, at_receiver, at_sender.T).values()
    return zeros.scatter(0, graphs.inbox.view(-1), products)


class _Propagate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, graphs: Graphs, h: Tensor, arcs: Tensor, loops: Tensor) -> Tensor:
        ctx.graphs = graphs
        ctx.save_for_backward(h, arcs, loops)
        return _weighted_sum(graphs, h, arcs.index_select(0, graphs.inbox.view(-1))).addcmul_(h, loops[:, None])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        graphs, (h, arcs, loops), grad = ctx.graphs, ctx.saved_tensors, grad.contiguous()
        grad_h = None
        if ctx.needs_input_grad[1]:
            # The transposed adjacency has the same pattern, with each arc's value on its reverse.
            reverse = arcs.index_select(0, graphs.inbox.view(-1) ^ 1)
            grad_h = _weighted_sum(graphs, grad, reverse).addcmul_(grad, loops[:, None])
        grad_arcs = _arc_products(graphs, grad, h) if ctx.needs_input_grad[2] else None
        grad_loops = (grad * h).sum(1) if ctx.needs_input_grad[3] else None
        return None, grad_h, grad_arcs, grad_loops


class _EdgeProducts(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, graphs: Graphs, z: Tensor) -> Tensor:
        ctx.graphs = graphs
        ctx.save_for_backward(z)
        return _arc_products(graphs, z, z)[::2].contiguous()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:  # type: ignore[override]
        weights = grad.index_select(0, ctx.graphs.inbox.view(-1) >> 1)
        return None, _weighted_sum(ctx.graphs, ctx.saved_tensors[0], weights)


class _MeanPool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, graphs: Graphs, h: Tensor) -> Tensor:
        ctx.graphs = graphs
        rows = torch.arange(len(h), device=h.device)
        return F.embedding_bag(rows, h.detach(), graphs.node_ptr[:-1], mode="sum") / graphs.n_nodes[:, None]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor]:  # type: ignore[override]
        return None, (grad / ctx.graphs.n_nodes[:, None]).index_select(0, ctx.graphs.node_graph)
