"""Message-passing layers. Each sums its neighbours' states with coefficients, then transforms the sum.

Summing first gives the same function as PyG's order, lets one sparse product serve all three layers,
and makes a replacement message a single vector in the layer's input space.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import segment_max


class Convolution(nn.Module):
    """The part that the layers share: a linear map, then BatchNorm if asked for."""

    mean_message: Tensor

    def __init__(self, inputs: int, outputs: int, batch_norm: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)
        self.norm = nn.BatchNorm1d(outputs) if batch_norm else None
        self.register_buffer("mean_message", torch.zeros(inputs))
        nn.init.xavier_uniform_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)

    def coefficients(self, h: Tensor, batch: Graphs) -> tuple[Tensor, Tensor]:
        """The factors on arcs [2E] and self-loops [N], given the batch's edge weights, if any."""
        raise NotImplementedError

    def forward(self, summed: Tensor) -> Tensor:
        if self.training and self.norm is not None and len(summed) > 1:
            return self.norm(self.linear(summed))
        return F.linear(summed, *self.affine())

    def affine(self) -> tuple[Tensor, Tensor]:
        """The weight and bias with the frozen BatchNorm folded in, which saves a pass over the nodes each way."""
        norm, weight, bias = self.norm, self.linear.weight, self.linear.bias
        if norm is None or norm.running_var is None or norm.running_mean is None:
            return weight, bias
        scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        return weight * scale[:, None], (bias - norm.running_mean) * scale + norm.bias


class GCNLayer(Convolution):
    """hᵢ' = W Σⱼ w_ji hⱼ / √(dᵢdⱼ) + b, over neighbours and i itself (Kipf and Welling, 2017)."""

    def coefficients(self, h: Tensor, batch: Graphs) -> tuple[Tensor, Tensor]:
        return batch.normalised


class GATLayer(Convolution):
    """hᵢ' = W Σⱼ α_ji hⱼ + b, with α_ji ∝ w_ji exp LeakyReLU(aᵀ[Whⱼ ‖ Whᵢ]); one head (Veličković, 2018)."""

    def __init__(self, inputs: int, outputs: int, batch_norm: bool) -> None:
        super().__init__(inputs, outputs, batch_norm)
        self.attention = nn.Parameter(nn.init.xavier_uniform_(torch.empty(2, outputs)))

    def coefficients(self, h: Tensor, batch: Graphs) -> tuple[Tensor, Tensor]:
        sent, received = self.attention @ self.linear.weight @ h.T
        arcs = F.leaky_relu(sent.index_select(0, batch.senders) + received.index_select(0, batch.receivers), 0.2)
        loops = F.leaky_relu(sent + received, 0.2)
        peak = torch.maximum(segment_max(arcs.detach(), batch.receivers, len(h)), loops.detach())
        arcs, loops = (arcs - peak[batch.receivers]).exp(), (loops - peak).exp()
        arcs = arcs if batch.edge_weight is None else arcs * batch.edge_weight.view(-1)
        total = loops.index_add(0, batch.receivers, arcs).clamp(min=1e-16)
        return arcs / total.index_select(0, batch.receivers), loops / total


class GINLayer(Convolution):
    """hᵢ' = MLP(hᵢ + Σⱼ w_ji hⱼ), with one hidden layer and ε = 0 (Xu et al., 2019)."""

    def __init__(self, inputs: int, outputs: int, batch_norm: bool) -> None:
        super().__init__(inputs, outputs, batch_norm)
        self.output = nn.Linear(outputs, outputs)

    def coefficients(self, h: Tensor, batch: Graphs) -> tuple[Tensor, Tensor]:
        arcs = h.new_ones(len(batch.senders)) if batch.edge_weight is None else batch.edge_weight.view(-1)
        return arcs, h.new_ones(len(h))

    def forward(self, summed: Tensor) -> Tensor:
        return self.output(super().forward(summed).relu())


LAYERS = {"gcn": GCNLayer, "gat": GATLayer, "gin": GINLayer}
