"""BA-2Motifs (Luo et al., 2020), generated from a fixed seed."""

import random

import torch
from pydantic.dataclasses import dataclass

from idea_bench.data import labels, splits
from idea_bench.data.dataset import Dataset, Notes, Source
from idea_bench.data.graphs import Graphs
from idea_bench.validation import STRICT

GRAPHS, BASE, FEATURES = 1000, 20, 10
CYCLE = [(1, 2), (2, 3), (0, 3), (0, 4), (1, 4)]
HOUSE = [(0, 1), *CYCLE]


@dataclass(config=STRICT, kw_only=True)
class BA2Motifs(Source):
    """A 20-node Barabási–Albert tree, joined by one edge to a 5-cycle or a house. The motif is the truth."""

    name: str = "ba2motifs"
    explained_class: labels.ClassName = None
    split_seed: int = 0

    def load(self) -> Dataset:
        rng = random.Random(0)
        y = torch.arange(GRAPHS) * 2 // GRAPHS
        motifs = [[(BASE + u, BASE + v) for u, v in (HOUSE if house else CYCLE)] for house in y]
        lists = [[*_tree(rng), (rng.randrange(BASE), BASE), *motif] for motif in motifs]
        edges = torch.tensor([edge for found in lists for edge in found])
        x = torch.full((GRAPHS * (BASE + 5), FEATURES), 0.1)
        graphs = Graphs.build(x, edges, torch.full((GRAPHS,), BASE + 5), torch.tensor([len(e) for e in lists]))
        classes = ["cycle", "house"]
        explained = labels.explained_class(self.explained_class, classes, positive_by_default=False)
        parts = splits.stratified(y, splits.shapes(graphs), seed=self.split_seed)
        truth = (edges[:, 0] >= BASE).to(torch.int8)
        return Dataset(
            Notes("ba2motifs (house or 5-cycle)", classes, explained), graphs, y, parts, torch.arange(GRAPHS), truth
        )


def _tree(rng: random.Random) -> list[tuple[int, int]]:
    """Each new node joins an earlier one, chosen in proportion to its degree."""
    edges = [(0, 1)]
    for node in range(2, BASE):
        edges.append((rng.choice(rng.choice(edges)), node))
    return edges
