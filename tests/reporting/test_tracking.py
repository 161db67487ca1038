"""wandb runs offline here; conftest.py sees to that."""

from pathlib import Path

from helpers import on_file

import idea_bench
from idea_bench.cli import main


def test_a_sweep_is_logged_with_the_same_results(table, finished):
    import wandb

    assert main(["run", "-m", *on_file(table), "tracker=wandb", "stage1.cached=false", "seed=0,1", "out=my_sweep"]) == 0
    wandb.teardown()
    assert Path("my_sweep/0/edges.csv").read_bytes() == (finished.folder / "edges.csv").read_bytes()
    for job in "01":
        (folder,) = Path("my_sweep", job, "wandb").glob("offline-run-*")
        logged = next(folder.glob("*.wandb")).read_bytes()
        assert all(key in logged for key in (b"lambda_s", b"loss/stage 1", b"loss/PGExplainer", b"fidelity_plus"))
        assert len(list(folder.glob("files/media/table/*"))) == 1
        assert len(list(folder.glob("files/media/html/*"))) > 1


def test_a_sweep_is_one_group_and_a_tracker_that_fails_loses_nothing(table, monkeypatch, capsys):
    groups = []

    def refuse(**arguments):
        groups.append(arguments["group"])
        raise RuntimeError("no login")

    monkeypatch.setattr("wandb.init", refuse)
    assert (idea_bench.run(on_file(table), explainer="degree").folder / "metrics.json").is_file()
    assert main(["run", "-m", *on_file(table), "explainer=degree", "tracker=wandb", "seed=0,1", "out=my_sweep"]) == 0
    assert groups == ["my_sweep"] * 2
    assert "no login" in capsys.readouterr().err
