"""Adam on one flat vector, and Muon on top of it.

For models this small, `torch.optim` spends a tenth of each step on bookkeeping, and seconds at start-up
importing the compiler. These also leave no `.grad` behind, on our parameters or on a user's.
"""

from collections.abc import Iterable

import torch
from torch import Tensor


class Adam:
    """Kingma and Ba, 2015, with the usual β = (0.9, 0.999) and ε = 1e-8."""

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        self.parameters, self.lr, self.count = list(parameters), lr, 0
        self.flat = torch.cat([p.detach().reshape(-1) for p in self.parameters])
        for parameter, view in zip(self.parameters, self.split(self.flat), strict=True):
            parameter.data = view.view_as(parameter)
        self.mean, self.square = torch.zeros_like(self.flat), torch.zeros_like(self.flat)

    def split(self, flat: Tensor) -> tuple[Tensor, ...]:
        return flat.split([p.numel() for p in self.parameters])

    def descend(self, loss: Tensor, rate: float = 1.0) -> None:
        """One update, with the learning rate times `rate`."""
        grads = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        self.flat.sub_(self.direction(torch.cat([grad.reshape(-1) for grad in grads])), alpha=self.lr * rate)

    def direction(self, grad: Tensor) -> Tensor:
        self.count += 1
        self.mean.lerp_(grad, 0.1)
        self.square.lerp_(grad * grad, 0.001)
        scale = (self.square / (1 - 0.999**self.count)).sqrt_().add_(1e-8)
        return self.mean / scale.mul_(1 - 0.9**self.count)


class Muon(Adam):
    """Adam, except that each of `matrices` follows its orthogonalised Nesterov momentum (Jordan et al., 2024).

    A GCN sees an atom's degree only as a small change of scale, a direction that Adam is slow to learn.
    Orthogonalising gives every direction the same step.
    """

    GAIN, DECAY = 3.0, 0.02

    def __init__(self, parameters: Iterable[Tensor], lr: float, matrices: list[Tensor]) -> None:
        super().__init__(parameters, lr)
        # The matrices are padded into one stack; `cells` there correspond to `places` in the flat vector.
        self.shape = (len(matrices), *map(max, zip(*(matrix.shape for matrix in matrices), strict=True)))
        stack = torch.full(self.shape, -1, device=self.flat.device)
        for layer, matrix in zip(stack, matrices, strict=True):
            places = torch.arange(matrix.numel()) + int(matrix.storage_offset())
            layer[: matrix.shape[0], : matrix.shape[1]] = places.view(matrix.shape)
        self.cells = (stack.view(-1) >= 0).nonzero()[:, 0]
        self.places = stack.view(-1)[self.cells]

    def direction(self, grad: Tensor) -> Tensor:
        direction = super().direction(grad)
        stack = grad.new_zeros(self.shape)
        stack.view(-1).index_copy_(0, self.cells, self.mean.lerp(grad, 0.1).index_select(0, self.places))
        update = orthogonalise(stack).view(-1).index_select(0, self.cells)
        update.add_(self.flat.index_select(0, self.places), alpha=self.DECAY)
        return direction.index_copy_(0, self.places, update.mul_(self.GAIN))


def orthogonalise(x: Tensor) -> Tensor:
    """Push the singular values of each matrix in x [n, a, b] toward 1, by quintic Newton–Schulz steps."""
    x = x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-12)
    for _ in range(6):
        gram = x.bmm(x.mT)
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x
