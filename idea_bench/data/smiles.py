"""Data sets made from a file of molecules, with a label column or a rule."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveFloat
from pydantic.dataclasses import dataclass
from rdkit import Chem, RDConfig
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from idea_bench.console import progress
from idea_bench.data import labels, splits
from idea_bench.data.dataset import Dataset, Featuriser, Notes, Source
from idea_bench.data.downloads import DOWNLOADS, sha256
from idea_bench.data.molecules import Features, Rejection, featurise, parse, parse_rows
from idea_bench.data.rules import Rule
from idea_bench.data.tables import Row, check_size, read_rows
from idea_bench.errors import UserError
from idea_bench.validation import STRICT


@dataclass(config=STRICT, kw_only=True)
class MoleculeFile(Source):
    """A user's file. `shares` are those of the training, validation and test parts."""

    name: str = "smiles"
    path: str | None = None
    label: str | None = None
    rule: Annotated[list[str], Field(min_length=1)] | str | None = None
    smiles_column: str | None = None
    id_column: str | None = None
    sheet: str | None = None
    explained_class: labels.ClassName = None
    features: Features | Featuriser = "atoms"
    split: Literal["random", "scaffold"] = "random"
    shares: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = splits.DEFAULT_SHARES
    split_seed: int = 0

    def __post_init__(self) -> None:
        if (self.label is None) == (self.rule is None):
            raise UserError(f"dataset={self.name} needs either dataset.label=COLUMN or dataset.rule, and not both.")
        if abs(sum(self.shares) - 1) > 1e-6:
            raise UserError("dataset.shares must add up to 1.")
        self._rule = None if self.rule is None else Rule([self.rule] if isinstance(self.rule, str) else self.rule)

    def file(self) -> Path:
        if self.path is None:
            raise UserError("dataset=smiles needs dataset.path=FILE.")
        return Path(self.path).expanduser()

    def digest(self) -> str | None:
        check_size(self.file())
        # We cannot tell when a user's featuriser changes.
        return sha256(self.file()) if isinstance(self.features, str) else None

    def rows(self) -> Iterator[Row]:
        for row in read_rows(self.file(), self.smiles_column, self.id_column, self.label, self.sheet):
            unlabelled = self.label and row.structure and not row.problem and labels.is_missing(row.label)
            yield replace(row, problem=f"no label in column {self.label}") if unlabelled else row

    def load(self) -> Dataset:
        rejected: list[Rejection] = []
        rows: list[Row] = []
        groups: list[str] = []
        truths: tuple[list[bool], list[bool]] = ([], [])

        def molecules() -> Iterator[tuple[Row, Chem.Mol]]:
            """One molecule at a time, since RDKit's objects are large."""
            for row, mol in parse_rows(progress(self.rows(), "molecules"), rejected):
                if self._rule:
                    positive, every, first = self._rule.apply(mol)
                    row = replace(row, label=str(int(positive)))
                    truths[0].extend(every)
                    truths[1].extend(first)
                rows.append(row)
                # Stereoisomers have one graph, so they count as duplicates.
                scaffold = self.split == "scaffold"
                groups.append(
                    MurckoScaffoldSmiles(mol=mol) if scaffold else Chem.MolToSmiles(mol, isomericSmiles=False)
                )
                yield row, mol
            if not rows:
                why = f" Row {rejected[0][0]}: {rejected[0][2]}." if rejected else ""
                raise UserError(f"{self.file()} has no usable row.{why}")

        graphs = featurise(molecules(), self.features)
        source = f"the rule {self._rule.text}" if self._rule else f"column {self.label}"
        y, classes = labels.encode([row.label for row in rows], source)
        notes = Notes(
            title=f"{self.title()} ({self._rule.text if self._rule else self.label})",
            classes=classes,
            explained_class=labels.explained_class(self.explained_class, classes, positive_by_default=True),
            structures=[row.structure for row in rows],
            ids=[row.id for row in rows],
            rejected=rejected,
            warnings=_conflicts(rows, groups, y.tolist()),
        )
        if self.split == "scaffold":
            parts = splits.by_scaffold(y, groups, self.shares)
        else:
            parts = splits.stratified(y, groups, self.shares, self.split_seed)
        marks = [torch.tensor(truth, dtype=torch.int8) for truth in truths if self._rule]
        return Dataset(notes, graphs, y, parts, torch.tensor([row.number for row in rows]), *marks)

    def title(self) -> str:
        return self.file().name if self.name == "smiles" else self.name


@dataclass(config=STRICT, kw_only=True)
class PublicMolecules(MoleculeFile):
    """`download` names an entry of `DOWNLOADS`."""

    download: str

    def file(self) -> Path:
        return DOWNLOADS[self.download].fetch()


@dataclass(config=STRICT, kw_only=True)
class NCI(MoleculeFile):
    """The 4,999 molecules of the US National Cancer Institute that ship with RDKit."""

    def file(self) -> Path:
        return Path(RDConfig.RDDataDir) / "NCI" / "first_5K.smi"


def _conflicts(rows: list[Row], groups: list[str], y: list[int]) -> list[str]:
    """A warning that lists the rows of each molecule that has more than one label."""
    classes = defaultdict(set)
    for group, label in zip(groups, y, strict=True):
        classes[group].add(label)
    copies = defaultdict(list)
    for row, group, label in zip(rows, groups, y, strict=True):
        if len(classes[group]) > 1:
            copies[Chem.MolToSmiles(parse(row.structure))].append((row.number, label))
    found = ["/".join(str(row) for row, _ in same) for same in copies.values() if len({y for _, y in same}) > 1]
    if not found:
        return []
    return [
        f"Duplicate molecules with conflicting labels: {len(found)}. Their copies are kept, in one part. "
        f"Rows, from 0: {', '.join(found)}."
    ]
