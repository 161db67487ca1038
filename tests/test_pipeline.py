import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import torch
from helpers import QUICK, molecules, needs, on_file, write_molecules
from rdkit import Chem
from sklearn.metrics import roc_auc_score

import idea_bench
from idea_bench import pipeline
from idea_bench.compose import CONF, compose, options
from idea_bench.job import Job

NITRO = "dataset.rule=['[N+](=O)[O-]']"


def by_rule(table):
    return ["dataset=smiles", f"dataset.path={table}", NITRO, *QUICK]


def untimed(metrics):
    return metrics | {"seconds": None}


def test_the_main_job_finds_the_rule_and_its_folder_agrees_with_scikit_learn():
    result = idea_bench.run(NITRO, "target.training.steps=200", "stage2.steps=100", out="run")
    metrics, edges = json.loads(Path("run/metrics.json").read_text()), pd.read_csv("run/edges.csv")
    scored = [graph for _, graph in edges.groupby("graph") if graph["truth"].nunique() == 2]
    assert metrics == result.metrics
    assert metrics["n_scored"] == len(scored)
    assert metrics["roc_auc"] == pytest.approx(
        sum(roc_auc_score(g["truth"], g["score"]) for g in scored) / len(scored), abs=1e-3
    )
    assert metrics["roc_auc"] > 0.9 > metrics["random_roc_auc"]
    assert list(metrics["seconds"]) == ["data", "target", "stage1", "stage2", "explain", "evaluate"]
    assert list(pd.read_csv("run/results.csv")["method"]) == [
        "pgexplainer+idea",
        "random (control)",
        "degree (control)",
    ]
    assert len(pd.read_csv("run/rejected.csv")) == 8


def test_edges_name_the_source_rows_and_rdkits_atoms():
    table = write_molecules(Path("file.csv"))
    table.write_text(table.read_text().replace("\nm0,", "\nbad,C(,1\nm0,"))
    for row, edges in idea_bench.run(on_file(table), explainer="degree").scores.groupby("graph"):
        mol = Chem.MolFromSmiles(molecules()[row - 1][0])
        assert len(edges) == mol.GetNumBonds()
        assert all(mol.GetBondBetweenAtoms(u, v) for u, v in zip(edges["source"], edges["target"], strict=True))


def test_without_truth_those_metrics_are_null(finished):
    assert [finished.metrics[name] for name in ("roc_auc", "precision", "n_scored")] == [None, None, 0]
    assert finished.metrics["n_fidelity"] == (finished.predictions["prediction"] == "1").sum() > 0
    assert (finished.metrics["masking"], finished.metrics["fidelity_size"]) == ("weight", 0.3)


def test_a_run_repeats_exactly_from_a_cold_or_a_warm_cache(finished, table, monkeypatch, tmp_path):
    monkeypatch.setenv("IDEA_BENCH_CACHE", str(tmp_path / "cold"))
    for _ in range(2):
        again = idea_bench.run(on_file(table), report=False)
        assert again.scores.equals(finished.scores)
        assert untimed(again.metrics) == untimed(finished.metrics)


def test_decoded_weights_are_the_same_from_a_cold_or_a_warm_cache(table, monkeypatch, tmp_path):
    monkeypatch.setenv("IDEA_BENCH_CACHE", str(tmp_path / "cold"))
    words = "target=eu_gnn", "explainer=gradcam", "uncertainty=full"
    cold, warm = (idea_bench.run(on_file(table), *words, report=False) for _ in range(2))
    assert cold.scores.equals(warm.scores)
    assert untimed(cold.metrics) == untimed(warm.metrics)


def test_the_cache_misses_for_just_what_changed(table, monkeypatch, tmp_path):
    monkeypatch.setenv("IDEA_BENCH_CACHE", str(tmp_path / "cache"))
    runs, entries = [], []
    for change in ("seed=0", "stage2.lr=0.02", "stage1.lambda_s=5", "seed=1"):
        runs.append(idea_bench.run(on_file(table), change, report=False))
        entries.append(
            [len(list(Path("cache", kind).glob("*.safetensors"))) for kind in ("graphs", "target", "tokenizer")]
        )
    assert entries == [[1, 1, 1], [1, 1, 1], [1, 1, 2], [1, 2, 3]]
    assert [run.metrics["target_hash"] == runs[0].metrics["target_hash"] for run in runs] == [True] * 3 + [False]
    assert len({run.scores["score"].sum() for run in runs}) == 4


def test_no_training_sees_the_truth_or_the_test_labels(table, monkeypatch):
    job = Job.of(compose(by_rule(table)))
    data, found, metrics = pipeline.measure(job)
    altered = replace(data, truth=1 - data.truth, y=torch.where(data.split == 2, 1 - data.y, data.y))
    monkeypatch.setattr(pipeline, "load_data", lambda job: altered)
    _, again, other = pipeline.measure(Job.of(job.settings))
    assert torch.equal(again.scores, found.scores)
    assert other["target_hash"] == metrics["target_hash"]
    assert other["roc_auc"] == pytest.approx(1 - metrics["roc_auc"])


def test_the_sanity_check_tells_a_method_that_ignores_the_model(table):
    degree, cam = (
        idea_bench.run(by_rule(table), "evaluation.sanity_check=true", explainer=e) for e in ("degree", "cam")
    )
    assert degree.metrics["sanity_rank_correlation"] == pytest.approx(1)
    assert cam.metrics["sanity_rank_correlation"] < 0.8


def test_fidelity_over_sizes_ends_at_the_whole_graph(table):
    metrics = idea_bench.run(by_rule(table), "evaluation.sizes=[0.1,1.0]", explainer="occlusion").metrics
    assert metrics["fidelity_minus@1.0"] == 0 <= metrics["fidelity_minus@0.1"]
    assert metrics["robust_fidelity_plus"] > metrics["robust_fidelity_minus"]


@pytest.mark.parametrize(("target", "explainer"), [("eu_gnn", "gradcam"), ("eu_gnn", "pgexplainer"), ("gcn", "refine")])
def test_uncertainty_reaches_the_run_folder(table, target, explainer):
    draws = "uncertainty.model_draws=2", "uncertainty.data_draws=3"
    result = idea_bench.run(by_rule(table), *draws, target=target, explainer=explainer, uncertainty="full", out="run")
    for name in ("edges", "nodes", "predictions"):
        parts = pd.read_csv(f"run/{name}.csv").dropna(subset="variance")
        assert parts["variance"].mean() > 0
        assert parts["epistemic"].isna().all() == (target == "gcn")
        assert list(parts["aleatoric"] + parts["epistemic"].fillna(0)) == pytest.approx(
            list(parts["variance"]), abs=1e-9
        )
    assert result.scores["doubt"].max() <= 0
    assert "wrong_bond_closeness" in result.metrics
    assert "Uncertainty (largest SD" in Path("run/report.html").read_text()


def test_rare_positives_are_still_predicted():
    metrics = idea_bench.run("dataset.rule=['C#N']", "target.training.steps=200", explainer="degree").metrics
    assert metrics["n_scored"] < 0.06 * metrics["n_graphs"]
    assert metrics["target_balanced_accuracy"] > 0.9


@pytest.mark.parametrize("explainer", ["pgexplainer", "gradcam"])
@pytest.mark.parametrize(
    "dataset",
    [
        "ba2motifs",
        pytest.param("mutagenicity", marks=needs("Mutagenicity.zip")),
        pytest.param("alkane", marks=needs("logic7_smiles.csv")),
        pytest.param("bbbp", marks=needs("BBBP.csv", "BBBP_train.csv", "BBBP_val.csv", "BBBP_test.csv")),
    ],
)
def test_named_data_sets(dataset, explainer):
    result = idea_bench.run(QUICK, "target.training.balance=1", dataset=dataset, explainer=explainer)
    assert 0 < result.metrics["roc_auc"] <= 1
    assert (result.folder / "report.html").read_text().count('alt="Score"') == 60


@pytest.mark.parametrize(("target", "masking"), [("gcn", "weight"), ("gat", "mean"), ("eu_gnn", "mean")])
def test_tuning_leaves_each_target_its_masking(target, masking):
    assert compose(["dataset=benzene", f"target={target}"])["stage2"]["masking"] == masking


def test_every_overlay_names_real_options_and_real_keys():
    groups = {
        "tuned": ("dataset", "explainer", "objective"),
        "paper": ("objective", "dataset"),
        "schedule": ("dataset", "target"),
    }
    for folder, names in groups.items():
        for path in (CONF / folder).rglob("*.yaml"):
            parts = path.relative_to(CONF / folder).with_suffix("").parts
            assert all(part in options(name) for name, part in zip(names, parts, strict=True))
    assert compose(["dataset=mutagenicity", "objective=idea_paper"])["stage1"]["codebook_size"] == 16


@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
@pytest.mark.parametrize("explainer", options("explainer"))
def test_on_a_gpu(table, explainer):
    result = idea_bench.run(by_rule(table), explainer=explainer, device="cuda", uncertainty="full")
    assert result.metrics["device"] == "cuda"
    assert result.scores["score"].std() > 0
