"""Stage 2's objective: ours, and the paper's as printed. docs/idea.md says why they differ."""

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from idea_bench.idea.prototypes import assignment, ground_cost, shallow_part, spread
from idea_bench.idea.tokenizer import Stage1, Tokenizer
from idea_bench.idea.transport import printed_distance, sinkhorn_divergence
from idea_bench.objectives.base import Objective
from idea_bench.targets.base import Ability, Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.validation import checked


class Tokenized(Objective):
    """An objective that reads IDEA's tokenizer. `stage_one` trains it, before the backbone's first step."""

    needs = frozenset({Ability.NODES, Ability.HEAD})
    pretrained = True

    @checked
    def __init__(self, stage1: Stage1 = Stage1()) -> None:
        super().__init__()
        self.stage1 = stage1
        self.tokenizer: Tokenizer

    def build(self, target: Target) -> None:
        if not hasattr(self, "tokenizer"):
            self.tokenizer = Tokenizer(target.width, target.n_features, self.stage1.codebook_size).requires_grad_(False)

    def stage_one(self, target: Target, everything: Intact) -> None:
        """`everything` holds the training graphs of every class."""
        self.tokenizer.requires_grad_().fit(target, everything, self.stage1)
        self.tokenizer.requires_grad_(False)

    def purified(self, edited: Reading, intact: Intact) -> tuple[Tensor, Tensor]:
        """H_G and H_g, each less the intact graph's shallow codeword. Eq. 8 purifies only the first."""
        shallow = shallow_part(self.tokenizer, intact.pooled)
        return intact.pooled - shallow, edited.pooled - shallow


class Idea(Tokenized):
    """The Sinkhorn divergence between the two graphs' assignments over the deep prototypes (Eq. 8–12).

    Moving mass costs the squared distance between prototypes. `temperature` is in units of the spread of a
    training graph's distances to them.
    """

    unit: Tensor

    @checked
    def __init__(
        self,
        stage1: Stage1 = Stage1(),
        temperature: PositiveFloat = 1.0,
        epsilon: PositiveFloat = 0.1,
        iterations: PositiveInt = 8,
    ) -> None:
        super().__init__(stage1)
        self.temperature, self.epsilon, self.iterations = temperature, epsilon, iterations
        self.register_buffer("unit", torch.ones(()))

    def prepare(self, target: Target, examples: Intact) -> None:
        self.unit = spread(examples.pooled - shallow_part(self.tokenizer, examples.pooled), self.tokenizer.deep)

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        both = torch.cat(self.purified(edited, intact))
        return self.distance(*assignment(both, self.tokenizer.deep, self.temperature * self.unit).chunk(2))

    def distance(self, p: Tensor, q: Tensor) -> Tensor:
        """[B], from P'_G and P_g [B, K]."""
        return sinkhorn_divergence(p, q, ground_cost(self.tokenizer.deep), self.epsilon, self.iterations)


class IdeaPaper(Idea):
    """Eq. 8–13 to the letter: only H_G is purified, the cost is (P_i − Q_j)², and the self-terms are added."""

    budgeted = False

    def purified(self, edited: Reading, intact: Intact) -> tuple[Tensor, Tensor]:
        return super().purified(edited, intact)[0], edited.pooled

    def distance(self, p: Tensor, q: Tensor) -> Tensor:
        return printed_distance(p, q, self.epsilon)
