"""The variants of §4.4 and Appendix F. Each changes one thing in our `idea`."""

from typing import Annotated, Any

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor

from idea_bench.idea.prototypes import shallow_part
from idea_bench.idea.tokenizer import Stage1
from idea_bench.idea.transport import TINY
from idea_bench.objectives.idea import Idea, Tokenized
from idea_bench.objectives.label import Label
from idea_bench.targets.base import Reading, Target
from idea_bench.targets.intact import Intact
from idea_bench.validation import checked

BANK = 64


class IdeaKL(Idea):
    """KL[P_g ‖ P'_G] in place of the Wasserstein distance."""

    def distance(self, p: Tensor, q: Tensor) -> Tensor:
        return (q * ((q + TINY).log() - (p + TINY).log())).sum(1)


class IdMSE(Tokenized):
    """MSE(H_g, H'_G), without prototypes. H_g stays whole: purifying both sides would give `direct`."""

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        return (edited.pooled - self.purified(edited, intact)[0]).square().mean(1)


class IdInfoNCE(Tokenized):
    """InfoNCE on cosines: the edited graph must pick out its own H'_G from the batch's.

    A backbone that fine-tunes while explaining meets a fixed bank of training graphs instead, so that
    its scores do not depend on the batch.
    """

    bank: Tensor

    @checked
    def __init__(self, stage1: Stage1 = Stage1(), temperature: PositiveFloat = 0.1) -> None:
        super().__init__(stage1)
        self.temperature = temperature

    def build(self, target: Target) -> None:
        super().build(target)
        self.register_buffer("bank", torch.zeros(BANK, target.width))

    def prepare(self, target: Target, examples: Intact) -> None:
        pooled = examples.pooled[torch.randint(len(examples), (BANK,))]
        self.bank = F.normalize(pooled - shallow_part(self.tokenizer, pooled))

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        keys, queries = (F.normalize(h) for h in self.purified(edited, intact))
        own = (keys * queries).sum(1, keepdim=True)
        every = queries @ keys.T if self.training else torch.cat([own, queries @ self.bank.T], 1)
        return (every / self.temperature).logsumexp(1) - own[:, 0] / self.temperature


class EA(Idea):
    """Without stage 1: a frozen Gaussian codebook on the scale of the nodes, and nothing subtracted."""

    pretrained = False

    def stage_one(self, target: Target, everything: Intact) -> None:
        self.tokenizer.shallow.zero_()
        self.tokenizer.deep.normal_().mul_(everything.nodes.std(0)).add_(everything.nodes.mean(0))


class Mix(Idea):
    """α·L_IDEA + (1 − α)·L_label (Eq. 21).

    Each term is first divided by the size of its first gradient on the node states, so that α = 0.5 is an even mix.
    """

    scales: Tensor

    @checked
    def __init__(self, alpha: Annotated[float, Field(ge=0, le=1)] = 0.5, **idea: Any) -> None:
        super().__init__(**idea)
        self.alpha = alpha
        self.label = Label()
        self.register_buffer("scales", torch.zeros(2))

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        terms = torch.stack([super().forward(edited, intact), self.label(edited, intact)])
        if not self.scales.any():
            gradients = [torch.autograd.grad(term.sum(), edited.nodes, retain_graph=True)[0] for term in terms]
            self.scales = 1 / torch.stack([gradient.abs().sum() for gradient in gradients]).clamp(min=TINY)
        return self.alpha * self.scales[0] * terms[0] + (1 - self.alpha) * self.scales[1] * terms[1]


class Joint(Idea):
    """L_IDEA + λ_SAD·L_SAD (Eq. 22): the codebooks start untrained, and learn together with the backbone."""

    pretrained = False

    @checked
    def __init__(self, lambda_sad: NonNegativeFloat = 1.0, **idea: Any) -> None:
        super().__init__(**idea)
        self.lambda_sad = lambda_sad

    def stage_one(self, target: Target, everything: Intact) -> None:
        self.tokenizer.revive(everything.nodes, everything=True)
        self.tokenizer.requires_grad_()
        self.everything = everything

    def own_loss(self, target: Target) -> Tensor:
        batch = self.everything[torch.randperm(len(self.everything))[: self.stage1.batch_size]]
        return self.lambda_sad * self.tokenizer.loss(target, batch, self.stage1).mean()
