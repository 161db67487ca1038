import numpy as np
import pytest
import torch
from helpers import graphs_of, planted, trained
from scipy import integrate, optimize, stats
from torch.testing import assert_close

from idea_bench import noise
from idea_bench.data.pairs import two_hops
from idea_bench.targets.bayesian_gcn import map_weights
from idea_bench.targets.bgnn_ae import rectify

STOCHASTIC = ["eu_gnn", "eu_gnn_nt", "bayesian_gcn", "gdc", "bgnn_ae"]


@pytest.mark.parametrize("name", [*STOCHASTIC, "eu_gnn_nv"])
def test_it_learns_the_planted_rule(name):
    test = planted().part("test")
    assert (trained(name).probabilities(test.graphs).argmax(1) == test.y).float().mean() >= 0.9


@pytest.mark.parametrize("name", STOCHASTIC)
def test_a_draw_is_one_fixed_model_and_draws_differ(name):
    target, graphs, generator = trained(name), planted().part("test").graphs, noise.generator(0)
    centre, first, second = target(graphs), target.draw(generator), target.draw(generator)
    assert not first.stochastic
    assert_close(torch.cat([first(batch) for batch in graphs.chunks(7)]), first(graphs), atol=1e-3, rtol=1e-3)
    assert (first(graphs) - second(graphs)).abs().max() > 1e-2
    assert torch.equal(target.draw(noise.generator(0))(graphs), first(graphs))
    assert torch.equal(target(graphs), centre)


def test_the_decoder_has_not_collapsed():
    target = trained("eu_gnn")
    weights = target.decoder(torch.randn(200, target.latent))
    energy = torch.linalg.svdvals(weights - weights.mean(0)).square()
    assert weights.std(0).mean() > 1e-3
    assert energy.sum().square() / energy.square().sum() > 5  # the participation ratio: how many directions count


def test_the_ablations_drop_the_noise_and_the_decoder():
    assert trained("eu_gnn_nt").feature_noise == 0 < trained("eu_gnn").feature_noise
    assert trained("eu_gnn_nv").feature_noise == trained("eu_gnn").feature_noise
    assert not trained("eu_gnn_nv").stochastic


def test_rectified_moments_match_sampling():
    mean, variance = torch.tensor([-1.0, 0.0, 0.7]), torch.tensor([0.5, 1.0, 2.0])
    samples = (mean + variance.sqrt() * torch.randn(400_000, 3)).relu()
    assert_close(rectify(mean, variance), (samples.mean(0), samples.var(0)), atol=0.01, rtol=0)


def test_bgnn_ae_carries_the_input_variance_to_its_logits():
    target, graphs = trained("bgnn_ae"), planted().part("test").graphs
    assert (target.expecting_noise(0.5).logit_variance(graphs) > target.logit_variance(graphs)).all()


def test_gdc_kl_and_mean_match_quadrature():
    target = trained("gdc")
    a, b = torch.nn.functional.softplus(target.shapes)[:, 0].tolist()

    def quantile(u):
        return (1 - (1 - u) ** (1 / b)) ** (1 / a)

    def log_ratio(u):
        return np.log(a * b * quantile(u) ** (a - 1) * (1 - u) ** ((b - 1) / b) / stats.beta.pdf(quantile(u), 0.8, 1))

    assert target.keep_probability()[0].item() == pytest.approx(integrate.quad(quantile, 0, 1)[0], abs=1e-4)
    assert target.kl()[0].item() == pytest.approx(integrate.quad(log_ratio, 0, 1)[0], abs=1e-3)


def test_the_map_graph_matches_scipy():
    pairs, _ = two_hops(graphs_of(([0] * 5, [(0, 1), (1, 2), (2, 3), (3, 4)])))
    cost = torch.rand(len(pairs.edges))

    def objective(w):
        degrees = np.bincount(pairs.senders, w.repeat(2))
        return 2 * w @ cost.numpy() - np.log(degrees + 1e-2).sum() + 2 * w @ w

    best = optimize.minimize(objective, np.ones(len(cost)), bounds=[(0, None)] * len(cost)).x
    assert map_weights(pairs, cost, torch.ones_like(cost)).tolist() == pytest.approx(best, abs=5e-3)
