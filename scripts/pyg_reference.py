"""The plain PyG side of the benchmarks. As a script, it is the job that `idea-bench run` is compared with:
train PGExplainer for 10 epochs on a stored width-32 GCN, then explain the test graphs one by one.
"""

import sys

import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.explain import Explainer, PGExplainer
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GCNConv, global_mean_pool

MODEL = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}


class GCN(nn.Module):
    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(GCNConv(size, width) for size in (n_features, width, width))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(3))
        self.head = nn.Linear(width, 2)

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor, batch: torch.Tensor | None = None) -> torch.Tensor:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            x = norm(convolution(x, edge_index)).relu()
        return self.head(global_mean_pool(x, batch))


def as_data(
    x: torch.Tensor, edges: torch.Tensor, n_nodes: torch.Tensor, n_edges: torch.Tensor, y: torch.Tensor
) -> list[Data]:
    pieces = zip(x.split(n_nodes.tolist()), edges.split(n_edges.tolist()), y, strict=True)
    return [Data(x, torch.cat([edges, edges.flip(1)]).T.contiguous(), y=y.view(1)) for x, edges, y in pieces]


def pgexplainer(model: nn.Module) -> Explainer:
    return Explainer(model, PGExplainer(epochs=10), "phenomenon", MODEL, edge_mask_type="object")


def train_step(explainer: Explainer, epoch: int, batch: Data) -> None:
    explainer.algorithm.train(epoch, explainer.model, batch.x, batch.edge_index, target=batch.y, batch=batch.batch)


if __name__ == "__main__":
    torch.set_num_threads(1)
    stored = torch.load(sys.argv[1], weights_only=True)
    train, test = as_data(*stored["train"]), as_data(*stored["test"])
    model = GCN(train[0].num_features, 32).eval()
    model.load_state_dict(stored["weights"])
    explainer = pgexplainer(model)
    for epoch in range(10):
        for batch in DataLoader(train, 64, shuffle=True):
            train_step(explainer, epoch, batch)
    for graph in test:
        explainer(graph.x, graph.edge_index, target=graph.y)
