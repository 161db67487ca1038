"""An experiment's table, as Markdown, LaTeX and a long-form CSV."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from idea_bench.reporting.comparison import KEYS, Block, Cell, Layout, arrange, contrasts, rank
from idea_bench.reporting.tables import escaped, markdown, write_csv

MARKDOWN = {"plain": "{}", "best": "**{}**", "second": "<u>{}</u>", "aside": "*{}*"}
LATEX = {"plain": "{}", "best": r"\textbf{{{}}}", "second": r"\underline{{{}}}", "aside": r"\textit{{{}}}"}
LATEX_SYMBOLS = {"±": r"$\pm$", "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX_SYMBOLS |= {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
LATEX_FRAME = r"""% Compiles alone, or with \input in a document that loads booktabs and graphicx.
\makeatletter
\ifx\@nodocument\relax \def\aftertable{} \else
  \documentclass{article} \usepackage{booktabs,graphicx}
  \usepackage[margin=15mm]{geometry} \def\aftertable{\end{document}} \begin{document}
\fi
\makeatother
\begin{table}[p]
\centering\small
\caption{CAPTION}
\sbox0{\begin{tabular}{COLUMNS}
\toprule
BODY
\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth \resizebox{\linewidth}{!}{\usebox0} \else \usebox0 \fi
\end{table}
\aftertable
"""


@dataclass(frozen=True)
class Text:
    words: str
    style: str = "plain"


Grid = list[list[Text]]  # a heading, then rows


def write_paper_table(stem: Path, title: str, protocol: str, frame: pd.DataFrame, layout: Layout) -> None:
    """`frame` has a row for each run and measure, as `experiments.records.frame` gives, with `paper` and `table`."""
    blocks = arrange(frame, layout)
    compared = contrasts(blocks, layout)
    grids = [list(_grid(name, block, compared, layout)) for name, block in blocks.items()]
    caption = " ".join([protocol, *_legend(grids, layout)])
    stem.parent.mkdir(parents=True, exist_ok=True)
    page = "\n".join([f"# {escaped(title)}\n", f"{escaped(caption)}\n", *map(_markdown, grids)])
    stem.with_suffix(".md").write_text(page, encoding="utf-8")
    stem.with_suffix(".tex").write_text(_latex(f"{title}. {caption}", grids), encoding="utf-8")
    stem.with_suffix(".csv").unlink(missing_ok=True)
    write_csv(stem.with_suffix(".csv"), _long_form(frame))


def latex_text(text: str) -> str:
    return re.sub(r"[±\\~^<>|\[\]*&%$#_{}]", lambda found: LATEX_SYMBOLS.get(found[0], "\\" + found[0]), text)


def _grid(
    name: str, block: Block, compared: dict[tuple[str, str, str, str], tuple[float, float]], layout: Layout
) -> Iterator[list[Text]]:
    columns = list(next(iter(block.values())))
    yield [Text(words) for words in (name or layout.rows, *columns)]
    for row, cells in block.items():
        styles = [{0: "best", 1: "second"}.get(rank(block, row, column, layout), "plain") for column in columns]  # type: ignore[arg-type]
        yield [Text(row), *(Text(_figure(cells[c], layout.digits), s) for c, s in zip(columns, styles, strict=True))]
        published = [cells[column].published for column in columns]
        if not all(map(math.isnan, published)):
            yield [
                Text(words, "aside") for words in ("published", *(_number(v, f".{layout.digits}f") for v in published))
            ]
    for ours, other in layout.compare:
        found = [compared.get((name, ours, other, column), (math.nan, math.nan)) for column in columns]
        yield [Text(f"{ours} over {other}"), *(Text(_number(gain, "+.1%")) for gain, _ in found)]
        yield [
            Text(words, "aside") for words in ("p", *("< 0.001" if p < 0.001 else _number(p, ".3f") for _, p in found))
        ]


def _figure(cell: Cell, digits: int) -> str:
    if cell.words:
        return cell.words
    if all(isinstance(value, int) for value in cell.values) and len(set(cell.values)) == 1:
        return str(cell.values[0])
    return f"{cell.mean:.{digits}f}" + ("" if math.isnan(cell.std) else f" ± {cell.std:.{digits}f}")


def _number(value: float, form: str) -> str:
    return "n/a" if math.isnan(value) else format(value, form)


def _legend(grids: list[Grid], layout: Layout) -> Iterator[str]:
    texts = {text for grid in grids for row in grid for text in row}
    if any(text.style == "best" for text in texts):
        yield f"The {'lowest' if layout.lower_is_better else 'highest'} in a column is bold, the next underlined."
    if Text("published", "aside") in texts:
        yield "A row marked published gives the paper's own figures for the row above, under its own protocol."
    if layout.compare:
        yield "Improvements are relative; p is a paired t-test across seeds, with Holm's correction over the table."


def _markdown(grid: Grid) -> str:
    heading, *rows = ([MARKDOWN[text.style].format(escaped(text.words)) for text in row] for row in grid)
    return markdown(pd.DataFrame(rows, columns=heading), escape=False)


def _latex(caption: str, grids: list[Grid]) -> str:
    def line(row: list[Text]) -> str:
        return " & ".join(LATEX[text.style].format(latex_text(text.words)) for text in row) + r" \\"

    body = "\n\\midrule\n".join("\n".join([line(grid[0]), r"\midrule", *map(line, grid[1:])]) for grid in grids)
    parts = {"CAPTION": latex_text(caption), "COLUMNS": "l" + "c" * (max(len(g[0]) for g in grids) - 1), "BODY": body}
    return re.sub("|".join(parts), lambda found: parts[found[0]], LATEX_FRAME)


def _long_form(frame: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for _, runs in frame.groupby(KEYS, sort=False):
        cell = Cell.of(runs)
        mean, std, published = ("" if math.isnan(v) else f"{v:.4f}" for v in (cell.mean, cell.std, cell.published))
        figures = {"mean": cell.words or mean, "std": std, "n": (runs["status"] == "ok").sum(), "published": published}
        rows.append(runs.iloc[0][["paper", "table", *KEYS]].to_dict() | figures)
    return pd.DataFrame(rows)
