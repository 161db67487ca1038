"""`idea-bench run -m`: every combination of the listed values, through one of Hydra's launchers."""

import sys
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import hydra
import pandas as pd
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from idea_bench.compose import (
    CONF,
    compose,
    dated_folder,
    quote_text,
    quoted,
    resolve,
    search_path,
    told_briefly,
)
from idea_bench.console import say
from idea_bench.errors import UserError
from idea_bench.job import Job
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
    overrides = [*(quote_text(override, sweep=True) for override in overrides), *search_path(config_dir)]
    with told_briefly(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        loader: ConfigLoader = GlobalHydra.instance().config_loader()
        jobs = BasicSweeper.split_arguments(OverridesParser.create(loader).parse_overrides(overrides), None)[
            0
        ]
    # Every job is checked before the first one starts.
    configs = [Job.of(compose(job)).config for job in jobs]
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

    quiet = [
        "hydra/job_logging=disabled",
        "hydra/hydra_logging=disabled",
        f"hydra.sweep.dir={quoted(str(out))}",
    ]
    with patch.object(sys, "argv", ["idea-bench run", "--multirun", *overrides, *quiet]):
        hydra.main(str(CONF), "config", version_base="1.3")(run_one)()

    varied = [[o for o in job if not all(o in other for other in jobs)] for job in jobs]
    summary = pd.DataFrame(
        [_row(number, *pair) for number, pair in enumerate(zip(varied, folders, strict=True))]
    )
    with publishing(out, SWEEP_MARK, overwrite) as folder:
        tables.write_table(folder, "summary", summary)
    return summary, out


def run_one(config: DictConfig) -> None:
    """A launcher calls this, perhaps in another process. A job that fails does not stop the others."""
    folder = Path(HydraConfig.get().runtime.output_dir)
    try:
        execute(Job.of(resolve(config) | {"out": str(folder)}))
    except Exception as error:
        message = str(error) if isinstance(error, UserError | OSError) else repr(error)
        say(f"Job {folder.name} failed: {message}")
        (folder / FAILURE).write_text(message, encoding="utf-8")
    else:
        say(f"Job {folder.name} finished.")
        (folder / FAILURE).unlink(missing_ok=True)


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
