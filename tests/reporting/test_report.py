import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import on_file

import idea_bench
from idea_bench.reporting import tables
from idea_bench.reporting.cards import MAX_CARDS

SCRIPT = "<script>document.title='run'</script>"
NAMES = [SCRIPT, "=1+1", '" onmouseover="x', "@SUM(A1)", "-5"]


@pytest.fixture
def explained(finished):
    smiles = ["CCO", "c1ccccc1[N+](=O)[O-]", "CC", "CCCCN", "CCCCCCCC"]
    pd.DataFrame({"id": NAMES, "smiles": smiles}).to_csv("new.csv", index=False)
    idea_bench.explain(finished.folder, "new.csv", "out")
    return Path("out").resolve()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_page_sorts_searches_keeps_text_as_text_and_works_offline(explained):
    from playwright.sync_api import sync_playwright

    predictions, requests = pd.read_csv(explained / "predictions.csv"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
        page.goto((explained / "report.html").as_uri())

        def shown():
            return page.locator("#cards article:visible b").all_text_contents()

        assert shown() == NAMES
        assert page.title() == "new.csv · idea-bench"
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        page.select_option("#sort", "size")
        assert shown() == [NAMES[place] for place in (2, 0, 3, 4, 1)]
        page.select_option("#sort", "probability")
        page.check("#descending")
        assert shown() == [NAMES[place] for place in predictions["probability"].argsort()[::-1]]
        page.fill("#search", "[n+]")
        assert shown() == ["=1+1"]
    assert set(requests) <= {"file", "data"}


def test_names_stay_text_in_the_page_and_in_a_spreadsheet(explained):
    assert SCRIPT not in (explained / "report.html").read_text()
    ids = list(pd.read_csv(explained / "predictions.csv")["id"])
    assert ids == [SCRIPT, "'=1+1", NAMES[2], "'@SUM(A1)", "-5"]


def test_markdown_keeps_text_as_text():
    assert r"| \<b\>a\|b c\* |" in tables.markdown(pd.DataFrame({"name": ["<b>a|b\nc*"]}))


def test_a_bounded_number_is_drawn(finished, table):
    idea_bench.explain(finished.folder, table, "out")
    assert Path("out/report.html").read_text().count('alt="Score"') == MAX_CARDS < 120


def test_the_gallery_shows_the_group_that_decides_the_class(table):
    folder = idea_bench.run(on_file(table), "stage1.steps=100", "stage1.codebook_size=16").folder
    prototypes = json.loads((folder / "prototypes.json").read_text())["prototypes"]
    strongest = next(prototype for prototype in prototypes if prototype["class"] == "1")
    assert "[N+]" in strongest["examples"][0]["smiles"]
    for examples in (prototype["examples"] for prototype in prototypes):
        assert len({example["smiles"] for example in examples}) == len(examples)
    assert sum(prototype["share"] for prototype in prototypes) == pytest.approx(1)
    assert "Speaks for 1" in (folder / "report.html").read_text()


def test_a_winning_control_and_a_constant_mask_are_pointed_out(finished):
    remarks = " ".join(tables.remarks(finished.metrics | {"degree_harmonic_mean": 2, "constant_share": 0.9}))
    assert "The degree control beats this explainer" in remarks
    assert "90% of graphs have a constant mask" in remarks
