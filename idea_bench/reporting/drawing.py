"""SVG pictures of a graph with coloured edges: by RDKit for a molecule, else in a plain layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from idea_bench.data.molecules import parse

Colour = tuple[float, float, float]
# Orange, blue and purple stay apart under the common kinds of colour blindness.
SCORE: Colour = (0.96, 0.42, 0.05)
TRUTH: Colour = (0.25, 0.55, 0.90)
DOUBT: Colour = (0.62, 0.40, 0.80)
SIZE = (340, 240)


@dataclass(frozen=True)
class Drawing:
    """A molecule's `structure`, or else the `names` of a graph's nodes. `edges` count nodes from 0."""

    edges: Sequence[Sequence[int]]
    structure: str = ""
    names: Sequence[str] = ()

    def svg(self, strengths: Iterable[float], colour: Colour, size: tuple[int, int] = SIZE) -> str:
        """Each edge is tinted from white, at strength 0, to `colour`, at 1."""
        tints = [tuple(1 - strength * (1 - channel) for channel in colour) for strength in map(float, strengths)]
        if not self.structure:
            return self._plain(tints, size)
        bonds = {
            self._mol.GetBondBetweenAtoms(*edge).GetIdx(): tint for edge, tint in zip(self.edges, tints, strict=True)
        }
        return _draw(self._mol, size, highlightAtoms=[], highlightBonds=list(bonds), highlightBondColors=bonds)

    def sketch(self) -> dict[str, Any]:
        """What a figure needs to draw it: the nodes' places and labels, and the edges with their bond orders."""
        if not self.structure:
            return {"points": self._layout.tolist(), "labels": self.names, "edges": [[*e, 1] for e in self.edges]}
        mol = self._mol
        return {
            "points": (mol.GetConformer().GetPositions()[:, :2] / 1.5).tolist(),
            "labels": [atom.GetSymbol() if atom.GetAtomicNum() != 6 else "" for atom in mol.GetAtoms()],
            "edges": [[*edge, int(mol.GetBondBetweenAtoms(*edge).GetBondTypeAsDouble())] for edge in self.edges],
        }

    @cached_property
    def _mol(self) -> Chem.Mol:
        with rdBase.BlockLogs():
            mol = parse(self.structure)
        rdDepictor.Compute2DCoords(mol)
        return rdMolDraw2D.PrepareMolForDrawing(mol, addChiralHs=False)

    @cached_property
    def _layout(self) -> np.ndarray:
        return layout(len(self.names), np.array(self.edges, dtype=int).reshape(-1, 2))

    def _plain(self, tints: list[tuple[float, ...]], size: tuple[int, int]) -> str:
        points = self._layout * ((np.array(size) - 24) / np.ptp(self._layout, axis=0).clip(min=2)).min()
        points += np.array(size) / 2 - (points.min(0) + points.max(0)) / 2
        ends = [
            f'x1="{points[u, 0]:.1f}" y1="{points[u, 1]:.1f}" x2="{points[v, 0]:.1f}" y2="{points[v, 1]:.1f}"'
            for u, v in self.edges
        ]
        shapes = [
            f'<line {at} stroke="rgb({",".join(f"{c:.0%}" for c in tint)})" stroke-width="9" stroke-linecap="round"/>'
            for at, tint in zip(ends, tints, strict=True)
        ]
        shapes += [f'<line {at} stroke="#333"/>' for at in ends]
        for (x, y), name in zip(points, self.names, strict=True):
            shapes.append(
                f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{6 if name else 3}" fill="{"#fff" if name else "#333"}"/>'
            )
            shapes.append(f'<text x="{x:.1f}" y="{y + 3.5:.1f}">{escape(name)}</text>' if name else "")
        style = 'font-family="sans-serif" font-size="10" text-anchor="middle"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size[0]} {size[1]}" {style}>{"".join(shapes)}</svg>'
        )


def fragment_svg(smiles: str, size: tuple[int, int]) -> str:
    """A piece of a molecule, with its first atom marked. A cut ring cannot be sanitised or kekulised."""
    mol = Chem.MolFromSmiles(smiles, sanitize=False)
    for atom in mol.GetAtoms():
        atom.SetNoImplicit(True)  # hydrogens here would stand for bonds that were cut
    mol.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(mol)
    rdDepictor.Compute2DCoords(mol)
    return _draw(mol, size, highlightAtoms=[0], highlightAtomColors={0: (1.0, 0.75, 0.5)})


def layout(n: int, edges: np.ndarray, iterations: int = 60) -> np.ndarray:
    """[n, 2] points whose distances follow the path lengths: classical scaling, then stress majorisation."""
    from scipy.sparse import coo_array, csgraph

    lengths = csgraph.shortest_path(coo_array((np.ones(len(edges)), edges.T), (n, n)).tocsr(), directed=False)
    lengths[np.isinf(lengths)] = lengths[np.isfinite(lengths)].max() / 2 + 2
    centre = np.eye(n) - 1 / n
    values, vectors = np.linalg.eigh(centre @ lengths**2 @ centre)
    # The jitter separates twins, such as a methyl group's hydrogens.
    points = np.random.default_rng(0).normal(0, 0.1, (n, 2))
    points[:, : min(n, 2)] += (vectors * np.sqrt(np.abs(values) / 2))[:, :2]
    weights = (1 - np.eye(n)) / lengths.clip(min=1) ** 2
    for _ in range(iterations if n > 1 else 0):
        apart = points[:, None] - points
        wanted = points + apart * (lengths / np.linalg.norm(apart, axis=2).clip(min=1e-9))[..., None]
        points = (points + (weights[..., None] * wanted).sum(1) / weights.sum(1)[:, None]) / 2
    return points


def _draw(mol: Chem.Mol, size: tuple[int, int], **highlights: object) -> str:
    drawer = rdMolDraw2D.MolDraw2DSVG(*size)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.prepareMolsBeforeDrawing, options.includeMetadata = False, False
    options.highlightBondWidthMultiplier, options.bondLineWidth, options.fixedBondLength = 20, 1.3, 30
    drawer.DrawMolecule(mol, **highlights)
    drawer.FinishDrawing()
    return drawer.GetDrawingText()
