"""A user's own model."""

from copy import deepcopy
from functools import cache

import pytest
import torch
import torch.nn.functional as F
from helpers import QUICK, edge_index, molecules, planted, random_graphs, random_target
from torch import nn
from torch.testing import assert_close
from torch_geometric.data import Batch, Data
from torch_geometric.explain import Explainer, metric
from torch_geometric.nn import AttentiveFP, GATv2Conv, GCNConv, GINEConv, global_mean_pool
from torch_geometric.utils import from_smiles

import idea_bench
from idea_bench.algorithm import IDEAExplainer
from idea_bench.data.pyg import from_pyg
from idea_bench.errors import UserError
from idea_bench.targets.base import Mask
from idea_bench.targets.custom import Custom

SETTINGS = [word for word in QUICK if not word.startswith("target.")]
NAMES = ["target.nodes=last", "target.head=head"]


class Bonded(nn.Module):
    """Reads integer atom features, and bond attributes."""

    def __init__(self, kind):
        super().__init__()
        self.atoms, self.head = nn.Embedding(120, 8), nn.Linear(8, 2)
        self.first, self.last = (
            GINEConv(nn.Linear(8, 8), edge_dim=3) if kind == "gine" else GATv2Conv(8, 4, heads=2, edge_dim=3)
            for _ in range(2)
        )

    def forward(self, x, edge_index, edge_attr, batch):
        h = self.first(self.atoms(x[:, 0]), edge_index, edge_attr.float()).relu()
        return self.head(global_mean_pool(self.last(h, edge_index, edge_attr.float()), batch))


class Attentive(nn.Module):
    def __init__(self):
        super().__init__()
        self.net = AttentiveFP(9, 8, 1, edge_dim=3, num_layers=2, num_timesteps=2)

    def forward(self, data):
        return self.net(data.x.float(), data.edge_index, data.edge_attr.float(), data.batch)


class Plain(nn.Module):
    def __init__(self, finish=lambda logits: logits, pool=global_mean_pool):
        super().__init__()
        self.first, self.last, self.head, self.finish, self.pool = (
            GCNConv(4, 16),
            GCNConv(16, 16),
            nn.Linear(16, 2),
            finish,
            pool,
        )

    def forward(self, x, edge_index, batch=None):
        return self.finish(self.head(self.pool(self.last(self.first(x, edge_index).relu(), edge_index), batch)))


class Weighted(nn.Module):
    """One layer, with the weights of our own GCN."""

    def __init__(self, ours):
        super().__init__()
        (layer,), self.head = ours.convolutions, ours.head
        self.convolution, self.norm = GCNConv(4, ours.width), layer.norm
        self.convolution.lin.weight.data, self.convolution.bias.data = layer.linear.weight, layer.linear.bias

    def forward(self, x, edge_index, batch, edge_weight=None):
        return self.head(global_mean_pool(self.norm(self.convolution(x, edge_index, edge_weight)).relu(), batch))


@cache
def molecule_list():
    return [from_smiles(smiles).update({"y": torch.tensor([label])}) for smiles, label in molecules(60)]


@cache
def planted_list():
    data = planted()
    truths = data.truth.split(data.graphs.n_edges.tolist())
    return [
        Data(graph.x, edge_index(graph), y=y[None], edge_mask=truth.repeat_interleave(2))
        for graph, y, truth in zip(data.graphs.chunks(1), data.y, truths, strict=True)
    ]


@cache
def trained_plain():
    torch.manual_seed(0)
    model, batch = Plain(), Batch.from_data_list(planted_list())
    optimiser = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(150):
        F.cross_entropy(model(batch.x, batch.edge_index, batch.batch), batch.y).backward()
        optimiser.step()
        optimiser.zero_grad()
    return model


def adopted(model, graphs, **settings):
    target = Custom(model, **settings)
    target.adopt(graphs)
    return target


@pytest.mark.parametrize("rule", ["mean", "message", "weight"])
def test_hooks_give_what_our_own_gcn_gives(rule):
    ours, graphs = random_target(widths=(6,)), random_graphs()
    mask = Mask(torch.rand(len(graphs.edges)), rule)
    assert_close(adopted(Weighted(ours), random_graphs(30))(graphs, mask), ours(graphs, mask))


def test_a_mask_multiplies_her_own_edge_weights():
    model, graph = Weighted(random_target(widths=(6,))), random_graphs(1)
    item = Data(graph.x, edge_index(graph), edge_weight=torch.rand(len(graph.senders)))
    graphs = from_pyg([item])[0]
    masked = adopted(model, graphs)(graphs, Mask(torch.full((len(graphs.edges),), 0.5), "weight"))
    assert_close(masked, model(item.x, item.edge_index, None, item.edge_weight / 2))


@pytest.mark.parametrize("kind", ["gine", "gatv2", "attentive"])
def test_edge_attributes_pass_through_and_every_bond_gets_a_gradient(kind):
    model, batch = (Attentive() if kind == "attentive" else Bonded(kind)).eval(), Batch.from_data_list(molecule_list())
    graphs = from_pyg(molecule_list())[0]
    mask = torch.ones(len(graphs.edges), requires_grad=True)
    logits = adopted(model, graphs)(graphs, Mask(mask, "mean"))
    own = model(batch) if kind == "attentive" else model(batch.x, batch.edge_index, batch.edge_attr, batch.batch)
    assert_close(logits[:, -1], own[:, -1])
    assert torch.autograd.grad(logits[:, 1].sum(), mask)[0].ne(0).all()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("gine", NAMES),
        ("gatv2", [*NAMES, "explainer=refine"]),
        ("gine", [*NAMES, "uncertainty=structure"]),
        ("gatv2", ["explainer=integrated_gradients"]),
        ("gine", ["explainer=occlusion"]),
        ("attentive", ["objective=label_matched"]),
        ("attentive", ["explainer=refine", "objective=label_matched"]),
        ("attentive", ["explainer=gnnexplainer", "explainer.steps=3"]),
    ],
)
def test_a_run_leaves_her_model_as_it_was(kind, settings):
    model = Attentive() if kind == "attentive" else Bonded(kind)
    before = deepcopy(model.state_dict())
    result = idea_bench.run(
        SETTINGS, settings, "dataset.explained_class=predicted", model=model, graphs=molecule_list()
    )
    assert result.scores["score"].std() > 0
    assert_close(model.state_dict(), before, atol=0, rtol=0)
    assert all(module.training and not module._forward_hooks for module in model.modules())
    assert not any(getattr(module, "_message_forward_hooks", None) for module in model.modules())
    assert all(parameter.requires_grad and parameter.grad is None for parameter in model.parameters())


@pytest.mark.parametrize("settings", [NAMES, ["objective=label_matched"], ["explainer=integrated_gradients"]])
def test_it_finds_the_motif_that_her_model_learnt(settings):
    result = idea_bench.run(
        settings, "stage2.steps=100", "stage1.steps=40", model=trained_plain(), graphs=planted_list()
    )
    assert result.metrics["roc_auc"] > 0.9


@pytest.mark.parametrize(
    ("output", "finish"),
    [
        ("logits", lambda logits: logits.diff()[:, 0]),
        ("log_probabilities", lambda logits: logits.log_softmax(1)),
        ("probabilities", lambda logits: logits.diff().sigmoid()),
    ],
)
def test_each_declared_output_gives_the_same_probabilities(output, finish):
    graphs, model = random_graphs(), Plain()
    expected = adopted(model, graphs).probabilities(graphs)
    model.finish = finish
    assert_close(adopted(model, graphs, output=output).probabilities(graphs), expected)


class Dense(Plain):
    def forward(self, x, edge_index, batch):
        return global_mean_pool(x.index_add(0, edge_index[1], x[edge_index[0]]), batch)[:, :2]


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (Plain, [], "target.nodes and target.head, or use objective=label_matched"),
        (Plain, ["target.nodes=conv9"], "It has: first, first.lin, last"),
        (Plain, ["explainer=graphmask"], "exposes each layer's messages"),
        (Plain, ["explainer=d4explainer"], "edge_weight"),
        (Plain, ["explainer=saliency", "target.output=log_probabilities"], "Is it logits"),
        (lambda: Plain(pool=lambda h, batch: h), ["explainer=saliency"], "Pool inside it"),
        (Dense, ["explainer=saliency"], "does not change your model's output.*MessagePassing"),
    ],
)
def test_what_cannot_work_says_why(model, settings, message):
    with pytest.raises(UserError, match=message):
        idea_bench.run(settings, model=model(), graphs=planted_list())


def test_pygs_explainer_metrics_and_plots_work_with_idea():
    model, graph = trained_plain(), planted_list()[1]
    explainer = Explainer(
        model,
        IDEAExplainer("last", "head", explained_class=1, overrides=["stage1.steps=40", "stage2.steps=100"]),
        explanation_type="model",
        edge_mask_type="object",
        model_config={"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"},
    )
    explainer.algorithm.fit(model, planted_list())
    explanation = explainer(graph.x, graph.edge_index)
    assert graph.edge_mask[explanation.edge_mask.argmax()] == 1
    assert torch.equal(explanation.edge_mask[::2], explanation.edge_mask[1::2])
    order = torch.randperm(graph.num_edges)
    assert_close(explainer(graph.x, graph.edge_index[:, order]).edge_mask, explanation.edge_mask[order])
    assert 0 <= metric.unfaithfulness(explainer, explanation) <= 1
    assert set(metric.fidelity(explainer, explanation)) <= {0, 1}
    explanation.visualize_graph("graph.png", backend="networkx")
    assert torch.from_file("graph.png", size=4, dtype=torch.uint8).tolist() == list(b"\x89PNG")
