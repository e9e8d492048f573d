import pytest

from tests.web import Api, chromium, watched_page


@pytest.fixture(scope="module")
def api(cluster):
    with Api(cluster) as api:
        yield api


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page
