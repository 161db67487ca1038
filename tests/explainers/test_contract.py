"""What every explainer promises."""

from copy import deepcopy
from functools import cache

import pytest
import torch
from helpers import fitted, graphs_of, planted, random_graphs, random_target, trained
from torch.testing import assert_close

from idea_bench.compose import options
from idea_bench.data.graphs import Graphs
from idea_bench.metrics.evaluation import agreement

EXPLAINERS = options("explainer")
BACKBONES = ["pgexplainer", "refine", "vinfor", "proxyexplainer"]
SHORTER = {
    "gnnexplainer": "explainer.steps=8",
    "vinfor": "explainer.warm_up=2",
    "proxyexplainer": "explainer.warm_up=2",
}
AWKWARD = [([0], []), ([0, 1], [(0, 1)]), ([2, 3], []), ([0, 1, 2, 3], [(1, 2)])]


def briefly(name, target, seed=0):
    short = ["stage1.steps=3", "stage1.codebook_size=4", "stage2.steps=4", *SHORTER.get(name, "").split()]
    return fitted(target, random_graphs(24, seed=1), f"explainer={name}", *short, seed=seed, explained_class=None)


@cache
def ready(name):
    target = random_target()
    return briefly(name, target), target


def same(a, b):
    assert_close(a, b, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize("name", EXPLAINERS)
def test_one_finite_score_an_edge_in_input_order(name):
    (explainer, target), graphs = ready(name), random_graphs()
    scores = explainer.explain(target, graphs)
    assert scores.shape == (len(graphs.edges),)
    assert scores.isfinite().all()
    assert scores.std() > 0
    order = (graphs.edge_graph + torch.rand(len(scores))).argsort()
    shuffled = Graphs.build(graphs.x, graphs.local_edges[order].flip(1), graphs.n_nodes, graphs.n_edges)
    same(explainer.explain(target, shuffled), scores[order])


@pytest.mark.parametrize("name", EXPLAINERS)
def test_batching_changes_nothing(name):
    (explainer, target), graphs = ready(name), random_graphs(64)
    singly = torch.cat([explainer.explain(target, one) for one in graphs.chunks(1)])
    same(singly, explainer.explain(target, graphs))


@pytest.mark.parametrize("name", EXPLAINERS)
def test_a_seed_repeats_exactly_whatever_ran_before(name):
    (explainer, target), graphs = ready(name), random_graphs()
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert torch.equal(briefly(name, target).explain(target, graphs), explainer.explain(target, graphs))
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("name", EXPLAINERS)
def test_the_target_is_unchanged_also_after_an_exception(name, monkeypatch):
    target, graphs = random_target(), random_graphs()
    weights, logits = deepcopy(target.state_dict()), target(graphs)
    explainer = briefly(name, target)
    explainer.explain(target, graphs)
    with monkeypatch.context() as patch:
        patch.setattr(target.head, "forward", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            briefly(name, target).explain(target, graphs)
    assert_close(target.state_dict(), weights, atol=0, rtol=0)
    assert torch.equal(target(graphs), logits)
    assert not any(module.training or module._forward_hooks for module in target.modules())
    assert all(p.grad is None and not p.requires_grad for p in target.parameters())


@pytest.mark.parametrize("name", EXPLAINERS)
@pytest.mark.parametrize("item", AWKWARD)
def test_awkward_graphs_alone_and_last_in_a_batch(name, item):
    explainer, target = ready(name)
    alone = explainer.explain(target, graphs_of(item))
    assert alone.shape == (len(item[1]),)
    same(explainer.explain(target, graphs_of(([0, 1, 2], [(0, 1), (1, 2)]), item))[2:], alone)


@pytest.mark.parametrize("name", EXPLAINERS)
def test_training_on_awkward_graphs(name):
    target, graphs = random_target(), graphs_of(*AWKWARD * 3)
    short = ["stage1.steps=2", "stage2.steps=2", *SHORTER.get(name, "").split()]
    assert len(fitted(target, graphs, f"explainer={name}", *short, explained_class=None).explain(target, graphs)) == 6


@pytest.mark.parametrize("name", EXPLAINERS)
@pytest.mark.parametrize(
    ("layer", "widths"), [("gcn", (5,)), ("gat", (3, 6)), ("gin", (6, 3, 8, 4)), ("gcn", (8, 4, 7, 5, 6))]
)
def test_other_layers_depths_and_three_classes(name, layer, widths):
    target, graphs = random_target(layer, widths, classes=3), random_graphs()
    assert briefly(name, target).explain(target, graphs).std() > 0


@pytest.mark.parametrize(
    "method",
    [
        *(f"explainer={name} objective=idea" for name in BACKBONES),
        *(f"explainer={name} objective=label" for name in EXPLAINERS if name not in ("random", "degree")),
    ],
)
def test_it_finds_a_planted_motif(method):
    # At its published weight, GNNExplainer's entropy term freezes the random start before the motif can win.
    method += " explainer.sparsity.entropy=0.1" * ("gnnexplainer" in method)
    test = planted().part("test")
    explainer = fitted(trained(), planted().part("train").graphs, *method.split(), "stage2.steps=150")
    assert agreement(test, explainer.explain(trained(), test.graphs))["roc_auc"] > 0.8
