"""Which graphs a report draws, and what it shows of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor

from idea_bench.data.graphs import Graphs
from idea_bench.reporting.drawing import DOUBT, SCORE, TRUTH, Drawing

MAX_CARDS, MAX_NODES = 60, 200


@dataclass(frozen=True)
class Card:
    facts: dict[str, Any]  # its row of predictions.csv
    edges: pd.DataFrame  # its rows of edges.csv
    drawing: Drawing

    @property
    def explained(self) -> bool:
        return self.facts["prediction"] == self.facts["explained_class"]

    def panels(self) -> list[tuple[str, str]]:
        """Captions and SVGs. Scores and spreads are scaled within the graph."""
        panels = [("Score", self.drawing.svg(_shade(self.edges["score"].to_numpy()), SCORE))]
        if self.edges["truth"].notna().any():
            panels.append(("Truth", self.drawing.svg(0.7 * self.edges["truth"].to_numpy(float), TRUTH)))
        for column, caption, power in (("variance", "Uncertainty", 0.5), ("spread", "Spread over runs", 1)):
            if column in self.edges:
                spread = self.edges[column].fillna(0).to_numpy() ** power
                largest = spread.max(initial=0)
                panels.append(
                    (f"{caption} (largest SD {largest:.2g})", self.drawing.svg(spread / (largest or 1), DOUBT))
                )
        return panels


def choose(
    cards: list[Card],
    predictions: pd.DataFrame,
    edges: pd.DataFrame,
    graphs: Graphs,
    structures: Sequence[str],
    names: Sequence[str] = (),
) -> list[Card]:
    """`cards` with these graphs considered too: the first that are predicted as the class explained, then others.

    Taking them in order, and not the most confident, keeps the sample from flattering the model.
    """
    if sum(card.explained for card in cards) == MAX_CARDS:
        return cards
    other = (predictions["prediction"] != predictions["explained_class"]).to_numpy()
    small = np.flatnonzero(graphs.n_nodes.cpu().numpy() <= MAX_NODES)
    for place in small[other[small].argsort(kind="stable")][:MAX_CARDS].tolist():
        own = edges.iloc[slice(*graphs.edge_ptr[place : place + 2].tolist())].copy()
        pairs, x = (
            own[["source", "target"]].to_numpy().tolist(),
            graphs.x[graphs.node_ptr[place] : graphs.node_ptr[place + 1]],
        )
        drawing = Drawing(pairs, structures[place]) if structures else Drawing(pairs, names=node_names(x, names))
        cards = [*cards, Card(predictions.iloc[place].to_dict(), own, drawing)]
    return sorted(cards, key=lambda card: not card.explained)[:MAX_CARDS]


def node_names(x: Tensor, names: Sequence[str]) -> list[str]:
    return [names[kind] for kind in x.argmax(1).tolist()] if names else [""] * len(x)


def _shade(scores: np.ndarray) -> np.ndarray:
    """0 at the lowest score and 1 at the highest, squared so that the middle of the range stays pale."""
    return ((scores - scores.min()) / (np.ptp(scores) or 1)) ** 2 if len(scores) else scores
