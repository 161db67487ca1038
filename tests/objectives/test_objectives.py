from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from helpers import fitted, planted, trained
from torch.testing import assert_close

from idea_bench.compose import options
from idea_bench.idea.prototypes import assignment, shallow_part
from idea_bench.objectives.label import Label
from idea_bench.targets.base import Mask
from idea_bench.targets.intact import Intact

SHORT = ("stage1.steps=5", "stage1.codebook_size=8", "stage2.steps=3")


def objective_of(name, *overrides):
    return fitted(trained(), planted().part("train").graphs, f"objective={name}", *SHORT, *overrides).objective


@pytest.fixture
def readings():
    """A masked reading, and the intact one."""
    graphs = planted().part("test").graphs
    mask = Mask(torch.rand(len(graphs.edges), requires_grad=True))
    return trained().read(graphs, mask), Intact.of(trained(), graphs)


@pytest.mark.parametrize("backbone", ["pgexplainer", "refine", "vinfor", "proxyexplainer"])
@pytest.mark.parametrize("name", options("objective"))
def test_every_backbone_trains_for_every_objective(backbone, name):
    warm_up = ["explainer.warm_up=2"] * (backbone in ("vinfor", "proxyexplainer"))
    graphs = planted().part("validation").graphs
    explainer = fitted(trained(), graphs, f"explainer={backbone}", f"objective={name}", *SHORT, *warm_up)
    scores = explainer.explain(trained(), graphs)
    assert scores.std() > 0
    assert_close(torch.cat([explainer.explain(trained(), b) for b in graphs.chunks(20)]), scores, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("name", ["idea", "idea_kl", "ea", "direct"])
def test_the_whole_graph_matches_itself_and_a_masked_one_does_not(name, readings):
    objective, (edited, intact) = objective_of(name), readings
    assert objective(trained().read(intact.graphs), intact).abs().max() < 1e-3
    assert objective(edited, intact).mean() > 1e-2


def test_idea_has_no_label_term(readings):
    objective, (edited, intact) = objective_of("idea"), readings
    blind = replace(edited, logits=edited.logits * torch.nan), replace(intact, label=1 - intact.label)
    assert torch.equal(objective(*blind), objective(edited, intact))


def test_the_printed_objective_purifies_one_side_and_has_no_budget(readings):
    objective, (edited, intact) = objective_of("idea_paper"), readings
    whole, part = objective.purified(edited, intact)
    assert torch.equal(whole, intact.pooled - shallow_part(objective.tokenizer, intact.pooled))
    assert torch.equal(part, edited.pooled)
    assert not objective.budgeted


def test_idea_kl_matches_torch(readings):
    objective = objective_of("idea_kl")
    p, q = (assignment(h, objective.tokenizer.deep, objective.unit) for h in objective.purified(*readings))
    assert_close(objective(*readings), F.kl_div(p.log(), q, reduction="none").sum(1), atol=1e-3, rtol=1e-3)


def test_infonce_is_a_cross_entropy_over_the_batch(readings):
    objective = objective_of("id_infonce").train()
    keys, queries = (F.normalize(h) for h in objective.purified(*readings))
    expected = F.cross_entropy(queries @ keys.T / 0.1, torch.arange(len(keys)), reduction="none")
    assert_close(objective(*readings), expected)


def test_ea_subtracts_nothing(readings):
    assert torch.equal(objective_of("ea").purified(*readings)[0], readings[1].pooled)


@pytest.mark.parametrize(("alpha", "twin"), [(0, "label_matched"), (1, "idea")])
def test_the_ends_of_the_mix_are_the_two_objectives(alpha, twin, readings):
    mixed, plain = objective_of("mix", f"objective.alpha={alpha}"), objective_of(twin)
    assert_close(mixed(*readings), mixed.scales[1 - alpha] * plain(*readings))


@pytest.mark.parametrize(("name", "moves"), [("joint", True), ("idea", False)])
def test_only_joint_moves_the_codebooks_in_stage_two(name, moves):
    short, long = (objective_of(name, f"stage2.steps={steps}").tokenizer.deep for steps in (1, 4))
    assert torch.equal(short, long) != moves


def test_the_label_forms(readings):
    edited, intact = readings
    p = edited.logits.softmax(1)
    own = p[torch.arange(len(p)), intact.label]
    assert_close(Label()(*readings), -own.log())
    assert_close(Label("probability")(*readings), -own)
    assert_close(Label("soft")(*readings), -(intact.logits.softmax(1) * p.log()).sum(1))


@pytest.mark.parametrize("keep", [0.4, 0.8])
def test_the_budget_holds_the_size(keep):
    graphs = planted().part("train").graphs
    explainer = fitted(trained(), graphs, "objective=direct", f"stage2.keep={keep}", "stage2.steps=100")
    positives = graphs[torch.arange(1, len(graphs), 2)]
    assert explainer.explain(trained(), positives).sigmoid().mean().item() == pytest.approx(keep, abs=0.12)
