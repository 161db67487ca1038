"""BBBP, with the explanations that people marked for Gao et al., 2021 (GNES)."""

import csv
import json
from collections.abc import Iterator
from dataclasses import replace

import torch
from pydantic.dataclasses import dataclass
from rdkit import Chem, rdBase

from idea_bench.data.dataset import UNKNOWN, Dataset
from idea_bench.data.downloads import DOWNLOADS
from idea_bench.data.molecules import parse
from idea_bench.data.smiles import PublicMolecules
from idea_bench.validation import STRICT

MASK_FILES = ("BBBP_train.csv", "BBBP_val.csv", "BBBP_test.csv")
# The masks number the molecules that parsed for their makers. That changes between RDKit versions.
ROWS, UNPARSED = 2050, {59, 61, 391, 614, 642, 645, 646, 647, 648, 649, 685}


@dataclass(config=STRICT, kw_only=True)
class BBBP(PublicMolecules):
    def load(self) -> Dataset:
        data = super().load()
        graphs, local_edges = data.graphs, data.graphs.local_edges
        places = {row: place for place, row in enumerate(data.rows.tolist())}
        truth = torch.full((len(graphs.edges),), UNKNOWN, dtype=torch.int8)
        node_truth = torch.full((len(graphs.x),), UNKNOWN, dtype=torch.int8)
        left_out = 0
        for row, atoms, pairs in _masks():
            place = places.get(row)
            order = None if place is None else _canonical_places(data.notes.structures[place])
            if place is None or order is None or len(order) != len(atoms):
                left_out += 1
                continue
            edges = slice(*graphs.edge_ptr[place : place + 2].tolist())
            u, v = order[local_edges[edges]].T
            pairs = (pairs + pairs.T).fill_diagonal_(0) > 0
            if 2 * pairs[u, v].sum() != pairs.sum():
                left_out += 1
                continue
            truth[edges] = pairs[u, v]
            node_truth[slice(*graphs.node_ptr[place : place + 2].tolist())] = atoms[order] > 0
        warnings = [f"Human masks left out because they do not fit the molecule's bonds: {left_out}."] * bool(left_out)
        notes = replace(data.notes, warnings=data.notes.warnings + warnings)
        return replace(data, notes=notes, truth=truth, node_truth=node_truth)


def _masks() -> Iterator[tuple[int, torch.Tensor, torch.Tensor]]:
    """The source row, node mask [n] and edge mask [n, n] of each marked molecule."""
    rows = [row for row in range(ROWS) if row not in UNPARSED]
    for name in MASK_FILES:
        with DOWNLOADS[name].fetch().open(encoding="utf-8", newline="") as file:
            for line in csv.DictReader(file):
                if line["status"] == "labeled":
                    record = json.loads(line["record"])
                    atoms, pairs = (torch.tensor(record[key]) for key in ("node_importance", "edge_importance"))
                    yield rows[int(line["img_idx"])], atoms, pairs


def _canonical_places(smiles: str) -> torch.Tensor:
    """Where each atom stands once the molecule is parsed again from its canonical SMILES, as in the masks."""
    with rdBase.BlockLogs():
        mol = parse(smiles)
    Chem.MolToSmiles(mol)
    written = mol.GetPropsAsDict(includePrivate=True, includeComputed=True)["_smilesAtomOutputOrder"]
    return torch.tensor(list(written)).argsort()
