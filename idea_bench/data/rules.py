"""Labels and true explanations from a rule: SMARTS fragments that must all match."""

from collections.abc import Sequence

from rdkit import Chem, rdBase

from idea_bench.data.molecules import bonds
from idea_bench.errors import UserError


class Rule:
    def __init__(self, smarts: Sequence[str]) -> None:
        with rdBase.BlockLogs():
            self.fragments = [Chem.MolFromSmarts(text) for text in smarts]
        for text, fragment in zip(smarts, self.fragments, strict=True):
            if fragment is None or not fragment.GetNumAtoms():
                raise UserError(
                    f"""dataset.rule: '{text}' is not a SMARTS. Write a rule as "dataset.rule=['[FX1]']"."""
                )
        self.text = " and ".join(smarts)

    def apply(self, mol: Chem.Mol) -> tuple[bool, list[bool], list[bool]]:
        """Whether the molecule is positive; its true bonds under all matches; and under first matches only."""
        matches = [mol.GetSubstructMatches(fragment, maxMatches=100_000) for fragment in self.fragments]
        if not all(matches):
            return False, [False] * mol.GetNumBonds(), [False] * mol.GetNumBonds()
        pairs = bonds(mol).tolist()
        every = [match for found in matches for match in found]
        return True, _marked(pairs, every), _marked(pairs, [found[0] for found in matches])


def _marked(pairs: list[list[int]], matches: list[tuple[int, ...]]) -> list[bool]:
    """A bond is true if both its ends lie in one match, or if it touches a match of one atom."""
    alone = {match[0] for match in matches if len(match) == 1}
    sets = [set(match) for match in matches if len(match) > 1]
    return [u in alone or v in alone or any(u in atoms and v in atoms for atoms in sets) for u, v in pairs]
