"""How every figure looks, and how it is written."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#555555"]
NAMES = {"ba2motifs": "BA-2Motifs", "bbbp": "BBBP", "bace": "BACE"}
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": f"cycler('color', {COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.bbox": "tight",
}


def write_figure(stem: Path, frame: pd.DataFrame, draw: Callable[[pd.DataFrame], Figure]) -> None:
    """As PNG and PDF. While a run is unfinished, the figure says so and shows nothing else."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    with mpl.rc_context(STYLE):
        if (unfinished := frame["status"][frame["status"] != "ok"]).empty:
            figure = draw(frame)
        else:
            figure = Figure((6, 1))
            figure.text(0.5, 0.5, f"Not drawn: some runs are {' or '.join(unfinished.unique())}.", ha="center")
        figure.savefig(stem.with_suffix(".png"), dpi=160)
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})


def panels(rows: int, columns: int, size: tuple[float, float], **options: Any) -> tuple[Figure, np.ndarray]:
    """`size` is one panel's, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def title(dataset: object) -> str:
    return NAMES.get(str(dataset), str(dataset).capitalize())
