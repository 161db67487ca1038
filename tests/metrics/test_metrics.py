import math
from dataclasses import replace

import pytest
import torch
from helpers import graphs_of, planted, trained
from scipy.stats import spearmanr
from sklearn import metrics

from idea_bench.metrics import ranking
from idea_bench.metrics.classification import classification
from idea_bench.metrics.evaluation import Faithfulness, agreement, constant_share, under_noise
from idea_bench.metrics.fidelity import fidelity, harmonic_mean, robust_fidelity
from idea_bench.targets.base import Target

PATHS = graphs_of(([0] * 4, [(0, 1), (1, 2), (2, 3)]), ([0] * 3, [(0, 1), (1, 2)]))


class EdgeCounter(Target):
    """Says class 1 of a graph with two edges or more."""

    def forward(self, batch, edit=None):
        return torch.stack([torch.full((len(batch),), 1.5), batch.n_edges.float()], 1)


@pytest.mark.parametrize("seed", range(5))
def test_ranking_matches_scikit_learn_and_scipy(seed):
    torch.manual_seed(seed)
    owner, scores, other, truth = torch.arange(150) // 30, torch.rand(150).round(decimals=1), *torch.rand(2, 150)
    truth, rows = truth < 0.4, [owner == graph for graph in range(5)]
    expected = [metrics.roc_auc_score(truth[r], scores[r]) for r in rows]
    assert ranking.roc_auc_by_graph(scores, truth, owner, 5).tolist() == pytest.approx(expected)
    expected = [spearmanr(scores[r], other[r])[0] for r in rows]
    assert ranking.spearman_by_graph(scores, other, owner, 5).tolist() == pytest.approx(expected)


def test_precision_shares_out_ties():
    scores, truth = torch.tensor([3.0, 1, 1, 1, 0]), torch.tensor([True, True, False, False, False])
    assert ranking.precision_by_graph(scores, truth, torch.zeros(5).long(), 1).item() == pytest.approx((1 + 1 / 3) / 2)


def test_graphs_without_both_kinds_of_edge_are_left_out_not_scored_zero():
    data = planted().part("test")
    assert agreement(data, data.truth.float())["roc_auc"] == 1
    assert agreement(data, -data.truth.float())["roc_auc"] == 0
    assert all(map(math.isnan, agreement(replace(data, truth=None), data.truth.float()).values()))


def test_fidelity_by_hand():
    chosen, predicted = torch.tensor([True, False, False, True, True]), torch.tensor([1, 1])
    assert fidelity(EdgeCounter(), PATHS, chosen, predicted) == (0.5, 0.5)
    assert fidelity(EdgeCounter(), PATHS, torch.ones(5).bool(), predicted) == (1, 0)
    assert (harmonic_mean(0.5, 0.75), harmonic_mean(0, 1)) == (pytest.approx(1 / 3), 0)


def test_robust_fidelity_by_hand():
    plus, minus = robust_fidelity(EdgeCounter(), PATHS[torch.tensor([1])], torch.tensor([True, False]), 600, 0)
    expected = 0.1 * (torch.tensor(0.5).sigmoid() - torch.tensor(-0.5).sigmoid()).item()
    assert (plus, minus) == pytest.approx((expected, expected), abs=0.008)


def test_the_truth_is_more_faithful_than_its_inverse():
    data = planted().part("test")
    right, wrong = (Faithfulness(trained(), data).plain(sign * data.truth.float(), 0.3) for sign in (1, -1))
    assert right["harmonic_mean"] > 0.8 > 0.2 > wrong["harmonic_mean"]


def test_top_edges_round_up_and_count_bonds():
    assert PATHS.top_edges(torch.tensor([1.0, 3, 2, 0, 5]), 0.34).tolist() == [False, True, True, False, True]


def test_constant_masks_are_counted():
    assert (constant_share(PATHS, torch.ones(5)), constant_share(PATHS, torch.arange(5.0))) == (1, 0)


def test_classification_matches_scikit_learn():
    p, y = torch.randn(90, 3).softmax(1), torch.randint(3, (90,))
    assert classification(p, y) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, p.argmax(1)),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, p.argmax(1)),
            "f1": metrics.f1_score(y, p.argmax(1), average="macro"),
            "auc": metrics.roc_auc_score(y, p, multi_class="ovr"),
        }
    )


def test_noise_on_more_nodes_costs_more():
    few, many = (under_noise(trained(), planted(), share, 1.0)["auc"] for share in (0.05, 0.5))
    assert many < few < 1
