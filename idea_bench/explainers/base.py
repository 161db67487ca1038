"""The explainer contract."""

from dataclasses import dataclass, replace
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.errors import UserError
from idea_bench.targets.base import Ability, Masking, Target
from idea_bench.targets.intact import Intact
from idea_bench.training import Schedule
from idea_bench.validation import checked, settings

MIN_GRAPHS = 2


@dataclass(frozen=True)
class Task:
    """What to explain. `explained_class` None means each graph's predicted class."""

    seed: int = 0
    explained_class: int | None = None
    label_noise: float = 0.0


@settings
class Stage2(Schedule):
    """How a mask is trained. `keep` is the share of edges that the size budget aims at."""

    batch_size: PositiveInt = 48
    masking: Masking = "mean"
    keep: Annotated[float, Field(gt=0, lt=1)] = 0.75


class Explainer(nn.Module):
    """A method implements `score`. One that learns also implements `build` and `learn`."""

    task = Task()
    takes_objective = False

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def masking(self) -> Masking | None:
        """The masking rule, if the method uses one."""
        return None

    def needs(self) -> set[Ability]:
        return set()

    def check(self, target: Target) -> None:
        """Refuse a target that the method cannot work on. This needs no weights."""
        if missing := sorted(self.needs() - target.abilities, key=str):
            wanted = " and ".join(ability.value for ability in missing)
            raise UserError(f"{self.name} needs a target that {wanted}. {target.advice(missing)}".strip())

    def build(self, target: Target) -> None:
        """Make the networks. Stored weights can be loaded after this."""

    def learn(self, target: Target, graphs: Graphs) -> None:
        """Train the networks."""

    def score(self, target: Target, batch: Graphs, classes: Tensor) -> Tensor:
        """[E] the evidence for `classes` [B]."""
        raise NotImplementedError

    def fit(self, target: Target, graphs: Graphs) -> None:
        self.check(target)
        with noise.seeded(self.task.seed, "explainer"), torch.enable_grad():
            self.build(target)
            self.to(graphs.device).train()
            self.learn(target, graphs)
        self.eval()

    def explain(self, target: Target, batch: Graphs, classes: Tensor | None = None) -> Tensor:
        """[E] one finite score for each undirected edge, in input order. Higher means more important."""
        if not len(batch.edges):
            return torch.zeros(0, device=batch.device)
        with torch.enable_grad():
            scores = self.score(target, batch, self.classes(target, batch) if classes is None else classes).detach()
        if not scores.isfinite().all():
            raise UserError(f"{self.name} gave a score that is not finite.")
        return scores

    def classes(self, target: Target, graphs: Graphs) -> Tensor:
        """[B] the class explained in each graph."""
        if self.task.explained_class is None:
            return target.probabilities(graphs).argmax(1)
        return torch.full((len(graphs),), self.task.explained_class, device=graphs.device)

    def teach(self, intact: Intact, classes: Tensor) -> Intact:
        """`intact` with the labels to learn from: `classes`, under the task's label noise."""
        return replace(intact, label=classes).with_label_noise(self.task.label_noise, self.task.seed)

    def examples(self, target: Target, graphs: Graphs, every_class: bool = False, every_layer: bool = False) -> Intact:
        """The graphs to train on: those with edges, and predicted as the class explained."""
        graphs = graphs[graphs.n_edges.nonzero()[:, 0]]
        predicted, wanted = target.logits(graphs).argmax(1), self.task.explained_class
        chosen = (
            torch.arange(len(graphs), device=graphs.device) if wanted is None else (predicted == wanted).nonzero()[:, 0]
        )
        if len(chosen) < MIN_GRAPHS:
            raise UserError(
                f"The target predicts the class explained for {len(chosen)} of {len(graphs)} training graphs with "
                f"edges, too few to train {self.name}. Try target.training.balance=1, more rows of that class, or "
                "a method without training, such as explainer=occlusion."
            )
        intact = Intact.of(target, graphs if every_class else graphs[chosen], every_layer)
        return self.teach(intact, intact.label)


class Masker(Explainer):
    """An explainer that runs the target under a mask, by the rule `stage2.masking`."""

    @checked
    def __init__(self, stage2: Stage2 = Stage2()) -> None:
        super().__init__()
        self.stage2 = stage2

    @property
    def masking(self) -> Masking:
        return self.stage2.masking

    def needs(self) -> set[Ability]:
        return {Ability.WEIGHTS} if self.stage2.masking == "weight" else set()


@settings
class Sparsity:
    """R(m) = size·Σ m + entropy·mean Ent(m), for each graph, over its directed edges."""

    size: NonNegativeFloat = 0.005
    entropy: NonNegativeFloat = 1.0

    def __call__(self, mask: Tensor, graphs: Graphs, mean_size: bool = False) -> Tensor:
        """`mask` is on edges [E] or on arcs [E, 2]. Returns [B]. `mean_size` puts the mean for the sum."""
        mask = mask.view(len(mask), -1)
        p = 0.99 * mask + 0.005
        entropy = -(p * p.log() + (1 - p) * (1 - p).log()).mean(1)
        size = graphs.mean_edges(mask.mean(1)) * (1 if mean_size else 2 * graphs.n_edges)
        return self.size * size + self.entropy * graphs.mean_edges(entropy)


def margin(logits: Tensor, classes: Tensor) -> Tensor:
    """[n] the logit of each row's class, minus the mean of its other logits."""
    own = logits.gather(1, classes[:, None])[:, 0]
    return own - (logits.sum(1) - own) / (logits.shape[1] - 1)
