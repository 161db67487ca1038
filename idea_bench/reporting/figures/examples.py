"""Graphs side by side, from the `examples` probe of the first seed. Colour compares items within one picture."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from idea_bench.reporting.drawing import DOUBT, SCORE, TRUTH, Colour
from idea_bench.reporting.figures.style import panels


def explanations(frame: pd.DataFrame) -> Figure:
    probes = frame.drop_duplicates("method").set_index("method")["probe"]
    figure, grid = panels(len(probes.iloc[0]), len(probes) + 1, (1.9, 1.5))
    for number, row in enumerate(grid):
        _draw(row[0], probes.iloc[0][number], "truth", TRUTH)
        for axes, examples in zip(row[1:], probes, strict=True):
            _draw(axes, examples[number], "score", SCORE)
    for axes, heading in zip(grid[0], ["Truth", *probes.index], strict=True):
        axes.set_title(heading)
    _scale(figure, grid, SCORE, "Score")
    return figure


def uncertainty(frame: pd.DataFrame) -> Figure:
    examples = frame["probe"].iloc[0]
    columns = {"People's mask": ("truth", TRUTH), "Grad-CAM": ("score", SCORE), "Uncertainty": ("variance", DOUBT)}
    figure, grid = panels(len(examples), len(columns), (2.8, 1.9))
    for column, (heading, (values, colour)) in zip(grid.T, columns.items(), strict=True):
        for axes, example in zip(column, examples, strict=True):
            _draw(axes, example, values, colour)
        column[0].set_title(heading)
    _scale(figure, grid, DOUBT, "Variance")
    _scale(figure, grid, SCORE, "Score")
    return figure


def _draw(axes: Axes, example: dict[str, Any], values: str, colour: Colour) -> None:
    points, edges, tint = np.array(example["points"]), np.array(example["edges"]), _tint(colour)
    ends, shades = points[edges[:, :2]], _unit(example[values])
    palest_first = shades.argsort(kind="stable")  # or a pale bond would cut into its darker neighbour
    axes.add_collection(
        LineCollection(ends[palest_first], colors=tint(shades[palest_first]), linewidths=6, capstyle="round")
    )
    if on_nodes := example.get(f"node_{values}"):
        axes.scatter(points[:, 0], points[:, 1], s=75, color=tint(_unit(on_nodes)), linewidths=0, zorder=2)
    strokes = []
    for (start, end), order in zip(ends, edges[:, 2], strict=True):
        sideways = (end - start)[::-1] * (0.16, -0.16)
        strokes += [np.stack([start, end]) + sideways * (k - (order - 1) / 2) for k in range(order)]
    axes.add_collection(LineCollection(strokes, colors="black", linewidths=0.6, zorder=3))
    for (x, y), label in zip(points, example["labels"], strict=True):
        box = {"boxstyle": "circle,pad=0.05", "facecolor": "white", "linewidth": 0}
        axes.text(x, y, label, ha="center", va="center", fontsize=6, bbox=box, zorder=4)
    low, high = points.min(0) - 0.7, points.max(0) + 0.7
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set_axis_off()


def _scale(figure: Figure, grid: np.ndarray, colour: Colour, label: str) -> None:
    bar = figure.colorbar(ScalarMappable(cmap=_tint(colour)), ax=grid, shrink=0.5, pad=0.02, label=label)
    bar.set_ticks([0, 1], labels=["lowest", "highest"])


def _tint(colour: Colour) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("tint", [(1.0, 1.0, 1.0), colour])


def _unit(values: list[float]) -> np.ndarray:
    return (np.array(values, float) - min(values)) / (np.ptp(values) or 1)
