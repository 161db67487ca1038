"""Train, explain and evaluate graph neural networks: IDEA, EU-GNN and their baselines."""

from typing import TYPE_CHECKING, Any

from idea_bench.errors import UserError

if TYPE_CHECKING:
    from idea_bench.api import explain, run

__all__ = ["UserError", "explain", "run"]


def __getattr__(name: str) -> Any:
    """Import torch only when a verb is used, so that `--help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'idea_bench' has no attribute {name!r}")
    from idea_bench import api

    return getattr(api, name)
