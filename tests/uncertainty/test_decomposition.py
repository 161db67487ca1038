import pytest
import torch
from helpers import fitted, graphs_of, planted, trained
from torch.testing import assert_close

from idea_bench import noise
from idea_bench.uncertainty.decomposition import decompose
from idea_bench.uncertainty.draws import Uncertainty, draw_copies

GRAPHS = planted().part("test").graphs


def spreads(target, explainer="gradcam", graphs=GRAPHS, **settings):
    explainer = fitted(target, GRAPHS, f"explainer={explainer}", "stage1.steps=3", "stage2.steps=10")
    classes = torch.ones(len(graphs), dtype=torch.long)
    return decompose(explainer, target, graphs, classes, Uncertainty(**{"name": "full", "model_draws": 3} | settings))


@pytest.mark.parametrize("name", ["measurement", "structure", "full"])
@pytest.mark.parametrize("target", ["eu_gnn", "bayesian_gcn", "gdc", "bgnn_ae"])
def test_the_parts_sum_to_the_total(name, target):
    for spread in spreads(trained(target), name=name, walk_length=2):
        seen = spread.present > 0
        assert_close((spread.aleatoric + spread.epistemic)[seen], spread.variance[seen])
        assert min(spread.aleatoric[seen].mean(), spread.epistemic[seen].mean()) > 1e-8


def test_the_moments_match_a_plain_version_with_missing_bonds():
    target, settings = trained("eu_gnn"), Uncertainty("full", model_draws=3, data_draws=11, walk_length=1)
    explainer, generator = fitted(target, GRAPHS, "explainer=saliency"), noise.generator(0, "model draws")
    table = torch.full((3, 11, len(GRAPHS.edges)), torch.nan, dtype=torch.double)
    for row in table:
        model = target.draw(generator)
        for draw in range(11):
            copy, _, edges = draw_copies(GRAPHS, range(draw, draw + 1), settings, 0)
            row[draw, edges] = explainer.explain(model, copy).double()
    spread, means = spreads(target, "saliency", **vars(settings))[0], table.nanmean(1)
    assert 0 < spread.present.min() < 11
    assert torch.equal(spread.present, (~table[0].isnan()).sum(0))
    assert_close(spread.score, means.mean(0).float())
    assert_close(spread.epistemic, means.var(0, correction=0), atol=1e-5, rtol=1e-3)
    assert_close(spread.aleatoric, (table - means[:, None]).square().nanmean(1).mean(0), atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("explainer", ["cam", "pgexplainer", "random", "d4explainer"])
def test_permutation_alone_gives_no_variance(explainer):
    settings = Uncertainty("measurement", noise=0)
    assert not torch.equal(draw_copies(GRAPHS, range(1), settings, 0)[0].x, GRAPHS.x)
    for spread in spreads(trained(), explainer, **vars(settings)):
        assert spread.variance.max() < 1e-8


def test_variance_grows_with_the_noise():
    means = [spreads(trained(), "cam", name="measurement", noise=s)[0].variance.mean() for s in (0.01, 0.05, 0.25)]
    assert 0 < 4 * means[0] < means[1] < means[2] / 4


def test_a_plain_gcn_has_no_epistemic_part():
    spread = spreads(trained())[0]
    assert spread.epistemic.isnan().all()
    assert_close(spread.aleatoric, spread.variance)


def test_batching_changes_nothing():
    whole, first = (spreads(trained("eu_gnn"), "cam", graphs)[0] for graphs in (GRAPHS, GRAPHS[torch.arange(3)]))
    assert_close(whole.variance[: len(first.variance)], first.variance, atol=1e-5, rtol=1e-3)


def test_a_plain_score_is_the_one_without_uncertainty():
    plain = fitted(trained(), GRAPHS, "explainer=cam").explain(trained(), GRAPHS)
    assert torch.equal(spreads(trained(), "cam", score="plain")[0].score, plain)
    assert not torch.equal(spreads(trained(), "cam", score="mean")[0].score, plain)


def test_walks_keep_every_atom_and_invent_no_bond():
    copy, nodes, edges = draw_copies(GRAPHS, range(1), Uncertainty("structure"), 0)
    assert torch.equal(nodes, torch.arange(len(GRAPHS.x)))
    assert torch.equal(copy.edges, GRAPHS.edges[edges])
    assert 0.85 < len(edges) / len(GRAPHS.edges) < 1


def test_graphs_without_edges():
    edges, nodes = spreads(trained("eu_gnn"), graphs=graphs_of(([0], []), ([2, 3], [])))
    assert (len(edges.score), len(nodes.score)) == (0, 3)
