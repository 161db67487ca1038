import os

import pytest
import torch
from helpers import on_file, write_molecules

import idea_bench


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    torch.set_num_threads(1)
    home = tmp_path_factory.mktemp("home")
    os.environ |= {"IDEA_BENCH_CACHE": str(home / "cache"), "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    os.environ |= {f"WANDB_{name}_DIR": str(home) for name in ("CACHE", "CONFIG", "DATA")}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    return write_molecules(tmp_path_factory.mktemp("table") / "molecules.csv")


@pytest.fixture(scope="session")
def finished(table, tmp_path_factory):
    """A run of IDEA on that table. Tests must leave its folder as it is."""
    return idea_bench.run(on_file(table), out=str(tmp_path_factory.mktemp("run")))
