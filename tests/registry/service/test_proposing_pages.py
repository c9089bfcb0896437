"""The forms that write a proposal."""

import pytest

from lexicode_registry.people import accounts
from lexicode_registry.proposals.changes import Changes
from lexicode_registry.web.change_forms import OPERATIONS, to_change, to_fields
from tests.registry.service.pages import visitor
from tests.registry.service.samples import FROBNICATE, PLURAL, form, named, word

BLORP = {"0.text": "blorp", "0.language": "en"}


def test_removing_a_change_moves_no_reference_to_another_word(site):
    def with_facts(text, number):
        plural = {"op": "add_form", "unit": f"#{number}", **form(f"{text}s", "N;PL")}
        return word(text), plural, {"op": "add_gloss", "unit": f"#{number}", "text": f"a {text}"}

    site.propose(word("spare"), *with_facts("blarp", 1)[:1], *with_facts("blorp", 2), *with_facts("blarp", 1)[1:])
    page = visitor(site, "author")("/proposals/1/amend").press("Remove change 0")
    assert page.press("Send for review").changes() == [
        *[("blarp", "", ""), ("blorp", "", ""), ("blorp", "", "noun plural blorps"), ("blorp", "", "meaning a blorp")],
        *[("blarp", "", "noun plural blarps"), ("blarp", "", "meaning a blarp")],
    ]
    orphaned = page.press("Remove change 1").press("Add", {"op": "add_unit"})
    assert orphaned.value("7.op") == "add_unit"
    refused = orphaned.press("Preview")
    assert list(refused.faults) == ["5.unit", "6.unit"]
    assert "no earlier new word #1" in refused.faults["5.unit"]


def test_every_refusal_returns_to_the_form_with_a_sentence_beside_its_field(site):
    author = visitor(site, "author")
    blank = author("/propose")
    for typed, field, said in (
        ({"0.text": ""}, "0.text", "This is needed; fill it in."),
        ({"0.zipf": "often"}, "0.zipf", "This is not a number; write one such as 3.5."),
        ({"0.zipf": "12"}, "0.zipf", "This is too large; use 9 or less."),
        ({"0.language": ""}, "0.language", "A word needs a language"),
        ({"0.forms": "blorps = XYZ"}, "0.forms", "'XYZ' is not a UniMorph feature"),
        ({"0.text": "bus"}, "0.text", "exists"),
        ({"title": "t" * 201}, "title", "This is too long; use 200 characters at most."),
        ({"source.name": "A book", "source.credit": "Its author"}, "source.license", "This is needed"),
        ({"source.name": "A book"}, "source.name", "There is no source"),
        ({"csrf": "stale"}, "", "send it again"),
    ):
        page = blank.press("Send for review", BLORP | {"description": "Kept"} | typed)
        assert (page.status in (403, 422), list(page.faults), said in page.faults[field]) == (True, [field], True), (
            typed
        )
        assert all(page.value(name) == text for name, text in (BLORP | typed).items() if name != "csrf")
        assert page.value("description") == "Kept"
    for op in OPERATIONS:
        page = author(f"/propose?op={op}").press("Send for review")
        assert (page.status, "" in page.faults, "should" in str(page.faults)) == (422, False, False), op
    with site.registry.engine.begin() as connection:
        accounts.revoke_tokens(connection, "author")
    ended = blank.press("Send for review", BLORP)
    assert ("not signed in" in ended.faults[""], ended.value("0.text")) == (True, "blorp")
    assert site.get("/proposals")["items"] == []


def test_a_form_sent_twice_files_once_but_one_typed_again_is_new(site):
    blank = visitor(site, "author")("/propose?op=add_gloss&unit=en:bus")
    first = blank.press("Send for review", {"0.text": "a coach"})
    site.send("reviewer", "/proposals/1/accept")
    assert blank.press("Send for review", {"0.text": "a coach"}).url == first.url
    assert blank.press("Send for review", {"0.text": "a vehicle"}).url.path == "/proposals/2"


def test_amending_from_an_older_page_is_refused_and_keeps_what_was_typed(site):
    author = visitor(site, "author")
    author("/propose").press("Send for review", BLORP)
    older, newer = author("/proposals/1/amend"), author("/proposals/1/amend")
    for _ in range(2):
        assert newer.press("Send for review", {"0.text": "blarp"}).all("h1") == ["Add a word: blarp"]
    refused = older.press("Send for review", {"0.gloss": "a noise"})
    assert (refused.status, refused.value("0.gloss"), "revision 2" in refused.faults[""]) == (409, "a noise", True)
    assert refused.press("Send for review").status == 409
    assert site.get("/proposals/1")["changes"][0]["text"] == "blarp"
    replaced = refused.press("Send for review", {"replace": "2", "title": "Mine"})
    assert replaced.changes() == [("blorp", "", "meaning a noise")]
    assert author("/proposals/1/amend").press("Send for review", {"0.text": "blurp"}).all("h1") == ["Mine"]


def test_only_an_open_proposal_of_ones_own_opens_for_amending(site):
    site.propose(FROBNICATE)
    page = visitor(site, "other")("/proposals/1/amend")
    assert (page.status, "Only its author" in page.faults[""], "Send for review" in page.text) == (403, True, False)
    site.send("author", "/proposals/1/withdraw")
    page = visitor(site, "author")("/proposals/1/amend")
    assert (page.status, "already withdrawn" in page.faults[""], "Send for review" in page.text) == (409, True, False)


def test_a_new_word_shows_its_languages_empty_paradigm(site):
    page = visitor(site, "author")("/propose?text=ලේනා&language=si").press("Show its forms", {"0.pos": "N"})
    cells = {field.get("aria-label"): field.get("name") for field in page.root.findall(".//table//input")}
    assert cells.keys() >= {"noun singular indefinite", "noun genitive singular"}
    cell = cells["noun singular indefinite"]
    assert list(page.press("Send for review", {cell: "lenek"}).faults) == [cell]
    as_verb = page.press("Show its forms", {cell: "ලේනෙක්", "0.pos": "V"})
    assert as_verb.press("Send for review").changes() == [("ලේනා", "", "noun singular indefinite ලේනෙක්")]


def test_an_uploaded_list_is_filed_only_whole_unless_asked_and_need_not_be_chosen_again(site):
    blank = visitor(site, "author")("/propose/table")
    assert "No file was sent" in blank.press("Send for review").faults["file"]
    files = {"file": ("words.csv", b"word,plural\nblorp,blorps\n<b>x</b>,\n")}
    refused = blank.press("Send for review", {"language": "en", "description": "Kept"}, files=files)
    assert ("Line 3" in refused.text, list(refused.faults), site.get("/proposals")["items"]) == (True, ["file"], [])
    filed = refused.press("Send what can be used")
    assert (filed.all("h1"), "blorps" in filed.text, "Kept" in filed.text) == (["Words from words.csv"], True, True)
    assert refused.press("Send what can be used").url == filed.url


@pytest.mark.parametrize(
    "change",
    [
        word("a b", kind="phrase", zipf=3.5, forms=[form("as b", "Number=Plur") | {"zipf": 2.5}, form("a-b")]),
        word("ab", homograph=2, components=["#0", "L+0061", named("-ize", kind="morpheme"), named("ban", homograph=2)]),
        {"op": "split", "unit": named("std::map", "zxx"), "into": ["#0", "#1"]},
        {"op": "add_language", "tag": "sr", "scripts": ["Cyrl", "Latn"]},
        PLURAL,
    ],
)
def test_a_change_survives_the_form_that_amends_it(change):
    assert Changes(changes=[to_change(to_fields(change))]) == Changes(changes=[change])
