"""The pages that only read."""

import json
import shlex

from sqlalchemy import text

from lexicode_registry.web import browsing
from lexicode_registry.web.playground import fallen_back
from tests.registry.service.pages import visitor
from tests.registry.service.samples import FROBNICATE, form, named, word


def results(page):
    return page.all("ul[@aria-label='Results']/li//strong")


def test_search_is_paged_by_key_and_returns_its_faults_to_the_form(site, monkeypatch):
    monkeypatch.setattr(browsing, "_RESULTS_A_PAGE", 7)
    reader = visitor(site)
    whole = site.texts("/units", q="b", limit=500)
    pages = [reader("/search?q=b")]
    while "Next" in pages[-1].all("a"):
        pages.append(pages[-1].follow("Next"))
    assert [found for page in pages for found in results(page)] == whole
    assert len(pages) > 1 and results(pages[1].follow("First")) == results(pages[0])
    assert "has the form Häuser" in reader("/search?q=hauser").text
    for field, typed in (("language", "no such"), ("release", "9"), ("kind", "verb"), ("q", "b" * 201)):
        page = reader(f"/search?q=bus&{field}={typed}")
        assert (list(page.faults), page.value(field)) == ([field], typed)


def test_a_chosen_release_is_kept_and_compared_in_words(site):
    site.change(
        FROBNICATE,
        {"op": "set_frequency", "unit": named("bus"), "zipf": 5.5},
        {"op": "withdraw_form", "unit": named("Haus", "de"), "text": "Häuser"},
    )
    reader = visitor(site)
    page = reader("/releases").follow("Browse").follow("German").follow("All words").follow("Haus")
    assert ("Häuser" in page.text, "Add a meaning" in page.text) == (True, False)
    assert page.follow("Lexicode").follow("Search").press("Search", {"q": "frobnicate"}).all("li//strong") == []
    assert "Häuser" not in page.follow("See and edit").text

    compared = reader("/compare")
    lines = compared.changes("Differences")
    assert ("bus", "frequency 4.8", "frequency 5.5") in lines
    assert ("Haus", "noun plural Häuser frequency 5.0 source tiny", "") in lines
    assert f"Haus German · Form withdrawn {site.unit('Haus', 'de')['code']}" in compared.text
    assert len(compared.follow("forms withdrawn").changes("Differences")) == 1
    assert list(reader("/compare?old=9").faults) == ["old"]


def test_languages_show_their_thin_spots(site):
    reader = visitor(site)
    (row,) = reader("/languages").press("Show", {"q": "viet"}).all("tbody/tr")
    assert row.startswith("Vietnamese vi few words, no inflections 21 100%")
    assert reader("/languages/xx").status == 404
    assert "tiny (" in site.http.get("/licenses?release=1.0.0").text


def test_the_api_pages_proposal_is_one_that_can_be_filed(site):
    commands = [shlex.split(pre.replace("\\ ", "")) for pre in visitor(site)("/docs").all("pre") if "curl" in pre]
    assert len(commands) == sum(map(len, site.app.openapi()["paths"].values()))
    (sent,) = (words for words in commands if words[1].endswith("/v1/proposals") and "POST" in words)
    assert site.send("author", "/proposals", json.loads(sent[-1])).status_code == 201


def test_words_carry_their_language_and_direction(site):
    (_, unit) = site.change({"op": "add_language", "tag": "ar"}, word("كلب", "ar"))["units"]
    assert 'lang="ar" dir="rtl">كلب<' in site.http.get(f"/units/{unit}").text
    assert 'lang="si" dir="ltr">බල්ලා<' in site.http.get(f"/units/{site.id('dog')}").text


def test_the_playground_offers_only_words_without_a_token(tiny):
    text = "Frobnicate the ice creams, isLoading 2024 大学生是狗 quux"
    assert [missing.text for missing in fallen_back(text, tiny().explain(text))] == ["Frobnicate", "quux"]


def test_a_statement_past_the_time_limit_is_given_up(site, monkeypatch):
    monkeypatch.setattr("lexicode_registry.store.database.STATEMENT_SECONDS", 0.5)
    site.registry.visitors.dispose()
    with site.registry.engine.connect() as blocker:
        blocker.execute(text("LOCK forms"))
        answer = site.http.get("/v1/units", params={"q": "bus"})
    assert (answer.status_code, answer.json()["code"]) == (503, "too-slow")


def test_a_paradigm_shows_what_is_filled_and_marks_guesses(site):
    sure = [form("Wurm", "N;NOM/ACC;SG"), form("Würmer", "N;NOM/ACC;PL")]
    (unit,) = site.change(word("Wurm", "de", forms=sure))["units"]
    guessing = {"name": "endings", "license": "CC0-1.0", "credit": "A rule", "method": "guess"}
    site.change({"op": "add_form", "unit": unit, **form("Wurms", "N;GEN;SG")}, source=guessing)
    page = visitor(site)(f"/units/{unit}")
    assert page.all("table/tbody/tr") == ["nominative Wurm Würmer", "accusative Wurm Würmer", "genitive Wurms guess"]
    assert page.follow("Würmer").value("cell") == "N;NOM/ACC;PL"
