"""The manual's examples run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
from helpers import ROOT, molecules, write_molecules
from torch_geometric.data import Batch

from idea_bench.compose import options

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def shell(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", script], check=True, env=os.environ | {"PATH": path})


def assert_explained(folder):
    assert list(pd.read_csv(f"{folder}/predictions.csv")["prediction"]) == [1, 0]
    assert pd.read_csv(f"{folder}/edges.csv").groupby("graph")["score"].std().min() > 0
    assert Path(folder, "report.html").read_text(encoding="utf-8").count('alt="Score"') == 2


@pytest.fixture(autouse=True)
def _files(_own_folder):
    write_molecules(Path("molecules.csv"))
    Path("new.csv").write_text("id,smiles\nfirst,O=[N+]([O-])c1ccc(CCC)cc1\nsecond,CCO\n")


def test_from_a_csv_to_pictures():
    shell("".join(blocks("own-molecules.md", "sh")))
    assert_explained("my-pictures")
    assert pd.read_csv("my-spread/edges.csv")["spread"].max() > 0


def test_her_own_model(monkeypatch):
    model_file, *examples = blocks("own-model.md", "python")
    Path("my_model.py").write_text(model_file)
    monkeypatch.syspath_prepend(Path.cwd())
    from my_model import Net, featurise

    model, batch = Net(), Batch.from_data_list([featurise(smiles) for smiles, _ in molecules()])
    optimiser, y = torch.optim.Adam(model.parameters(), 0.02), torch.tensor([label for _, label in molecules()])
    for _ in range(100):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(batch.x, batch.edge_index, batch.edge_attr, batch.batch), y).backward()
        optimiser.step()
    torch.save(model.state_dict(), "weights.pt")

    shell("".join(blocks("own-model.md", "sh")))
    assert_explained("my-pictures")
    names = {}
    exec("".join(examples), names)
    assert names["result"].metrics["target_accuracy"] > 0.9
    assert names["explanation"].edge_mask.shape == (names["batch"].num_edges,)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))  # a SMILES can look like a link
    links = re.findall(r"\]\(([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [
        name for group in ("dataset", "target", "explainer", "objective", "uncertainty") for name in options(group)
    ]
    assert [name for name in names if f"`{name}`" not in manual] == []
