"""Small graphs, targets and molecules that the tests share."""

import random
from functools import cache
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from rdkit import Chem, RDConfig, rdBase

from idea_bench import noise
from idea_bench.compose import compose
from idea_bench.config import Config
from idea_bench.data.dataset import Dataset, Notes
from idea_bench.data.downloads import DOWNLOADS
from idea_bench.data.graphs import Graphs
from idea_bench.explainers.base import Task
from idea_bench.job import make_explainer, make_target
from idea_bench.stages import stage_one
from idea_bench.targets.gnn import GNN

ROOT = Path(__file__).parent.parent
QUICK = ["target.widths=[16,16]", "target.training.steps=120", "stage1.steps=10", "stage2.steps=10", "device=cpu"]
QUICK += ["stage1.codebook_size=8", "evaluation.robust_samples=1", "evaluation.sizes=[]"]
KINDS = 4


def needs(*files):
    missing = [name for name in files if DOWNLOADS[name].find() is None]
    return pytest.mark.skipif(bool(missing), reason=f"IDEA_BENCH_DATA names no folder with {missing}")


def graphs_of(*items):
    """Each item is (the nodes' kinds, the edges)."""
    x = F.one_hot(torch.tensor([kind for kinds, _ in items for kind in kinds]), KINDS).float()
    edges = torch.tensor([edge for _, pairs in items for edge in pairs], dtype=torch.long).view(-1, 2)
    return Graphs.build(x, edges, *(torch.tensor([len(item[side]) for item in items]) for side in (0, 1)))


def random_graphs(count=6, seed=0):
    """With cycles, isolated nodes and distinct features, so that no two edges tie."""
    rng, items = random.Random(seed), []
    for n in (rng.randint(4, 9) for _ in range(count)):
        pairs = [(u, v) for v in range(n) for u in range(v)]
        items.append(([0] * n, rng.sample(pairs, rng.randint(3, n + 1))))
    graphs = graphs_of(*items)
    x = torch.randn(graphs.x.shape, generator=noise.generator(seed))
    return Graphs.build(x, graphs.local_edges, graphs.n_nodes, graphs.n_edges)


def random_target(layer="gcn", widths=(7, 5, 6), classes=2, seed=0):
    with noise.seeded(seed):
        target = GNN(layer, widths)
        target.build(KINDS, classes)
        target.train()(random_graphs(30))  # gives BatchNorm statistics of its own
    target.freeze()
    target.calibrate(random_graphs(30))
    return target


def edge_index(graphs):
    return torch.stack([graphs.senders, graphs.receivers])


@cache
def planted():
    """Trees of kinds 0 and 1. A positive one holds a bond between kinds 2 and 3; in a negative one they lie apart."""
    rng, items, truth = random.Random(0), [], []
    for number in range(320):
        n = rng.randint(6, 9)
        edges = [(rng.randrange(max(0, v - 2), v), v) for v in range(1, n)]
        edges += [(0, n), (n if number % 2 else n - 1, n + 1)]
        items.append(([*(rng.randrange(2) for _ in range(n)), 2, 3], edges))
        truth += [0] * n + [number % 2]
    rows = torch.arange(len(items))
    split = (rows >= 240).long() + (rows >= 280).long()
    notes = Notes("planted", ["0", "1"], 1)
    return Dataset(notes, graphs_of(*items), rows % 2, split, rows, torch.tensor(truth, dtype=torch.int8))


@cache
def config(*overrides):
    return Config(**compose(overrides))


@cache
def trained(name="gcn", *overrides):
    """A target for the planted graphs."""
    settings = config(f"target={name}", "target.widths=[16,16]", "target.training.steps=200", *overrides)
    with noise.seeded(0):
        target = make_target(settings)
        target.build(KINDS, 2)
        target.fit(planted().part("train").labelled, planted().part("validation").labelled)
    return target


def fitted(target, graphs, *overrides, seed=0, explained_class=1):
    explainer = make_explainer(config(*overrides))
    explainer.task = Task(seed, explained_class)
    stage_one(explainer, target, graphs)
    explainer.fit(target, graphs)
    return explainer


@cache
def molecules(count=120):
    """(SMILES, 0 or 1) for small molecules that ship with RDKit. Half of them, the positives, have a nitro group."""
    nitro, found = Chem.MolFromSmarts("[N+](=O)[O-]"), ([], [])
    with rdBase.BlockLogs():
        for line in (Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi").read_text().splitlines():
            mol = Chem.MolFromSmiles(line.split()[0])
            if mol and 6 <= mol.GetNumAtoms() <= 16:
                found[mol.HasSubstructMatch(nitro)].append(line.split()[0])
    return [(found[number % 2][number // 2], number % 2) for number in range(count)]


def write_molecules(path, *extra_lines, count=120):
    lines = [f"m{number},{smiles},{label}" for number, (smiles, label) in enumerate(molecules(count))]
    path.write_text("\n".join(["id,smiles,active", *lines, *extra_lines]) + "\n", encoding="utf-8")
    return path


def on_file(path):
    return ["dataset=smiles", f"dataset.path={path}", "dataset.label=active", *QUICK]
