"""`idea-bench run -m`: every combination of the listed values."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hydra
import pandas as pd
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser

from idea_bench.compose import CONF, compose, dated_folder, quote_text, search_path, told_briefly
from idea_bench.console import say
from idea_bench.errors import UserError, reason
from idea_bench.job import Job
from idea_bench.launching import is_for_launcher, launch
from idea_bench.pipeline import execute
from idea_bench.reporting import tables
from idea_bench.storage.folders import RUN_MARK, SWEEP_MARK, check_free, publishing
from idea_bench.storage.runs import read_metrics

FAILURE = "failed.txt"
COLUMNS = (
    *tables.FIGURES,
    "target_accuracy",
    "random_roc_auc",
    "degree_roc_auc",
    "random_harmonic_mean",
    "degree_harmonic_mean",
)


def sweep(overrides: Sequence[str], config_dir: str | None = None) -> tuple[pd.DataFrame, Path]:
    """Job n writes into the sweep's folder n. Returns the summary, in which a failed job shows as failed."""
    launcher = [*filter(is_for_launcher, overrides), *search_path(config_dir)]
    compose(launcher)
    jobs = _combinations([override for override in overrides if not is_for_launcher(override)], config_dir)
    settings = [compose(job, config_dir) for job in jobs]
    # Every job is checked before the first one starts.
    configs = [Job.of(one).config for one in settings]
    out, overwrite = Path(configs[0].out or dated_folder()).expanduser(), configs[0].overwrite
    if len({config.out for config in configs}) > 1:
        raise UserError("out names the sweep's one folder, so it cannot be swept.")
    folders = [out / str(number) for number in range(len(jobs))]
    for folder in (out, *folders):
        check_free(folder, overwrite)
    (out / SWEEP_MARK).unlink(missing_ok=True)
    for folder in folders:
        # `run_one` removes this, so a job that is killed cannot pass for the finished one that it was to replace.
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FAILURE).write_text("did not finish", encoding="utf-8")

    launch(lambda number: run_one(settings[number], folders[number]), len(jobs), launcher, out)

    varied = [[o for o in job if not all(o in other for other in jobs)] for job in jobs]
    summary = pd.DataFrame([_row(number, *pair) for number, pair in enumerate(zip(varied, folders, strict=True))])
    with publishing(out, SWEEP_MARK, overwrite) as folder:
        tables.write_table(folder, "summary", summary)
    return summary, out


def run_one(settings: dict[str, Any], folder: Path) -> None:
    """A job that fails does not stop the others."""
    try:
        execute(Job.of(settings | {"out": str(folder)}), group=str(folder.parent))
    except Exception as error:
        say(f"Job {folder.name} failed: {reason(error)}")
        (folder / FAILURE).write_text(reason(error), encoding="utf-8")
    else:
        say(f"Job {folder.name} finished.")
        (folder / FAILURE).unlink(missing_ok=True)


def _combinations(overrides: Sequence[str], config_dir: str | None) -> list[list[str]]:
    words = [quote_text(override, sweep=True) for override in overrides]
    with told_briefly(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        hydra.compose("config", search_path(config_dir))  # so that glob() finds a user's options too
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())
        return BasicSweeper.split_arguments(parser.parse_overrides(words), None)[0]


def _row(number: int, varied: list[str], folder: Path) -> dict[str, object]:
    row: dict[str, object] = {"job": number, **dict(override.split("=", 1) for override in varied)}
    if (folder / FAILURE).exists() or not (folder / RUN_MARK).exists():
        return row | {"status": "failed"}
    metrics = read_metrics(folder)
    return (
        row
        | {"status": "ok", "data": metrics["dataset"], "method": metrics["method"]}
        | {name: metrics[name] for name in COLUMNS}
    )
