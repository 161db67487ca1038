"""The named data sets, against their published counts."""

import hashlib
import http.server
import threading
from functools import cache, partial
from pathlib import Path

import pytest
import torch
from helpers import needs
from scipy.sparse import coo_array, csgraph

from idea_bench.compose import compose
from idea_bench.data import splits
from idea_bench.data.downloads import Download
from idea_bench.errors import UserError
from idea_bench.job import Job
from idea_bench.metrics.evaluation import agreement, scored_graphs
from idea_bench.stages import load_data


@cache
def load(name):
    return load_data(Job.of(compose([f"dataset={name}", "device=cpu"])))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        pytest.param("benzene", (12_000, 6001, 20.58, 43.65), marks=needs("benzene_smiles.csv")),
        pytest.param("alkane", (4326, 375, 21.13, 44.95), marks=needs("logic7_smiles.csv")),
        pytest.param("fluoride", (8671, 1527, 21.36, 45.37), marks=needs("logic8_smiles.csv")),
        pytest.param("mutagenicity", (4337, 2401, 30.32, 61.54), marks=needs("Mutagenicity.zip")),
        ("ba2motifs", (1000, 500, 25, 51)),
    ],
)
def test_counts_and_audit(name, counts):
    data = load(name)
    graphs, size = data.graphs, len(data.y)
    assert (size, data.y.sum(), len(graphs.x) / size, len(graphs.senders) / size) == pytest.approx(counts, abs=0.006)
    assert (data.split.bincount() / size).tolist() == pytest.approx([0.7, 0.1, 0.2], abs=0.002)
    assert (graphs.edges[:, 0] < graphs.edges[:, 1]).all()
    assert len(graphs.edges.unique(dim=0)) == len(graphs.edges) == len(data.truth)


@needs("Mutagenicity.zip")
def test_mutagenicity_scores_only_mutagens_and_only_nitro_and_amino_bonds():
    data = load("mutagenicity")
    graphs, scored = data.graphs, scored_graphs(data, data.truth)
    assert (scored.sum(), data.y[scored].sum(), graphs.n_nodes.max()) == (1015, 1015, 417)
    assert len(graphs.node_graph[graphs.degree == 0].unique()) == 121
    ends = graphs.x.argmax(1)[graphs.edges[data.truth == 1]].tolist()
    assert {"".join(sorted(data.notes.node_names[kind] for kind in pair)) for pair in ends} == {"NO", "HN"}


@needs("benzene_smiles.csv")
def test_finding_every_ring_falls_short_under_first_match_truth():
    data = load("benzene")
    assert agreement(data, data.truth.float())["roc_auc_first_match"] == pytest.approx(0.942, abs=0.002)


def test_ba2motifs_are_connected_and_no_shape_is_in_two_parts():
    data = load("ba2motifs")
    adjacency = coo_array((torch.ones(len(data.truth)).numpy(), data.graphs.edges.T.numpy()), (25_000, 25_000))
    assert csgraph.connected_components(adjacency.tocsr(), directed=False)[0] == 1000
    assert torch.equal(data.graphs.sum_edges(data.truth.long()), 5 + data.y)
    shapes = splits.shapes(data.graphs)
    assert len(set(zip(shapes, data.split.tolist(), strict=True))) == len(set(shapes))


def test_nci():
    data = load("nci")
    assert (len(data.y), len(data.notes.rejected), data.y.sum(), data.graphs.n_nodes.max()) == (4991, 8, 668, 122)


@needs("BBBP.csv", "BBBP_train.csv", "BBBP_val.csv", "BBBP_test.csv")
def test_bbbp_and_its_masks():
    data = load("bbbp")
    marked = data.node_truth[data.graphs.node_ptr[:-1]] >= 0
    assert (len(data.y), marked.sum(), marked[data.split == 2].sum()) == (2039, 513, 186)
    assert data.split.bincount().tolist() == [1631, 204, 204]


@needs("bace.csv", "tox21.csv")
def test_bace_and_tox21_where_a_blank_is_not_a_zero():
    assert load("bace").split.bincount().tolist() == [1210, 151, 152]
    tox21 = load("tox21")
    assert len(tox21.y) + len(tox21.notes.rejected) == 7831
    assert sum("no label" in reason for *_, reason in tox21.notes.rejected) == 1638


@pytest.fixture
def address(tmp_path, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    monkeypatch.setenv("IDEA_BENCH_DATA", str(tmp_path / "data"))
    Path("served.csv").write_bytes(b"content")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_is_fetched_once_and_always_checked(address):
    download = Download(f"{address}/served.csv", hashlib.sha256(b"content").hexdigest())
    assert download.fetch().read_bytes() == b"content"
    Path("served.csv").unlink()
    download.fetch().write_bytes(b"changed")
    with pytest.raises(UserError, match="SHA-256 differs"):
        download.fetch()


@pytest.mark.parametrize("name", ["served.csv", "absent.csv"])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(address, name):
    with pytest.raises(UserError, match=rf"(?s){name} from {address}/{name}.*IDEA_BENCH_DATA.*dataset=nci"):
        Download(f"{address}/{name}", "0" * 64).fetch()
    assert not list(Path("data").iterdir())
