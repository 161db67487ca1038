import pytest
import torch
from sklearn.metrics import auc, roc_auc_score

from idea_bench.uncertainty import detection
from idea_bench.uncertainty.decomposition import Spread

OWNER = torch.zeros(4, dtype=torch.long)


def spread(scores, variances):
    variances = torch.tensor(variances)
    return Spread(torch.tensor(scores), variances, variances, variances * torch.nan, torch.ones(4))


def test_curves_and_areas_match_scikit_learn():
    signal, wrong = torch.rand(200).round(decimals=1), torch.rand(200) < 0.3
    curve, expected = detection.roc_curves({"s": signal}, wrong), roc_auc_score(wrong, signal)
    assert auc(curve["false_positive_rate"], curve["true_positive_rate"]) == pytest.approx(expected)
    assert detection.aurocs("x", {"s": signal}, wrong) == {"x_s": pytest.approx(expected)}


def test_variance_breaks_the_entropys_ties():
    signals = {"entropy": torch.tensor([0.1, 0.5, 0.5, 0.9]), "variance": torch.tensor([0.0, 1, 3, 2])}
    figures = detection.against_labels(signals, torch.tensor([False, False, True, True]))
    assert (figures["wrong_prediction_entropy"], figures["wrong_prediction_entropy_and_variance"]) == (0.875, 1)


def test_wrong_bonds_by_hand():
    # The top two are bonds 0 and 1, so 1 and 3 are wrong. The cut-off is 2.5.
    found, truth = spread([4.0, 3, 2, 0], [0.01, 1, 0.01, 4]), torch.tensor([1, 0, 0, 1])
    figures = detection.against_truth(found, truth, torch.tensor([True]), OWNER)
    assert (figures["wrong_bond_variance"], figures["wrong_bond_doubt"]) == (1, 1)
    assert figures["wrong_bond_closeness"] == 0.375
    assert (figures["precision_by_doubt@0.0"], figures["precision_by_doubt@0.5"]) == (0.5, 1)


def test_masks_by_hand():
    # Scaled scores are 1, 0.75, 0.25 and 0. Item 1 is wrong, and item 3 is not marked.
    figures = detection.against_masks(
        "m", spread([4.0, 3, 1, 0], [0.0, 2, 0.5, 0]), torch.tensor([1, 0, 0, -1]), OWNER, 1
    )
    assert (figures["m_variance"], figures["m_saliency"], figures["m_accuracy"]) == (1, 0.5, 1)
    assert figures["m_majority"] == pytest.approx(2 / 3)
