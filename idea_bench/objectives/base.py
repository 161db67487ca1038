"""The objective contract."""

from torch import Tensor, nn

from idea_bench.targets.base import Ability, Reading, Target
from idea_bench.targets.intact import Intact


class Objective(nn.Module):
    """A loss for each graph, from the edited graph's reading and the intact graph's cached one.

    With `budgeted`, a backbone trains under our size budget, on the graphs of the class explained.
    Without, it trains on every graph with no size control at all.
    """

    budgeted = True
    needs: frozenset[Ability] = frozenset()

    def build(self, target: Target) -> None:
        """Make any parameters and buffers. Stored ones can be loaded after this."""

    def prepare(self, target: Target, examples: Intact) -> None:
        """Look at the training graphs before the first step."""

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        """[B]."""
        raise NotImplementedError

    def own_loss(self, target: Target) -> Tensor | float:
        """A further term for the objective's own parameters, which does not depend on the mask."""
        return 0.0
