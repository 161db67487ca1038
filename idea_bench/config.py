"""The schema of a run's settings. conf/config.yaml holds the defaults, and says what each means."""

from typing import Any, Literal

from pydantic import PositiveInt

from idea_bench.explainers.base import Stage2
from idea_bench.idea.tokenizer import Stage1
from idea_bench.metrics.evaluation import Evaluation
from idea_bench.uncertainty.draws import Uncertainty
from idea_bench.validation import settings


@settings
class Config:
    """The four components each name a class in `_target_`, whose constructor checks the other keys."""

    dataset: dict[str, Any]
    target: dict[str, Any]
    explainer: dict[str, Any]
    objective: dict[str, Any]
    stage1: Stage1
    stage2: Stage2
    uncertainty: Uncertainty
    evaluation: Evaluation
    tracker: Literal["none", "wandb"]
    seed: int
    device: str
    threads: PositiveInt
    out: str | None
    overwrite: bool
    report: bool
