"""From a user's PyG `Data` objects to our graphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from idea_bench.data import labels, splits
from idea_bench.data.dataset import Dataset, Notes, Source
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import pointers
from idea_bench.errors import UserError


def from_arcs(
    x: Tensor, edge_index: Tensor, n_nodes: Tensor, edge_attr: Tensor | None = None, edge_weight: Tensor | None = None
) -> tuple[Graphs, Tensor]:
    """A PyG batch as graphs, and the edge [A] that each column of `edge_index` became.

    Edges come out sorted, whatever the order of the columns. A self-loop becomes one edge (u, u).
    """
    n = len(x)
    source, target = edge_index.long()
    cells, edge_of_arc = (torch.minimum(source, target) * n + torch.maximum(source, target)).unique(return_inverse=True)
    edges = torch.stack([cells // n, cells % n], 1)
    columns = torch.full_like(edges, -1)
    columns[edge_of_arc, (source > target).long()] = torch.arange(len(source), device=x.device)
    loops = edges[:, 0] == edges[:, 1]
    columns[loops, 1] = columns[loops, 0]
    if (columns < 0).any() or 2 * len(edges) - loops.sum() != len(source):
        raise UserError(
            "Each edge must appear exactly once in each direction. Apply torch_geometric.transforms.ToUndirected."
        )
    owner = torch.repeat_interleave(n_nodes)[edges[:, 0]]
    extras = [None if values is None else values[columns] for values in (edge_attr, edge_weight)]
    n_edges = torch.bincount(owner, minlength=len(n_nodes))
    return Graphs.build(x, edges - pointers(n_nodes)[owner, None], n_nodes, n_edges, *extras), edge_of_arc


def from_pyg(items: Sequence[Any]) -> tuple[Graphs, Tensor]:
    """Like `from_arcs`, for a list of `Data`."""
    from torch_geometric.data import Batch, Data

    if not items or any(
        getattr(item, "x", None) is None or not len(item.x) or item.edge_index is None for item in items
    ):
        raise UserError("Give a list of PyG Data, each with node features `x`, one node at least, and `edge_index`.")
    names = [name for name in ("edge_attr", "edge_weight") if getattr(items[0], name) is not None]
    batch = Batch.from_data_list([Data(item.x, item.edge_index, **{n: item[n] for n in names}) for item in items])
    return from_arcs(
        batch.x.view(len(batch.x), -1), batch.edge_index, batch.ptr.diff(), batch.edge_attr, batch.edge_weight
    )


@dataclass
class DataList(Source):
    """A list of `Data`, each with a class `y`, and perhaps with the true edges in `edge_mask`."""

    items: Sequence[Any] = ()
    explained_class: labels.ClassName = None
    split_seed: int = 0
    name: str = "graphs"

    def digest(self) -> None:
        return None

    def load(self) -> Dataset:
        graphs, edge_of_arc = from_pyg(self.items)
        if any(item.y is None or torch.as_tensor(item.y).numel() != 1 for item in self.items):
            raise UserError("Each Data needs one class in `y`.")
        y, classes = labels.encode([str(float(item.y)) for item in self.items], "y")
        truth = None
        if all("edge_mask" in item for item in self.items):
            truth = torch.zeros(len(graphs.edges), dtype=torch.int8)
            truth[edge_of_arc[torch.cat([item.edge_mask for item in self.items]) > 0]] = 1
        explained = labels.explained_class(self.explained_class, classes, positive_by_default=True)
        notes = Notes(self.name, classes, explained, structures=self._structures(graphs))
        parts = splits.stratified(y, splits.shapes(graphs), seed=self.split_seed)
        return Dataset(notes, graphs, y, parts, torch.arange(len(y)), truth)

    def _structures(self, graphs: Graphs) -> list[str]:
        """The items' `smiles`, if they have them and RDKit reads the same bonds from them."""
        from rdkit import Chem

        from idea_bench.data.molecules import bonds

        smiles = [getattr(item, "smiles", None) for item in self.items]
        for text, edges in zip(smiles, graphs.local_edges.split(graphs.n_edges.tolist()), strict=True):
            mol = Chem.MolFromSmiles(text) if isinstance(text, str) else None
            if mol is None or bonds(mol).tolist() != edges.tolist():
                return []
        return [str(text) for text in smiles]
