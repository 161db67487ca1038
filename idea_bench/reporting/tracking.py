"""`tracker=wandb`. A run is logged after it has finished, so its results cannot depend on the tracker."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from idea_bench.console import say
from idea_bench.errors import reason
from idea_bench.reporting.cards import Card
from idea_bench.reporting.page import picture
from idea_bench.reporting.tables import results_table
from idea_bench.training import Curves

PICTURES = 8


def log_to_wandb(
    settings: dict[str, Any],
    metrics: dict[str, Any],
    curves: Curves,
    cards: Sequence[Card],
    group: str | None,
    folder: Path,
) -> None:
    """wandb keeps its own files in `folder`. A stage that came from the cache has no curve."""
    import wandb

    project, name = os.environ.get("WANDB_PROJECT", "idea-bench"), f"{metrics['method']} on {metrics['dataset']}"
    try:
        with wandb.init(project=project, name=name, group=group, config=settings, dir=folder) as run:
            for step in range(max(map(len, curves.values()), default=0)):
                run.log({f"loss/{stage}": curve[step] for stage, curve in curves.items() if step < len(curve)})
            pictures = [
                wandb.Html("".join(f'<img alt="{caption}" src="{picture(svg)}">' for caption, svg in card.panels()))
                for card in cards[:PICTURES]
            ]
            run.log({"results": wandb.Table(dataframe=results_table(metrics)), "explanations": pictures})
            run.summary.update(metrics)
    except Exception as error:
        say(f"The run is finished, but wandb did not take it: {reason(error)}")
