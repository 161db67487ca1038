"""The speed and memory goals, each as a ratio measured in one run, on one thread. Writes results/bench.md.

Run it on an otherwise idle machine. Most timings alternate between the two sides and keep each one's best.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import pyg_reference as pyg
import torch
import torch.nn.functional as F
from rdkit import Chem
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.loader import DataLoader

from idea_bench.compose import compose
from idea_bench.data.dataset import Dataset
from idea_bench.explainers.gradcam import node_map
from idea_bench.job import Job
from idea_bench.reporting.tables import markdown
from idea_bench.stages import load_data, set_task, stage_one, train_target
from idea_bench.storage.cache import cache_folder
from idea_bench.training import Schedule
from idea_bench.uncertainty.decomposition import decompose

ROOT = Path(__file__).resolve().parent.parent
STEPS, BATCH, WIDTH = 50, 64, 32
SAME_SIZES = ["dataset=benzene", f"target.widths=[{WIDTH},{WIDTH},{WIDTH}]", f"stage2.batch_size={BATCH}", "~tuned"]
Row = tuple[str, str, str, float, str]  # what, ours, reference, figure, goal

# Runs a command, and prints its wall time and peak memory. A fresh, small parent keeps the peak the child's own.
MEASURE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6]))
"""


def best_times(*sides: Callable[[], object], rounds: int = 10) -> list[float]:
    def once(side: Callable[[], object]) -> float:
        start = time.perf_counter()
        side()
        return time.perf_counter() - start

    return [min(times) for times in zip(*([once(side) for side in sides] for _ in range(rounds)), strict=True)]


def command(*words: object, **environment: str) -> tuple[float, float]:
    """Seconds and gigabytes."""
    words = [sys.executable, "-c", MEASURE, sys.executable, *map(str, words)]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE, env=os.environ | environment).stdout)


def ready(*overrides: str) -> tuple[Job, Dataset]:
    job = Job.of(compose([*overrides, "device=cpu"]))
    data = load_data(job)
    train_target(job, data)
    set_task(job, data)
    return job, data


def plain(part: Dataset) -> tuple[torch.Tensor, ...]:
    return part.graphs.x, part.graphs.local_edges, part.graphs.n_nodes, part.graphs.n_edges, part.y


def faster(what: str, ours: float, theirs: float, goal: float, unit: str = "ms", scale: float = 1e3) -> Row:
    return (
        what,
        f"{ours * scale:.1f} {unit}",
        f"{theirs * scale:.1f} {unit}",
        theirs / ours,
        f"≥ {goal} times as fast",
    )


def steps() -> Iterator[Row]:
    """A step includes making its batch, on both sides."""
    job, data = ready(*SAME_SIZES)
    part, target = data.part("train"), job.target
    loader = DataLoader(pyg.as_data(*plain(part)), BATCH, shuffle=True)
    model = pyg.GCN(target.n_features, WIDTH)
    ours, theirs = target.train().requires_grad_().optimiser(), torch.optim.Adam(model.parameters())

    def our_target() -> None:
        for step in Schedule(STEPS, batch_size=BATCH).run("target", len(part.y), job.device):
            step.descend(target.loss(part.graphs[step.index], part.y[step.index], torch.ones(2), step), ours)

    def their_target() -> None:
        for batch in islice(loader, STEPS):
            theirs.zero_grad()
            F.cross_entropy(model(batch.x, batch.edge_index, batch.batch), batch.y).backward()
            theirs.step()

    yield faster("Target's training step", *(t / STEPS for t in best_times(our_target, their_target)), 2.5)

    explainer = pyg.pgexplainer(model.eval())
    for objective, goal in (("label", 4), ("idea", 3)):
        # PyG's scorer reads the last layer, so ours does too. By default `idea` reads them all, which costs more.
        job, _ = ready(*SAME_SIZES, f"objective={objective}", "explainer.reads=last", f"stage2.steps={STEPS}")
        stage_one(job.explainer, job.target, part.graphs)
        job.explainer.build(job.target)
        examples = job.explainer.examples(job.target, part.graphs)
        times = best_times(
            lambda job=job, examples=examples: job.explainer.train_on(job.target, examples),
            lambda: [pyg.train_step(explainer, 0, batch) for batch in islice(loader, STEPS)],
        )
        yield faster(
            f"PGExplainer's step with {objective}, against PyG's label step", *(t / STEPS for t in times), goal
        )


def gnnexplainer() -> Iterator[Row]:
    job, data = ready(*SAME_SIZES, "explainer=gnnexplainer")
    part, model = data.part("test").select(torch.arange(256)), pyg.GCN(job.target.n_features, WIDTH).eval()
    explainer = Explainer(
        model, GNNExplainer(epochs=job.explainer.steps), "phenomenon", pyg.MODEL, edge_mask_type="object"
    )
    few = pyg.as_data(*plain(part))[:4]
    ours, theirs = best_times(
        lambda: job.explainer.explain(job.target, part.graphs),
        lambda: [explainer(graph.x, graph.edge_index, target=graph.y) for graph in few],
        rounds=2,
    )
    yield faster("GNNExplainer, per graph at 100 steps", ours / len(part.y), theirs / len(few), 50)


def whole_command() -> Iterator[Row]:
    """Ours has its default width of 64, and also evaluates and writes the report. PyG's side does neither."""
    job, data = ready("dataset=benzene")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind in ("graphs", "target"):
            shutil.copytree(cache_folder() / kind, folder / "cache" / kind)
        stored = {part: plain(data.part(part)) for part in ("train", "test")}
        torch.save(stored | {"weights": pyg.GCN(job.target.n_features, 32).state_dict()}, folder / "stored.pt")
        words = (
            "-m",
            "idea_bench",
            "run",
            "dataset=benzene",
            "explainer=pgexplainer",
            "device=cpu",
            f"out={folder / 'run'}",
        )
        ours, memory = command(*words, IDEA_BENCH_CACHE=str(folder / "cache"))
        theirs, _ = command(pyg.__file__, folder / "stored.pt")
    yield faster("Whole command, target cached", ours, theirs, 3, "s", 1)
    yield "Its peak memory, GB", "", "", memory, "< 1.5"
    yield "--help, seconds", "", "", command("-m", "idea_bench", "--help")[0], "about 1"


def uncertainty() -> Iterator[Row]:
    settings = ["dataset=bbbp", "target=eu_gnn", "explainer=gradcam", "uncertainty=full"]
    job, data = ready(*settings)
    batch, classes = data.part("test").graphs[torch.arange(BATCH)], torch.ones(BATCH, dtype=torch.long)

    def singles() -> None:
        for _ in range(80):
            job.explainer.explain(job.target, batch, classes)
            node_map(job.target, batch, classes)

    times = best_times(lambda: decompose(job.explainer, job.target, batch, classes, job.config.uncertainty), singles)
    yield faster("10 × 8 draws, against 80 single explanations", *times, 1)
    with tempfile.TemporaryDirectory() as name:
        few, many = (
            command(
                "-m",
                "idea_bench",
                "run",
                *settings,
                f"uncertainty.model_draws={j}",
                f"uncertainty.data_draws={k}",
                f"out={name}/{j}",
            )[1]
            for j, k in ((10, 8), (30, 32))
        )
    yield "Peak memory, 30 × 32 draws over 10 × 8", f"{many:.2f} GB", f"{few:.2f} GB", many / few, "about 1"


def explain() -> Iterator[Row]:
    """The Benzene molecules, repeated. Each row is parsed, featurised and explained anew: `explain` has no cache."""
    structures = load_data(Job.of(compose(["dataset=benzene"]))).notes.structures
    smiles = list(islice(cycle(structures), 100_000))
    with tempfile.TemporaryDirectory() as name:
        command("-m", "idea_bench", "run", "device=cpu", f"out={name}/run")

        def explained(size: int) -> tuple[float, float]:
            file, flags = Path(name, "new.csv"), ["--out", f"{name}/out", "--overwrite", "--device", "cpu"]
            pd.DataFrame({"smiles": smiles[:size]}).to_csv(file, index_label="id")
            return command("-m", "idea_bench", "explain", f"{name}/run", file, *flags)

        def parsed() -> float:
            return best_times(lambda: all(Chem.MolFromSmiles(text) for text in smiles), rounds=1)[0]

        rounds = [(explained(10_000), explained(100_000), parsed()) for _ in range(3)]
    (small, small_memory), (large, large_memory), parsing = map(min, zip(*rounds, strict=True))
    yield (
        "explain on 100,000 molecules, over RDKit parsing them",
        f"{large:.1f} s",
        f"{parsing:.1f} s",
        large / parsing,
        "≤ 3",
    )
    yield "Its peak memory, GB", "", "", large_memory, "< 1.5"
    yield "Its time, 100,000 over 10,000", f"{large:.1f} s", f"{small:.1f} s", large / small, "≤ 10"
    yield (
        "Its memory, 100,000 over 10,000",
        f"{large_memory:.2f} GB",
        f"{small_memory:.2f} GB",
        large_memory / small_memory,
        "about 1",
    )


def workers() -> Iterator[Row]:
    """Eight seeds on the NCI molecules, each side from a cold cache."""
    sweep = ["-m", "idea_bench", "run", "-m", "seed=range(8)", "device=cpu"]
    with tempfile.TemporaryDirectory() as name:
        launchers = {"two": ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"], "one": []}
        times = [
            command(*sweep, *launcher, f"out={name}/{side}", IDEA_BENCH_CACHE=f"{name}/{side}-cache")[0]
            for side, launcher in launchers.items()
        ]
        same = sum(filecmp.cmp(*(f"{name}/{side}/{job}/edges.csv" for side in launchers), False) for job in range(8))
    yield faster("A sweep on two workers, against one", *times, 1.6, "s", 1)
    yield "Share of its jobs with identical scores", "", "", same / 8, "1"


BENCHMARKS = {bench.__name__: bench for bench in (steps, gnnexplainer, whole_command, uncertainty, explain, workers)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(BENCHMARKS), help="run these, and write no file")
    only = parser.parse_args().only
    torch.set_num_threads(1)
    rows = [(*row[:3], f"{row[3]:.2f}", row[4]) for name in only or BENCHMARKS for row in BENCHMARKS[name]()]
    table = markdown(pd.DataFrame(rows, columns=["benchmark", "ours", "reference", "figure", "goal"]), escape=False)
    print(table)
    if not only:
        (ROOT / "results" / "bench.md").write_text(
            f"# Benchmarks\n\nWritten by `make bench`.\n\n{table}", encoding="utf-8"
        )
