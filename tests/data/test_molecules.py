import pytest
import torch
from helpers import molecules
from rdkit import Chem

from idea_bench.data.molecules import ELEMENTS, MAX_ATOMS, GraphBuilder, bonds, parse
from idea_bench.data.rules import Rule

ODD = ["C", "CC", "[Na+].[Cl-]", "[2H]C([2H])O", "[Fe+2].c1cc[nH]c1", "FS(F)(F)(F)(F)F", "[H+].[NH4+]", "C1CC1[Se]C"]


def described(atom):
    symbol = atom.GetSymbol() if atom.GetSymbol() in ELEMENTS else "*"
    row = [symbol == element for element in ELEMENTS] + [min(atom.GetTotalNumHs(True), 3) == n for n in range(4)]
    row += [atom.GetFormalCharge() > 0, atom.GetFormalCharge() < 0, atom.IsInRing()]
    return [*row, *(min(atom.GetDegree(), 4) == n for n in range(5)), atom.GetIsAromatic()]


@pytest.mark.parametrize(("features", "width"), [("atoms", 27), ("elements", 14)])
def test_graphs_match_asking_rdkit_atom_by_atom(features, width):
    mols, builder = [parse(text) for text in [*ODD, *(smiles for smiles, _ in molecules(400))]], GraphBuilder(features)
    for mol in mols:
        builder.add(mol)
    graphs = builder.build()
    assert torch.equal(graphs.x, torch.tensor([described(a)[:width] for mol in mols for a in mol.GetAtoms()]).float())
    ends = [sorted(sorted([b.GetBeginAtomIdx(), b.GetEndAtomIdx()]) for b in mol.GetBonds()) for mol in mols]
    assert graphs.local_edges.tolist() == [edge for edges in ends for edge in edges]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no SMILES"),
        ("C(C", "not a valid SMILES"),
        ("CC O", "not a valid SMILES"),
        ("CC–O", "outside ASCII"),
        ("C(C)(C)(C)(C)C", "valence"),
        ("C" * (MAX_ATOMS + 1), "the limit is 1000"),
    ],
)
def test_a_bad_molecule_gives_its_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse(text)


def test_truth_by_hand():
    mol, rule = Chem.MolFromSmiles("FCC(=O)CC=O"), Rule(["[FX1]", "[CX3]=O"])
    positive, every, first = rule.apply(mol)
    assert positive
    assert bonds(mol)[every].tolist() == [[0, 1], [2, 3], [5, 6]]
    assert bonds(mol)[first].tolist() == [[0, 1], [2, 3]]
    assert rule.apply(Chem.MolFromSmiles("FCC")) == (False, [False] * 2, [False] * 2)


def test_the_bond_between_two_rings_is_not_true():
    assert sum(Rule(["c1ccccc1"]).apply(Chem.MolFromSmiles("c1ccccc1c1ccccc1"))[1]) == 12
