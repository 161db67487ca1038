"""Does uncertainty point at mistakes? Each figure is an AUROC, and each stands beside a trivial baseline."""

import pandas as pd
import torch
from torch import Tensor

from idea_bench.data.dataset import UNKNOWN
from idea_bench.data.segments import pointers, rank_order, segment_max, segment_mean, segment_sum
from idea_bench.metrics.ranking import ranks, roc_auc
from idea_bench.uncertainty.decomposition import Spread

SET_ASIDE = (0.0, 0.1, 0.25, 0.5)


def aurocs(prefix: str, signals: dict[str, Tensor], wrong: Tensor) -> dict[str, float]:
    """How well each signal ranks the `wrong` items first, over those for which it is defined."""
    return {f"{prefix}_{name}": roc_auc(s[~s.isnan()], wrong[~s.isnan()]) for name, s in signals.items()}


def against_labels(signals: dict[str, Tensor], wrong: Tensor) -> dict[str, float]:
    """Finding wrong predictions [B]. `entropy_and_variance` asks whether the bonds' variance adds to the entropy:
    it is the entropy's rank plus half of the variance's.
    """
    entropy, variance = (
        -ranks(signals[name].nan_to_num(), torch.zeros_like(wrong, dtype=torch.long), 1)
        for name in ("entropy", "variance")
    )
    return aurocs("wrong_prediction", signals | {"entropy_and_variance": entropy + variance / 2}, wrong)


def roc_curves(signals: dict[str, Tensor], wrong: Tensor) -> pd.DataFrame:
    curves = []
    for name, signal in signals.items():
        values, order = signal[~signal.isnan()].sort(descending=True)
        hits = wrong[~signal.isnan()][order].long()
        corners = pointers(values.unique_consecutive(return_counts=True)[1])
        false, true = ((pointers(kind)[corners] / kind.sum()).cpu().numpy() for kind in (1 - hits, hits))
        curves.append(pd.DataFrame({"signal": name, "false_positive_rate": false, "true_positive_rate": true}))
    return pd.concat(curves).dropna()


def against_masks(prefix: str, spread: Spread, truth: Tensor, owner: Tensor, size: int) -> dict[str, float]:
    """EU-GNN's Table 2. An item is wrong if its score, scaled to [0, 1] in its graph and cut at 0.5, differs
    from the mask. `accuracy` cuts the scaled variance in the same way; `majority` is the best constant guess.
    """
    known, saliency = truth != UNKNOWN, unit_range(spread.score, owner, size)
    wrong = ((saliency > 0.5) != (truth == 1))[known]
    signals = {
        "variance": spread.variance,
        "aleatoric": spread.aleatoric,
        "epistemic": spread.epistemic,
        "saliency": saliency,
    }
    flagged = unit_range(spread.variance.nan_to_num(), owner, size)[known] > 0.5
    share = wrong.double().mean().item()
    return aurocs(prefix, {name: signal[known] for name, signal in signals.items()}, wrong) | {
        f"{prefix}_accuracy": (flagged == wrong).double().mean().item(),
        f"{prefix}_majority": max(share, 1 - share),
    }


def bond_signals(spread: Spread, k: Tensor, owner: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """Which bonds are in their graph's top k [B], and signs [E] that a bond may be on the wrong side of that.

    The baselines need no draws: `closeness` to the cut-off in score, and `rank_closeness` in places.
    `doubt` is closeness in standard deviations. `relative_variance` is the variance over its graph's mean.
    """
    size, ordered = len(k), spread.score[rank_order(spread.score, owner)]
    ptr = pointers(torch.bincount(owner, minlength=size))
    first_out = (ptr[:-1] + k)[owner]
    cut_off = (ordered[first_out - 1] + ordered[first_out.minimum(ptr[owner + 1] - 1)]) / 2
    gap = (spread.score - cut_off).abs()
    place = ranks(spread.score, owner, size) + 0.5 - k[owner]
    typical = segment_mean(spread.variance.nan_to_num(), owner, size)[owner]
    return place < 0, {
        "variance": spread.variance,
        "aleatoric": spread.aleatoric,
        "epistemic": spread.epistemic,
        "relative_variance": spread.variance / (typical + 1e-12),
        "doubt": -gap / (spread.variance.sqrt() + 1e-6),
        "closeness": -gap,
        "rank_closeness": -place.abs(),
    }


def against_truth(spread: Spread, truth: Tensor, scored: Tensor, owner: Tensor) -> dict[str, float]:
    """A bond of a `scored` [B] graph is wrong if the top k and the truth disagree on it, with k as for precision.

    Also the precision of the selected bonds, pooled, once the least certain of them are set aside.
    """
    selected, signals = bond_signals(spread, segment_sum((truth == 1).long(), owner, len(scored)), owner)
    counted = scored[owner]
    figures = aurocs("wrong_bond", {n: s[counted] for n, s in signals.items()}, (selected != (truth == 1))[counted])
    for name in ("variance", "doubt", "closeness"):
        surest_first = truth[counted & selected][signals[name][counted & selected].argsort(stable=True)].double()
        for share in SET_ASIDE:
            figures[f"precision_by_{name}@{share}"] = (
                surest_first[: round((1 - share) * len(surest_first))].mean().item()
            )
    return figures


def unit_range(values: Tensor, owner: Tensor, size: int) -> Tensor:
    """Scaled to [0, 1] within each graph; 0 where a graph's values are all equal."""
    high, low = segment_max(values, owner, size)[owner], -segment_max(-values, owner, size)[owner]
    return (values - low) / (high - low).clamp(min=1e-12)
