"""New words and languages, uploads, and amending a proposal as a draft."""

import pytest

from lexicode_registry.proposals import spreadsheet
from lexicode_registry.service.limits import MAX_BODY_BYTES
from tests.registry.service.pages import Page, visitor
from tests.registry.service.samples import FROBNICATE, form, named, word


def test_a_new_word_shows_its_languages_cells_and_a_refusal_stands_beside_its_field(site):
    page = visitor(site)("/propose?text=blorp&language=English").press("Show its forms", {"pos": "N"})
    for field, typed in (
        ("zipf", "often"),
        ("text", "bus"),
        ("cell.N;PL", "බල්ලෝ"),
        ("language", ""),
        ("others", "a|b"),
    ):
        refused = page.press("Add to my draft", {field: typed})
        assert (refused.status, list(refused.faults), refused.value(field)) == (422, [field], typed)
    draft = page.press("Add to my draft", {"cell.N;PL": "blorps / blorpen", "others": "blorpy", "zipf": "3,5"})
    said = "frequency 3.5 noun plural blorps noun plural blorpen noun blorpy"
    assert draft.changes("Your edits") == [("blorp", "", said)]


def test_a_language_is_added_by_its_name_and_takes_words_at_once(site):
    speaker = visitor(site, "author")
    page = speaker("/languages").follow("Add a language").press("Add to my draft", {"name": "Kiswahili"})
    assert page.value("language") == "sw"
    page.press("Add to my draft", {"text": "soma", "others": "somo"})
    unknown = speaker("/propose/language").press("Add to my draft", {"name": "Our Valley's"})
    assert list(unknown.faults) == ["tag"]
    unknown.press("Add to my draft", {"uncoded": "on", "script": "Arab"})
    speaker("/draft").press("Send for review")
    site.send("reviewer", "/proposals/1/accept")
    languages = {each["tag"]: (each["name"], each["direction"]) for each in site.get("/languages")["items"]}
    assert (languages["sw"], languages["mis-x-ourvalle"]) == (("Kiswahili", "ltr"), ("Our Valley's", "rtl"))
    assert [(each["text"], each["features"]) for each in site.unit("soma", "sw")["forms"]] == [("somo", "-a+o")]


def test_removing_a_line_removes_that_line_only(site):
    speaker = visitor(site, "author")
    speaker(f"/units/{site.id('bus')}").follow("buses").press("Save", {"spelling.0": "", "spelling.1": ""})
    draft = speaker("/draft")
    assert draft.press("Remove").changes("Your edits") == [("bus", "noun plural busses", "")]
    again = draft.press("Remove")
    assert (again.status, len(again.changes("Your edits"))) == (409, 1)


def test_an_amendment_is_a_draft_that_leaves_ones_own_alone_and_shows_what_it_changed(site):
    odd = word("blorp", gloss="a noise\nat night", forms=[form("blorps", "PL;N") | {"zipf": 2.0}], components=[])
    site.propose(odd, FROBNICATE)
    author = visitor(site, "author")
    author("/propose?text=blarp&language=en").press("Add to my draft")
    draft = author("/proposals/1").press("Amend")
    draft.follow("Change").press("Save", {"zipf": "2"})
    author(f"/units/{site.id('dog')}").follow("Add a meaning").press("Save", {"text": "it barks"})
    sent = (draft := author("/draft")).press("Send for review")
    assert draft.press("Send for review").url == sent.url
    held = site.get("/proposals/1")
    assert (held["revision"], held["title"], held["changes"][:2]) == (2, "A change", [odd | {"zipf": 2}, FROBNICATE])
    assert [[line[0] for line in sent.changes(label)] for label in ("Taken out", "Put in")] == [
        ["blorp"],
        ["blorp", "dog"],
    ]
    assert author("/draft").changes("Your edits") == [("blarp", "", "")]


def test_amending_over_a_newer_revision_asks_and_can_be_cancelled(site):
    site.propose(word("blorp"))
    author = visitor(site, "author")
    assert "Amend" not in visitor(site, "other")("/proposals/1").all("button")
    draft = author("/proposals/1").press("Amend")
    site.send("author", "/proposals/1", {"title": "Newer", "changes": [word("blarp")]}, method="PUT")
    refused = draft.press("Send for review", {"description": "Mine"})
    assert (refused.status, refused.value("description")) == (409, "Mine")
    assert refused.press("Send for review", {"replace": "2"}).changes() == [("blorp", "", "")]
    assert "Amending" not in author("/proposals/1").press("Amend").press("Cancel the amendment").text


def test_signing_in_keeps_what_was_typed(site):
    for path, field in (("/propose", "gloss"), (f"/units/{site.id('dog')}?edit=gloss", "text")):
        asked = visitor(site)(path).press("Sign in", {field: "a & b"})
        assert asked.press("Sign in", {"token": site.tokens["author"]}).value(field) == "a & b"


def uploaded(site, content, **typed):
    content = content.encode() if isinstance(content, str) else content
    return visitor(site, "author")("/propose/table").press("Preview", typed, files={"file": ("a.txt", content)})


def test_what_an_upload_sends_is_what_it_previewed(site):
    first = uploaded(site, "word\nblorp\nb|p\n", language="de")
    other = first.press("Send what can be used", {"language": "en"})
    assert ("English · Add a word" in other.text, site.get("/proposals")["items"]) == (True, [])
    assert len({other.press("Send what can be used").url for _ in range(2)}) == 1
    assert [change["language"] for change in site.get("/proposals/1")["changes"]] == ["en"]


@pytest.mark.parametrize(("saved", "chosen"), [("utf-16", ""), ("cp1252", "cp1252")])
def test_an_upload_is_read_as_excel_saves_it(site, saved, chosen):
    content = "Word\tFrequency\r\nKöter\t3,5\r\n".encode(saved)
    page = uploaded(site, content, language="de")
    if chosen:
        assert "choose its encoding" in page.faults["file"]
        page = page.press("Preview", {"encoding": chosen})
    assert page.changes("Preview") == [("Köter", "", "frequency 3.5")]


def test_an_upload_says_what_it_does_not_take(site):
    site.change({"op": "add_gloss", "unit": named("dog"), "text": "it barks"})
    rows = "word,plural,gloss,zipf\nbus,buses,,\nblorp,,one,\nblorp,,two,\ndog,,a pet,1.5\n"
    page = uploaded(site, rows, language="en")
    assert page.changes("Preview") == [("blorp", "", "meaning one")]
    assert all(f"the {said} is not taken" in page.text for said in ("gloss 'two'", "gloss 'a pet'", "zipf '1.5'"))
    assert "give counts to" in uploaded(site, "word,frequency\nblorp,3\nblarp,120\n", language="en").text


def test_an_upload_past_a_limit_returns_to_its_form_early(site, monkeypatch):
    author = visitor(site, "author")
    answer = author.http.post("/propose/table", files={"file": ("a.csv", bytes(MAX_BODY_BYTES))})
    assert "larger than 2 MB" in Page(author.http, answer).faults["file"]
    monkeypatch.setattr(spreadsheet, "_attempt", None)
    words = ("".join(chr(97 + int(digit)) for digit in f"{number:05}") for number in range(5_000))
    assert "more than 1,000 changes" in uploaded(site, "\n".join(["word", *words]), language="en").faults["file"]
