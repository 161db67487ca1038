"""How good the target's predictions are."""

import torch
from torch import Tensor

from idea_bench.metrics.ranking import roc_auc


def classification(probabilities: Tensor, y: Tensor, positive: int | None = None) -> dict[str, float]:
    """Accuracy, balanced accuracy, F1 and AUC.

    The last two are those of the `positive` class, or without one, means over the classes present.
    """
    predicted, present = probabilities.argmax(1), y.unique().tolist()
    classes = present if positive is None else [positive]
    f1 = [2 * ((predicted == c) & (y == c)).sum() / ((predicted == c).sum() + (y == c).sum()) for c in classes]
    return {
        "accuracy": (predicted == y).double().mean().item(),
        "balanced_accuracy": torch.stack([(predicted[y == c] == c).double().mean() for c in present]).mean().item(),
        "f1": torch.stack(f1).mean().item(),
        "auc": sum(roc_auc(probabilities[:, c], y == c) for c in classes) / len(classes),
    }


def entropy(probabilities: Tensor) -> Tensor:
    """[B, C] → [B], in nats."""
    return torch.special.entr(probabilities).sum(1)
