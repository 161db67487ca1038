from statistics import mean

import pytest
import torch
import torch.nn.functional as F
from helpers import KINDS, planted, random_graphs, random_target, trained
from torch.testing import assert_close

from idea_bench.idea.tokenizer import Stage1, Tokenizer
from idea_bench.targets.intact import Intact


@pytest.fixture
def parts():
    target = random_target()
    intact, tokenizer = Intact.of(target, random_graphs()), Tokenizer(target.width, KINDS, 4)
    tokenizer.revive(intact.nodes, everything=True)
    return tokenizer, target, intact


def test_terms_match_a_plain_version(parts):
    tokenizer, target, intact = parts
    for place, terms in enumerate(torch.stack(tokenizer.terms(target, intact), 1)):
        one = intact[torch.tensor([place])]
        h, n = one.nodes, len(one.nodes)
        shallow = tokenizer.shallow[torch.cdist(h, tokenizer.shallow).argmin(1)]
        deep = tokenizer.deep[torch.cdist(h - shallow, tokenizer.deep).argmin(1)]
        p, q, adjacency = target.head(shallow.mean(0)).softmax(0), shallow + deep, torch.zeros(n, n)
        adjacency[one.graphs.senders, one.graphs.receivers] = 1
        disentangle = (p * (2 * p).log()).sum() + F.cross_entropy(target.head(deep.mean(0)), one.label[0])
        structure = ((adjacency - (q @ q.T).sigmoid()) * (1 - torch.eye(n))).square().mean()
        structure += F.mse_loss(tokenizer.decoder(q), one.graphs.x)
        assert_close(terms, torch.stack([disentangle, structure, F.mse_loss(q, h)]))


@pytest.mark.parametrize("term", range(3))
def test_each_term_moves_both_codebooks(parts, term):
    tokenizer, target, intact = parts
    gradients = torch.autograd.grad(tokenizer.terms(target, intact)[term].sum(), [tokenizer.shallow, tokenizer.deep])
    assert all(gradient.abs().max() > 1e-6 for gradient in gradients)


def test_a_dead_codeword_is_revived(parts):
    tokenizer, _, intact = parts
    tokenizer.shallow.data[0] = 1e3
    tokenizer.revive(intact.nodes)
    assert 0 in tokenizer.codes(intact.nodes)[0]


def test_training_moves_the_prediction_into_the_deep_codebook():
    """On average: a single start can stall, and rounding decides which one does."""
    target, gains, losses, used = trained(), [], [], []
    intact = Intact.of(target, planted().graphs)
    for _ in range(10):
        tokenizer = Tokenizer(target.width, KINDS, 16)
        tokenizer.revive(intact.nodes, everything=True)
        before, loss = tokenizer.diagnose(target, intact), tokenizer.terms(target, intact)[0].mean()
        tokenizer.fit(target, intact, Stage1())
        figures = tokenizer.diagnose(target, intact)
        gains.append(figures["deep_accuracy"] - before["deep_accuracy"])
        losses.append((tokenizer.terms(target, intact)[0].mean() / loss).item())
        used.append(min(figures["deep_codewords_used"], figures["shallow_codewords_used"]))
    assert mean(gains) > 0.2
    assert mean(losses) < 0.75
    assert min(used) > 1  # no collapse
    assert mean(used) >= 8


def test_label_noise_flips_its_share_in_any_batch():
    intact, some = Intact.of(trained(), planted().graphs), torch.arange(5, 50)
    noisy = intact.with_label_noise(0.3, seed=0).label
    assert (noisy != intact.label).float().mean().item() == pytest.approx(0.3, abs=0.07)
    assert torch.equal(intact[some].with_label_noise(0.3, seed=0).label, noisy[some])
