"""From text to RDKit molecules, and from molecules to graphs."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import numpy as np
import torch
from rdkit import Chem, rdBase
from rdkit.Chem import rdMolDescriptors

from idea_bench.data.dataset import Featuriser
from idea_bench.data.graphs import Graphs
from idea_bench.data.tables import Row
from idea_bench.errors import UserError

ELEMENTS = ["C", "N", "O", "S", "F", "P", "Cl", "Br", "Na", "Ca", "I", "B", "H", "*"]
MAX_ATOMS = 1000

Features = Literal["elements", "atoms"]
Rejection = tuple[int, str, str]

# By default RDKit reads "CC O" as ethane named O.
_SMILES = Chem.SmilesParserParams()
_SMILES.parseName = False


def parse(text: str) -> Chem.Mol:
    """A SMILES or a mol block, with hydrogens left implicit. Raises ValueError with the reason."""
    if not text:
        raise ValueError("no SMILES")
    is_block = "\n" in text
    read: Callable[..., Chem.Mol] = Chem.MolFromMolBlock if is_block else Chem.MolFromSmiles
    # Sanitising is the slow part, so the size is checked without it. An atom takes a character at least.
    if len(text) > MAX_ATOMS and (raw := read(text, sanitize=False)) and raw.GetNumAtoms() > MAX_ATOMS:
        raise ValueError(f"{raw.GetNumAtoms()} atoms; the limit is {MAX_ATOMS}")
    # RDKit stops at a character outside ASCII, and would return the part before it.
    if not is_block and not text.isascii():
        raise ValueError("not a valid SMILES: it has a character outside ASCII")
    mol = read(text) if is_block else read(text, _SMILES)
    if mol is None:
        raw = read(text, sanitize=False)
        problems = Chem.DetectChemistryProblems(raw) if raw else []
        raise ValueError(problems[0].Message() if problems else f"not a valid {'mol block' if is_block else 'SMILES'}")
    if not mol.GetNumAtoms():
        raise ValueError("no atoms")
    return mol


def parse_rows(rows: Iterable[Row], rejected: list[Rejection]) -> Iterator[tuple[Row, Chem.Mol]]:
    """The rows that hold a molecule. Every other row is added to `rejected`."""
    with rdBase.BlockLogs():
        for row in rows:
            try:
                if row.problem:
                    raise ValueError(row.problem)
                mol = parse(row.structure)
            except ValueError as error:
                rejected.append((row.number, row.id if "\n" in row.structure else row.structure, str(error)))
            else:
                yield row, mol


def smiles_of(structure: str) -> str:
    return Chem.MolToSmiles(parse(structure)) if "\n" in structure else structure


def bonds(mol: Chem.Mol) -> np.ndarray:
    """[E, 2] the bonds u < v, in sorted order. This is the order of a molecule's edges everywhere."""
    cells = Chem.GetAdjacencyMatrix(mol).nonzero()
    return np.stack(cells, 1)[cells[0] < cells[1]]


class GraphBuilder:
    """Collects molecules into `Graphs`.

    `elements` (14 features): one-hot over ELEMENTS, where * is any other.
    `atoms` (27): the same, then one-hot hydrogens (0–3+), positive charge, negative charge, in a ring,
    one-hot neighbours (0–4+), and aromatic.

    Asking RDKit about each atom from Python costs more than parsing. So we ask once for a molecule's
    connectivity invariants, which hash these properties, and describe each distinct invariant once.
    """

    def __init__(self, features: Features) -> None:
        self.features = features
        self.kinds: dict[int, int] = {}
        self.descriptions: list[list[bool]] = []
        self.atoms: list[int] = []
        self.sizes: list[int] = []
        self.cells: list[np.ndarray] = []  # where each adjacency matrix, flattened, is not zero
        self.orders: list[np.ndarray] = []

    def add(self, mol: Chem.Mol) -> None:
        invariants = rdMolDescriptors.GetConnectivityInvariants(mol)
        for invariant in set(invariants).difference(self.kinds):
            self.kinds[invariant] = len(self.descriptions)
            self.descriptions.append(_describe(mol.GetAtomWithIdx(invariants.index(invariant))))
        self.atoms.extend(map(self.kinds.__getitem__, invariants))
        self.sizes.append(len(invariants))
        self.cells.append(Chem.GetAdjacencyMatrix(mol).ravel().nonzero()[0])
        if self.features == "atoms":
            self.orders.append(Chem.GetAdjacencyMatrix(mol, useBO=True).ravel()[self.cells[-1]])

    def build(self) -> Graphs:
        n_nodes, n_arcs = np.array(self.sizes), np.array([len(cells) for cells in self.cells])
        u, v = np.divmod(np.concatenate(self.cells), n_nodes.repeat(n_arcs))
        x = np.array(self.descriptions, dtype=np.float32)[self.atoms]
        if self.features == "atoms":
            ends = u + (n_nodes.cumsum() - n_nodes).repeat(n_arcs)
            neighbours = np.eye(5)[np.bincount(ends, minlength=len(x)).clip(max=4)]
            aromatic = np.bincount(ends[np.concatenate(self.orders) == 1.5], minlength=len(x)) > 0
            x = np.concatenate([x, neighbours, aromatic[:, None]], 1, dtype=np.float32)
        else:
            x = x[:, : len(ELEMENTS)].copy()
        return Graphs.build(*map(torch.from_numpy, (x, np.stack([u, v], 1)[u < v], n_nodes, n_arcs // 2)))


def featurise(molecules: Iterable[tuple[Row, Chem.Mol]], features: Features | Featuriser) -> Graphs:
    """With our features, or with a user's own function, whose graph must be RDKit's."""
    if isinstance(features, str):
        builder = GraphBuilder(features)
        for _, mol in molecules:
            builder.add(mol)
        return builder.build()

    from idea_bench.data.pyg import from_pyg

    items = []
    for row, mol in molecules:
        if "\n" in row.structure:
            raise UserError("target.featuriser takes a SMILES, so it needs a file of SMILES and not an SDF.")
        try:
            item = features(row.structure)
            size, pairs = item.num_nodes, {tuple(sorted(arc)) for arc in item.edge_index.T.tolist()}
        except Exception as error:
            raise UserError(
                f"target.featuriser gave no PyG Data for row {row.number}, {row.structure}: {error!r}"
            ) from error
        if size != mol.GetNumAtoms() or pairs != set(map(tuple, bonds(mol).tolist())):
            raise UserError(
                f"target.featuriser must keep RDKit's atoms and bonds, in RDKit's order of atoms, so that scores "
                f"can be drawn. It does not for row {row.number}, {row.structure}."
            )
        items.append(item)
    return from_pyg(items)[0]


def _describe(atom: Chem.Atom) -> list[bool]:
    symbol = atom.GetSymbol() if atom.GetSymbol() in ELEMENTS else "*"
    hydrogens, charge = min(atom.GetTotalNumHs(includeNeighbors=True), 3), atom.GetFormalCharge()
    return [
        *(symbol == e for e in ELEMENTS),
        *(hydrogens == n for n in range(4)),
        charge > 0,
        charge < 0,
        atom.IsInRing(),
    ]
