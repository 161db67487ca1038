"""The prototype gallery: what each deep codeword stands for. It explains the model, not one graph."""

from typing import Any

import torch
from rdkit import Chem, rdBase
from torch import Tensor

from idea_bench.data.dataset import Dataset
from idea_bench.data.molecules import parse
from idea_bench.data.splits import colours
from idea_bench.idea.tokenizer import Tokenizer
from idea_bench.reporting.cards import node_names
from idea_bench.targets.base import Target
from idea_bench.targets.intact import Intact

GRAPHS, RADIUS, CANDIDATES, SHOWN = 1000, 2, 12, 3


@torch.no_grad()
def prototypes(tokenizer: Tokenizer, target: Target, data: Dataset) -> list[dict[str, Any]]:
    """For each codeword in use, strongest first: its class, its share of nodes and its commonest surroundings.

    It speaks for the class whose logit it raises most, compared with the mean codeword of a node.
    """
    data = data.select(torch.arange(0, len(data.y), max(1, len(data.y) // GRAPHS), device=data.y.device))
    codes, kinds = tokenizer.codes(Intact.of(target, data.graphs).nodes)[1], colours(data.graphs, RADIUS)
    lift = target.predict(tokenizer.deep) - target.predict(tokenizer.deep[codes].mean(0, keepdim=True))
    (first, second), (classes, _) = (values.T for values in lift.topk(2))
    entries = []
    for code in codes.unique().tolist():
        nodes = (codes == code).nonzero()[:, 0]
        entry = {
            "codeword": code,
            "class": data.notes.classes[classes[code]],
            "strength": float(first[code] - second[code]),
            "share": len(nodes) / len(codes),
            "examples": _commonest(data, nodes, kinds[nodes]),
        }
        entries.append(entry)
    return sorted(entries, key=lambda entry: -entry["strength"])


def _commonest(data: Dataset, nodes: Tensor, kinds: Tensor) -> list[dict[str, Any]]:
    """Kinds can differ in a feature that a picture does not show, so those that look alike are counted together."""
    _, kind, counts = kinds.unique(return_inverse=True, return_counts=True)
    found: dict[str, dict[str, Any]] = {}
    for k in counts.argsort(descending=True, stable=True)[:CANDIDATES]:
        picture = _surroundings(data, int(nodes[kind == k][0]))
        found.setdefault(repr(picture), picture | {"share": 0})["share"] += int(counts[k]) / len(nodes)
    return sorted(found.values(), key=lambda example: -example["share"])[:SHOWN]


def _surroundings(data: Dataset, node: int) -> dict[str, Any]:
    """The bonds within two steps of a node, which comes first: as a SMILES, or as a small graph."""
    place = int(data.graphs.node_graph[node])
    start = int(data.graphs.node_ptr[place])
    edges = (data.graphs.edges[data.graphs.edge_ptr[place] : data.graphs.edge_ptr[place + 1]] - start).tolist()
    members, near = [node - start], []
    for _ in range(RADIUS):
        near = [(u, v) for u, v in edges if u in members or v in members]
        members = list(dict.fromkeys([*members, *(end for edge in near for end in edge)]))
    if not data.notes.structures:
        names = node_names(data.graphs.x[start + torch.tensor(members)], data.notes.node_names)
        return {"edges": [[members.index(u), members.index(v)] for u, v in near], "names": names}
    with rdBase.BlockLogs():
        mol = parse(data.notes.structures[place])
    piece = Chem.RWMol()
    for member in members:
        original = mol.GetAtomWithIdx(member)
        atom = piece.GetAtomWithIdx(piece.AddAtom(Chem.Atom(original.GetAtomicNum())))
        atom.SetFormalCharge(original.GetFormalCharge())
        atom.SetIsAromatic(original.GetIsAromatic())
    for u, v in near:
        piece.AddBond(members.index(u), members.index(v), mol.GetBondBetweenAtoms(u, v).GetBondType())
    return {"smiles": Chem.MolToSmiles(piece, rootedAtAtom=0, isomericSmiles=False)}
