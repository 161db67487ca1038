"""Entropic Wasserstein distances between distributions over prototypes (Eq. 11–13).

W_ε(p, q) = min over plans γ of Σ γ_ij S_ij + ε Σ γ_ij ln γ_ij. At the optimum it equals ⟨f, p⟩ + ⟨g, q⟩
for the potentials f and g, and its gradients are f, g and γ. So nothing is unrolled.
"""

import torch
from torch import Tensor

# Zero mass has no finite potential.
TINY = 1e-12


def sinkhorn_divergence(p: Tensor, q: Tensor, cost: Tensor, epsilon: float, iterations: int) -> Tensor:
    """W(p, q) − (W(p, p) + W(q, q)) / 2, for p and q [B, K] and one symmetric cost [K, K]. Returns [B].

    With a shared cost an iteration is two small matrix products; POT's batched solver would take most of
    a training step. Gradients reach p, q and the cost.
    """
    with torch.no_grad():
        # Doubles, with a floor, keep the kernel from underflowing at a far codeword.
        kernel = (-cost.double() / epsilon).clamp(min=-300).exp()
        both = torch.cat([p, q]).double().clamp(min=TINY)
        own = both.sqrt()
        for _ in range(iterations):
            own = (own * both / (own @ kernel)).sqrt()
        # Starting from the self-transport's scaling makes p = q a fixed point, where the gradient is zero.
        (a, b), (own_p, own_q) = both.chunk(2), own.chunk(2)
        v = own_q
        for _ in range(iterations):
            u = a / (v @ kernel)
            v = b / (u @ kernel)
        f, g = (epsilon * (u / own_p).log()).to(p.dtype), (epsilon * (v / own_q).log()).to(p.dtype)
    value = (f * p + g * q).sum(1)
    if cost.requires_grad:
        change = kernel * (cost - cost.detach())
        moved = (u @ change) * v - ((own_p @ change) * own_p + (own_q @ change) * own_q) / 2
        value = value + moved.sum(1).to(p.dtype)
    return value


def printed_distance(p: Tensor, q: Tensor, epsilon: float) -> Tensor:
    """Eq. 11–13 as printed, by POT: W(p, q) + (W(p, p) + W(q, q)) / 2, with S_ij = (p_i − q_j)². Returns [B]."""
    import ot

    a, b = torch.cat([p, p, q]).clamp(min=TINY), torch.cat([q, p, q]).clamp(min=TINY)
    cost = (a[:, :, None] - b[:, None, :]).square()
    with torch.no_grad():
        # The cost is at most 1, so the plain iteration is safe unless ε is tiny, and it is seven times as fast.
        method = "sinkhorn" if epsilon >= 0.05 else "log_sinkhorn"
        solved = ot.solve_batch(cost, epsilon, a, b, max_iter=100, tol=1e-4, method=method, grad="detach")
    u, v = (potential.log() if method == "sinkhorn" else potential for potential in solved.potentials)
    tangent = (solved.plan * cost).sum((1, 2)) + epsilon * (u * a + v * b).sum(1)
    cross, own_p, own_q = (solved.value + tangent - tangent.detach()).chunk(3)
    return cross + (own_p + own_q) / 2
