"""Tables for the terminal, for spreadsheets and for Markdown. Users' text stays text in each."""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from pyarrow import Table, csv

FIGURES = ("roc_auc", "precision", "fidelity_plus", "fidelity_minus", "harmonic_mean")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def results_table(metrics: dict[str, Any]) -> pd.DataFrame:
    """The run's method, then the controls, on the same graphs and at the same size."""
    prefixes = {metrics["method"]: "", "random (control)": "random_", "degree (control)": "degree_"}
    rows = [
        {"dataset": metrics["dataset"], "method": method} | {name: metrics[prefix + name] for name in FIGURES}
        for method, prefix in prefixes.items()
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(FIGURES, float))


def remarks(metrics: dict[str, Any]) -> list[str]:
    """What a reader needs in order to judge the table."""
    graphs = f"{metrics['n_graphs']} {metrics['part']} graphs"
    truth = f"ROC-AUC and precision cover the {metrics['n_scored']} with both true and false edges."
    accuracy = f"accuracy {metrics['target_accuracy']:.3f}, balanced {metrics['target_balanced_accuracy']:.3f}"
    lines = [
        f"Target: {accuracy}, on {graphs}. "
        + (truth if metrics["n_scored"] else "None has a true explanation, so ROC-AUC and precision are undefined."),
        f"Fidelity covers {metrics['n_fidelity']} graphs, with the top {metrics['fidelity_size']:.0%} of edges as the "
        "explanation. Higher is better, except for fidelity_minus.",
    ]
    if "deep_accuracy" in metrics:
        books = (
            f"{book} {metrics[f'{book}_codewords_used']} codewords used, accuracy {metrics[f'{book}_accuracy']:.3f}"
            for book in ("shallow", "deep")
        )
        lines.append(f"Stage 1, against the target's predictions: {'; '.join(books)}.")
    if metrics.get("sanity_rank_correlation") is not None:
        lines.append(
            f"With random weights in the target, scores keep a rank correlation of "
            f"{metrics['sanity_rank_correlation']:.2f} and {metrics['sanity_overlap']:.0%} of the top edges."
        )
    if (metrics["constant_share"] or 0) > 0.5:
        lines.append(
            f"Warning: {metrics['constant_share']:.0%} of graphs have a constant mask, which explains nothing."
        )
    judge = "roc_auc" if metrics["n_scored"] else "harmonic_mean"
    for control in ("random", "degree"):
        if (
            control != metrics["method"]
            and metrics[judge] is not None
            and metrics[f"{control}_{judge}"] > metrics[judge]
        ):
            lines.append(f"The {control} control beats this explainer on {judge}.")
    return lines


def markdown(table: pd.DataFrame, notes: list[str] | None = None, escape: bool = True) -> str:
    """Aligned, so that it reads in a terminal too, where `escape` is not wanted."""
    text = escaped if escape else _printable
    columns = [[text(str(name)), *(text(cell(value)) for value in table[name])] for name in table]
    widths = [max(3, *map(len, column)) for column in columns]
    rows = [
        [value.ljust(width) for value, width in zip(row, widths, strict=True)] for row in zip(*columns, strict=True)
    ]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + "".join(f"\n{text(note)}\n" for note in notes or [])


def cell(value: Any) -> str:
    if pd.isna(value):
        return "n/a"
    return f"{value:.4f}" if isinstance(value, float) else str(value)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Appends, with a header if the file is new. Text that a spreadsheet would run gets a leading apostrophe."""
    texts = {str(name): table[name].map(_inert) for name in table if not pd.api.types.is_numeric_dtype(table[name])}
    # Arrow writes millions of numbers ten times as fast as pandas does, but it would put every text in quotes.
    by_pandas = table.assign(**texts) if texts else table.head(0)
    by_pandas.to_csv(path, mode="a", header=not path.exists(), index=False, lineterminator="\n")
    if not texts:
        with path.open("ab") as file:
            csv.write_csv(Table.from_pandas(table, preserve_index=False), file, csv.WriteOptions(include_header=False))


def write_table(folder: Path, name: str, table: pd.DataFrame, notes: list[str] | None = None) -> None:
    write_csv(folder / f"{name}.csv", table)
    (folder / f"{name}.md").write_text(markdown(table, notes), encoding="utf-8")


def write_rejected(folder: Path, rejected: list[tuple[int, str, str]]) -> None:
    if rejected:
        write_csv(folder / "rejected.csv", pd.DataFrame(rejected, columns=["row", "smiles", "reason"]))


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def escaped(text: str) -> str:
    """An underscore inside a word means nothing to Markdown, so names of metrics stay as they are."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", _printable(text))
