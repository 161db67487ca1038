"""Numbered jobs, run one after another or through one of Hydra's launchers."""

import sys
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import hydra
from omegaconf import DictConfig

from idea_bench.compose import CONF, quoted


def is_for_launcher(override: str) -> bool:
    return override.lstrip("+").startswith(("hydra/launcher", "hydra.launcher"))


def launch(task: Callable[[int], None], count: int, launcher: Sequence[str], folder: Path) -> None:
    """Call `task` with 0 … count − 1, perhaps in other processes. `folder` takes the launcher's own files.

    Nothing comes back from a task, so callers read what it wrote, and find out there if it was killed.
    """
    if not any(map(is_for_launcher, launcher)):
        for number in range(count):
            task(number)
        return

    here = Path.cwd()

    def numbered(config: DictConfig) -> None:
        with chdir(here):  # joblib reuses its workers, which may have started in another folder
            task(config.job)

    places = [f"hydra.sweep.dir={quoted(str(folder))}", "hydra.sweep.subdir=."]
    quiet = ["hydra/job_logging=disabled", "hydra/hydra_logging=disabled"]
    words = ["idea-bench", "--multirun", f"+job=range({count})", *launcher, *places, *quiet]
    # Hydra reads only sys.argv, and it exits after printing why a launch failed.
    with patch.object(sys, "argv", words), suppress(SystemExit):
        hydra.main(str(CONF), "config", version_base="1.3")(numbered)()
