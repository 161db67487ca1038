"""Masks on a PyG model's messages, through hooks that last for one forward pass."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

# Given a name for this call of a layer, and its messages [bonds, ...], returns the messages to use.
Rewrite = Callable[[str, Tensor], Tensor]


@contextmanager
def rewriting(model: nn.Module, bonds: Tensor, rewrite: Rewrite) -> Iterator[None]:
    """Pass the messages on `bonds` [2, A], which has no self-loops, through `rewrite`.

    Self-loops, which layers add and remove as they like, are left alone. So is a layer that runs over
    another edge list, such as AttentiveFP's readout.
    """
    calls: Counter[int] = Counter()
    rows: dict[int, Tensor | None] = {}

    def find(number: int, layer: nn.Module, inputs: tuple[Any, ...]) -> None:
        edges, rows[number] = inputs[0], None
        if isinstance(edges, Tensor) and edges.layout == torch.strided:
            between = (edges[0] != edges[1]).nonzero()[:, 0]
            rows[number] = between if torch.equal(edges[:, between], bonds) else None

    def replace(number: int, layer: MessagePassing, inputs: Any, messages: Any) -> Tensor | None:
        if (between := rows[number]) is None or not isinstance(messages, Tensor):
            return None
        calls[number] += 1
        messages = messages.movedim(layer.node_dim, 0)
        rewritten = rewrite(f"{number}_{calls[number]}", messages.index_select(0, between))
        return messages.index_copy(0, between, rewritten).movedim(0, layer.node_dim)

    with ExitStack() as hooks:
        for number, layer in enumerate(module for module in model.modules() if isinstance(module, MessagePassing)):
            hooks.enter_context(layer.register_propagate_forward_pre_hook(partial(find, number)))
            hooks.enter_context(layer.register_message_forward_hook(partial(replace, number)))
        yield
