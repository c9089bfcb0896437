"""The site in real Chromium."""

import pytest
from playwright.sync_api import expect

import lexicode
from lexicode.formats.ids import parse_id
from lexicode.registry_client import RegistryClient
from tests.registry.service.pages import PHONE, sign_in
from tests.registry.service.samples import FROBNICATE, SQUIRREL, form, word


@pytest.mark.parametrize("root", [True, False], ids=["root", "mirror"])
def test_a_word_goes_from_the_playground_through_review_to_one_offline_token(new_site, visit, root, tmp_path):
    site, indefinite = new_site(root=root), "ලේනෙක්"
    speaker = visit(site, "/playground")
    speaker.get_by_label("Text in any language").fill(f"බල්ලා සහ {SQUIRREL}")
    speaker.get_by_role("link", name=f"+ {SQUIRREL}").click()
    expect(speaker.get_by_label("Language", exact=True)).to_have_value("si")
    speaker.get_by_label("Frequency", exact=True).fill("3,5")
    speaker.get_by_label("Part of speech").select_option("noun")
    speaker.get_by_label("noun singular indefinite").fill(indefinite)
    speaker.get_by_label("noun singular indefinite").press("Enter")
    expect(speaker.get_by_role("table", name="Your edits")).to_contain_text(indefinite)
    speaker.get_by_role("link", name="Sign in to send").click()
    sign_in(speaker, site.tokens["author"])
    speaker.get_by_role("button", name="Send for review").dblclick()

    admin = visit(site, "/sign-in?next=/proposals", java_script_enabled=False)
    sign_in(admin, site.tokens["admin"])
    admin.get_by_role("link", name=SQUIRREL).click()
    admin.get_by_role("button", name="Accept").click()
    code = admin.get_by_text("L+").inner_text()
    speaker.goto(f"/playground?text={indefinite}")
    expect(speaker.get_by_text("Accepted, not yet released").locator("..")).to_contain_text(indefinite)
    admin.get_by_role("link", name="Releases").click()
    admin.get_by_role("link", name="Cut a release").click()
    admin.get_by_role("button", name="Publish for good").dblclick()
    admin.get_by_role("link", name="What changed").click()
    expect(admin.get_by_role("main")).to_contain_text(indefinite)
    assert (len(site.get("/releases")["items"]), len(site.get("/proposals")["items"])) == (2, 1)

    speaker.reload()
    expect(speaker.get_by_role("link", name=code)).to_be_visible()
    speaker.get_by_label("Release", exact=True).select_option("1.0.0")
    expect(speaker.get_by_text("Added after this release")).to_be_visible()
    shown = speaker.locator("#tokens").inner_text()
    speaker.goto(speaker.url)
    assert speaker.locator("#tokens").inner_text() == shown
    assert ("fragment" in shown, "lemma" in shown) == (True, False)
    with RegistryClient(site.url) as client:
        archive = client.download("latest", tmp_path / "release.zip").path
    assert lexicode.load(release=archive).encode(f"{SQUIRREL} {indefinite}").unit_ids.tolist() == [parse_id(code)] * 2


def test_a_plural_is_corrected_on_a_phone_and_a_refusal_comes_into_view(site, visit):
    page = visit(site, "/search", permissions=["clipboard-read", "clipboard-write"], **PHONE)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("hauser\n")
    page.get_by_role("link", name="Haus", exact=True).click()
    page.get_by_role("link", name="Häuser").press("Enter")
    plural = page.get_by_label("Noun plural", exact=True)
    expect(plural).to_be_focused()
    plural.fill("<b>Häuser")
    plural.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(plural).to_be_focused()
    plural.fill("Hausen")
    plural.press("Enter")
    expect(page.get_by_role("link", name="Review and send")).to_be_in_viewport()
    page.get_by_role("link", name="Review and send").click()
    page.get_by_role("link", name="Sign in to send").click()
    sign_in(page, site.tokens["author"])
    page.get_by_role("button", name="Send for review").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Correct a form: Haus")

    page.get_by_role("button", name="Comment").click()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.get_by_label("A comment").fill("As we say it")
    page.get_by_role("button", name="Comment").dblclick()
    expect(page.get_by_role("listitem")).to_contain_text("As we say it")
    assert len(site.get("/proposals/1")["comments"]) == 1

    page.goto("/releases")
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("() => navigator.clipboard.readText()") == f"lexicode pin 1.0.0 --registry {site.url}"


def test_no_page_is_clipped_on_a_phone_and_every_field_has_a_label(site, visit):
    long = "Donaudampfschifffahrtsgesellschaft"
    cells = [form(long + number, f"N;{case};{number}") for case in ("NOM", "GEN") for number in ("SG", "DU", "PL")]
    (unit,) = site.change(word(long, "de", forms=cells))["units"]
    number = site.propose(FROBNICATE, word(long * 2, "de", forms=cells), who="admin").json()["id"]
    page = visit(site, "/sign-in", **PHONE)
    sign_in(page, site.tokens["admin"])
    clipped = "all => all.filter(each => each.getBoundingClientRect().right > 360).map(each => each.outerHTML)"
    unlabelled = "all => all.filter(each => each.type != 'hidden' && !each.labels.length && !each.ariaLabel).length"
    for path in (
        *("/", "/search?q=b", f"/units/{unit}?edit=form", f"/units/{site.id('dog')}?edit=sense&q=cat", "/docs"),
        *("/releases", "/releases/cut", "/compare", "/proposals", f"/proposals/{number}", "/audit", "/propose/table"),
        *("/propose?language=si&pos=N", "/languages/en", "/languages", "/propose/language"),
        *(
            f"/languages/en?file={site.unit('of the')['code']}",
            f"/units/{site.id('hound')}?edit=merge&into={site.id('dog')}",
        ),
    ):
        page.goto(path)
        assert page.locator("main *").evaluate_all(clipped) == [], path
        assert page.locator("input, select, textarea").evaluate_all(unlabelled) == 0, path
    page.goto("/languages")
    expect(page.get_by_role("row", name="English").get_by_text("98%")).to_be_visible()
