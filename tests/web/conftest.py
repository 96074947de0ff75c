import os
import shutil

import pytest

from tests.web.cluster import cluster, postgres_folder
from tests.web.harness import LINE, Service


def needed(found, name):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One for a module, whose tests each add exercises and students of their own."""
    service = Service(tmp_path_factory.mktemp("class"))
    service.write("line", LINE)
    with service:
        yield service
    assert "Traceback" not in service.log.read_text("utf-8")


@pytest.fixture(scope="module")
def postgres():
    with cluster(needed(postgres_folder(), "PostgreSQL")) as url:
        yield url


@pytest.fixture(scope="module")
def chromium():
    program = needed(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()
