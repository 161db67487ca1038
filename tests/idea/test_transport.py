import ot
import pytest
import torch
from torch.testing import assert_close

from idea_bench.idea.prototypes import assignment, ground_cost
from idea_bench.idea.transport import printed_distance, sinkhorn_divergence

EPSILON = 0.3


def by_pot(a, b, cost):
    return ot.solve_batch(cost.expand(len(a), -1, -1), EPSILON, a, b, max_iter=500, tol=1e-12, grad="autodiff").value


@pytest.fixture
def inputs():
    return [torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in ((4, 6), (4, 6), (6, 3))]


def test_divergence_and_its_gradients_match_pot(inputs):
    p, q, cost = inputs[0].softmax(1), inputs[1].softmax(1), ground_cost(inputs[2])
    ours = sinkhorn_divergence(p, q, cost, EPSILON, 500)
    theirs = by_pot(p, q, cost) - (by_pot(p, p, cost) + by_pot(q, q, cost)) / 2
    assert_close(ours, theirs, atol=1e-4, rtol=0)
    gradients = (torch.autograd.grad(value.sum(), inputs, retain_graph=True) for value in (ours, theirs))
    assert_close(*gradients, atol=1e-3, rtol=0)


def test_the_default_iterations_point_the_same_way(inputs):
    p, q, cost = inputs[0].softmax(1), inputs[1].softmax(1), ground_cost(inputs[2])
    short, long = (
        torch.autograd.grad(sinkhorn_divergence(p, q, cost, 0.1, n).sum(), inputs[1], retain_graph=True)[0]
        for n in (8, 2000)
    )
    assert torch.cosine_similarity(short.view(-1), long.view(-1), 0) > 0.85


def test_divergence_is_zero_at_equality_and_finite_at_zero_mass():
    cost, p = ground_cost(torch.randn(5, 3)), torch.tensor([[0.5, 0.5, 0, 0, 0]], requires_grad=True)
    assert sinkhorn_divergence(p, p, cost, 0.1, 30).item() == pytest.approx(0, abs=1e-5)
    value = sinkhorn_divergence(p, p.flip(1), cost, 0.1, 8)
    assert value > 0
    assert torch.autograd.grad(value, p)[0].isfinite().all()


def test_printed_distance_and_its_gradient_match_pot(inputs):
    p, q = inputs[0].softmax(1), inputs[1].softmax(1)

    def term(a, b):
        return by_pot(a, b, (a[:, :, None] - b[:, None]).square())

    ours, theirs = printed_distance(p, q, EPSILON), term(p, q) + (term(p, p) + term(q, q)) / 2
    assert_close(ours, theirs, atol=1e-3, rtol=0)
    gradients = (torch.autograd.grad(value.sum(), inputs[:2], retain_graph=True) for value in (ours, theirs))
    assert_close(*gradients, atol=1e-3, rtol=0)


def test_only_the_printed_cost_forgets_which_prototype_is_which(inputs):
    p, cost = inputs[0].softmax(1), ground_cost(inputs[2])
    assert_close(printed_distance(p, p.flip(1), EPSILON), printed_distance(p, p, EPSILON))
    assert (sinkhorn_divergence(p, p.flip(1), cost, EPSILON, 50) > 1e-3).all()


def test_assignment_is_a_softmax_of_minus_the_squared_distance():
    h, codebook = torch.randn(4, 3), torch.randn(5, 3)
    assert_close(assignment(h, codebook, 2.0), (-torch.cdist(h, codebook).square() / 2).softmax(1))
