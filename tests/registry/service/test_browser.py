"""The site in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import lexicode
from lexicode.formats.ids import parse_id
from lexicode.registry_client import RegistryClient
from tests.registry.service.samples import FROBNICATE, SQUIRREL

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it loaded nothing from elsewhere and logged no error."""
    contexts, faults = [], []

    def opened(site, path, **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


@pytest.mark.parametrize("root", [True, False], ids=["root", "mirror"])
def test_a_word_goes_from_the_playground_through_review_to_one_offline_token(new_site, visit, root, tmp_path):
    site, indefinite = new_site(root=root), "ලේනෙක්"
    speaker = visit(site, "/playground")
    speaker.get_by_label("Text in any language").fill(f"බල්ලා සහ {SQUIRREL}")
    speaker.get_by_role("link", name=f"+ {SQUIRREL}").click()
    sign_in(speaker, site.tokens["author"])
    expect(speaker.get_by_label("Language", exact=True)).to_have_value("si")
    speaker.get_by_label("Frequency", exact=True).fill("3,5")
    speaker.get_by_label("Forms", exact=True).fill(f"{indefinite} = N;SG;INDF")
    speaker.get_by_label("Frequency", exact=True).press("Enter")
    expect(speaker.get_by_text("Forms that this adds")).to_contain_text(indefinite)
    speaker.get_by_role("button", name="Send for review").click()
    speaker.get_by_role("link", name="Amend").click()
    speaker.get_by_label("Meaning").fill("squirrel")
    speaker.get_by_role("button", name="Send for review").click()
    expect(speaker.get_by_text("revision 2")).to_be_visible()

    admin = visit(site, "/sign-in?next=/proposals", java_script_enabled=False)
    sign_in(admin, site.tokens["admin"])
    admin.get_by_role("link", name=SQUIRREL).click()
    admin.get_by_role("button", name="Accept").click()
    code = admin.get_by_role("link", name="L+").inner_text()
    speaker.goto(f"/playground?text=සහ {indefinite}")
    expect(speaker.get_by_text("without a row").locator("..")).to_contain_text(indefinite)
    admin.get_by_role("link", name="Releases").click()
    admin.get_by_role("button", name="Cut a release").click()
    admin.get_by_role("link", name="What changed").click()
    expect(admin.get_by_role("main")).to_contain_text(indefinite)

    speaker.goto(f"/playground?text={indefinite}")
    speaker.get_by_role("link", name=code).click()
    expect(speaker.get_by_role("heading", level=1)).to_have_text(SQUIRREL)
    with RegistryClient(site.url) as client:
        archive = client.download("latest", tmp_path / "release.zip").path
    assert lexicode.load(release=archive).encode(f"{SQUIRREL} {indefinite}").unit_ids.tolist() == [parse_id(code)] * 2


def test_pages_fit_a_phone_and_search_works_by_keyboard(site, visit):
    number = site.propose(FROBNICATE).json()["id"]
    page = visit(site, "/search", viewport={"width": 360, "height": 700})
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("balla\n")
    expect(page.get_by_role("list", name="Results")).to_contain_text("බල්ලා")
    page.goto("/sign-in")
    sign_in(page, site.tokens["admin"])
    paths = "/", "/search?q=b", f"/units/{site.id('bus')}", "/languages", "/releases", "/proposals", "/propose", "/docs"
    for path in (*paths, f"/proposals/{number}", "/propose/table", "/audit"):
        page.goto(path)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
        unlabelled = "fields => fields.filter(field => field.type != 'hidden' && !field.labels.length).length"
        assert page.locator("input, select, textarea").evaluate_all(unlabelled) == 0, path
