"""A user's file, as people save it."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
import torch
from helpers import molecules, write_molecules
from rdkit import Chem
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from idea_bench.data import tables
from idea_bench.data.smiles import MoleculeFile
from idea_bench.data.tu import TUFiles
from idea_bench.errors import UserError

SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: "\n" + text.replace("\nm1", "\n,,\n\nm1"),
    "title": lambda text: "SMILES export, May\n\n" + text,
    "capitals": lambda text: text.replace("id,smiles,active", "ID,SMILES,Active"),
    "decimals": lambda text: text.replace(",1\n", ",1.0\n"),
    "decimal commas": lambda text: text.replace(",", ";").replace(";1\n", ";1,0\n"),
    "booleans": lambda text: text.replace(",1\n", ",TRUE\n").replace(",0\n", ",FALSE\n"),
    "quotes": lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "trailing commas": lambda text: text.replace("\n", ",\n"),
}


def load(path, **settings):
    return MoleculeFile(**{"path": str(path), "label": "active"} | settings).load()


def content(data):
    return data.fingerprint, data.rows.tolist(), data.notes.ids, data.notes.classes, data.notes.rejected


def saved(text, name="file.csv"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_gives_the_clean_files_result(table, way):
    assert content(load(saved(SAVED[way](table.read_text())))) == content(load(table))


def test_other_formats_give_the_clean_files_result(table):
    pd.read_csv(table).to_excel("file.xlsx", index=False, startrow=2)
    with Chem.SDWriter("file.sdf") as writer:
        for number, (smiles, label) in enumerate(molecules()):
            mol = Chem.MolFromSmiles(smiles)
            mol.SetProp("_Name", f"m{number}")
            mol.SetProp("Active", str(label))
            writer.write(mol)
    saved("".join(f"{smiles} m{number}\n" for number, (smiles, _) in enumerate(molecules())), "file.smi")
    expected = content(load(table))
    assert content(load("file.xlsx")) == content(load("file.sdf")) == expected
    assert content(load("file.smi", label=None, rule="[N+](=O)[O-]")) == expected


def test_no_row_vanishes():
    data = load(write_molecules(Path("file.csv"), "a,C(C,1", "b,CCO,", "c,,1", "d,CCN,NaN", "e,CC,1,9", "f,CCF,0"))
    assert [(row, smiles) for row, smiles, _ in data.notes.rejected] == list(
        enumerate(["C(C", "CCO", "", "CCN", "CC"], 120)
    )
    assert "no label" in data.notes.rejected[1][2]
    assert data.rows.tolist() == [*range(120), 125]


@pytest.mark.parametrize("split", ["random", "scaffold"])
def test_conflicting_duplicates_are_reported_and_never_split(split):
    copies = [f"x,{Chem.MolToSmiles(Chem.MolFromSmiles(smiles))},{1 - label}" for smiles, label in molecules(20)]
    data = load(write_molecules(Path("file.csv"), *copies), split=split)
    assert "conflicting labels: 20" in data.notes.warnings[0]
    assert torch.equal(data.split[:20], data.split[120:])


def test_a_scaffold_stays_in_one_part(table):
    data = load(table, split="scaffold")
    parts = pd.Series(data.split.tolist()).groupby(list(map(MurckoScaffoldSmiles, data.notes.structures)))
    assert parts.nunique().max() == 1


def test_labels_in_words(table):
    words = table.read_text().replace(",1\n", ",Toxic\n").replace(",0\n", ",safe\n").replace("Toxic", "TOXIC", 3)
    with pytest.raises(UserError, match="explained_class=one of safe, toxic"):
        load(saved(words))
    assert load(saved(words), explained_class="Toxic").notes.explained_class == 1
    three = load(saved(words.replace("safe", "unsure", 10))).notes
    assert (three.classes, three.explained_class) == (["safe", "toxic", "unsure"], None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace(",1\n", ",0\n"), "only one class"),
        (lambda text: text.replace(",1\n", ",6.37\n"), "continuous.*regression"),
        (lambda text: text.replace(",1\n", ",yes\n", 1), "mixes numbers with words"),
        (lambda text: text.replace(",1\n", ",2\n", 1), "Too few rows of class '2'"),
        (lambda text: "\n".join(text.splitlines()[:9]), "Too few rows: 8"),
        (lambda text: text.replace("id,", "SMILES,"), "several SMILES columns"),
        (lambda text: text.replace("id,", "Active,"), "2 columns named 'active'"),
        (lambda text: text.replace("smiles", "formula"), "no SMILES column among: id, formula, active"),
        (lambda text: text.replace("active", "pIC50"), "Its columns: id, smiles, pIC50"),
        (lambda text: text.replace("m5,", '"m5,'), "quotation mark"),
        (lambda text: "", "no header"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(table, change, cause):
    with pytest.raises(UserError, match=cause):
        load(saved(change(table.read_text())))


def test_a_named_smiles_column(table):
    assert content(load(saved(table.read_text().replace("smiles", "X")), smiles_column="x")) == content(load(table))


def test_another_encoding_and_a_file_past_the_limit_are_refused(table):
    Path("file.csv").write_text(table.read_text(), encoding="utf-16")
    with pytest.raises(UserError, match="not UTF-8"):
        load("file.csv")
    with Path("file.csv").open("wb") as file:
        file.truncate(tables.MAX_FILE_BYTES + 1)
    with pytest.raises(UserError, match="the limit is"):
        load("file.csv")


def test_a_tu_folder_and_zip():
    sizes = range(2, 32)
    starts = [sum(sizes[:graph]) + 1 for graph in range(30)]
    arcs = [
        (s + n + way, s + n + 1 - way)
        for s, size in zip(starts, sizes, strict=True)
        for n in range(size - 1)
        for way in (0, 1)
    ]
    files = {
        "A": [f"{u}, {v}" for u, v in [*arcs, (1, 1)]],
        "graph_indicator": [graph + 1 for graph, size in enumerate(sizes) for _ in range(size)],
        "graph_labels": [-1, 1] * 15,
        "node_labels": [node % 3 for node in range(sum(sizes))],
    }
    Path("toy").mkdir()
    with zipfile.ZipFile("toy.zip", "w") as archive:
        for name, lines in files.items():
            archive.write(saved("\n".join(map(str, lines)), f"toy/TOY_{name}.txt"))
    data = TUFiles(path="toy").load()
    assert data.fingerprint == TUFiles(path="toy.zip").load().fingerprint
    assert (data.graphs.n_edges + 1).tolist() == data.graphs.n_nodes.tolist() == list(sizes)
    assert (data.graphs.x.shape[1], data.notes.classes) == (3, ["-1", "1"])
    assert "Self-loops left out" in data.notes.warnings[0]
    saved("1\n2", "toy/TOY_graph_labels.txt")
    with pytest.raises(UserError, match="has 2 lines, where 30"):
        TUFiles(path="toy").load()
