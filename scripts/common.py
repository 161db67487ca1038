"""What the scripts share: resumable records of runs, kept as JSON lines under results/."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from idea_bench.compose import compose
from idea_bench.job import Job
from idea_bench.pipeline import measure
from idea_bench.reporting.tables import markdown
from idea_bench.stages import threads
from idea_bench.storage.cache import cache_folder

ROOT = Path(__file__).resolve().parent.parent
FIVE = ["mutagenicity", "benzene", "alkane", "fluoride", "ba2motifs"]
# The scripts read neither, and together they take longer than most explainers.
LEAN = ["evaluation.sizes=[]", "evaluation.robust_samples=0"]


class Records:
    """One line of JSON for each finished run. Several processes may add to one file."""

    def __init__(self, name: str) -> None:
        self.path = ROOT / "results" / f"{name}.jsonl"

    def read(self) -> list[dict[str, Any]]:
        lines = self.path.read_text(encoding="utf-8").splitlines() if self.path.exists() else []
        return [json.loads(line) for line in lines]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.read())

    def ensure(self, key: dict[str, Any], compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The record with this key, computed now if it is missing. Delete its line to repeat it."""
        if found := [record for record in self.read() if key.items() <= record.items()]:
            return found[0]
        record = key | {
            name: round(v, 4) if isinstance(v, float) else v for name, v in compute().items() if v is not None
        }
        with FileLock(cache_folder() / "records.lock"), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
        print(*key.values(), flush=True)
        return record


def figures(overrides: Sequence[str], wanted: Sequence[str]) -> dict[str, Any]:
    """Run a job without a folder. Returns the metrics whose names start with one of `wanted`, and the time."""
    job = Job.of(compose([*overrides, *LEAN]))
    with threads(job.config.threads):
        metrics = measure(job)[2]
    seconds = sum(metrics["seconds"][stage] for stage in ("stage1", "stage2", "explain"))
    return {name: value for name, value in metrics.items() if name.startswith(tuple(wanted))} | {"seconds": seconds}


def method_overrides(method: str) -> list[str]:
    """`refine+idea`, or `gradcam`, as settings."""
    explainer, _, objective = method.partition("+")
    return [f"explainer={explainer}", f"objective={objective or 'label'}"]


def mean_and_spread(records: pd.DataFrame, rows: str | list[str], columns: str, figure: str) -> pd.DataFrame:
    """Each cell is the mean ± standard deviation over seeds."""
    cells = records.groupby([*([rows] if isinstance(rows, str) else rows), columns], sort=False)[figure]
    text = cells.agg(lambda v: f"{v.mean():.3f} ± {v.std():.3f}" if v.count() > 1 else f"{v.mean():.3f}")
    return text.replace("nan", "n/a").unstack(sort=False)


def write_page(name: str, title: str, method: str, sections: dict[str, pd.DataFrame]) -> None:
    """results/NAME.md. `method` says how the figures were got, and each section is a heading and its table."""
    tables = (f"## {heading}\n\n{markdown(table.reset_index(), escape=False)}" for heading, table in sections.items())
    text = "\n".join([f"# {title}\n", f"Written by `python scripts/{name}.py`. {method}\n", *tables])
    (ROOT / "results" / f"{name}.md").write_text(text, encoding="utf-8")
