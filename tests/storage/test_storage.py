import errno
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from idea_bench.errors import UserError
from idea_bench.storage.cache import cached
from idea_bench.storage.files import read_tensors
from idea_bench.storage.folders import RUN_MARK, publishing


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv("IDEA_BENCH_CACHE", str(tmp_path / "cache"))

    def counted():
        counted.calls += 1
        time.sleep(0.02)
        return {"w": torch.arange(50.0)}, {"note": 1}

    counted.calls = 0
    return counted


def test_parallel_jobs_build_an_entry_once_and_another_key_misses(build):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: cached("target", {"a": 1}, build), range(4)))
    assert build.calls == 1
    assert all(tensors["w"].sum() == 1225 and notes == {"note": 1} for tensors, notes in found)
    cached("target", {"a": 2}, build)
    assert build.calls == 2


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"\1"])
def test_a_damaged_entry_is_rebuilt(build, damage):
    cached("target", {}, build)
    (entry,) = Path("cache").rglob("*.safetensors")
    entry.write_bytes(damage(entry.read_bytes()))
    assert cached("target", {}, build)[0]["w"].sum() == 1225
    assert build.calls == 2


def test_a_full_disk_leaves_no_entry(build, monkeypatch):
    def full(path, data):
        path.write_text("part")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        cached("target", {}, build)
    assert {path.suffix for path in Path("cache/target").iterdir()} <= {".lock"}


def test_a_later_format_is_refused_by_name():
    save_file({"w": torch.ones(1)}, "later.safetensors", {"format_version": "99"})
    with pytest.raises(UserError, match="format version 99"):
        read_tensors(Path("later.safetensors"))


def publish(text, overwrite=False, error=None):
    with publishing(Path("out"), RUN_MARK, overwrite) as folder:
        (folder / RUN_MARK).write_text(text)
        if error:
            raise error


def test_a_finished_folder_is_replaced_only_when_told_and_only_by_a_finished_run():
    with pytest.raises(KeyboardInterrupt):
        publish("first", error=KeyboardInterrupt)
    assert not Path("out").exists()
    publish("first")
    for name in ("notes.txt", "nodes.csv"):
        Path("out", name).touch()
    with pytest.raises(UserError, match="overwrite=true"):
        publish("second")
    with pytest.raises(OSError, match="full"):
        publish("second", overwrite=True, error=OSError("full"))
    assert Path("out", RUN_MARK).read_text() == "first"
    publish("second", overwrite=True)
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {RUN_MARK: "second", "notes.txt": ""}
