"""`idea-bench data`: the data sets that come with a name."""

from collections.abc import Sequence

import pandas as pd
import yaml

from idea_bench.compose import CONF, compose, options
from idea_bench.data.downloads import DOWNLOADS
from idea_bench.errors import UserError

YOUR_OWN = ("smiles", "tu")


def listing() -> pd.DataFrame:
    """Each data set's task and whether its file is here. Nothing is fetched."""
    rows = []
    for name in options("dataset"):
        settings = yaml.safe_load((CONF / "dataset" / f"{name}.yaml").read_text(encoding="utf-8"))
        download = DOWNLOADS.get(settings.get("download"))
        state = (
            "yours"
            if name in YOUR_OWN
            else "built in"
            if download is None
            else "here"
            if download.find()
            else "not fetched"
        )
        task = " and ".join(settings.get("rule") or []) or settings.get("label") or ""
        rows.append({"dataset": name, "rule or label": task, "file": download.name if download else "", "state": state})
    return pd.DataFrame(rows)


def descriptions(names: Sequence[str]) -> pd.DataFrame:
    """Fetch the data sets, and count what they hold."""
    from idea_bench.job import Job
    from idea_bench.metrics.evaluation import scored_graphs
    from idea_bench.stages import load_data

    known = [name for name in options("dataset") if name not in YOUR_OWN]
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"There is no data set '{unknown[0]}' to fetch. Choose from: {', '.join(known)}.")
    rows = []
    for name in names:
        data = load_data(Job.of(compose([f"dataset={name}", "device=cpu"])))
        graphs = data.graphs
        rows.append(
            {
                "dataset": data.notes.title,
                "graphs": len(graphs),
                "positives": int((data.y == 1).sum()),
                "mean nodes": f"{len(graphs.x) / len(graphs):.2f}",
                "mean directed edges": f"{len(graphs.senders) / len(graphs):.2f}",
                "with truth": int(scored_graphs(data, data.truth).sum()),
                "train/validation/test": "/".join(map(str, data.split.bincount().tolist())),
                "rejected": len(data.notes.rejected),
            }
        )
    return pd.DataFrame(rows)
