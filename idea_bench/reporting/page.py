"""report.html: one file that works offline."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from idea_bench.reporting.cards import Card
from idea_bench.reporting.drawing import SCORE, Drawing, fragment_svg
from idea_bench.reporting.tables import cell, remarks, results_table

FRAGMENT_SIZE = (120, 90)


def write_report(
    folder: Path,
    title: str,
    metrics: dict[str, Any],
    cards: list[Card],
    total: int,
    prototypes: list[dict[str, Any]],
    notices: list[str],
) -> None:
    """`metrics` are the run's, and `total` counts the graphs that the `cards` were chosen from."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"cell": cell, "picture": picture, "fragment": _fragment}
    page = environment.get_template("report.html.j2").render(
        title=title,
        metrics=metrics,
        table=results_table(metrics),
        remarks=remarks(metrics),
        cards=cards,
        total=total,
        prototypes=prototypes,
        notices=notices,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")


def picture(svg: str) -> str:
    """Inside an <img>, an SVG cannot run a script, whatever labels a file gave its atoms."""
    return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def _fragment(example: dict[str, Any]) -> str:
    if "smiles" in example:
        return fragment_svg(example["smiles"], FRAGMENT_SIZE)
    at_centre = [0.5 * (0 in edge) for edge in example["edges"]]
    return Drawing(example["edges"], names=example["names"]).svg(at_centre, SCORE, FRAGMENT_SIZE)
