"""API servers on loopback, and a real browser, for tests and benchmarks."""

import re
import shutil
from contextlib import contextmanager

import httpx

from tests.cluster import until
from tests.reference import require

BOARD = "2 3 4 1 5 x 7 6 8"  # 19 moves.
UNSOLVABLE = "1 2 3 4 5 6 8 7 x"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
TOKEN = "a-long-secret"

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


class Api(httpx.Client):
    """A `tilesweep api` process of the cluster, and a client of it."""

    def __init__(self, cluster, *options, **environment):
        self.process = cluster.start("api", "--port", 0, *options, environment=environment)
        self.url = until(self._announced, what="the API")
        super().__init__(base_url=self.url, timeout=300, trust_env=False)

    def _announced(self):
        assert self.process.poll() is None, self.process.output()
        found = re.search(r"(http://[0-9.:]+)\S*\n", self.process.output())
        return found and found[1]

    def __exit__(self, *details):
        super().__exit__(*details)
        self.process.kill_all()

    def submit(self, **request):
        """The path of a new job."""
        response = self.post("/jobs", **request)
        assert response.status_code == 201, response.text
        return f"/jobs/{response.json()['id']}"

    def finish(self, **request):
        """The path of a new job, once it has ended."""
        job = self.submit(**request)
        until(lambda: self.get(job).json()["ended"], 600)
        return job


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


@contextmanager
def watched_page(browser, **settings):
    """A page that fails the test if a script crashes, an alert opens or its policy is broken."""
    faults = []
    with browser.new_context(**settings) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults
