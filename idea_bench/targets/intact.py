"""What the target makes of unedited graphs. It is computed once, and training only slices it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from idea_bench import noise
from idea_bench.data.graphs import Graphs
from idea_bench.targets.base import Target


@dataclass(frozen=True)
class Intact:
    graphs: Graphs
    states: Tensor  # [N, D] the last layer's node states, followed by the earlier layers' if asked for
    pooled: Tensor  # [B, d] H_G
    logits: Tensor  # [B, C]
    label: Tensor  # [B] the class that a method learns from: the prediction, unless replaced

    @classmethod
    @torch.no_grad()
    def of(cls, target: Target, graphs: Graphs, every_layer: bool = False) -> Intact:
        states = torch.empty(len(graphs.x), target.width + every_layer * sum(target.layer_widths), device=graphs.device)
        pooled, logits, start = [], [], 0
        for batch in graphs.chunks():
            reading = target.read(batch)
            parts = [reading.nodes, *(layer.states for layer in reading.layers if every_layer)]
            torch.cat(parts, 1, out=states[start : start + len(batch.x)])
            start += len(batch.x)
            pooled.append(reading.pooled)
            logits.append(reading.logits)
        return cls(graphs, states, torch.cat(pooled), torch.cat(logits), torch.cat(logits).argmax(1))

    @property
    def nodes(self) -> Tensor:
        """[N, d] H_N."""
        return self.states[:, : self.pooled.shape[1]]

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, index: Tensor) -> Intact:
        graphs, nodes, _ = self.graphs.take(index)
        return Intact(
            graphs, self.states.index_select(0, nodes), self.pooled[index], self.logits[index], self.label[index]
        )

    def smallest(self, max_nodes: int) -> Intact:
        """The graphs of at most `max_nodes` nodes, for a method whose cost is quadratic; half of them at least."""
        sizes = self.graphs.n_nodes
        return self[(sizes <= max(max_nodes, int(sizes.median()))).nonzero()[:, 0]]

    def with_label_noise(self, rate: float, seed: int) -> Intact:
        """Give each graph another class with probability `rate` (IDEA, Appendix F.3), keyed by the graph."""
        if not rate:
            return self
        keys, n_classes = self.graphs.keys[self.graphs.node_ptr[:-1]], self.logits.shape[1]
        flip, choice = noise.uniform(noise.spread(keys, 2), noise.derive(seed, "label noise")).T
        other = (self.label + 1 + (choice * (n_classes - 1)).long()) % n_classes
        return replace(self, label=torch.where(flip < rate, other, self.label))
