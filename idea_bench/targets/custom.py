"""A user's own PyG model as a target."""

import inspect
from collections import defaultdict
from contextlib import ExitStack
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing

from idea_bench.data.dataset import Labelled
from idea_bench.data.graphs import Graphs
from idea_bench.errors import UserError
from idea_bench.targets.base import Ability, Edit, Mask, Reading, Target
from idea_bench.targets.hooks import Rewrite, rewriting
from idea_bench.targets.loading import import_named, load_weights
from idea_bench.validation import checked

INPUTS = ("x", "edge_index", "edge_attr", "edge_weight", "batch")
Output = Literal["logits", "log_probabilities", "probabilities"]


class Custom(Target):
    """Works on a copy of the model, so the original keeps its parameters, mode and hooks.

    Its `forward` takes any of x, edge_index, edge_attr, edge_weight and batch by name, or one `Data`.
    `nodes` and `head` name submodules. H_G is the mean of the first one's output, whatever her pooling is.
    Without `nodes`, the last message-passing layer stands in. That serves a scorer, but a head cannot be trusted
    to read it, since it comes before any activation.
    """

    pretrained = True

    @checked
    def __init__(
        self,
        model: nn.Module | str | None = None,
        arguments: dict[str, Any] | None = None,
        weights: str | None = None,
        featuriser: str | None = None,
        nodes: str | None = None,
        head: str | None = None,
        output: Output = "logits",
    ) -> None:
        super().__init__()
        if model is None:
            raise UserError("target=custom needs target.model=file.py:Class and target.weights=FILE.")
        self.model = _construct(model, arguments or {}) if isinstance(model, str) else deepcopy(model)
        self.weights, self.needs_weights = weights, isinstance(model, str)
        self.featuriser = import_named(featuriser, "target.featuriser") if featuriser else None
        self.node_module, self.head_module, self.output, self.width = nodes, head, output, 0
        self.n_features = self.n_classes = 0  # unknown until `build` or `adopt`
        self.inputs = _inputs(self.model)
        self.means = nn.Module()  # one buffer for each call of a layer, made by `calibrate`
        modules = dict(self.model.named_modules())
        for key, name in {"nodes": nodes, "head": head}.items():
            if name is not None and name not in modules:
                listed = ", ".join(name for name in modules if name and name.count(".") < 2 and "aggr" not in name)
                raise UserError(f"target.{key}={name} is not a module of the model. It has: {listed}.")
        weighted = self.inputs is not None and "edge_weight" in self.inputs
        offered = {
            Ability.NODES: True,
            Ability.HEAD: nodes and head,
            Ability.WEIGHTS: weighted,
            Ability.REWIRING: weighted and "edge_attr" not in (self.inputs or ()),
        }
        self.abilities = frozenset(ability for ability, has in offered.items() if has)

    def advice(self, missing: list[Ability]) -> str:
        if missing == [Ability.HEAD]:
            return "Name the modules in target.nodes and target.head, or use objective=label_matched."
        if Ability.WEIGHTS in missing or Ability.REWIRING in missing:
            return "Your model must take edge_weight and no edge_attr. Try stage2.masking=mean, or another method."
        return "That holds only for the built-in targets. Try explainer=integrated_gradients."

    def fit(self, train_part: Labelled, validation: Labelled) -> None:
        if self.weights:
            load_weights(self.model, Path(self.weights).expanduser())
        elif self.needs_weights:
            raise UserError("target=custom needs target.weights=FILE: your model is explained, not trained.")
        self.adopt(train_part.graphs)

    def adopt(self, graphs: Graphs) -> None:
        """Check that the model can be explained on `graphs`, and store its mean messages."""
        self.to(graphs.device).freeze()
        sample = graphs[graphs.n_edges.argsort(descending=True, stable=True)[:8]]
        self.node_module = self.node_module or self._last_layer(sample)
        reading = self.read(sample)
        if self.n_classes not in (0, found := reading.logits.shape[1]):
            raise UserError(f"Your model scores {found} classes, but the labels have {self.n_classes}.")
        self.build(graphs.x.shape[1], found)
        self.width = reading.nodes.shape[1]
        if not torch.allclose(self.logits(sample[torch.tensor([len(sample) - 1])]), reading.logits[-1:], 1e-2, 1e-2):
            raise UserError(
                "Your model's output for a graph depends on the batch. Turn off dropout in eval mode, and cached=True."
            )
        if Ability.HEAD in self.abilities:
            try:
                self.predict(reading.pooled)
            except RuntimeError as error:
                raise UserError(
                    f"target.head cannot read a mean of target.nodes, which is {self.width} wide: {error}"
                ) from error
        self.calibrate(graphs)
        nothing = torch.zeros(len(sample.edges), device=graphs.device)
        if torch.equal(self(sample, Mask(nothing, "message")), reading.logits):
            raise UserError(
                "An edge mask does not change your model's output, so there is nothing to explain. Its layers must "
                "subclass MessagePassing and call `propagate` on the edge_index that the model was given."
            )

    def _last_layer(self, sample: Graphs) -> str | None:
        """The last message-passing layer to give a row for each node. A readout gives one for each graph."""
        called: list[str] = []

        def note(name: str, layer: nn.Module, inputs: Any, output: Any) -> None:
            if isinstance(output, Tensor) and output.shape[:-1] == sample.x.shape[:1]:
                called.append(name)

        with ExitStack() as hooks:
            for name, layer in self.model.named_modules():
                if isinstance(layer, MessagePassing):
                    hooks.enter_context(layer.register_forward_hook(partial(note, name)))
            self.read(sample)
        return called[-1] if called else None

    @torch.no_grad()
    def calibrate(self, graphs: Graphs) -> None:
        totals: dict[str, Any] = defaultdict(float)

        def add(name: str, messages: Tensor) -> Tensor:
            totals[name] += messages.sum(0)
            return messages

        for batch in graphs.chunks():
            self._run(batch, None, add)
        for name, total in totals.items():
            self.means.register_buffer(name, total / max(1, int((graphs.senders != graphs.receivers).sum())))

    def notes(self) -> dict[str, Any]:
        return super().notes() | {"width": self.width, "nodes": self.node_module}

    def restore(self, weights: dict[str, Tensor], notes: dict[str, Any]) -> None:
        self.width, self.node_module = notes["width"], notes["nodes"]
        for name, value in weights.items():
            if name.startswith("means."):
                self.means.register_buffer(name.removeprefix("means."), value)
        super().restore(weights, notes)

    def encode(self, batch: Graphs, edit: Edit = None) -> Tensor:
        return self.read(batch, edit).nodes

    def predict(self, graphs: Tensor) -> Tensor:
        return _as_logits(self.model.get_submodule(str(self.head_module))(graphs), len(graphs), "logits")

    def read(self, batch: Graphs, edit: Edit = None) -> Reading:
        assert edit is None or isinstance(edit, Mask)
        if edit is None or edit.rule == "weight":
            return self._run(batch, edit.arcs if edit else None, None)
        mask, rule = edit.arcs[batch.senders != batch.receivers], edit.rule

        def apply(name: str, messages: Tensor) -> Tensor:
            m = mask.view(-1, *[1] * (messages.dim() - 1))
            return m * messages + (1 - m) * self.means.get_buffer(name) if rule == "mean" else m * messages

        return self._run(batch, None, apply)

    def _run(self, batch: Graphs, weights: Tensor | None, rewrite: Rewrite | None) -> Reading:
        inputs, outputs = _pyg_inputs(batch, weights), [batch.x.new_zeros(len(batch.x), 0, dtype=torch.float)]
        with ExitStack() as hooks:
            if rewrite:
                edges = inputs["edge_index"]
                hooks.enter_context(rewriting(self.model, edges[:, edges[0] != edges[1]], rewrite))
            if self.node_module:
                module = self.model.get_submodule(self.node_module)
                hooks.enter_context(module.register_forward_hook(lambda *call: outputs.append(call[2])))
            try:
                result = (
                    self.model(Data(**inputs))
                    if self.inputs is None
                    else self.model(**{n: inputs[n] for n in self.inputs})
                )
            except Exception as error:
                got = ", ".join(f"{name} {list(value.shape)}" for name, value in inputs.items() if value is not None)
                raise UserError(
                    f"Your model failed on {got}: {error!r}. If it expects other features, name target.featuriser."
                ) from error
        nodes, logits = outputs[-1], _as_logits(result, len(batch), self.output)
        if self.node_module and (
            len(outputs) == 1 or not isinstance(nodes, Tensor) or nodes.shape[:-1] != batch.x.shape[:1]
        ):
            raise UserError(f"target.nodes={self.node_module} must be called, and give one row for each node.")
        return Reading(nodes, self.pool(nodes, batch) if self.node_module else logits[:, :0], logits)


def _construct(name: str, arguments: dict[str, Any]) -> nn.Module:
    kind = import_named(name, "target.model")
    try:
        model = kind(**arguments)
    except Exception as error:
        raise UserError(
            f"target.model={name} cannot be made: {error}. Give arguments as +target.arguments.NAME=VALUE."
        ) from error
    if not isinstance(model, nn.Module):
        raise UserError(f"target.model={name} is not a torch module.")
    return model


def _inputs(model: nn.Module) -> list[str] | None:
    """The names that `forward` takes, or None if it takes one `Data`."""
    parameters = inspect.signature(model.forward).parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    names = [p.name for p in parameters if p.name in INPUTS]
    if len(required) == 1 and "edge_index" not in names:
        return None
    if "batch" not in names or not set(required) <= set(INPUTS):
        raise UserError(
            "Your model's forward must pool to one row a graph. It takes one Data, or x, edge_index and batch by "
            "those names, with edge_attr or edge_weight if it needs them."
        )
    return names


def _pyg_inputs(batch: Graphs, weights: Tensor | None) -> dict[str, Any]:
    """Both arcs of each edge, but a self-loop once and unmasked. A mask multiplies her own edge weights."""
    loops = batch.senders == batch.receivers
    kept = ~(loops & (torch.arange(len(loops), device=batch.device) % 2 == 1))
    weight = None if batch.edge_weight is None else batch.edge_weight.view(-1)
    if weights is not None:
        weight = weights.masked_fill(loops, 1) * (1 if weight is None else weight)
    return {
        "x": batch.x,
        "edge_index": torch.stack([batch.senders, batch.receivers])[:, kept],
        "edge_attr": None if batch.edge_attr is None else batch.edge_attr.flatten(0, 1)[kept],
        "edge_weight": None if weight is None else weight[kept],
        "batch": batch.node_graph,
    }


def _as_logits(result: Any, size: int, output: Output) -> Tensor:
    """[B, C]. One number a graph is the positive class's."""
    if not isinstance(result, Tensor) or result.dim() not in (1, 2) or len(result) != size:
        found = list(result.shape) if isinstance(result, Tensor) else type(result).__name__
        raise UserError(
            f"Your model must return one row for each of the {size} graphs, but gave {found}. Pool inside it."
        )
    result = result.view(size, -1)
    if output != "logits":
        p = result.exp() if output == "log_probabilities" else result
        if p.min() < 0 or p.max() > 1.001 or (p.shape[1] > 1 and (p.sum(1) - 1).abs().max() > 1e-3):
            raise UserError(f"target.output={output}, but your model's output is not that. Is it logits?")
        if p.shape[1] == 1:
            result = torch.logit(p, eps=1e-7)
        elif output == "probabilities":
            result = p.clamp(min=1e-30).log()
    return torch.cat([torch.zeros_like(result), result], 1) if result.shape[1] == 1 else result
