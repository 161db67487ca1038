"""Choose each method's settings on the validation part, and write them into conf/tuned/.

Every method gets 8 trials on each data set, with seed 0. The best mean ROC-AUC wins. Trials are kept in
results/tuning.jsonl; delete a line to have it run again.
"""

import argparse
import json
from itertools import product
from pathlib import Path

import yaml
from filelock import FileLock
from omegaconf import OmegaConf

from idea_bench.compose import compose
from idea_bench.explanations import explain_all
from idea_bench.job import Job
from idea_bench.metrics.evaluation import agreement, scored_graphs
from idea_bench.stages import load_data, set_task, stage_one, threads, train_target
from idea_bench.storage.cache import cache_folder

ROOT = Path(__file__).resolve().parent.parent
LOG = ROOT / "results" / "tuning.jsonl"
FIVE = ["mutagenicity", "benzene", "alkane", "fluoride", "ba2motifs"]
VALIDATION_GRAPHS = 200


def grid(*axes: list[str]) -> list[str]:
    return [" ".join(choice) for choice in product(*axes)]


def masking(*rules: str) -> list[str]:
    return [f"stage2.masking={rule}" for rule in rules]


def sparsity(*pairs: tuple[float, float]) -> list[str]:
    return [f"explainer.sparsity.size={size} explainer.sparsity.entropy={entropy}" for size, entropy in pairs]


KEEP = ["stage2.keep=0.75", "stage2.keep=0.88"]
RATES = ["stage2.lr=0.001", "stage2.lr=0.005"]
READING = grid(masking("mean", "weight"), ["explainer.reads=last", "explainer.reads=all"], KEEP)
RAW = grid(masking("mean", "weight"), RATES, KEEP)
OWN = grid(masking("message"), sparsity((0.005, 1.0), (0.0003, 0.3))) + grid(
    masking("weight", "mean"), sparsity((0.005, 0.0), (0.001, 0.0), (0.0003, 0.03))
)
TRIALS = {
    "pgexplainer+idea": READING,
    "pgexplainer+label_matched": READING,
    "pgexplainer+direct": READING,
    "pgexplainer+label": OWN,
    "gnnexplainer": grid(masking("message", "weight"), sparsity((0.005, 1.0), (0.005, 0.1), (0.05, 0.1)))
    + grid(masking("mean"), sparsity((0.005, 0.1), (0.05, 0.1))),
    "graphmask": grid(
        ["explainer.penalty=5.0", "explainer.penalty=0.5"],
        ["explainer.allowance=0.03", "explainer.allowance=0.3"],
        ["stage2.lr=0.0003", "stage2.lr=0.003"],
    ),
    "refine+label": grid(masking("message", "mean"), RATES, sparsity((0.0001, 0.01), (0.1, 0.01))),
    "vinfor+label": grid(masking("message", "mean"), RATES, ["explainer.prior=0.5", "explainer.prior=0.8"]),
    "d4explainer": grid(masking("weight", "mean"), [f"explainer.counterfactual={w}" for w in (0.1, 0.5, 2.0, 10.0)]),
    "mixupexplainer": OWN,
    "proxyexplainer+label": OWN,
    "refine+idea": RAW,
    "vinfor+idea": RAW,
    "proxyexplainer+idea": READING,
    # These two have nothing else to choose.
    "saliency": masking("message", "mean", "weight"),
    "integrated_gradients": masking("message", "mean", "weight"),
}


def validation_auc(overrides: list[str]) -> float:
    """The test part is never touched."""
    job = Job.of(compose([*overrides, "~tuned"]))
    with threads(job.config.threads):
        data = load_data(job)
        graphs, part = data.part("train").graphs, data.part("validation")
        part = part.select(scored_graphs(part, part.truth).nonzero()[:VALIDATION_GRAPHS, 0])
        train_target(job, data)
        set_task(job, data)
        stage_one(job.explainer, job.target, graphs)
        job.explainer.fit(job.target, graphs)
        scores = explain_all(job.explainer, job.target, part.graphs, job.explainer.classes(job.target, part.graphs))
    return round(agreement(part, scores)["roc_auc"], 4)


def logged_auc(key: dict[str, str], overrides: list[str]) -> float:
    for record in map(json.loads, LOG.read_text(encoding="utf-8").splitlines() if LOG.exists() else []):
        if key.items() <= record.items():
            return record["roc_auc"]
    auc = validation_auc(overrides)
    with FileLock(cache_folder() / "tuning.lock"), LOG.open("a", encoding="utf-8") as file:
        file.write(json.dumps(key | {"roc_auc": auc}) + "\n")
    print(*key.values(), auc, flush=True)
    return auc


def tune(dataset: str, method: str) -> None:
    explainer, _, objective = method.partition("+")
    chosen = [f"dataset={dataset}", f"explainer={explainer}", f"objective={objective or 'label'}"]
    found = {
        trial: logged_auc({"dataset": dataset, "method": method, "trial": trial}, chosen + trial.split())
        for trial in TRIALS[method]
    }
    words = max(found, key=found.get).split()
    # Under our budget, `weight` is gcn's own default. Written down, it would reach other targets, where it can invert.
    if objective not in ("", "label"):
        words = [word for word in words if word != "stage2.masking=weight"]
    best = OmegaConf.to_container(OmegaConf.from_dotlist(words))
    path = ROOT.joinpath("conf", "tuned", *(choice.partition("=")[2] for choice in chosen)).with_suffix(".yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# @package _global_\n# Chosen by scripts/tune.py.\n{yaml.safe_dump(best)}", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=FIVE)
    parser.add_argument("--methods", nargs="+", default=list(TRIALS), choices=list(TRIALS))
    arguments = parser.parse_args()
    for method, dataset in product(arguments.methods, arguments.datasets):
        tune(dataset, method)
