"""Every figure that a run reports about its explanations."""

from dataclasses import replace

from torch import Tensor

from idea_bench import noise
from idea_bench.data.dataset import Dataset
from idea_bench.data.graphs import Graphs, fingerprint
from idea_bench.explainers.controls import Degree, Random
from idea_bench.explanations import Explanations, explain_all
from idea_bench.job import Job, make_explainer
from idea_bench.metrics.classification import classification
from idea_bench.metrics.evaluation import Faithfulness, agreement, constant_share, scored_graphs, under_noise
from idea_bench.metrics.ranking import spearman_by_graph
from idea_bench.stages import stage_one
from idea_bench.uncertainty import detection

CONTROLS = {"random": Random, "degree": Degree}


def assess(job: Job, train_graphs: Graphs, data: Dataset, found: Explanations) -> dict[str, object]:
    """`data` is the part that `found` explains. The keys are listed in docs/outputs.md."""
    settings, faithfulness, scores = job.config.evaluation, Faithfulness(job.target, data), found.scores
    figures: dict[str, object] = {
        **agreement(data, scores),
        **faithfulness.plain(scores, settings.size),
        **faithfulness.robust(scores, settings, job.config.seed),
        "fidelity_size": settings.size,
        "fidelity_rule": "edges deleted; share of predictions that change",
        "n_graphs": len(data.graphs),
        "n_scored": int(scored_graphs(data, data.truth).sum()),
        "n_fidelity": len(faithfulness.graphs),
        "constant_share": constant_share(data.graphs, scores),
        **_prefixed("target", classification(found.probabilities, data.y, data.notes.explained_class)),
        "target_hash": fingerprint(job.target.state_dict())[:16],
    }
    for size in settings.sizes:
        figures |= {f"{name}@{size}": value for name, value in faithfulness.plain(scores, size).items()}
    for name, kind in CONTROLS.items():
        control = kind()
        control.task = job.explainer.task
        guesses = control.explain(job.target, data.graphs, found.classes)
        figures |= _prefixed(name, agreement(data, guesses) | faithfulness.plain(guesses, settings.size))
    for share in settings.noisy_nodes:
        figures |= {
            f"target_{name}@{share}": value
            for name, value in under_noise(job.target, data, share, settings.noise).items()
        }
    if settings.sanity_check:
        figures |= _prefixed("sanity", sanity_check(job, train_graphs, data, found))
    return figures | detect(data, found)


def detect(data: Dataset, found: Explanations) -> dict[str, float]:
    """How well the uncertainty, if there is any, finds wrong predictions, atoms and bonds."""
    if found.edges is None:
        return {}
    graphs, scored = data.graphs, scored_graphs(data, data.truth)
    figures = detection.against_labels(found.graph_uncertainty(), mispredicted(data, found))
    if data.truth is not None and scored.any():
        figures |= detection.against_truth(found.edges, data.truth, scored, graphs.edge_graph)
    if data.truth is not None and data.node_truth is not None and found.nodes is not None:
        figures |= detection.against_masks("mask_bond", found.edges, data.truth, graphs.edge_graph, len(graphs))
        figures |= detection.against_masks("mask_atom", found.nodes, data.node_truth, graphs.node_graph, len(graphs))
    return figures


def mispredicted(data: Dataset, found: Explanations) -> Tensor:
    return found.probabilities.argmax(1) != data.y


def sanity_check(job: Job, train_graphs: Graphs, data: Dataset, found: Explanations) -> dict[str, float]:
    """Repeat the explanation on a target with random weights (Adebayo et al., 2018).

    Scores that barely move describe the graphs, not the model. A random target may never predict the class
    explained, so the explainer trains on all its predictions.
    """
    with noise.seeded(job.config.seed, "random weights"):
        target = job.target.randomised(train_graphs)
    explainer = make_explainer(job.config)
    explainer.task = replace(job.explainer.task, explained_class=None)
    stage_one(explainer, target, train_graphs)
    explainer.fit(target, train_graphs)
    graphs, size = data.graphs, job.config.evaluation.size
    scores = explain_all(explainer, target, graphs, found.classes)
    before, after = graphs.top_edges(found.scores, size), graphs.top_edges(scores, size)
    return {
        "rank_correlation": spearman_by_graph(found.scores, scores, graphs.edge_graph, len(graphs)).nanmean().item(),
        "overlap": ((before & after).sum() / before.sum()).item(),
        "roc_auc": agreement(data, scores)["roc_auc"],
    }


def _prefixed(prefix: str, figures: dict[str, float]) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in figures.items()}
