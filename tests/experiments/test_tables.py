import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, on_file
from scipy import stats

from idea_bench.cli import main
from idea_bench.compose import compose
from idea_bench.experiments import plan, runner
from idea_bench.reporting.comparison import KEYS, Cell, Layout, holm, paired_p
from idea_bench.reporting.paper_tables import write_paper_table

RESULTS = ROOT / "results"
EXPERIMENTS = plan.load_all()
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture
def tiny(table, tmp_path, monkeypatch):
    """An experiment of four runs, and one in which a method fails."""
    folder = shutil.copytree(plan.FOLDER, tmp_path / "experiment")
    content = {
        "title": "Tiny",
        "datasets": ["mine"],
        "methods": ["degree", "cam"],
        "names": {"mine": " ".join(on_file(table)), "broken": "explainer=d4explainer target=bayesian_gcn"},
        "seeds": 2,
        "measures": [["fidelity", "fidelity_plus"]],
        "table": {"compare": [["cam", "degree"]]},
        "figure": {"_target_": "idea_bench.reporting.figures.sweeps.bars"},
    }
    (folder / "tiny.yaml").write_text(yaml.safe_dump(content))
    (folder / "failing.yaml").write_text(yaml.safe_dump(content | {"methods": ["degree", "cam", "broken"]}))
    monkeypatch.setattr(plan, "FOLDER", folder)
    monkeypatch.setattr(plan, "options", lambda group: ["tiny", "failing"])


def records(folder="results"):
    return {path.name: json.loads(path.read_text()) for path in Path(folder).rglob("*.json")}


@pytest.mark.usefixtures("tiny")
def test_tables_runs_only_what_is_missing(capsys, monkeypatch):
    assert main(["tables", "tiny"]) == 0
    written, (lost, damaged, *_) = Path("results/tables/tiny.csv").read_bytes(), Path("results").rglob("*.json")
    lost.unlink()
    damaged.write_text("{")
    capsys.readouterr()
    assert main(["tables", "tiny", "--list"]) == 0
    assert "| tiny       | 2    | 2 " in capsys.readouterr().out
    assert main(["tables", "tiny"]) == 0
    assert capsys.readouterr().err.count(": ok") == 2
    assert Path("results/tables/tiny.csv").read_bytes() == written
    assert {path.suffix for path in Path("results/figures").iterdir()} == {".png", ".pdf"}
    assert main(["tables", "tiny", "--seeds", "3"]) == 0
    assert len(records()) == 6
    assert "seeds 0 to 2" in Path("results/tables/tiny.md").read_text()
    monkeypatch.setitem(plan.VERSIONS, "cam", 2)
    assert list(runner.listing(plan.load_all(["tiny"]), Path("results"))["left"]) == [2, 2]


@pytest.mark.usefixtures("tiny")
def test_a_failed_run_shows_as_failed_everywhere():
    assert main(["tables", "failing"]) == 1
    table = pd.read_csv("results/tables/failing.csv").set_index("method")
    assert (table.loc["broken", "mean"], table.loc["broken", "n"], table.loc["cam", "n"]) == ("failed", 0, 2)
    assert all("failed" in Path(f"results/tables/failing.{kind}").read_text() for kind in ("md", "tex"))
    assert any("weighted edges" in record.get("reason", "") for record in records().values())


@pytest.mark.usefixtures("tiny")
def test_two_workers_write_the_same_table():
    assert main(["tables", "tiny"]) == 0
    assert main(["tables", "tiny", "--results", "two", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]) == 0
    assert Path("two/tables/tiny.csv").read_bytes() == Path("results/tables/tiny.csv").read_bytes()


@pytest.mark.parametrize("words", ["idea_table4", "seed=3", "--seeds 0", "device=tpu"])
def test_a_mistake_is_refused(words):
    assert main(["tables", "idea_table6", *words.split()]) == 2
    assert not Path("results").exists()


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.name)
def test_a_runs_settings_are_what_hydra_composes(experiment):
    *_, (_, run) = experiment.runs()
    assert run.settings == compose(run.overrides)


def test_the_committed_tables_match_the_committed_records():
    shutil.copytree(RESULTS / "runs", "results/runs")
    for experiment in EXPERIMENTS:
        runner.write_outputs(experiment, Path("results"), figures=False)
    ours, committed = ({p.name: p.read_bytes() for p in (f / "tables").iterdir()} for f in (Path("results"), RESULTS))
    assert ours == committed
    assert runner.listing(EXPERIMENTS, RESULTS).iloc[-1][["done", "left"]].tolist() == [len(records()), 0]


def test_every_published_figure_stands_beside_ours():
    ours = pd.concat(pd.read_csv(path, dtype=str, keep_default_na=False) for path in RESULTS.glob("tables/*.csv"))
    published = pd.read_csv(plan.FOLDER / "published.csv", dtype=str, keep_default_na=False)
    both = published.merge(ours, "left", ["paper", "table", *KEYS])
    assert list(both["published"].astype(float)) == list(both["mean_x"].astype(float))


@pytest.mark.parametrize(
    "name", ["eu_gnn_figure2", "eu_gnn_figure3", *(f"idea_figure{n}" for n in (5, 6, 7, 12, 13, 14))]
)
def test_a_figure_is_drawn_from_the_committed_records(name):
    shutil.copytree(RESULTS / "runs", "results/runs")
    assert main(["tables", name]) == 0
    assert Path(f"results/figures/{name}.png").stat().st_size > 20_000


def test_the_paired_test_matches_scipy_and_holm_a_case_by_hand():
    a, b = np.random.default_rng(0).normal(size=(2, 5))
    assert paired_p(Cell(list(a), "ok", 0), Cell(list(b), "ok", 0)) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def write_by_hand():
    values = {"ours": [0.9, 0.8, 0.7], "rival": [0.5, 0.5, 0.5], r"50%_of \x & {y}": [0.1, 0.2, 0.3]}
    place = {"paper": "p", "table": 1, "dataset": "d", "setting": "", "metric": "m", "status": "ok"}
    rows = [
        place | {"method": method, "value": value, "published": 0.75 if method == "ours" else np.nan}
        for method in values
        for value in values[method]
    ]
    write_paper_table(Path("t"), "Title", "Protocol.", pd.DataFrame(rows), Layout(compare=[("ours", "the best other")]))


def test_a_table_by_hand():
    write_by_hand()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in Path("t.md").read_text().splitlines()[6:]]
    # The better rival's p is 0.0351, and it is the smaller of the family's two.
    assert [row[1] for row in rows] == [
        "**0.800 ± 0.100**",
        "*0.750*",
        "<u>0.500 ± 0.000</u>",
        "0.200 ± 0.100",
        "+60.0%",
        "*0.070*",
    ]
    assert r"50\%\_of \textbackslash{}x \& \{y\}" in Path("t.tex").read_text()
    assert Path("t.csv").read_text().splitlines()[:2] == [
        "paper,table,dataset,method,setting,metric,mean,std,n,published",
        "p,1,d,ours,,m,0.8000,0.1000,3,0.7500",
    ]


@needs_latex
def test_the_latex_compiles_alone_and_inside_a_document():
    write_by_hand()
    inputs = "".join(
        rf"\input{{{path.name}}}\clearpage"
        for path in shutil.copytree(RESULTS / "tables", Path(), dirs_exist_ok=True).glob("*.tex")
    )
    Path("all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{inputs}\end{{document}}"
    )
    for name in ("t", "all"):
        subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name], check=True)
        assert "Overfull" not in Path(f"{name}.log").read_text()
        assert "too large" not in Path(f"{name}.log").read_text()
