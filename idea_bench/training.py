"""What every training loop shares: the schedule of batches, the check for NaN, and the loss curves."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from idea_bench.console import progress
from idea_bench.errors import UserError
from idea_bench.optimisers import Adam
from idea_bench.validation import settings

Curves = dict[str, list[float]]
_CURVES: ContextVar[Curves | None] = ContextVar("curves", default=None)


@contextmanager
def recording_losses() -> Iterator[Curves]:
    """Collects the loss at every step taken inside, under its schedule's name."""
    curves: Curves = {}
    token = _CURVES.set(curves)
    try:
        yield curves
    finally:
        _CURVES.reset(token)


@dataclass(frozen=True)
class Step:
    """One update: its place in the schedule, and the graphs that it sees."""

    name: str
    number: int
    total: int
    epoch: int
    index: Tensor

    @property
    def done(self) -> float:
        """The share of the schedule that lies before this step."""
        return self.number / self.total

    @property
    def cosine(self) -> float:
        """A factor for the learning rate that falls from 1 to 0."""
        return (1 + math.cos(math.pi * self.done)) / 2

    def descend(self, loss: Tensor, optimiser: Adam, rate: float = 1.0) -> None:
        if not math.isfinite(loss.item()):
            raise UserError(f"{self.name}: the loss is {loss.item()} in epoch {self.epoch + 1}. Lower its lr.")
        if (curves := _CURVES.get()) is not None:
            # A step may descend twice, or be taken for every batch explained. Its last loss stands.
            curves.setdefault(self.name, [])[self.number :] = [loss.item()]
        optimiser.descend(loss, rate)


@settings
class Schedule:
    """How long to train: `steps` updates, which suits data of any size, or `epochs` passes if given."""

    steps: PositiveInt = 300
    epochs: PositiveInt | None = None
    lr: PositiveFloat = 0.003
    batch_size: PositiveInt = 64

    def updates(self, per_epoch: int) -> int:
        return self.steps

    def run(self, name: str, n_graphs: int, device: torch.device) -> Iterator[Step]:
        """Shuffled batches of nearly equal size, so that none is left with a single graph."""
        per_epoch = math.ceil(n_graphs / self.batch_size)
        total = self.epochs * per_epoch if self.epochs else self.updates(per_epoch)
        for number in progress(range(total), name):
            epoch, position = divmod(number, per_epoch)
            if position == 0:
                batches = torch.randperm(n_graphs).to(device).tensor_split(per_epoch)
            yield Step(name, number, total, epoch, batches[position])
