"""The newest bundled release in Postgres, and the site on it in real Chromium, as a root and as a mirror."""

import doctest
import shlex
from contextlib import ExitStack
from itertools import product

import pytest
from playwright.sync_api import expect

from lexicode import registry_client
from lexicode.formats.records import Source
from lexicode.formats.release import Release
from lexicode.pins.releases import open_release, pin_from_registry
from lexicode.registry_client import RegistryClient
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.writer import write
from tests.registry.service.conftest import Site
from tests.registry.service.pages import PHONE, sign_in, visitor
from tests.registry.service.samples import word


@pytest.fixture(params=["root", "mirror"])
def site(request, real_registry, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with (
        open_registry(real_registry(tmp_path / "data"), root=request.param == "root") as registry,
        ExitStack() as stack,
    ):
        yield Site(registry, stack)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def signed_in(visit, site, who, path):
    page = visit(site, "/sign-in", **PHONE)
    sign_in(page, site.tokens[who])
    page.goto(path)
    return page


def send(page):
    page.goto("/draft")
    press(page, "Send for review")
    page.wait_for_url("**/proposals/*")
    return int(page.url.rpartition("/")[2])


def accept(site, number):
    accepted = site.send("reviewer", f"/proposals/{number}/accept")
    assert accepted.status_code == 200, accepted.text


def check_speakers_find_their_own_words_and_languages(site, _visit):
    reader = visitor(site)
    expected = {"घर": "hi", "книга": "ru", "kitabu": "sw", "bus": "en", "שָׁלוֹם": "he", "İÇİN": "tr"}
    assert {typed: site.get("/units", q=typed, limit=1)["items"][0]["language"] for typed in expected} == expected
    assert site.texts("/units", q="كِتَاب", language="ar")[0] == site.texts("/units", q="كِتَاب")[0] == "كتاب"
    ukrainian = site.http.get("/v1/lookup", params={"text": "книга"}, headers={"Accept-Language": "uk-UA,en;q=0.5"})
    assert ukrainian.json()["items"][0]["language"] == "uk"
    for name, tag in (("Deutsch", "de"), ("Farsi", "fa"), ("Kiswahili", "sw")):
        assert reader(f"/languages?q={name}").all("tbody/tr/th/span")[0] == tag
    reader("/languages/bg")
    assert "Bulgarian" in reader("/search?q=книга").all("ul[@aria-label='Results']/li")[0]


def check_the_api_pages_examples_find_something(site, _visit):
    site.change(word("blorpish"))
    commands = [shlex.split(text.replace("\\ ", "")) for text in visitor(site)("/docs").all("pre") if "curl" in text]
    for _, address in (words for words in commands if len(words) == 2 and "archive" not in words[1]):
        answer = site.http.get(address)
        assert answer.status_code == 200 and '"items":[]' not in answer.text, address


def check_a_word_leads_with_its_meaning_on_a_phone(site, visit):
    page = visit(site, "/", **PHONE)
    page.get_by_role("searchbox").fill("kitabu")
    press(page, "Search")
    expect(page.get_by_role("listitem").first).to_contain_text("book")
    follow(page, "kitabu")
    expect(page.locator(".translations").first).to_be_in_viewport()
    expect(page.locator(".cell.empty")).to_have_count(0)


def check_a_form_is_filed_under_a_new_lemma_and_the_next_by_its_example(site, visit):
    stems = {"amefyokoa": "fyokoa", "amenyambuza": "nyambuza"}
    with site.registry.writing() as connection:
        counted = [facts.Frequency("sw", text, 85) for text in stems]
        write(connection, [Source("counts", "CC0-1.0", "corpus", "", ""), *counted], "counts")
    site.change(word("nyambuza", "sw"))
    page = signed_in(visit, site, "author", "/languages/Kiswahili")
    follow(page, "File amefyokoa")
    page.get_by_label("It is a form of").fill("fyokoa")
    press(page, "Match")
    expect(page.get_by_role("radio").first).to_be_checked()
    press(page, "File it")
    page.get_by_label("Add it as a new word").check()
    press(page, "File it")
    press(page, "Form of nyambuza")
    expect(page.get_by_text("form of nyambuza", exact=True)).to_be_visible()
    number = send(page)
    page.goto("/languages/sw")
    expect(page.get_by_role("link", name=f"waits in #{number}")).to_have_count(2)
    accept(site, number)
    for text, lemma in stems.items():
        (form,) = site.unit(lemma, "sw")["forms"]
        assert (form["text"], form["zipf"], form["features"][:2]) == (text, 8.5, "V;")


def check_a_wrong_merge_is_seen_first_and_reverted_after_a_release(site, visit):
    horse, house = site.unit("horse"), site.unit("house")
    page = signed_in(visit, site, "admin", f"/units/{horse['code']}?edit=merge&q=house")
    follow(page, "Choose house")
    expect(page.get_by_role("table", name="What will move")).to_contain_text("horses")
    page.get_by_label("the same word in another spelling").check()
    press(page, "Merge")
    number = send(page)
    press(page, "Accept")
    page.goto("/releases/cut")
    page.get_by_label("Version").fill(Release.bundled().version)
    press(page, "Publish for good")
    expect(page.get_by_role("alert")).to_contain_text("That version exists")
    version = site.cut()
    page.goto(f"/units/{house['code']}")
    follow(page, f"#{number}")
    press(page, "Revert")
    press(page, "Accept")
    expect(page.get_by_text("Accepted by")).to_be_visible()
    for before in (horse, house):
        after = site.get(f"/units/{before['id']}")
        assert after | {"history": [], "proposals": []} == before | {"history": [], "proposals": []}
    assert site.get(f"/units/{horse['id']}", release=version)["status"] == "deprecated"
    page.goto(f"/compare?old={Release.bundled().version}&new={version}&language=eng&word=horse")
    expect(page.get_by_role("table", name="Differences")).to_contain_text("deprecated")
    assert open_release(pin_from_registry(site.url, version)).path.stat().st_size < 1e6


def check_edits_do_only_what_they_say(site, visit):
    saddle = site.unit("saddle")
    site.change({"op": "add_form", "unit": saddle["id"], "text": "saddles"})
    page = signed_in(visit, site, "author", f"/units/{saddle['code']}?edit=cell&cell=")
    page.get_by_label("Another spelling").fill("")
    press(page, "Save")
    for other in ("veranda", "yoke"):
        page.goto(f"/units/{saddle['code']}?edit=sense&q={other}&language=en")
        page.locator("button[value^=translate]").first.click()
    number = send(page)
    press(page, "Amend")
    page.get_by_label("What a reviewer should know").fill("Only a note")
    press(page, "Send for review")
    expect(page.get_by_text("revision 2")).to_have_count(2)
    rival = site.propose({"op": "add_gloss", "unit": saddle["id"], "text": "a seat"}, who="admin").json()["id"]
    site.change({"op": "add_gloss", "unit": saddle["id"], "text": "a ridge"})
    accept(site, number)
    after = site.unit("saddle")
    assert (after["forms"], len(after["concepts"])) == (saddle["forms"], len(saddle["concepts"]) + 2)
    page.goto(f"/proposals/{rival}")
    expect(page.get_by_text("Another proposal has since made the meaning")).to_be_visible()


def check_an_upload_and_typed_text_survive_a_change_of_mind(site, visit):
    page = visit(site, "/propose", **PHONE)
    page.get_by_label("Meaning").fill("typed first")
    press(page, "Sign in")
    sign_in(page, site.tokens["author"])
    expect(page.get_by_label("Meaning")).to_have_value("typed first")
    page.goto("/propose/table")
    content = b"word,plural,gloss,zipf,language\nkifyokoo,vifyokoo,one,,\nkifyokoo,,two,,\nbus,buses,,1.5,en\n"
    page.get_by_label("File", exact=True).set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_label("Language").select_option("sv")
    press(page, "Preview")
    page.get_by_label("Language").select_option("sw")
    press(page, "Send for review")
    expect(page.get_by_role("table", name="Preview")).to_contain_text("Swahili")
    expect(page.get_by_text("the gloss 'two' is not taken")).to_be_visible()
    expect(page.get_by_text("the zipf '1.5' is not taken")).to_be_visible()
    press(page, "Send for review")
    page.wait_for_url("**/proposals/*")
    (change,) = site.get(page.url.removeprefix(site.url))["changes"]
    assert (change["text"], change["language"]) == ("kifyokoo", "sw")


def check_amending_keeps_a_line_break_and_an_equals_sign_and_remove_takes_one_line(site, visit):
    odd = word(
        "=blorpet", kind="morpheme", gloss="a noise\nat night", forms=[{"text": "=blorpets", "features": "N;PL"}]
    )
    number = site.propose(odd, word("blarpet"), word("blurpet")).json()["id"]
    page = signed_in(visit, site, "author", f"/proposals/{number}")
    press(page, "Amend")
    follow(page, "Change")
    page.get_by_label("Frequency", exact=True).fill("2")
    press(page, "Save")
    page.get_by_role("row", name="blarpet").get_by_role("button", name="Remove").click()
    assert send(page) == number
    assert site.get(f"/proposals/{number}")["changes"] == [odd | {"zipf": 2}, word("blurpet")]


def check_opposite_merges_conflict(site, visit):
    pair = [site.id(text) for text in ("couch", "sofa")]
    first, second = (site.propose({"op": "merge", "unit": a, "into": b}).json()["id"] for a, b in (pair, pair[::-1]))
    page = signed_in(visit, site, "reviewer", f"/proposals/{second}")
    expect(page.get_by_text("It changes the same words as")).to_contain_text(f"#{first} (open)")
    accept(site, first)
    page.reload()
    expect(page.get_by_role("region", name="Summary")).to_contain_text("1 fault")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def check_a_comment_and_a_line_left_out_survive_turning_the_page(site, visit):
    spellings = ["zq" + "".join(letters) + "orp" for letters in product("aeiou", repeat=3)][:101]
    number = site.propose(*map(word, spellings)).json()["id"]
    page = signed_in(visit, site, "reviewer", f"/proposals/{number}")
    page.get_by_label("A comment").fill("All but the first")
    page.get_by_label("Leave out").first.check()
    press(page, "Next")
    expect(page.get_by_role("table", name="Changes", exact=True)).to_contain_text(spellings[100])
    expect(page.get_by_label("A comment")).to_have_value("All but the first")
    press(page, "Accept")
    expect(page.get_by_text("Accepted by")).to_contain_text("All but the first")
    assert site.get(f"/proposals/{number}")["left_out"] == [0]


def check_a_headword_stands_in_its_own_cell(site, visit):
    page = visit(site, f"/units/{site.id('вода', 'ru')}", **PHONE)
    expect(page.get_by_role("row", name="nominative").first.get_by_role("cell").first).to_contain_text("вода")


def check_the_clients_docstring_examples_run(site, _visit):
    with RegistryClient(site.url, site.tokens["admin"]) as registry:
        names = {"registry": registry, "url": site.url, "token": site.tokens["admin"]}
        assert not doctest.testmod(registry_client, extraglobs=names).failed


def test_the_site_on_the_real_release(site, visit, subtests):
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            with subtests.test(name):
                check(site, visit)
