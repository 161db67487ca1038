"""An experiment, as its file in conf/experiment/ describes it, and the runs that it needs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product
from typing import Any

import yaml
from omegaconf import OmegaConf
from pydantic import PositiveInt

from idea_bench.compose import CONF, compose, options, resolve
from idea_bench.errors import UserError
from idea_bench.reporting.comparison import Layout
from idea_bench.storage.cache import REVISIONS, cached
from idea_bench.validation import refusing, settings

FOLDER = CONF / "experiment"
COMPONENTS = ("dataset", "target", "explainer", "objective", "uncertainty")
# Raise a component's version, under its name in conf/, when a change to its code changes its results.
# Its records then count as missing. A name that is not here has version 1.
VERSIONS: dict[str, int] = {}
# These say where and how a run is carried out, not what it is.
NOT_IN_KEY = ("device", "out", "overwrite", "report", "threads", "tracker")


@dataclass(frozen=True)
class Run:
    """`probe` names a function of probes.py, which gathers what a figure needs beyond the metrics."""

    overrides: tuple[str, ...]
    probe: str | None = None

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What `compose` gives. Hydra is slow, so it composes each choice of components once; values are set here."""
        choices = {word for word in self.overrides if word.partition("=")[0] in (*COMPONENTS, "~tuned")}
        composed = deepcopy(_composed(tuple(sorted(choices))))
        for key, _, value in (word.partition("=") for word in self.overrides if word not in choices):
            *groups, name = key.split(".")
            reduce(dict.__getitem__, groups, composed)[name] = _parsed(value)
        return composed

    @cached_property
    def key(self) -> str:
        """The record's name. Experiments that need the same run find the same record."""
        names = [self.settings[component]["name"] for component in COMPONENTS]
        config = {key: value for key, value in self.settings.items() if key not in NOT_IN_KEY}
        digest = _digest([config, self.probe, REVISIONS, [VERSIONS.get(name, 1) for name in names]])
        return f"{names[0]}/{'-'.join(names[1:4])}-{self.settings['seed']}-{digest[:10]}"


@settings
class Experiment:
    """Every data set × method × setting × seed is one run.

    `names` gives the overrides for each of `datasets` and `methods`, and `vary` the values of each varied key.
    `measures` are (metric, key in metrics.json or in the settings), and perhaps the setting that it stands for.
    """

    name: str
    title: str
    protocol: str
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    names: dict[str, str]
    seeds: PositiveInt
    overrides: str
    measures: tuple[tuple[str, str] | tuple[str, str, str], ...]
    vary: dict[str, tuple[str, ...]]
    extra: str = ""
    paper_table: int | None = None
    serial: bool = False
    probe: str | None = None
    table: Layout | None = None
    figure: dict[str, Any] | None = None

    @property
    def paper(self) -> str:
        return "eu_gnn" if self.name.startswith("eu_gnn") else "idea"

    def runs(self) -> Iterator[tuple[dict[str, Any], Run]]:
        """Each run, with its place in the table."""
        varied = product(*([f"{key}={value}" for value in values] for key, values in self.vary.items()))
        for dataset, method, words, seed in product(self.datasets, self.methods, varied, range(self.seeds)):
            setting = " ".join(word.split(".", 1)[1] for word in words)
            fixed = " ".join([self.names[dataset], self.names[method], self.overrides, self.extra]).split()
            place = {"dataset": dataset, "method": method, "setting": setting, "seed": seed}
            yield place, Run((*fixed, *words, f"seed={seed}"), self.probe)


def load_all(names: Sequence[str] = (), seeds: int | None = None) -> list[Experiment]:
    """The named experiments, or all of them. Each file is laid over _base.yaml."""
    known = sorted(options("experiment"), key=lambda name: (name.rstrip("0123456789"), len(name), name))
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"There is no experiment '{unknown[0]}'. `idea-bench tables --list` shows them.")
    base, experiments = OmegaConf.load(FOLDER / "_base.yaml"), []
    for name in names or known:
        content = resolve(OmegaConf.merge(base, OmegaConf.load(FOLDER / f"{name}.yaml")))  # type: ignore[arg-type]
        del content["shared"]
        if seeds is not None:
            content["seeds"] = seeds
        with refusing():
            experiments.append(Experiment(name=name, **content))
    return experiments


@cache
def _composed(choices: tuple[str, ...]) -> dict[str, Any]:
    return cached("settings", {"conf": _conf_digest(), "choices": choices}, lambda: ({}, compose(choices)))[1]


@cache
def _conf_digest() -> str:
    files = sorted(path for path in CONF.rglob("*.yaml") if path.parent != FOLDER)
    return _digest({str(path.relative_to(CONF)): path.read_text(encoding="utf-8") for path in files})


_parsed = cache(yaml.safe_load)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
