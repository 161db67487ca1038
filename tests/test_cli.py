import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, on_file

from idea_bench.cli import main

COMMAND = [sys.executable, "-m", "idea_bench"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("stage1.lamda_s=1", "Did you mean stage1.lambda_s?"),
        ("+stage2.speed=1", "no setting stage2.speed"),
        ("+sed=1", "no setting sed"),
        ("+explainer.speed=1", "no setting explainer.speed"),
        ("dataset=mutag", "Choose from: alkane"),
        ("stage2.keep=1.5", "stage2.keep=1.5"),
        ("stage2.lr=nan", "stage2.lr"),
        ("stage2.masking=zero", "'mean', 'message' or 'weight'"),
        ("explainer=gnnexplainer explainer.steps=0", "explainer.steps=0"),
        ("explainer=gradcam objective=idea", "needs a backbone"),
        ("explainer=d4explainer target=bayesian_gcn", "new, weighted edges"),
        ("seed=0,1", "add -m"),
        ("device=cuda:99", "no such GPU"),
        ("dataset=smiles dataset.path=x.csv", "either dataset.label"),
        ("dataset=smiles dataset.path=x.csv dataset.label=y", "no file x.csv"),
        ("dataset.rule=[C(]", "not a SMARTS"),
        ("target=custom", "needs target.model"),
        ("benzene", "key=value"),
        ("-m seed=0,1 stage2.keep=0.5,2", "stage2.keep=2"),
        ("-m seed=0,1 hydra/launcher=nonesuch", "no launcher"),
    ],
)
def test_a_mistake_is_refused_in_a_line_and_leaves_no_results(words, message, capsys):
    assert main(["run", *words.split()]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_help_imports_nothing_heavy():
    imported = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert "tables" in imported.stdout
    assert not any(name in imported.stderr for name in ("torch", "hydra", "pandas", "rdkit"))


def test_a_run_prints_its_table_and_can_be_repeated_but_not_overwritten(table, capsys):
    awkward = Path("my data (v2), é.csv")
    awkward.write_bytes(table.read_bytes())
    assert main(["run", *on_file(awkward), "out=first"]) == 0
    assert "| pgexplainer+idea |" in capsys.readouterr().out
    assert main(["run", *on_file(awkward), "out=first"]) == 2
    assert main(["run", "--repeat", "first", "out=second"]) == 0
    assert Path("first/edges.csv").read_bytes() == Path("second/edges.csv").read_bytes()


def test_data_lists_and_describes(capsys):
    assert (main(["data"]), main(["data", "ba2motifs"]), main(["data", "mutag"])) == (0, 0, 2)
    printed = capsys.readouterr().out
    assert "[FX1] and [CX3]=O" in printed
    assert "700/100/200" in printed


@pytest.mark.parametrize(
    "launcher", ["", "hydra/launcher=joblib hydra.launcher.n_jobs=2", "hydra/launcher=submitit_local"]
)
def test_a_sweep_gives_the_single_runs_scores_under_any_launcher(table, finished, launcher, capsys):
    assert main(["run", *on_file(table), "-m", "stage1.lambda_s=0.1,1", "out=sweep", *launcher.split()]) == 0
    summary = pd.read_csv("sweep/summary.csv")
    assert summary[["stage1.lambda_s", "status"]].to_numpy().tolist() == [[0.1, "ok"], [1, "ok"]]
    assert "stage1.lambda_s" in capsys.readouterr().out
    assert Path("sweep/1/edges.csv").read_bytes() == (finished.folder / "edges.csv").read_bytes()


def test_reused_workers_follow_the_working_folder(table, tmp_path, monkeypatch):
    words = ["explainer=degree", "seed=0,1", "out=sweep", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    for folder in (tmp_path / "first", tmp_path / "second"):
        folder.mkdir()
        monkeypatch.chdir(folder)
        assert main(["run", "-m", *on_file(table), *words]) == 0
        assert (folder / "sweep/1/edges.csv").exists()


def test_a_failed_job_shows_as_failed_and_the_rest_go_on(table):
    words = [word for word in on_file(table) if not word.startswith("dataset.label")]
    assert main(["run", "-m", *words, "explainer=degree", "dataset.label=absent,active", "out=sweep"]) == 1
    assert list(pd.read_csv("sweep/summary.csv")["status"]) == ["failed", "ok"]
    assert "absent" in Path("sweep/0/failed.txt").read_text()


def test_a_users_own_explainer_comes_in_through_its_config(table, monkeypatch):
    Path("own/explainer").mkdir(parents=True)
    Path("own/explainer/first.yaml").write_text(
        "# @package _global_\ndefaults: [_self_, /objective: label]\nexplainer: {_target_: first.First, name: first}"
    )
    Path("first.py").write_text(
        "from idea_bench.explainers.base import Explainer\n"
        "class First(Explainer):\n"
        "    def score(self, target, batch, classes): return -batch.local_edges[:, 0].float()"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    assert main(["run", "--config-dir", "own", *on_file(table), "explainer=first", "out=run"]) == 0
    edges = pd.read_csv("run/edges.csv")
    assert (edges["score"] == -edges["source"]).all()


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_finished_folder_and_can_be_run_again(table, sign):
    words = ["run", *on_file(table), "out=run"]
    with subprocess.Popen(
        [*COMMAND, *words, "stage2.epochs=1000000"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not list(Path().glob("run/.partial-*")) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(sign)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if sign == signal.SIGINT else -sign)
    assert not Path("run/metrics.json").exists()
    assert main(words) == 0


def test_the_wheel_runs_outside_the_checkout(table, finished):
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", "dist", ROOT], check=True, capture_output=True)
    install = ["install", "--no-deps", "--no-index", "--target", "site", *Path("dist").glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    script = (
        "import sys; from idea_bench import cli, compose; assert 'site' in compose.CONF.parts;"
        "assert (compose.CONF / 'experiment/published.csv').is_file(); sys.exit(cli.main())"
    )
    environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    subprocess.run([sys.executable, "-c", script, "run", *on_file(table), "out=run"], check=True, env=environment)
    assert json.loads(Path("run/metrics.json").read_text())["target_hash"] == finished.metrics["target_hash"]
    assert Path("run/report.html").is_file()
