import pytest
import torch
import torch.nn.functional as F
from helpers import edge_index, graphs_of, planted, random_graphs, random_target, trained
from torch import nn
from torch.testing import assert_close
from torch_geometric.explain.algorithm.utils import set_masks
from torch_geometric.nn import GATConv, GCNConv, GINConv, global_mean_pool

from idea_bench.optimisers import Adam, orthogonalise
from idea_bench.targets.base import Gates, Mask
from idea_bench.targets.propagation import edge_products, mean_pool, propagate

LAYERS = ["gcn", "gat", "gin"]


class Twin(nn.Module):
    """PyG's layers, with a target's weights."""

    def __init__(self, target):
        super().__init__()
        self.target, self.layers = target, nn.ModuleList()
        for ours in target.convolutions:
            if target.layer == "gin":
                layer = GINConv(nn.Identity())
                layer.nn = nn.Sequential(ours.linear, ours.norm, nn.ReLU(), ours.output)
            else:
                layer = {"gcn": GCNConv, "gat": GATConv}[target.layer](*ours.linear.weight.T.shape)
                layer.lin.weight.data, layer.bias.data = ours.linear.weight, ours.linear.bias
            if target.layer == "gat":
                layer.att_src.data, layer.att_dst.data = ours.attention.view(2, 1, 1, -1)
            self.layers.append(layer)

    def forward(self, graphs, *weights):
        h = graphs.x
        for layer, ours in zip(self.layers, self.target.convolutions, strict=True):
            h = layer(h, edge_index(graphs), *weights)
            h = (h if self.target.layer == "gin" else ours.norm(h)).relu()
        return self.target.head(global_mean_pool(h, graphs.node_graph))


@pytest.mark.parametrize("layer", LAYERS)
def test_logits_match_pyg(layer):
    target, graphs = random_target(layer), random_graphs()
    assert_close(target(graphs), Twin(target)(graphs))


@pytest.mark.parametrize("layer", LAYERS)
def test_message_masking_and_its_gradient_match_pyg(layer):
    target, graphs = random_target(layer), random_graphs()
    mask, twin = torch.rand(len(graphs.edges), requires_grad=True), Twin(target)
    set_masks(twin, mask.repeat_interleave(2), edge_index(graphs), apply_sigmoid=False)
    ours, theirs = target(graphs, Mask(mask, "message")), twin(graphs)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(logits[:, 0].sum(), mask) for logits in (ours, theirs)))


def test_weight_masking_and_its_gradient_match_pyg():
    target, graphs = random_target(), random_graphs()
    mask = torch.rand(len(graphs.edges), requires_grad=True)
    ours, theirs = target(graphs, Mask(mask, "weight")), Twin(target)(graphs, mask.repeat_interleave(2))
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(logits[:, 0].sum(), mask) for logits in (ours, theirs)))


@pytest.mark.parametrize("layer", LAYERS)
def test_a_zero_weight_deletes_the_edge(layer):
    target, graphs = random_target(layer), random_graphs()
    kept = torch.rand(len(graphs.edges)) < 0.6
    assert_close(target(graphs, Mask(kept.float(), "weight")), Twin(target)(graphs.keep_edges(kept)))


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("rule", ["mean", "message", "weight"])
def test_a_mask_of_ones_changes_nothing(layer, rule):
    target, graphs = random_target(layer), random_graphs()
    assert_close(target(graphs, Mask(torch.ones(len(graphs.edges)), rule)), target(graphs))


def test_mean_masking_by_hand():
    target, path = random_target(widths=(3,)), graphs_of(([0, 1, 2], [(0, 1), (1, 2)]))
    target.calibrate(path)
    x, (layer,) = path.x, target.convolutions
    mean = (x[0] + 2 * x[1] + x[2]) / 6**0.5 / 4
    middle = x[1] / 3 + x[0] / 6**0.5 + 0.25 * x[2] / 6**0.5 + 0.75 * mean
    expected = layer.norm(layer.linear(middle[None])).relu()[0]
    assert_close(layer.mean_message, mean)
    assert_close(target.encode(path, Mask(torch.tensor([1, 0.25]), "mean"))[1], expected)


def test_gates_that_fall_back_on_the_mean_are_mean_masking():
    target, graphs = random_target(), random_graphs()
    mask = Mask(torch.rand(len(graphs.edges)), "mean")
    gates = Gates([mask.arcs] * 3, [layer.mean_message for layer in target.convolutions])
    assert_close(target(graphs, gates), target(graphs, mask))


def test_sparse_products_have_the_right_gradients():
    graphs = random_graphs(2)
    h, arcs, loops = (
        torch.rand(shape, dtype=torch.double, requires_grad=True)
        for shape in ((len(graphs.x), 3), (len(graphs.senders),), (len(graphs.x),))
    )
    assert torch.autograd.gradcheck(lambda *inputs: propagate(graphs, *inputs), (h, arcs, loops))
    assert torch.autograd.gradcheck(lambda z: edge_products(graphs, z), h)
    assert torch.autograd.gradcheck(lambda z: mean_pool(z, graphs), h)


@pytest.mark.parametrize("layer", LAYERS)
def test_training_learns_the_planted_rule(layer):
    test = planted().part("test")
    assert (trained(layer).logits(test.graphs).argmax(1) == test.y).float().mean() >= 0.95


def test_adam_matches_torch():
    ours, theirs, x, y = nn.Linear(3, 2), nn.Linear(3, 2), torch.randn(9, 3), torch.randn(9, 2)
    theirs.load_state_dict(ours.state_dict())
    flat, reference = Adam(ours.parameters(), 0.05), torch.optim.Adam(theirs.parameters(), 0.05)
    for _ in range(10):
        flat.descend(F.mse_loss(ours(x), y))
        reference.zero_grad()
        F.mse_loss(theirs(x), y).backward()
        reference.step()
    assert_close(ours.state_dict(), theirs.state_dict())


def test_orthogonalising_evens_out_singular_values():
    values = torch.linalg.svdvals(orthogonalise(torch.randn(2, 6, 9) * torch.logspace(0, -1.5, 6)[:, None]))
    assert 0.6 < values.min() <= values.max() < 1.3
