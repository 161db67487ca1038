"""The stages that train something. Their results are cached, so a sweep trains each once."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import torch

from idea_bench import noise
from idea_bench.data.dataset import Dataset
from idea_bench.data.graphs import Graphs, fingerprint
from idea_bench.explainers.base import Explainer, Task
from idea_bench.job import Job, tokenized
from idea_bench.storage.cache import cached
from idea_bench.storage.files import Stored
from idea_bench.targets.base import Target
from idea_bench.targets.intact import Intact


@contextmanager
def threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def load_data(job: Job) -> Dataset:
    digest = job.source.digest()
    if digest is None:
        return job.source.load().to(job.device)
    stored = cached("graphs", job.config.dataset | {"digest": digest}, lambda: job.source.load().pack())
    return Dataset.unpack(*stored).to(job.device)


def train_target(job: Job, data: Dataset) -> None:
    target, parts = job.target, [data.part(name).labelled for name in ("train", "validation")]

    def train() -> Stored:
        # Training packs the weights into one vector, where products round differently. A copy keeps that from
        # the target, which is then the same whether or not it came from the cache.
        copy = deepcopy(target)
        copy.fit(*parts)
        return copy.state_dict(), {}

    with noise.seeded(job.config.seed, "target"):
        target.build(data.graphs.x.shape[1], len(data.notes.classes))
        target.to(job.device)
        if target.pretrained:
            target.fit(*parts)
        else:
            key = {
                "data": data.fingerprint,
                "target": job.config.target,
                "seed": job.config.seed,
                **_arithmetic(job.device),
            }
            target.load_state_dict(cached("target", key, train)[0])
    target.freeze()


def set_task(job: Job, data: Dataset) -> None:
    job.explainer.task = Task(job.config.seed, data.notes.explained_class, job.config.stage1.label_noise)


def stage_one(explainer: Explainer, target: Target, graphs: Graphs) -> dict[str, float]:
    """Train the tokenizer, if the explainer's objective has one, and return its diagnostics."""
    objective = tokenized(explainer)
    if objective is None:
        return {}

    def train() -> Stored:
        intact = Intact.of(target, graphs)
        objective.stage_one(target, explainer.teach(intact, intact.label))
        diagnostics = objective.tokenizer.diagnose(target, intact) if objective.pretrained else {}
        return objective.tokenizer.state_dict(), diagnostics

    with noise.seeded(explainer.task.seed, "tokenizer"), torch.enable_grad():
        objective.build(target)
        objective.to(graphs.device)
        # A user's weights do not pin down her code.
        if not (objective.pretrained and objective.stage1.cached) or target.pretrained:
            return train()[1]
        key = {
            "graphs": fingerprint(graphs.tensors()),
            "target": [repr(target), fingerprint(target.state_dict())],
            "stage1": vars(objective.stage1),
            "task": [explainer.task.seed, explainer.task.label_noise],
            **_arithmetic(graphs.device),
        }
        weights, diagnostics = cached("tokenizer", key, train)
        objective.tokenizer.load_state_dict(weights)
    return diagnostics


def _arithmetic(device: torch.device) -> dict[str, Any]:
    """Sums round differently on another device or with another number of threads."""
    return {"device": device.type, "threads": torch.get_num_threads()}
