"""From a long table of runs to the cells of a paper's table: means, ranks, improvements and paired tests."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from idea_bench.validation import settings

Axis = Literal["dataset", "method", "setting", "metric"]
KEYS = ["dataset", "method", "setting", "metric"]
BEST = "the best other"


@settings
class Layout:
    """`compare` holds pairs of rows, ours first; the second may be "the best other". `mean` adds a column."""

    rows: Axis = "method"
    columns: tuple[Axis, ...] = ("dataset",)
    blocks: tuple[Axis, ...] = ()
    mean: bool = False
    lower_is_better: bool = False
    compare: tuple[tuple[str, str], ...] = ()
    digits: int = 3


@dataclass(frozen=True)
class Cell:
    """One figure's values over seeds. One unfinished run makes the whole cell failed or missing."""

    values: list[Any]
    status: str
    published: float

    @classmethod
    def of(cls, runs: pd.DataFrame) -> "Cell":
        status = next((status for status in ("failed", "missing") if status in set(runs["status"])), "ok")
        return cls([math.nan if v is None else v for v in runs["value"]], status, runs["published"].iloc[0])

    @classmethod
    def average(cls, cells: list["Cell"]) -> "Cell":
        """Seed by seed, so that averages are still paired."""
        status = next((cell.status for cell in cells if cell.status != "ok"), "ok")
        values = np.mean([cell.values for cell in cells], 0).tolist()
        return cls(values, status, float(np.mean([cell.published for cell in cells])))

    @property
    def words(self) -> str | None:
        """What stands in the cell if no number does."""
        if self.status != "ok":
            return self.status
        return self.values[0] if isinstance(self.values[0], str) else "n/a" if np.isnan(self.values).any() else None

    @property
    def mean(self) -> float:
        return math.nan if self.words else math.fsum(self.values) / len(self.values)

    @property
    def std(self) -> float:
        return math.nan if self.words or len(self.values) == 1 else float(np.std(self.values, ddof=1))


Block = dict[str, dict[str, Cell]]  # by row, then by column


def arrange(frame: pd.DataFrame, layout: Layout) -> dict[str, Block]:
    """The cells of each block. A column's heading drops the keys of its setting, which the caption explains."""
    blocks: dict[str, Block] = {}
    for _, runs in frame.groupby(KEYS, sort=False):
        place = runs.iloc[0]
        block = blocks.setdefault(", ".join(place[axis] for axis in layout.blocks), {})
        column = " ".join(word.split("=")[-1] for axis in layout.columns for word in place[axis].split())
        block.setdefault(place[layout.rows], {})[column] = Cell.of(runs)
    for row in (row for block in blocks.values() for row in block.values() if layout.mean):
        row["mean"] = Cell.average(list(row.values()))
    return blocks


def rank(block: Block, row: str, column: str, layout: Layout) -> int | None:
    """0 for the column's best and 1 for the next. Figures that print alike share a place."""
    means = [round(cells[column].mean, layout.digits) for cells in block.values() if not cells[column].words]
    if layout.rows == "metric" or len(means) < 2 or block[row][column].words:
        return None
    order = sorted(set(means), reverse=not layout.lower_is_better)
    return order.index(round(block[row][column].mean, layout.digits))


def contrasts(blocks: dict[str, Block], layout: Layout) -> dict[tuple[str, str, str, str], tuple[float, float]]:
    """For each (block, ours, other, column): the relative improvement, and the paired t-test's adjusted p.

    The best other is picked after seeing the means, so every row that it could have been joins Holm's family.
    """
    sign, rivals = -1 if layout.lower_is_better else 1, {}
    tests: dict[tuple[str, str, str, str], float] = {}
    for name, block in blocks.items():
        for (ours, other), column in ((pair, column) for pair in layout.compare for column in block[pair[0]]):
            candidates = [row for row in block if row != ours and other in (BEST, row) and not block[row][column].words]
            if candidates and not block[ours][column].words:
                tests |= {
                    (name, ours, row, column): paired_p(block[ours][column], block[row][column]) for row in candidates
                }
                rivals[name, ours, other, column] = max(candidates, key=lambda row: sign * block[row][column].mean)
    adjusted, found = dict(zip(tests, holm(list(tests.values())), strict=True)), {}
    for (name, ours, other, column), rival in rivals.items():
        mine, theirs = (blocks[name][row][column].mean for row in (ours, rival))
        improvement = sign * (mine - theirs) / theirs if theirs else math.nan
        found[name, ours, other, column] = improvement, adjusted[name, ours, rival, column]
    return found


def paired_p(a: Cell, b: Cell) -> float:
    """Two-sided. NaN for a single seed."""
    from scipy.special import stdtr

    differences = np.subtract(a.values, b.values)
    if len(differences) < 2:
        return math.nan
    error = differences.std(ddof=1) / math.sqrt(len(differences))
    return 2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error) if error else float(not differences.any())


def holm(p: list[float]) -> list[float]:
    """Holm's step-down adjustment, which bounds the chance of any false finding in the family."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(np.array(p)[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted.tolist()
