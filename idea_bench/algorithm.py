"""IDEA as an algorithm for PyG's `Explainer`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.explain import Explanation
from torch_geometric.explain.algorithm import ExplainerAlgorithm
from torch_geometric.explain.config import MaskType, ModelMode, ModelReturnType, ModelTaskLevel

from idea_bench import noise
from idea_bench.compose import compose
from idea_bench.config import Config
from idea_bench.data.pyg import from_arcs, from_pyg
from idea_bench.errors import UserError
from idea_bench.explainers.base import Task
from idea_bench.job import make_explainer
from idea_bench.stages import stage_one
from idea_bench.targets.custom import Custom, Output
from idea_bench.validation import refusing

OUTPUTS: dict[ModelReturnType, Output] = {
    ModelReturnType.raw: "logits",
    ModelReturnType.log_probs: "log_probabilities",
    ModelReturnType.probs: "probabilities",
}


class IDEAExplainer(ExplainerAlgorithm):
    """Give it to `torch_geometric.explain.Explainer`, call `fit` once, then explain any graph or batch.

    `nodes` and `head` name the model's modules, as for `target=custom`. `explained_class` None means each
    graph's predicted class. `overrides` are settings as on the command line, such as "explainer=refine".
    The edge mask is the sigmoid of our score, and is the same for both directions of an edge.
    """

    def __init__(
        self,
        nodes: str | None = None,
        head: str | None = None,
        explained_class: int | None = None,
        overrides: Sequence[str] = (),
    ) -> None:
        super().__init__()
        with refusing():
            self.config = Config(**compose([*overrides, "target=custom"]))
        self.module_names, self.task = (
            (nodes, head),
            Task(self.config.seed, explained_class, self.config.stage1.label_noise),
        )
        self.explainer = make_explainer(self.config)
        self.target: Custom | None = None

    def supports(self) -> bool:
        return (
            self.model_config.task_level == ModelTaskLevel.graph
            and self.model_config.mode != ModelMode.regression
            and self.explainer_config.edge_mask_type == MaskType.object
            and self.explainer_config.node_mask_type is None
        )

    def fit(self, model: nn.Module, graphs: Sequence[Any]) -> None:
        """Run both stages on a list of `Data`. The model is copied, and later changes to it are not seen."""
        nodes, head = self.module_names
        target = Custom(model, nodes=nodes, head=head, output=OUTPUTS[self.model_config.return_type])
        self.explainer = make_explainer(self.config)
        self.explainer.task = self.task
        self.explainer.check(target)
        examples = from_pyg(list(graphs))[0].to(next(model.parameters()).device)
        with noise.seeded(self.task.seed, "target"):
            target.adopt(examples)
        stage_one(self.explainer, target, examples)
        self.explainer.fit(target, examples)
        self.target = target

    def train(self, mode: bool = True) -> "IDEAExplainer":
        """The fitted networks stay in evaluation mode."""
        return self

    def forward(
        self, model: nn.Module, x: Tensor, edge_index: Tensor, *, target: Tensor, index: Any = None, **kwargs: Any
    ) -> Explanation:
        if self.target is None:
            raise UserError("Call explainer.algorithm.fit(model, graphs) before explaining.")
        batch = kwargs.get("batch")
        n_nodes = torch.tensor([len(x)], device=x.device) if batch is None else batch.bincount()
        graphs, edge_of_arc = from_arcs(x, edge_index, n_nodes, kwargs.get("edge_attr"), kwargs.get("edge_weight"))
        classes = target.long().view(-1) if self.task.explained_class is None else None
        mask = self.explainer.explain(self.target, graphs, classes).sigmoid()
        if index is not None:
            mask = mask * torch.isin(graphs.edge_graph, torch.as_tensor(index, device=x.device))
        return Explanation(edge_mask=mask[edge_of_arc])
