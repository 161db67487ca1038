import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import on_file

import idea_bench
from idea_bench import apply
from idea_bench.cli import main

EDGE = ["graph", "source", "target"]
FORMAT_1 = Path(__file__).parent / "storage" / "format_1"


def assert_same_scores(run, out, column="score"):
    both = pd.read_csv(Path(run, "edges.csv")).merge(pd.read_csv(Path(out, "edges.csv")), on=EDGE, how="left")
    assert list(both[f"{column}_y"]) == pytest.approx(list(both[f"{column}_x"]), abs=2e-3, rel=2e-3, nan_ok=True)


@pytest.mark.parametrize(
    "settings",
    [
        "objective=idea",
        "explainer=refine objective=id_infonce",
        "explainer=vinfor explainer.warm_up=2 objective=mix",
        "explainer=proxyexplainer explainer.warm_up=2 objective=joint",
        "explainer=gnnexplainer explainer.steps=5 target=gat",
        "explainer=graphmask target=gin",
        "explainer=d4explainer",
        "explainer=random",
        *(f"explainer=cam target={name} uncertainty=full" for name in ("eu_gnn", "gdc", "bayesian_gcn", "bgnn_ae")),
    ],
)
def test_a_moved_run_gives_its_own_scores_without_its_cache_or_data(settings, table, monkeypatch, tmp_path):
    shutil.copy(table, "training.csv")
    idea_bench.run(on_file("training.csv"), settings.split(), out="run", report=False)
    Path("run").rename("moved")
    Path("training.csv").unlink()
    monkeypatch.setenv("IDEA_BENCH_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr(apply, "CHUNK", 50)
    assert main(["explain", "moved", str(table), "--out", "out"]) == 0
    assert_same_scores("moved", "out")
    if "uncertainty" in settings:
        assert_same_scores("moved", "out", "epistemic")
    assert list(pd.read_csv("out/predictions.csv")["id"]) == [f"m{number}" for number in range(120)]


def test_awkward_and_bad_rows(finished, capsys):
    Path("new.csv").write_text("Name;SMILES\n007;CCO\nbad;C(\nmethane;C\nethane;CC\nsalt;[Na+].[Cl-]\n")
    assert main(["explain", str(finished.folder), "new.csv", "--out", "out"]) == 0
    predictions = pd.read_csv("out/predictions.csv", dtype=str)
    assert list(zip(predictions["graph"], predictions["id"], strict=True)) == [
        ("0", "007"),
        ("2", "methane"),
        ("3", "ethane"),
        ("4", "salt"),
    ]
    assert list(pd.read_csv("out/edges.csv")["graph"]) == [0, 0, 3]
    assert list(pd.read_csv("out/rejected.csv")["row"]) == [1]
    assert "Rows left out: 1" in capsys.readouterr().err
    assert main(["explain", str(finished.folder), "new.csv", "--out", "out"]) == 2
    assert main(["explain", str(finished.folder), "new.csv", "--out", "out", "--overwrite"]) == 0


def test_several_runs_give_each_bonds_spread_and_frequency(finished, table):
    folders = [finished.folder, idea_bench.run(on_file(table), seed=1).folder]
    for out, runs in {"a": folders[0], "b": folders[1], "both": folders}.items():
        idea_bench.explain(runs, table, out)
    each = pd.concat([pd.read_csv(f"{out}/edges.csv")["score"] for out in "ab"], axis=1)
    both = pd.read_csv("both/edges.csv")
    assert list(both["score"]) == pytest.approx(list(each.mean(axis=1)), abs=1e-5)
    assert list(both["spread"]) == pytest.approx(list(each.std(axis=1)), abs=1e-5)
    assert set(both["selected"]) == {0, 0.5, 1}


@pytest.mark.parametrize("name", ["metrics.json", "config.yaml", "target.safetensors", "tokenizer.safetensors"])
def test_a_damaged_run_is_refused_by_the_files_name(finished, table, name, capsys):
    shutil.copytree(finished.folder, "run")
    Path("run", name).write_text("{")
    assert main(["explain", "run", str(table), "--out", "out"]) == 2
    assert name in capsys.readouterr().err


def test_a_run_stored_in_format_1_still_opens():
    idea_bench.explain(FORMAT_1, FORMAT_1 / "predictions.csv", "out")
    assert list(pd.read_csv("out/edges.csv")["score"]) == pytest.approx(
        list(pd.read_csv(FORMAT_1 / "edges.csv")["score"]), abs=1e-3
    )
