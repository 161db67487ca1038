"""Training a target, and choosing its checkpoint on the validation part."""

from collections.abc import Callable
from copy import deepcopy
from typing import Annotated, Literal

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.optimisers import Adam
from idea_bench.targets.base import Target
from idea_bench.training import Schedule, Step
from idea_bench.validation import settings

CHECKPOINTS = 20


@settings
class Training(Schedule):
    """A class is weighted by its frequency to the power −`balance`: 0 leaves it, 1 evens classes out."""

    steps: PositiveInt = 3000
    lr: PositiveFloat = 0.01
    balance: Annotated[float, Field(ge=0, le=1)] = 0.25
    max_epochs: PositiveInt = 100
    checkpoint: Literal["best", "last"] = "best"

    def updates(self, per_epoch: int) -> int:
        """A small data set would be overfitted long before `steps`."""
        return min(self.steps, self.max_epochs * per_epoch)


def train(
    target: Target,
    loss: Callable[[Graphs, Tensor, Tensor, Step], Tensor],
    optimiser: Adam,
    part: Labelled,
    validation: Labelled,
    schedule: Training,
) -> None:
    """Minimise `loss(batch, y, class_weights, step)` with cosine decay, then freeze the target.

    Of 20 evenly spaced checkpoints, the `best` is the one with the least validation cross-entropy.
    """
    class_weights = torch.bincount(part.y, minlength=target.n_classes).clamp(min=1) ** -float(schedule.balance)
    best, best_state = float("inf"), target.state_dict()
    target.train()
    for step in schedule.run("target", len(part.graphs), part.graphs.device):
        step.descend(loss(part.graphs[step.index], part.y[step.index], class_weights, step), optimiser, step.cosine)
        if (step.total - 1 - step.number) % max(1, step.total // CHECKPOINTS) == 0:
            error = F.cross_entropy(target.eval().logits(validation.graphs), validation.y, class_weights).item()
            if error < best or schedule.checkpoint == "last":
                best, best_state = error, deepcopy(target.state_dict())
            target.train()
    target.load_state_dict(best_state)
    target.freeze()
