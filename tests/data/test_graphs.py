import pytest
import torch
from helpers import edge_index, graphs_of, random_graphs
from torch.testing import assert_close
from torch_geometric.data import Data

from idea_bench import noise
from idea_bench.data import splits
from idea_bench.data.graphs import Graphs
from idea_bench.data.pairs import complete, two_hops
from idea_bench.data.pyg import from_pyg
from idea_bench.errors import UserError


def rebuilt(graphs):
    return Graphs.build(graphs.x, graphs.local_edges, graphs.n_nodes, graphs.n_edges)


@pytest.mark.parametrize("seed", range(5))
def test_slicing_and_deleting_equal_building_anew(seed):
    torch.manual_seed(seed)
    batch = random_graphs(10, seed)[torch.randint(10, (7,))]
    assert_close(batch.tensors(), rebuilt(batch).tensors())
    thinned = batch.keep_edges(torch.rand(len(batch.edges)) < 0.5)
    assert torch.equal(thinned.inbox, rebuilt(thinned).inbox)
    assert torch.equal(thinned.edge_graph, thinned.node_graph[thinned.edges[:, 0]])


def test_pairs_by_hand():
    path = graphs_of(([0] * 4, [(2, 3), (0, 1), (1, 2)]), ([0], []))
    for (pairs, real), count in ((complete(path), 6), (two_hops(path), 5)):
        assert pairs.n_edges.tolist() == [count, 0]
        assert torch.equal(pairs.edges[real], path.edges)


def test_pyg_graphs_come_through_with_their_attributes_in_any_order():
    graph = random_graphs(1)
    arcs, order = edge_index(graph), torch.randperm(len(graph.senders))
    converted, edge_of_arc = from_pyg([Data(graph.x, arcs[:, order], arcs.T[order])])
    assert torch.equal(converted.edges[edge_of_arc], arcs.T[order].sort(1).values)
    assert torch.equal(converted.edge_attr.flatten(0, 1), edge_index(converted).T)


def test_a_directed_pyg_graph_is_refused():
    with pytest.raises(UserError, match="ToUndirected"):
        from_pyg([Data(torch.ones(2, 1), torch.tensor([[0], [1]]))])


def test_a_split_is_stratified_and_keeps_groups_whole():
    groups = torch.arange(1000) // 2
    y = (groups % 10 == 0).long()
    parts = splits.stratified(y, groups.tolist())
    assert torch.equal(parts[::2], parts[1::2])
    assert parts[y == 1].bincount().tolist() == [70, 10, 20]
    assert parts[y == 0].bincount().tolist() == [630, 90, 180]
    assert not torch.equal(parts, splits.stratified(y, groups.tolist(), seed=1))


def test_a_scaffold_split_tests_the_rare_scaffolds():
    parts = splits.by_scaffold(torch.arange(10) % 2, "aaaabbbcde")
    assert parts.tolist() == [0] * 7 + [2, 2, 1]
    with pytest.raises(UserError, match="too few distinct"):
        splits.by_scaffold(torch.arange(10) % 2, "a" * 10)


def test_only_isomorphic_graphs_share_a_shape():
    a, b, c = splits.shapes(
        graphs_of(*(([0, 0, 1], e) for e in ([(0, 1), (1, 2)], [(0, 2), (0, 1)], [(0, 2), (1, 2)])))
    )
    assert a == b != c


def test_keyed_noise_has_the_right_moments():
    keys = torch.arange(100_000)
    u, z = noise.uniform(keys, 1), noise.normal(keys, 2)
    assert 0 < u.min() <= u.max() < 1
    assert torch.stack([u.mean(), u.var(), z.mean(), z.var(), (u * z).mean()]).tolist() == pytest.approx(
        [0.5, 1 / 12, 0, 1, 0], abs=0.015
    )
