"""A served registry that holds the tiny release, with one account of each role."""

import shutil
import threading
from contextlib import ExitStack, contextmanager
from functools import cached_property

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright
from psycopg.conninfo import make_conninfo

from lexicode_registry import releases
from lexicode_registry.people import accounts
from lexicode_registry.server.app import create_app
from lexicode_registry.server.process import Listener
from lexicode_registry.store.database import Registry

ROLES = {"author": "contributor", "other": "contributor", "reviewer": "reviewer", "admin": "admin"}


class Site:
    def __init__(self, registry, stack, **limits):
        self.registry, self._stack = registry, stack
        self.app = create_app(registry, **limits)
        self.http = stack.enter_context(TestClient(self.app))
        with registry.engine.begin() as connection:
            self.tokens = {name: accounts.issue_token(connection, name, role) for name, role in ROLES.items()}

    @cached_property
    def url(self):
        """The same registry on a real port."""
        return self._stack.enter_context(_listening(create_app(self.registry, writes_a_minute=0)))

    def get(self, path, **parameters):
        answer = self.http.get(f"/v1{path}", params=parameters)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def texts(self, path, **parameters):
        return [item["text"] for item in self.get(path, **parameters)["items"]]

    def send(self, who, path, body=None, method="POST", headers=None, **more):
        headers = {"Authorization": f"Bearer {self.tokens[who]}", **(headers or {})}
        return self.http.request(method, f"/v1{path}", json=body, headers=headers, **more)

    def propose(self, *changes, who="author", **fields):
        return self.send(who, "/proposals", {"title": "A change", "changes": changes, **fields})

    def change(self, *changes, **fields):
        """Propose and accept."""
        filed = self.propose(*changes, **fields)
        assert filed.status_code == 201, filed.text
        accepted = self.send("reviewer", f"/proposals/{filed.json()['id']}/accept")
        assert accepted.status_code == 200, accepted.text
        return accepted.json()

    def cut(self):
        return self.send("admin", "/releases").json()["version"]

    def id(self, text, language="en"):
        return next(
            item["id"] for item in self.get("/units", q=text, language=language)["items"] if item["text"] == text
        )

    def unit(self, text, language="en", **parameters):
        return self.get(f"/units/{self.id(text, language)}", **parameters)


@contextmanager
def _listening(app):
    listener = Listener("127.0.0.1", 0)
    url = listener.open()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", loop="asyncio"))
    thread = threading.Thread(target=server.run, args=([listener.socket],))
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def tiny_database(postgres, tiny_release):
    postgres.execute("CREATE DATABASE tiny TEMPLATE migrated")
    template = Registry(make_conninfo(host=postgres.info.host, user=postgres.info.user, dbname="tiny"))
    releases.load(template, tiny_release)
    template.close()
    return "tiny"


@pytest.fixture
def new_site(new_registry, tiny_database, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    with ExitStack() as stack:
        yield lambda root=True, **limits: Site(new_registry(root=root, template=tiny_database), stack, **limits)


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert chromium, "the site's tests need chromium on PATH; scripts/system.sh installs it"
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it loaded nothing from elsewhere and logged no error but a refusal."""
    contexts, faults = [], []

    def logged(message):
        if message.type == "error" and not any(f"status of {status}" in message.text for status in (409, 422)):
            faults.append(message.text)

    def opened(site, path, **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.on("console", logged)
        page.on("pageerror", faults.append)
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []
