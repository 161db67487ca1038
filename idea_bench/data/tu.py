"""Data sets in the TU format (Morris et al., 2020), from a folder or a zip."""

import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from pydantic.dataclasses import dataclass
from torch import Tensor

from idea_bench.data import labels, splits
from idea_bench.data.dataset import Dataset, Notes, Source
from idea_bench.data.downloads import DOWNLOADS, sha256
from idea_bench.data.graphs import Graphs
from idea_bench.data.segments import pointers
from idea_bench.data.tables import check_size
from idea_bench.errors import UserError
from idea_bench.validation import STRICT

REQUIRED = ("A", "graph_indicator", "graph_labels")
OPTIONAL = ("node_labels", "node_attributes", "edge_gt")


@dataclass(config=STRICT, kw_only=True)
class TUFiles(Source):
    """Node features are the one-hot labels, then the attributes; with neither, a constant.

    Edges are read as undirected. `NAME_edge_gt.txt`, if present, marks the true ones.
    """

    name: str = "tu"
    path: str | None = None
    explained_class: labels.ClassName = None
    split_seed: int = 0

    def file(self) -> Path:
        if self.path is None:
            raise UserError("dataset=tu needs dataset.path=FOLDER or ZIP.")
        return Path(self.path).expanduser()

    def digest(self) -> str:
        path = self.file()
        files = sorted(path.rglob("*.txt")) if path.is_dir() else [path]
        for file in files:
            check_size(file)
        return "".join(sha256(file) for file in files)

    def load(self) -> Dataset:
        name, tables = _read(self.file())
        owner, arcs = tables["graph_indicator"][:, 0].long() - 1, tables["A"].long() - 1
        _check(name, tables, owner, arcs)
        n_nodes = torch.bincount(owner)
        loops = arcs[:, 0] == arcs[:, 1]
        low, high = arcs[~loops].aminmax(dim=1)
        cells, edge_of_arc = (low * len(owner) + high).unique(return_inverse=True)
        edges = torch.stack([cells // len(owner), cells % len(owner)], 1)
        edge_graph = owner[edges[:, 0]]
        columns = [
            F.one_hot(kinds.unique(return_inverse=True)[1]) for kinds in tables.get("node_labels", torch.empty(0, 0)).T
        ]
        columns += [tables["node_attributes"]] if "node_attributes" in tables else []
        x = torch.cat(columns, 1).float() if columns else torch.ones(len(owner), 1)
        n_edges = torch.bincount(edge_graph, minlength=len(n_nodes))
        graphs = Graphs.build(x, edges - pointers(n_nodes)[edge_graph, None], n_nodes, n_edges)
        truth = None
        if "edge_gt" in tables:
            truth = torch.zeros(len(edges), dtype=torch.int8)
            truth[edge_of_arc[tables["edge_gt"][~loops, 0] > 0]] = 1
        y, classes = labels.encode([str(v) for v in tables["graph_labels"][:, 0].tolist()], f"{name}_graph_labels.txt")
        warnings = [f"Self-loops left out, since every layer adds its own: {int(loops.sum())}."] * bool(loops.any())
        explained = labels.explained_class(self.explained_class, classes, positive_by_default=False)
        parts = splits.stratified(y, splits.shapes(graphs), seed=self.split_seed)
        return Dataset(
            Notes(name, classes, explained, warnings=warnings), graphs, y, parts, torch.arange(len(y)), truth
        )


@dataclass(config=STRICT, kw_only=True)
class Mutagenicity(TUFiles):
    """Kazius et al., 2005, with the NO2 and NH2 truth of Luo et al., 2020. Only mutagens have a truth."""

    download: str

    def file(self) -> Path:
        return DOWNLOADS[self.download].fetch()

    def load(self) -> Dataset:
        data = TUFiles(path=str(self.file()), split_seed=self.split_seed).load()
        assert data.truth is not None
        mutagen, classes = 1 - data.y, ["nonmutagen", "mutagen"]
        notes = Notes(
            "mutagenicity (NO2, NH2)",
            classes,
            labels.explained_class(self.explained_class, classes, positive_by_default=True),
            node_names=["C", "O", "Cl", "H", "N", "F", "Br", "S", "P", "I", "Na", "K", "Li", "Ca"],
        )
        return replace(data, notes=notes, y=mutagen, truth=data.truth * mutagen[data.graphs.edge_graph].to(torch.int8))


def _read(path: Path) -> tuple[str, dict[str, Tensor]]:
    """The data set's name, and each of its files as a matrix."""
    if path.is_dir():
        files = {file.name: file.read_bytes() for file in path.rglob("*.txt")}
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            files = {
                Path(member).name: archive.read(member) for member in archive.namelist() if member.endswith(".txt")
            }
    else:
        raise UserError(f"{path} is neither a folder nor a zip.")
    names = sorted(file.removesuffix("_A.txt") for file in files if file.endswith("_A.txt") and file[0] != ".")
    if len(names) != 1:
        raise UserError(f"{path} must hold one NAME_A.txt, and holds {len(names)}.")
    tables = {}
    for kind in (*REQUIRED, *OPTIONAL):
        file = f"{names[0]}_{kind}.txt"
        if file not in files and kind in REQUIRED:
            raise UserError(f"{path} lacks {file}.")
        if file in files:
            try:
                tables[kind] = torch.from_numpy(
                    np.loadtxt(BytesIO(files[file]), delimiter=",", ndmin=2, encoding="utf-8-sig")
                )
            except ValueError as error:
                raise UserError(f"{file} is not a table of numbers with commas: {error}") from error
            if not tables[kind].numel() or not tables[kind].isfinite().all():
                raise UserError(f"{file} is empty, or has a value that is not a number.")
    return names[0], tables


def _check(name: str, tables: dict[str, Tensor], owner: Tensor, arcs: Tensor) -> None:
    if owner[0] != 0 or not torch.isin(owner.diff(), torch.tensor([0, 1])).all():
        raise UserError(f"{name}_graph_indicator.txt must number the graphs 1, 2, 3, … in order.")
    if arcs.shape[1] != 2 or arcs.min() < 0 or arcs.max() >= len(owner) or owner[arcs].diff().any():
        raise UserError(f"Each line of {name}_A.txt must join two nodes of one graph, counted from 1.")
    sizes = {
        "graph_labels": int(owner[-1]) + 1,
        "edge_gt": len(arcs),
        "node_labels": len(owner),
        "node_attributes": len(owner),
    }
    for kind, size in sizes.items():
        if kind in tables and len(tables[kind]) != size:
            raise UserError(f"{name}_{kind}.txt has {len(tables[kind])} lines, where {size} are expected.")
