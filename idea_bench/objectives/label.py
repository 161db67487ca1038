"""The label-preserving objective that IDEA sets out to replace."""

from typing import Literal

import torch.nn.functional as F
from torch import Tensor

from idea_bench.objectives.base import Objective
from idea_bench.targets.base import Reading
from idea_bench.targets.intact import Intact
from idea_bench.validation import checked


class Label(Objective):
    """`hard` is −ln p_ŷ; `probability` is −p_ŷ (ReFine); `soft` is the cross-entropy against f(G) (V-InFoR)."""

    @checked
    def __init__(self, form: Literal["hard", "probability", "soft"] = "hard") -> None:
        super().__init__()
        self.form = form

    def forward(self, edited: Reading, intact: Intact) -> Tensor:
        if self.form == "soft":
            # Where label noise has replaced the prediction, the two classes trade probabilities.
            predicted, label = intact.logits.argmax(1, keepdim=True), intact.label[:, None]
            p = intact.logits.softmax(1)
            p = p.scatter(1, predicted, p.gather(1, label)).scatter(1, label, p.gather(1, predicted))
            return F.cross_entropy(edited.logits, p, reduction="none")
        loss = F.cross_entropy(edited.logits, intact.label, reduction="none")
        return loss if self.form == "hard" else -(-loss).exp()
