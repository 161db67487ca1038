"""What is particular to each method."""

import math

import pytest
import torch
from helpers import fitted, graphs_of, planted, random_graphs, random_target, trained
from torch.testing import assert_close
from torch_geometric.nn import ARMAConv

from idea_bench import noise
from idea_bench.data.pairs import buckets, complete
from idea_bench.errors import UserError
from idea_bench.explainers import graphmask
from idea_bench.explainers.backbone import EdgeScorer
from idea_bench.explainers.base import Sparsity
from idea_bench.explainers.d4explainer import Denoiser
from idea_bench.explainers.gradcam import node_map
from idea_bench.explainers.mixupexplainer import mix_up
from idea_bench.explainers.refine import Generator, contrastive_loss
from idea_bench.optimisers import Adam
from idea_bench.targets.autoencoder import gaussian, variational_loss
from idea_bench.targets.base import Mask
from idea_bench.targets.intact import Intact
from idea_bench.training import Step

TRAIN = planted().part("train").graphs


def scores(name, target, graphs, *overrides):
    return fitted(target, graphs, f"explainer={name}", *overrides).explain(target, graphs)


def margins(target, graphs, edit=None):
    return target(graphs, edit).diff()[:, 0]


def test_the_scorer_is_an_mlp_on_both_standardised_ends():
    graphs, scorer = random_graphs(), EdgeScorer(4, 5)
    scorer.standardise(graphs.x * 3 + 1)
    h, weight = (graphs.x - scorer.centre) / scorer.unit, torch.cat([scorer.sender.weight, scorer.receiver.weight], 1)
    ways = [h[ends].flatten(1) @ weight.T + scorer.sender.bias for ends in (graphs.edges, graphs.edges.flip(1))]
    assert_close(scorer(graphs.x, graphs), scorer.output(torch.stack(ways).relu()).mean(0)[:, 0])


def test_concrete_samples_are_finite_at_the_ends_of_the_noise():
    logits = torch.tensor([-50.0, 0.0, 50.0], requires_grad=True)
    for u in (torch.zeros(3), torch.ones(3)):
        loss = Sparsity()(noise.concrete(logits, 0.1, u), graphs_of(([0] * 3, [(0, 1), (1, 2), (0, 2)]))).sum()
        assert loss.isfinite()
        assert torch.autograd.grad(loss, logits)[0].isfinite().all()


def test_a_nan_stops_training_and_names_the_explainer_and_epoch():
    weight = torch.ones(1, requires_grad=True)
    with pytest.raises(UserError, match="PGExplainer: the loss is nan in epoch 3"):
        Step("PGExplainer", 9, 20, 2, weight).descend(weight.sum() * math.nan, Adam([weight], 1))


def test_gnnexplainer_in_a_batch_equals_torch_adam_on_one_graph():
    target, graphs = random_target(), random_graphs()
    one = graphs[torch.tensor([0])]
    logits = noise.normal(one.arc_keys, noise.derive(0, "gnnexplainer")) * math.sqrt(2 / len(one.x))
    optimiser = torch.optim.Adam([logits.requires_grad_()], 0.01)
    for _ in range(30):
        mask, p = logits.sigmoid(), 0.99 * logits.sigmoid() + 0.005
        entropy = torch.distributions.Bernoulli(p).entropy().mean()
        optimiser.zero_grad()
        (-target(one, Mask(mask, "message")).log_softmax(1)[0, 1] + 0.005 * mask.sum() + entropy).backward()
        optimiser.step()
    batched = scores("gnnexplainer", target, graphs, "explainer.steps=30")
    assert_close(batched[: len(logits)], logits.mean(1), atol=1e-4, rtol=0)


def test_graphmask_gates_are_binary_and_open_as_often_as_stated():
    logits = torch.full((50_000,), -1.0, requires_grad=True)
    gates = graphmask.hard_concrete(logits)
    assert set(gates.tolist()) == {0, 1}
    stretched = noise.concrete(logits, graphmask.BETA) * (graphmask.ZETA - graphmask.GAMMA) + graphmask.GAMMA
    assert (stretched > 0).float().mean().item() == pytest.approx(
        graphmask.open_probability(logits)[0].item(), abs=0.01
    )
    assert torch.autograd.grad(gates.sum(), logits)[0].any()


def test_graphmask_learns_each_layers_baseline_and_raises_its_multiplier():
    start, later = (
        fitted(trained(), TRAIN, "explainer=graphmask", "explainer.allowance=0", f"stage2.steps={n}") for n in (1, 40)
    )
    assert len(later.gates) == 2
    assert all(not torch.equal(a.baseline, b.baseline) for a, b in zip(start.gates, later.gates, strict=True))
    assert later.multiplier.value > start.multiplier.value


def test_refine_convolves_as_pygs_arma_does():
    graphs, generator = random_graphs(), Generator(4, 6).eval()
    h = generator.embed(graphs.x).relu()
    for ours, norm in zip(generator.convolutions, generator.norms, strict=True):
        arma = ARMAConv(6, 6)
        arma.init_weight.data[0], arma.root_weight.data[0, 0] = ours.weight.T.chunk(2)
        arma.bias.data[0, 0, 0] = ours.bias
        h = norm(arma(h, torch.stack([graphs.senders, graphs.receivers])))
    assert_close(generator(graphs), generator.scorer.hidden(h, graphs).tanh().view(-1, 2, 6).mean(1))


def test_refines_contrast_prefers_separate_classes():
    points = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 1]])
    apart, mixed = (contrastive_loss(points, torch.tensor(labels)) for labels in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert (apart.item(), mixed.item()) == pytest.approx((-10 - math.log(4), -5 - math.log(4)))


def test_refine_has_a_generator_for_each_class_and_fine_tunes_a_copy():
    explainer, graphs = fitted(trained(), TRAIN, "explainer=refine", "objective=label", "stage2.steps=5"), TRAIN
    tuned = explainer.explain(trained(), graphs)
    assert torch.equal(explainer.explain(trained(), graphs), tuned)
    explainer.tune_steps = 0
    plain, other = (explainer.explain(trained(), graphs, torch.full((len(graphs),), c)) for c in (1, 0))
    assert 0 < (tuned - plain).abs().mean() < (other - plain).abs().mean()


def test_the_variational_loss_matches_torch():
    graph, encoded = random_graphs(1), torch.randn(len(random_graphs(1).x), 6)
    normal, (dense,) = torch.distributions.Normal(encoded[:, :3], encoded[:, 3:].exp()), buckets(graph)
    kl = torch.distributions.kl_divergence(normal, torch.distributions.Normal(0, 1)).sum(1)
    z, loss = variational_loss(encoded, graph)
    likelihood = torch.distributions.Bernoulli(logits=z @ z.T).log_prob(dense.adjacency()[0])
    assert_close(gaussian(encoded)[1], kl)
    assert_close(loss[0], kl.mean() / len(z) - likelihood[dense.pairs[0] > 0].mean())


def test_vinfors_bottleneck_is_a_kl_to_its_prior():
    explainer = fitted(trained(), TRAIN, "explainer=vinfor", "objective=label", "stage2.steps=1", "explainer.prior=0.2")
    graph = random_graphs(1)
    logits, bernoulli = torch.randn(len(graph.edges)), torch.distributions.Bernoulli
    expected = torch.distributions.kl_divergence(bernoulli(logits=logits), bernoulli(0.2)).mean()
    assert_close(explainer.sparsity(logits.sigmoid(), logits, graph)[0], expected)


def test_the_denoiser_is_symmetric_and_equivariant():
    graph, denoiser = random_graphs(1), Denoiser(4, 8, 2)
    adjacency, order, level = next(buckets(graph)).adjacency(), torch.randperm(len(graph.x)), torch.tensor([0.1])
    logits = denoiser(adjacency, graph.x[None], level)[0]
    permuted = denoiser(adjacency[:, order][:, :, order], graph.x[None, order], level)[0]
    assert_close(logits, logits.T)
    assert_close(permuted, logits[order][:, order], atol=1e-4, rtol=0)


@pytest.mark.parametrize("masking", ["weight", "mean"])
def test_d4_learns_to_denoise_and_its_counterfactual_term_changes_predictions(masking):
    examples, losses = Intact.of(trained(), TRAIN[torch.arange(1, 80, 2)]), {}
    for steps, weight in ((1, 0), (80, 0), (80, 5)):
        settings = "explainer=d4explainer", f"stage2.steps={steps}", f"explainer.counterfactual={weight}"
        explainer = fitted(trained(), TRAIN, *settings, f"stage2.masking={masking}")
        with noise.seeded(0):
            losses[steps, weight] = explainer.losses(trained(), examples)
    assert losses[80, 0][0] < losses[1, 0][0]
    assert losses[80, 5][1] < losses[80, 0][1]


def test_d4_can_add_edges_under_weight_masking_only():
    # With no edge to delete, only an added one can move the prediction.
    examples = Intact.of(trained(), graphs_of(([0, 1, 2, 3], [])))
    intact = torch.nn.functional.softplus(margins(trained(), examples.graphs).abs()).item()  # −ln(1 − p)
    for masking, adds in (("weight", True), ("mean", False)):
        explainer = fitted(trained(), TRAIN, "explainer=d4explainer", "stage2.steps=1", f"stage2.masking={masking}")
        assert (explainer.losses(trained(), examples)[1].item() != pytest.approx(intact, rel=0.01)) == adds


def test_mixup_joins_an_explanation_to_the_rest_of_another_graph():
    graphs, mask = graphs_of(([0, 1], [(0, 1)]), ([2, 3, 3], [(0, 1), (1, 2)])), torch.tensor([0.9, 0.2, 0.4])
    mixed, weights = mix_up(graphs, mask, cross_edges=0, dropout=0)
    assert mixed.x.argmax(1).tolist() == [0, 1, 2, 3, 3, 2, 3, 3, 0, 1]
    assert mixed.local_edges.tolist() == [[0, 1], [2, 3], [3, 4], [0, 1], [1, 2], [3, 4]]
    assert weights.tolist() == pytest.approx([0.9, 0.8, 0.6, 0.2, 0.4, 0.1])
    linked = mix_up(graphs, mask, cross_edges=6)[0]
    assert len(linked.edges) > 6
    assert torch.equal(linked.node_graph[linked.edges], torch.stack([linked.edge_graph] * 2, 1))


def test_the_proxy_rebuilds_the_explanation_and_redraws_the_rest():
    # Without its pull toward the prior, the remainder shows what it has learnt.
    settings = "explainer=proxyexplainer", "objective=label", "stage2.steps=20", "explainer.kl=0"
    explainer = fitted(trained(), TRAIN, *settings)
    graphs = TRAIN[torch.arange(16)]
    (pairs, real), mask = complete(graphs), (torch.rand(len(graphs.edges)) < 0.5).float()
    (kept, rest, _), (kept_again, rest_again, _) = (explainer.generator(graphs, mask, pairs) for _ in range(2))
    assert kept.sigmoid()[real][mask == 1].mean() > 0.5 > kept.sigmoid()[real][mask == 0].mean()
    assert rest[real][mask == 0].mean() > rest.mean()
    assert torch.equal(kept, kept_again)
    assert not torch.equal(rest, rest_again)


def test_cam_by_hand():
    target, graphs = random_target(), random_graphs()
    nodes = target.encode(graphs) @ target.head.weight.diff(dim=0)[0]
    assert_close(scores("cam", target, graphs), nodes[graphs.edges].mean(1))


def test_gradcam_by_hand():
    target, graph = random_target(widths=(6,)), random_graphs(1)
    (layer,), adjacency = target.convolutions, torch.diag(graph.normalised[1])
    adjacency[graph.receivers, graph.senders] = graph.normalised[0]
    nodes = layer(adjacency.requires_grad_() @ graph.x).relu()
    (gradient,) = torch.autograd.grad(target.head(nodes.mean(0)).diff(), adjacency)
    on_edges = (gradient.relu() + gradient.relu().T)[tuple(graph.edges.T)]
    on_nodes = (nodes @ target.head.weight.diff(dim=0)[0]).relu()
    assert_close(scores("gradcam", target, graph), on_edges / on_edges.max(), atol=1e-3, rtol=0)
    assert_close(node_map(target, graph, torch.tensor([1])), on_nodes / on_nodes.max(), atol=1e-3, rtol=0)


def test_saliency_matches_finite_differences():
    target, graph = random_target(), random_graphs(1)
    lowered = torch.cat([margins(target, graph, Mask(m, "message")) for m in 1 - 1e-3 * torch.eye(len(graph.edges))])
    assert_close(scores("saliency", target, graph), (margins(target, graph) - lowered).abs() / 1e-3, atol=2e-3, rtol=0)


def test_integrated_gradients_add_up_to_the_change():
    target, graphs = random_target(), random_graphs()
    change = margins(target, graphs) - margins(target, graphs, Mask(torch.zeros(len(graphs.edges)), "message"))
    total = graphs.sum_edges(scores("integrated_gradients", target, graphs, "explainer.steps=200"))
    assert_close(total, change, atol=2e-3, rtol=0)


def test_occlusion_matches_a_loop():
    target, graphs = random_target(), random_graphs()
    rows = torch.arange(len(graphs.edges))
    expected = [(margins(target, graphs) - margins(target, graphs.keep_edges(rows != row))).sum() for row in rows]
    assert_close(scores("occlusion", target, graphs), torch.stack(expected))


def test_the_controls():
    star = graphs_of(([0] * 5, [(0, 1), (0, 2), (0, 3), (3, 4)]))
    assert scores("degree", trained(), star).tolist() == [-4, -4, -5, -3]
    first, second = (fitted(trained(), TRAIN, "explainer=random", seed=s).explain(trained(), TRAIN) for s in (0, 1))
    assert first.mean().item() == pytest.approx(0.5, abs=0.03)
    assert torch.corrcoef(torch.stack([first, second]))[0, 1].abs() < 0.1


def test_too_few_predicted_positives_are_said_so():
    with pytest.raises(UserError, match="predicts the class explained for 0 of 20"):
        fitted(trained(), TRAIN[torch.arange(0, 40, 2)], "objective=label_matched")
