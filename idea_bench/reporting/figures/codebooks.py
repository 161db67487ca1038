"""What stage 1 learnt, from the `codebooks` probe of each data set's first seed."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from idea_bench.reporting.figures.style import panels, title


def similarity(frame: pd.DataFrame) -> Figure:
    """A title gives the mean ± standard deviation over pairs of different codewords."""
    probes = _first(frame)
    figure, (row,) = panels(1, len(probes), (2.3, 2.9), sharey=True)
    for axes, (dataset, probe) in zip(row, probes.items(), strict=True):
        cosines = np.array(probe["cosines"])
        pairs, image = cosines[np.triu_indices(len(cosines), 1)], axes.imshow(cosines, cmap="RdBu_r", vmin=-1, vmax=1)
        axes.set(title=f"{title(dataset)}\n{pairs.mean():.2f} ± {pairs.std():.2f}", xlabel="Deep codeword")
    row[0].set_ylabel("Deep codeword")
    figure.colorbar(image, ax=row, shrink=0.7, pad=0.01, label="Cosine similarity")
    return figure


def assignments(frame: pd.DataFrame) -> Figure:
    probes = _first(frame)
    figure, grid = panels(2, len(probes), (4.6, 2.0), sharex=True)
    for column, (dataset, probe) in zip(grid.T, probes.items(), strict=True):
        for axes, (book, by_class) in zip(column, probe["shares"].items(), strict=True):
            for place, (name, shares) in enumerate(zip(probe["classes"], by_class, strict=True)):
                x = np.arange(len(shares)) + (place + 0.5) / len(by_class) * 0.8 - 0.4
                axes.bar(x, shares, 0.8 / len(by_class), label=f"Class: {name}")
            axes.set(title=f"{title(dataset)}, {book} codebook", ylabel="Share of nodes")
            axes.margins(x=0.01, y=0.25)
        column[0].legend(ncols=2, loc="upper right")
        column[-1].set_xlabel("Codeword")
    return figure


def tsne(frame: pd.DataFrame) -> Figure:
    probes = _first(frame)
    figure, grid = panels(2, len(probes), (3.0, 2.7))
    for column, (dataset, probe) in zip(grid.T, probes.items(), strict=True):
        for axes, (moment, points) in zip(column, probe["tsne"].items(), strict=True):
            for half, book, marker in zip(np.split(np.array(points), 2), ("Shallow", "Deep"), "o^", strict=True):
                axes.scatter(*half.T, s=22, marker=marker, label=f"{book} codewords", linewidths=0)
            axes.set(title=f"{title(dataset)}, {moment}", xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _first(frame: pd.DataFrame) -> dict[Any, Any]:
    return frame.drop_duplicates("dataset").set_index("dataset")["probe"].to_dict()
