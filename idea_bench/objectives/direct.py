"""Direct alignment (IDEA, Figure 1b)."""

from torch import Tensor

from idea_bench.objectives.base import Objective
from idea_bench.targets.base import Ability, Reading
from idea_bench.targets.intact import Intact


class Direct(Objective):
    """The mean squared error between H_g and H_G."""

    needs = frozenset({Ability.NODES})

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        return (edited.pooled - intact.pooled).square().mean(1)
