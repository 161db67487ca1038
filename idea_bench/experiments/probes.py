"""What a figure needs from a run besides its metrics. Each probe returns plain lists, which go into the record."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from idea_bench import noise
from idea_bench.assessment import mispredicted
from idea_bench.data.dataset import Dataset
from idea_bench.explanations import Explanations
from idea_bench.idea.tokenizer import Tokenizer
from idea_bench.job import Job
from idea_bench.metrics.evaluation import scored_graphs
from idea_bench.reporting.cards import node_names
from idea_bench.reporting.drawing import Drawing
from idea_bench.targets.intact import Intact
from idea_bench.uncertainty import detection

EXAMPLES, SMALLEST, LARGEST = 3, 14, 26
FALSE_POSITIVE_RATES = np.linspace(0, 1, 21)


def examples(job: Job, data: Dataset, found: Explanations) -> list[dict[str, Any]]:
    """The first three scored test graphs of 14 to 26 nodes. The choice never looks at an explanation."""
    part = data.part(job.config.evaluation.part)
    graphs, notes, drawn = part.graphs, part.notes, []
    fitting = scored_graphs(part, part.truth) & (graphs.n_nodes >= SMALLEST) & (graphs.n_nodes <= LARGEST)
    for place in fitting.nonzero()[:EXAMPLES]:
        graph, nodes, edges = graphs.take(place)
        structure = notes.structures[place] if notes.structures else ""
        values = {"truth": (part.truth, edges), "score": (found.scores, edges), "node_truth": (part.node_truth, nodes)}
        if found.edges and found.nodes:
            values |= {"node_score": (found.nodes.score, nodes), "node_variance": (found.nodes.variance, nodes)}
            values |= {"variance": (found.edges.variance.nan_to_num(), edges)}
        sketch = Drawing(graph.edges.tolist(), structure, node_names(graph.x, notes.node_names)).sketch()
        drawn.append(sketch | {name: v[rows].tolist() for name, (v, rows) in values.items() if v is not None})
    return drawn


def roc_curves(job: Job, data: Dataset, found: Explanations) -> dict[str, list[float]]:
    """Each signal's true positive rate in finding wrong predictions, at false positive rates 0, 0.05, … 1."""
    curves = detection.roc_curves(found.graph_uncertainty(), mispredicted(data.part(job.config.evaluation.part), found))
    return {
        str(signal): np.interp(FALSE_POSITIVE_RATES, curve["false_positive_rate"], curve["true_positive_rate"])
        .round(3)
        .tolist()
        for signal, curve in curves.groupby("signal", sort=False)
        if signal in ("entropy", "node_variance", "node_aleatoric", "node_epistemic")
    }


@torch.no_grad()
def codebooks(job: Job, data: Dataset, found: Explanations) -> dict[str, Any]:
    """The deep codewords' cosines; each class's share of nodes by codeword; and t-SNE before and after stage 1."""
    from sklearn.manifold import TSNE

    assert job.tokenized is not None
    part, tokenizer = data.part("train"), job.tokenized.tokenizer
    nodes, size = Intact.of(job.target, part.graphs).nodes, len(tokenizer.deep)
    with noise.seeded(job.config.seed, "tokenizer"):
        initial = Tokenizer(job.target.width, job.target.n_features, size).to(job.device)
        initial.revive(nodes, everything=True)

    def shares(codes: Tensor) -> list[list[float]]:
        counts = [codes[part.y[part.graphs.node_graph] == label].bincount(minlength=size) for label in part.y.unique()]
        return [(count / count.sum()).tolist() for count in counts]

    def embedded(books: Tokenizer) -> list[list[float]]:
        codewords = torch.cat([books.shallow, books.deep]).cpu().numpy()
        return (
            TSNE(perplexity=min(15, size - 1), random_state=0).fit_transform(codewords).astype(float).round(2).tolist()
        )

    unit = F.normalize(tokenizer.deep).double()
    return {
        "classes": data.notes.classes,
        "cosines": (unit @ unit.T).round(decimals=2).tolist(),
        "shares": dict(zip(("shallow", "deep"), map(shares, tokenizer.codes(nodes)), strict=True)),
        "tsne": {"initial": embedded(initial), "trained": embedded(tokenizer)},
    }
