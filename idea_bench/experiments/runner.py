"""Run what is missing, then write the tables and figures from the records."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from hydra.utils import get_method

from idea_bench.compose import compose, dated_folder
from idea_bench.console import say
from idea_bench.errors import UserError, reason
from idea_bench.experiments import probes, records
from idea_bench.experiments.plan import Experiment, Run
from idea_bench.job import Job
from idea_bench.launching import is_for_launcher, launch
from idea_bench.pipeline import measure
from idea_bench.reporting.paper_tables import write_paper_table
from idea_bench.reporting.tracking import log_to_wandb
from idea_bench.stages import threads
from idea_bench.training import recording_losses

ALLOWED = ("device", "threads", "tracker")


def listing(experiments: Sequence[Experiment], results: Path) -> pd.DataFrame:
    """`minutes` adds up the finished runs' own times. A run that experiments share counts in each, and once in all."""
    needed = {experiment.name: _runs([experiment]) for experiment in experiments} | {"all": _runs(experiments)}
    rows = []
    for name, runs in needed.items():
        done = [record for run in runs if (record := records.read(results, run))["status"] == "ok"]
        minutes = sum(sum(record["metrics"]["seconds"].values()) for record in done) / 60
        rows.append({"experiment": name, "done": len(done), "left": len(runs) - len(done), "minutes": f"{minutes:.1f}"})
    return pd.DataFrame(rows)


def regenerate(experiments: Sequence[Experiment], results: Path, overrides: Sequence[str] = ()) -> int:
    """Returns how many runs are still not finished. A run that failed is tried again at the next call."""
    launcher = [word for word in overrides if is_for_launcher(word)]
    keys = [word.partition("=")[0] for word in overrides if word not in launcher]
    if refused := [key for key in keys if key not in ALLOWED]:
        raise UserError(f"tables takes a launcher, {', '.join(ALLOWED)} and --seeds, but not {refused[0]}.")
    chosen = Job.of(compose(overrides)).settings
    how, folder = {key: chosen[key] for key in keys}, dated_folder()

    # Runs that share a target go to one worker, which trains it once and keeps nobody waiting for it.
    groups = defaultdict(list)
    for run in _left([experiment for experiment in experiments if not experiment.serial], results):
        groups[repr([run.settings[key] for key in ("dataset", "target", "seed")])].append(run)
    batches = sorted(groups.values(), key=len, reverse=True)
    if batches:
        say(f"Runs to do: {sum(map(len, batches))}.")
        launch(lambda number: _run_all(batches[number], results, how, folder), len(batches), launcher, folder)
    # Timed runs wait until the machine is theirs.
    _run_all(_left([experiment for experiment in experiments if experiment.serial], results), results, how, folder)

    for experiment in experiments:
        write_outputs(experiment, results)
    return len(_left(experiments, results))


def write_outputs(experiment: Experiment, results: Path, figures: bool = True) -> None:
    frame = records.frame(results, experiment)
    if experiment.table:
        seeds = (
            "Seed 0." if experiment.seeds == 1 else f"Mean ± standard deviation over seeds 0 to {experiment.seeds - 1}."
        )
        frame = frame.assign(paper=experiment.paper, table=experiment.paper_table or experiment.name.split("_")[-1])
        stem, protocol = results / "tables" / experiment.name, f"{experiment.protocol} {seeds}"
        write_paper_table(stem, experiment.title, protocol, frame, experiment.table)
    if experiment.figure and figures:
        from idea_bench.reporting.figures.style import write_figure

        arguments = dict(experiment.figure)
        draw = partial(get_method(arguments.pop("_target_")), **arguments)
        write_figure(results / "figures" / experiment.name, frame, draw)


def _runs(experiments: Sequence[Experiment]) -> list[Run]:
    return list({run.key: run for experiment in experiments for _, run in experiment.runs()}.values())


def _left(experiments: Sequence[Experiment], results: Path) -> list[Run]:
    return [run for run in _runs(experiments) if records.read(results, run)["status"] != "ok"]


def _run_all(runs: Sequence[Run], results: Path, how: dict[str, Any], folder: Path) -> None:
    for run in runs:
        if records.read(results, run)["status"] != "ok":  # another call may have got here first
            outcome = _outcome(run, how, folder)
            records.write(results, run, outcome)
            say(f"{run.key}: {outcome.get('reason', 'ok')}")


def _outcome(run: Run, how: dict[str, Any], folder: Path) -> dict[str, Any]:
    try:
        job = Job.of(run.settings | how)
        with threads(job.config.threads), recording_losses() as curves:
            data, found, metrics = measure(job)
            probed = {"probe": getattr(probes, run.probe)(job, data, found)} if run.probe else {}
    except Exception as error:
        return {"status": "failed", "reason": reason(error)}
    if job.config.tracker == "wandb":
        folder.mkdir(parents=True, exist_ok=True)
        log_to_wandb(job.settings, metrics, curves, [], str(folder), folder)
    return {"status": "ok", "metrics": metrics, **probed}
