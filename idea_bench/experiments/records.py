"""One small file for each run, under results/runs/, and an experiment's records as one long table."""

import json
import math
import os
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd

from idea_bench.experiments.plan import FOLDER, Experiment, Run
from idea_bench.reporting.comparison import KEYS
from idea_bench.storage.files import FORMAT_VERSION, check_version


def read(results: Path, run: Run) -> dict[str, Any]:
    """Its `status` is ok, failed or missing. A damaged record counts as missing, so it is run again."""
    path = _path(results, run)
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return {"status": "missing"}
    check_version(record.get("format_version"), path)
    return record


def write(results: Path, run: Run, outcome: dict[str, Any]) -> None:
    path = _path(results, run)
    path.parent.mkdir(parents=True, exist_ok=True)
    record = {"format_version": FORMAT_VERSION, "overrides": " ".join(run.overrides), **_rounded(outcome)}
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_text(json.dumps(record, separators=(",", ":")) + "\n", encoding="utf-8")
    partial.replace(path)


def frame(results: Path, experiment: Experiment) -> pd.DataFrame:
    """A row for each run and measure: its place, `status`, `value`, the paper's figure if there is one, and `probe`."""
    published = pd.read_csv(FOLDER / "published.csv", keep_default_na=False)
    published = published[(published["paper"] == experiment.paper) & (published["table"] == experiment.paper_table)]
    theirs, rows = published.set_index(KEYS)["mean"].to_dict(), []
    for place, run in experiment.runs():
        record = read(results, run)
        for metric, key, *setting in experiment.measures:
            row = place | {"metric": metric, "setting": " ".join([*place["setting"].split(), *setting])}
            # The paper's own truth is the first match, so its figure belongs beside that variant too.
            like = row | ({"setting": ""} if row["setting"] == "truth=first_match" else {})
            row["published"] = theirs.get(tuple(like[name] for name in KEYS), math.nan)
            value = _value(record["metrics"], run.settings, key) if record["status"] == "ok" else None
            rows.append(row | {"status": record["status"], "value": value, "probe": record.get("probe")})
    return pd.DataFrame(rows, dtype=object)


def _value(metrics: dict[str, Any], settings: dict[str, Any], key: str) -> Any:
    """`a|b` is the first of the two that is defined, `a+b` is their sum, and `1-a` is what it says."""
    if "|" in key:
        return next((value for one in key.split("|") if (value := _value(metrics, settings, one)) is not None), None)
    if "+" in key:
        return sum(_value(metrics, settings, one) for one in key.split("+"))
    if key.startswith("1-"):
        return None if metrics[key[2:]] is None else 1 - metrics[key[2:]]
    if key.startswith(("settings.", "seconds.")):
        return reduce(dict.__getitem__, key.split("."), metrics | {"settings": settings})
    return metrics.get(key)


def _path(results: Path, run: Run) -> Path:
    return results / "runs" / f"{run.key}.json"


def _rounded(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _rounded(value) for key, value in content.items()}
    if isinstance(content, list):
        return [_rounded(value) for value in content]
    return round(content, 5) if isinstance(content, float) else content
