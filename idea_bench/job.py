"""From settings to objects. Whatever can be refused without doing any work is refused here."""

import inspect
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import torch

from idea_bench.config import Config
from idea_bench.data.dataset import Source
from idea_bench.data.pyg import DataList
from idea_bench.data.smiles import MoleculeFile
from idea_bench.errors import UserError
from idea_bench.explainers.base import Explainer
from idea_bench.objectives.base import Objective
from idea_bench.objectives.idea import Tokenized
from idea_bench.targets.base import Target
from idea_bench.targets.loading import absolute_name
from idea_bench.validation import refusing

T = TypeVar("T")

# Keys for tables and for other config files to read, which the component itself is not given.
NOT_ARGUMENTS = {
    "dataset": {"_target_"},
    "target": {"_target_", "name", "masking"},
    "explainer": {"_target_", "name"},
    "objective": {"_target_", "name", "reads"},
}


@dataclass(frozen=True)
class Job:
    """A run's settings, and its components, still untrained."""

    settings: dict[str, Any]
    config: Config
    source: Source
    target: Target
    explainer: Explainer
    device: torch.device

    @classmethod
    def of(
        cls, settings: dict[str, Any], model: torch.nn.Module | None = None, graphs: Sequence[Any] | None = None
    ) -> "Job":
        """`model` and `graphs` stand in for a user's class and file."""
        with refusing():
            config = Config(**settings)
        target = make_target(config, model)
        source = _make(Source, "dataset", config.dataset | ({} if graphs is None else {"items": graphs}))
        if target.featuriser is not None and not isinstance(source, DataList):
            if not isinstance(source, MoleculeFile):
                raise UserError("target.featuriser takes a SMILES, so it needs a data set of molecules.")
            source.features = target.featuriser
        explainer = make_explainer(config)
        explainer.check(target)
        return cls(settings, config, source, target, explainer, choose_device(config.device))

    @property
    def method(self) -> str:
        """The explainer's name in tables, with the objective's if it has a choice of them."""
        name = self.config.explainer["name"]
        return f"{name}+{self.config.objective['name']}" if self.explainer.takes_objective else name

    def portable_settings(self) -> dict[str, Any]:
        """The settings with the user's files named by absolute paths, so that they work from any folder."""
        settings = deepcopy(self.settings)
        for group, key in (("dataset", "path"), ("target", "weights"), ("target", "model"), ("target", "featuriser")):
            if value := settings[group].get(key):
                settings[group][key] = (
                    absolute_name(value) if key in ("model", "featuriser") else str(Path(value).expanduser().resolve())
                )
        return settings

    @property
    def tokenized(self) -> Tokenized | None:
        return tokenized(self.explainer)


def tokenized(explainer: Explainer) -> Tokenized | None:
    """The explainer's objective, if it has a tokenizer."""
    objective = getattr(explainer, "objective", None)
    return objective if isinstance(objective, Tokenized) else None


def make_target(config: Config, model: torch.nn.Module | None = None) -> Target:
    return _make(Target, "target", config.target | ({} if model is None else {"model": model}))


def make_explainer(config: Config) -> Explainer:
    kind = _locate(Explainer, "explainer", config.explainer)
    extra: dict[str, Any] = {"stage2": config.stage2} if _takes(kind, "stage2") else {}
    if config.objective["_target_"] is not None:
        if not kind.takes_objective:
            raise UserError(
                f"explainer={config.explainer['name']} takes only objective=label. "
                f"objective={config.objective['name']} needs a backbone: pgexplainer, refine, vinfor or proxyexplainer."
            )
        takes_stage1 = _takes(_locate(Objective, "objective", config.objective), "stage1")
        extra["objective"] = _make(
            Objective, "objective", config.objective | ({"stage1": config.stage1} if takes_stage1 else {})
        )
    return _make(Explainer, "explainer", config.explainer | extra)


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (number or "0").isdecimal()):
        raise UserError(f"device={name}: use auto, cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise UserError(f"device={name}: torch finds no such GPU. Use device=cpu.")
    return torch.device(name)


def _locate(base: type[T], group: str, settings: dict[str, Any]) -> type[T]:
    module, _, name = str(settings.get("_target_")).rpartition(".")
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"{group}._target_={settings.get('_target_')} cannot be imported: {error}.") from error
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise UserError(f"{group}._target_ must be a subclass of {base.__module__}.{base.__name__}.")
    return kind


def _make(base: type[T], group: str, settings: dict[str, Any]) -> T:
    kind = _locate(base, group, settings)
    arguments = {key: value for key, value in settings.items() if key not in NOT_ARGUMENTS[group]}
    if unknown := [key for key in arguments if not _takes(kind, key)]:
        raise UserError(f"There is no setting {group}.{unknown[0]}.")
    with refusing(group):
        return kind(**arguments)


def _takes(kind: type, argument: str) -> bool:
    """Whether the constructor takes `argument`, itself or by passing its keywords up."""
    parameters = inspect.signature(kind).parameters
    passes_up = any(p.kind is p.VAR_KEYWORD for p in parameters.values()) and kind.__base__ not in (object, None)
    return argument in parameters or (passes_up and _takes(kind.__mro__[1], argument))
