"""A data set: graphs, labels, split and true explanations; and the contract of whatever makes one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import torch
from torch import Tensor

from idea_bench.data.graphs import Graphs, fingerprint

Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = ("train", "validation", "test")
UNKNOWN = -1

# A user's own function from a SMILES to a PyG `Data`.
Featuriser = Callable[[str], Any]


@dataclass(frozen=True)
class Labelled:
    graphs: Graphs
    y: Tensor


@dataclass(frozen=True)
class Notes:
    """The words that go with a data set."""

    title: str
    classes: list[str]
    explained_class: int | None  # None: each graph's predicted class
    structures: list[str] = field(default_factory=list)  # for molecules, each one's SMILES or mol block
    ids: list[str] = field(default_factory=list)
    node_names: list[str] = field(default_factory=list)  # for one-hot features, what each column means
    rejected: list[tuple[int, str, str]] = field(default_factory=list)  # row, SMILES, reason
    warnings: list[str] = field(default_factory=list)

    @property
    def notices(self) -> list[str]:
        return rejection_notice(self.rejected) + self.warnings


def rejection_notice(rejected: list[tuple[int, str, str]]) -> list[str]:
    return [f"Rows left out: {len(rejected)}. rejected.csv gives each one's reason."] if rejected else []


@dataclass(frozen=True)
class Dataset:
    """Truths hold 1, 0 or UNKNOWN, and are None where the data set has none."""

    notes: Notes
    graphs: Graphs
    y: Tensor  # [B]
    split: Tensor  # [B] index into PARTS
    rows: Tensor  # [B] position among the source's data rows
    truth: Tensor | None = None  # [E]
    first_match: Tensor | None = None  # [E]
    node_truth: Tensor | None = None  # [N]

    @property
    def labelled(self) -> Labelled:
        return Labelled(self.graphs, self.y)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a target can learn from."""
        return fingerprint(self.graphs.tensors() | {"y": self.y, "split": self.split})

    def part(self, name: Part) -> Dataset:
        return self.select((self.split == PARTS.index(name)).nonzero()[:, 0])

    def select(self, index: Tensor) -> Dataset:
        graphs, nodes, edges = self.graphs.take(index)
        places = index.tolist()
        structures, ids = (texts and [texts[i] for i in places] for texts in (self.notes.structures, self.notes.ids))
        rows = {"truth": edges, "first_match": edges, "node_truth": nodes}
        tensors = {name: value[rows.get(name, index)] for name, value in self._tensors().items()}
        return Dataset(replace(self.notes, structures=structures, ids=ids), graphs, **tensors)

    def to(self, device: torch.device) -> Dataset:
        tensors = {name: value.to(device) for name, value in self._tensors().items()}
        return Dataset(self.notes, self.graphs.to(device), **tensors)

    def pack(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        graphs = {f"graphs.{name}": value for name, value in self.graphs.tensors().items()}
        return graphs | self._tensors(), asdict(self.notes)

    @classmethod
    def unpack(cls, tensors: dict[str, Tensor], notes: dict[str, Any]) -> Dataset:
        graphs = Graphs(**{name.removeprefix("graphs."): value for name, value in tensors.items() if "." in name})
        return cls(Notes(**notes), graphs, **{name: value for name, value in tensors.items() if "." not in name})

    def _tensors(self) -> dict[str, Tensor]:
        return {f.name: value for f in fields(self) if isinstance(value := getattr(self, f.name), Tensor)}


class Source:
    """Makes a data set. `dataset._target_` names a subclass."""

    def digest(self) -> str | None:
        """A hash of the files read, for the cache key, or None if the result must not be cached."""
        return ""

    def load(self) -> Dataset:
        raise NotImplementedError
