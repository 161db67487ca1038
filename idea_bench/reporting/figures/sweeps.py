"""A metric across methods or settings. Error bars and bands are one standard deviation over seeds."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from idea_bench.reporting.figures.style import panels, title


def bars(frame: pd.DataFrame) -> Figure:
    figure, ((axes,),) = panels(1, 1, (7.5, 2.9))
    methods, datasets = frame["method"].unique(), frame["dataset"].unique()
    for place, method in enumerate(methods):
        mean, spread = _over_seeds(frame[frame["method"] == method], "dataset")
        x = np.arange(len(datasets)) + (place + 0.5) / len(methods) * 0.84 - 0.42
        axes.bar(x, mean, 0.8 / len(methods), yerr=spread, label=method, error_kw={"linewidth": 0.8})
    axes.set(xticks=range(len(datasets)), xticklabels=map(title, datasets), ylabel="ROC-AUC", ylim=(0, 1.04))
    axes.axhline(0.5, color="black", linewidth=0.6, linestyle=":")
    figure.legend(loc="outside upper center", ncols=len(methods))
    return figure


def lines(frame: pd.DataFrame, label: str) -> Figure:
    """Against one varied key, with its values evenly spaced."""
    figure, (row,) = panels(1, frame["dataset"].nunique(), (2.1, 2.3), sharey=True)
    for axes, (dataset, runs) in zip(row, frame.groupby("dataset", sort=False), strict=True):
        mean, spread = _over_seeds(runs, "setting")
        x = [setting.partition("=")[2] for setting in mean.index]
        axes.plot(x, mean, marker="o", markersize=4)
        axes.fill_between(x, mean - spread, (mean + spread).clip(upper=1), alpha=0.2, linewidth=0)
        axes.set(title=title(dataset), xlabel=label)
        axes.grid(axis="y", alpha=0.3)
    row[0].set_ylabel("ROC-AUC")
    return figure


def heat_maps(frame: pd.DataFrame, across: str, up: str) -> Figure:
    """Against two varied keys. Every panel's colours span the same 0.1, so that noise does not look like an effect."""
    figure, (row,) = panels(1, frame["dataset"].nunique(), (2.6, 2.7))
    for axes, (dataset, runs) in zip(row, frame.groupby("dataset", sort=False), strict=True):
        mean = _over_seeds(runs, "setting")[0]
        mean.index = pd.MultiIndex.from_tuples([tuple(w.partition("=")[2] for w in s.split()) for s in mean.index])
        grid = mean.unstack(0)
        axes.imshow(grid, cmap="Oranges", origin="lower", vmin=mean.max() - 0.1, vmax=mean.max() + 0.05)
        for (y, x), value in np.ndenumerate(grid):
            axes.text(x, y, f"{value:.3f}", ha="center", va="center", fontsize=8)
        axes.set(xticks=range(grid.shape[1]), xticklabels=grid.columns, yticks=range(len(grid)), yticklabels=grid.index)
        axes.set(title=f"{title(dataset)}, ROC-AUC", xlabel=across, ylabel=up)
    return figure


def roc_curves(frame: pd.DataFrame, curves: dict[str, list[str]]) -> Figure:
    """`curves` gives each label's method and signal. A curve is the mean over seeds, and its AUROC is exact."""
    figure, (row,) = panels(1, frame["dataset"].nunique(), (3.3, 4.6), sharey=True)
    for axes, (dataset, runs) in zip(row, frame.groupby("dataset", sort=False), strict=True):
        for label, (method, signal) in curves.items():
            own = runs[(runs["method"] == method) & (runs["metric"] == signal)]
            rates = np.mean([probe[signal] for probe in own["probe"]], 0)
            style, area = "--" if signal == "entropy" else "-", own["value"].mean()
            axes.plot(np.linspace(0, 1, len(rates)), rates, style, linewidth=1.3, label=f"{label} ({area:.2f})")
        axes.plot([0, 1], [0, 1], color="black", linewidth=0.6, linestyle=":")
        axes.set(title=title(dataset), xlabel="False positive rate", xlim=(0, 1), ylim=(0, 1.01), aspect="equal")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), fontsize=8)
    row[0].set_ylabel("True positive rate")
    return figure


def _over_seeds(runs: pd.DataFrame, axis: str) -> tuple[pd.Series, pd.Series]:
    values = runs["value"].astype(float).groupby(runs[axis], sort=False)
    return values.mean(), values.std().fillna(0)
