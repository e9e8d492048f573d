"""The dashboard in a real browser."""

import csv
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.cluster import until
from tests.web import BOARD, MARKUP, TOKEN, UNSOLVABLE, Api, watched_page

expect.set_options(timeout=60_000)

GOAL = "1 2 3 4 5 6 7 8 0"


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("File of boards").set_input_files(file)
    press(page, "Solve the file")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value


def tiles_on_screen(page):
    """The player's tiles in reading order, by where the browser has drawn them."""
    places = page.locator(".player .tile").evaluate_all(
        "tiles => tiles.map(tile => [tile.getBoundingClientRect(), tile.textContent])"
    )
    return [text for _, text in sorted(places, key=lambda place: (place[0]["y"], place[0]["x"]))]


def test_a_file_is_uploaded_watched_downloaded_looked_up_and_played(bare_cluster, page):
    with Api(bare_cluster) as api:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.clock.install()
        page.goto(api.url)
        expect(page.get_by_text("No jobs yet")).to_be_visible()
        upload(page, "homework.csv", f"id,board\nfirst,{BOARD}\nsecond,{UNSOLVABLE}\n")
        expect(page.get_by_text("waiting for a worker")).to_be_visible()

        bare_cluster.start_collector()
        bare_cluster.start_worker(1)
        expect(page.get_by_text("done", exact=True)).to_be_visible()
        expect(page.get_by_text("2 of 2 boards")).to_be_visible()
        expect(page.locator(".bar")).to_have_count(1)
        with downloaded(page, "Download results").path().open() as file:
            rows = [(row["id"], row["length"]) for row in csv.DictReader(file)]
        assert rows == [("first", "19"), ("second", "")]

        page.get_by_role("link", name="Solve").click()
        page.get_by_label("Tiles, row by row").fill(BOARD)
        press(page, "Solve")
        expect(page.get_by_text("Shortest: 19 moves")).to_be_visible()
        expect(page.get_by_text("from the cache")).to_be_visible()
        assert tiles_on_screen(page) == list("23415768")
        press(page, "Play")
        page.clock.run_for(10_000)
        expect(page.get_by_role("img", name=GOAL)).to_be_visible()
        until(lambda: tiles_on_screen(page) == list("12345678"))
        assert all(url.startswith(api.url) for url in asked)


def test_markup_in_names_ids_and_messages_is_text_everywhere(api, page, tmp_path):
    page.goto(api.url)
    upload(page, f"{MARKUP}.csv", f"id,board\n{MARKUP},{BOARD}\nbad,<img src=x>\n")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.csv")
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    expect(page.get_by_role("cell", name=f"{MARKUP}.csv, line 3")).to_be_visible()
    for button in ("Play 19 moves", "Delete"):
        press(page, button)
        expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
        page.keyboard.press("Escape")
    downloaded(page, "Report").save_as(tmp_path / "report.html")

    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    page.goto(f"{api.url}/#/solve?board={BOARD}&shape=<img src=x>")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x>")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.csv")
    expect(page.get_by_role("button", name=MARKUP)).to_be_visible()


def test_a_board_is_solved_and_stepped_through_by_keyboard(api, page):
    page.goto(f"{api.url}/#/solve")
    page.get_by_label("Tiles, row by row").focus()
    page.keyboard.type("1 2 3\n4 5 6\nx 7 8")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Play")).to_be_focused()
    for key, board in [("ArrowRight", "1 2 3 4 5 6 7 0 8"), ("End", GOAL), ("Home", "6 0 7 8")]:
        page.keyboard.press(key)
        expect(page.get_by_role("img", name=board)).to_be_visible()


def test_focus_and_the_charts_readout_survive_live_updates(api, page):
    job = api.finish(json={"sweep": {"shape": "2x2", "all": True}})
    page.goto(f"{api.url}/#{job}")
    expect(page.locator(".bar")).to_have_count(7)
    page.get_by_role("figure").press("End")
    for _ in range(2):
        page.wait_for_event("response")
    expect(page.get_by_role("figure")).to_be_focused()
    expect(page.locator("figcaption")).to_have_text("6 moves: 1 board, 8.33%")


def test_a_sweep_is_started_cancelled_retried_and_deleted(api, page):
    page.goto(api.url)
    page.get_by_label("Sweep").check()
    page.get_by_label("Shape").fill("3x3")
    page.get_by_label("Random boards").fill("100000000")
    press(page, "Start the sweep")
    press(page, "Cancel")
    press(page, "Retry")
    page.get_by_label("Seconds for each board").fill("7")
    press(page, "Run them")
    press(page, "Cancel")
    assert api.get("/jobs").json()[0]["options"]["time_limit"] == 7
    address = page.url
    press(page, "Delete")
    press(page, "Delete the job")
    expect(page).to_have_url(re.compile("#/jobs$"))
    page.goto(address)
    expect(page.get_by_text("No such job")).to_be_visible()


def test_faults_are_shown_where_they_happen(api, page):
    page.goto(api.url)
    upload(page, "six.txt", "4 1 2 5 0 3")
    expect(page.get_by_role("alert")).to_contain_text("shape")
    page.goto(f"{api.url}/#/solve?board={UNSOLVABLE}")
    expect(page.get_by_text("No moves lead from this board")).to_be_visible()
    page.goto(f"{api.url}/#/workers")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_token_is_asked_for_and_downloads_work_with_it(api, cluster, page):
    job = api.finish(content=BOARD)
    with Api(cluster, TILESWEEP_API_TOKEN=TOKEN) as locked:
        page.goto(f"{locked.url}/#{job}")
        page.get_by_label("Token", exact=True).fill("a guess")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("wrong")
        page.get_by_label("Token", exact=True).fill(TOKEN)
        press(page, "Sign in")
        assert ",solved,19," in downloaded(page, "Download results").path().read_text()


@pytest.fixture
def other_site(tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def test_a_page_of_another_site_gets_hints_if_allowed_and_no_more(api, cluster, page, other_site):
    page.goto(other_site)
    fetch = "([url, how]) => fetch(url, how).then(answer => answer.json()).catch(() => 'refused')"
    jobs = len(api.get("/jobs").json())
    with Api(cluster, "--allow-origin", other_site) as generous:
        assert page.evaluate(fetch, [f"{generous.url}/hint?board={BOARD}"])["distance"] == 19
        assert page.evaluate(fetch, [f"{api.url}/hint?board={BOARD}"]) == "refused"
        assert page.evaluate(fetch, [f"{generous.url}/jobs"]) == "refused"
        blind = {"method": "POST", "body": BOARD, "mode": "no-cors"}
        page.evaluate(fetch, [f"{generous.url}/jobs", blind])
    assert len(api.get("/jobs").json()) == jobs


@pytest.mark.parametrize("width", [320, 768])
def test_no_page_is_wider_than_a_small_screen(api, browser, width):
    job = api.finish(content=f"id,board\n{'long' * 50},{BOARD}", params={"name": "long" * 50})
    pages = {"/jobs": ".job", job: "table", f"/solve?board={BOARD}": ".tile", "/workers": "table"}
    with watched_page(browser, viewport={"width": width, "height": 700}) as page:
        for path, content in pages.items():
            page.goto(f"{api.url}/#{path}")
            page.wait_for_selector(content)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_the_header_fits_a_small_screen_however_wide_the_font(api, browser):
    with watched_page(browser, viewport={"width": 320, "height": 700}) as page:
        page.goto(f"{api.url}/#/workers")
        page.wait_for_selector("table")
        page.locator("header").evaluate("header => header.style.letterSpacing = '0.3em'")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
