"""Output folders that are either finished or plainly not."""

import json
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from idea_bench.errors import UserError

# A folder is finished once it holds one of these, which is always the last file to arrive.
RUN_MARK, EXPLAIN_MARK, SWEEP_MARK = "metrics.json", "explain.json", "summary.csv"
OUR_FILES = (
    *(RUN_MARK, EXPLAIN_MARK, SWEEP_MARK, "summary.md", "config.yaml", "report.html", "prototypes.json", "results.md"),
    *(f"{name}.csv" for name in ("edges", "nodes", "predictions", "rejected", "results", "roc_curves")),
    *(f"{name}.safetensors" for name in ("target", "tokenizer", "explainer")),
)


def check_free(out: Path, overwrite: bool, flag: str = "overwrite=true") -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file, not a folder.")
    if not overwrite and (taken := [name for name in OUR_FILES if (out / name).exists()]):
        raise UserError(f"{out} already holds {taken[0]}. Choose another folder, or replace its results with {flag}.")


@contextmanager
def publishing(out: Path, mark: str, overwrite: bool, flag: str = "overwrite=true") -> Iterator[Path]:
    """Yields a hidden folder to write in. Its files move into `out` only once all are written.

    Until then earlier results stay whole. Files in `out` that are not ours are never touched.
    """
    check_free(out, overwrite, flag)
    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as name:
            yield Path(name)
            check_free(out, overwrite, flag)  # another job may have finished here meanwhile
            for old in OUR_FILES:
                (out / old).unlink(missing_ok=True)
            for file in sorted(Path(name).iterdir(), key=lambda file: file.name == mark):
                file.replace(out / file.name)
    finally:
        with suppress(OSError):
            out.rmdir()  # succeeds only if nothing was published


def without_nan(figures: dict[str, Any]) -> dict[str, Any]:
    """An undefined figure is null in JSON."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in figures.items()
    }


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")
