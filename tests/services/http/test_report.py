import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import tilesweep
from tests.commands import run
from tests.reference import play, published_histogram
from tests.web import BOARD, MARKUP, UNSOLVABLE
from tilesweep.services.report import report
from tilesweep.services.report.spread import PERCENTS, Spread

HEADER = "board,status,length,moves,nodes\n"


def figures_of(page):
    return json.loads(re.search(r'id="figures">(.*?)</script>', page)[1])


@given(st.lists(st.integers(1, 2**62), min_size=1), st.integers(0, 32_000))
def test_percentiles_are_within_one_percent(values, length):
    spread = Spread()
    for part in np.array_split(np.array(values), 2):
        spread.add(np.full(len(part), length), part)
    exact = np.percentile(values, PERCENTS, method="inverted_cdf")
    assert spread.as_dict()["percentiles"] == pytest.approx(exact, rel=0.01)
    assert list(spread.as_dict()["by_length"]) == [length]


@pytest.mark.parametrize(
    ("ending", "notation"),
    [
        ("csv", "blank"),
        ("tsv", "tile"),
        ("jsonl", "numbers"),
        ("parquet", "tile"),
        ("npz", "blank"),
    ],
)
def test_every_results_file_gives_the_figures_of_its_run(tmp_path, ending, notation):
    results, output = tmp_path / f"results.{ending}", tmp_path / "report.html"
    run("sweep", "--shape", "2x3", "--all", "--no-cache", "--moves", notation, "-o", results)
    assert run("report", results, "-o", output).status == 0

    figures = figures_of(output.read_text())
    published = published_histogram("2x3")
    assert figures["summary"]["histogram"] == {str(key): n for key, n in published.items()}
    lengths = np.repeat(list(published), list(published.values()))
    exact = np.percentile(lengths, PERCENTS, method="inverted_cdf")
    assert figures["length_percentiles"] == exact.tolist()
    assert figures["nodes"]["by_length"]["21"]["median"] >= 21
    for hard in figures["summary"]["hardest"]:
        assert play(hard["board"].split(), 3, hard["moves"]) == (1, 2, 3, 4, 5, 0)


def test_a_job_and_its_results_file_give_the_same_figures(cluster, tmp_path):
    job = cluster.client.submit([BOARD, UNSOLVABLE, "1 1", "1 2 0 3"]).wait()
    job.results().write(tmp_path / "results.csv")
    assert cluster.run("report", job.id, "-o", tmp_path / "job.html").returncode == 0
    of_job = figures_of((tmp_path / "job.html").read_text())
    of_file = figures_of(report(tmp_path / "results.csv", tmp_path / "file.html").read_text())
    assert of_job["summary"]["counts"] == {"invalid": 1, "solved": 2, "unsolvable": 1}
    for name in ("counts", "histogram", "hardest", "nodes", "total"):
        assert of_job["summary"][name] == of_file["summary"][name]
    assert of_job["nodes"] == of_file["nodes"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOARD, "tilesweep solve"),
        (f"{HEADER}1203,great,1,r,1", "row 1: its status"),
        (f"{HEADER}1203,solved,,r,1", "row 1: it has no sound length"),
        (f"{HEADER}1203,solved,1,u,1", "row 1: its moves do not reach the goal"),
        (f"{HEADER}1203,solved,1,r,many", "column 'nodes'"),
    ],
)
def test_a_file_that_holds_no_sound_results_is_refused(tmp_path, text, cause):
    (tmp_path / "in.csv").write_text(text)
    ran = run("report", tmp_path / "in.csv", "-o", tmp_path / "report.html")
    assert (ran.status, (tmp_path / "report.html").exists()) == (2, False)
    assert cause in ran.stderr


def test_a_report_never_overwrites_its_input(tmp_path):
    results = tmp_path / "results.csv"
    results.write_text(f"{HEADER}1203,solved,1,r,1")
    assert run("report", results, "-o", results).status == 2
    assert results.read_text().startswith(HEADER)


def test_the_page_draws_itself_with_no_network_and_keeps_markup_as_text(page, tmp_path):
    results = tilesweep.solve_many([{"id": f"</script>{MARKUP}", "board": BOARD}], cache=False)
    tilesweep.report(results, tmp_path / "report.html", title=f"</title>{MARKUP}")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page).to_have_title(f"</title>{MARKUP} · tilesweep report")
    expect(page.get_by_role("figure")).to_have_count(3)
    page.get_by_role("button", name=f"</script>{MARKUP}").click()
    page.keyboard.press("End")
    expect(page.get_by_role("img", name="1 2 3 4 5 6 7 8 0")).to_be_visible()
    assert [url for url in asked if not url.startswith("data:")] == [page.url]


def test_a_report_of_nothing_says_so(page, tmp_path):
    report(tilesweep.solve_many([]), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("No rows")).to_be_visible()
