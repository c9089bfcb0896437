"""Editing a word on its page, and the draft in which edits gather."""

import pytest

from lexicode_registry.proposals import drafts
from lexicode_registry.web.labels import in_words
from lexicode_registry.web.paradigm_table import grids
from tests.registry.service.pages import visitor
from tests.registry.service.samples import named, word


def send_and_accept(site, speaker):
    page = speaker("/draft").press("Send for review")
    accepted = site.send("reviewer", f"{page.url.path}/accept")
    assert accepted.status_code == 200, accepted.text
    return page


def forms(site, text):
    return {(form["features"], form["text"]) for form in site.unit(text)["forms"]}


def test_a_visitors_edits_gather_survive_signing_in_and_are_sent_once(site):
    speaker = visitor(site)
    cell = speaker(f"/units/{site.id('bus')}").follow("buses")
    assert [cell.value(f"spelling.{n}") for n in range(3)] == ["buses", "busses", ""]
    for _ in range(2):
        saved = cell.press("Save", {"spelling.1": "bussen"})
    assert saved.changes("Your edits of this word") == [("bus", "noun plural busses", "noun plural bussen")]
    assert saved.follow("buses").value("spelling.1") == "bussen"
    saved.follow("Add a meaning").press("Save", {"text": "a coach"})
    speaker("/propose?text=blorp&language=en").press("Add to my draft").follow("Change").press(
        "Save", {"gloss": "a noise"}
    )
    assert "3 edits not yet sent" in speaker("/").text
    assert "not yet sent" not in visitor(site)("/").text

    draft = speaker("/draft").follow("Sign in to send").press("Sign in", {"token": site.tokens["author"]})
    assert draft.changes("Your edits") == visitor(site, "author")("/draft").changes("Your edits")
    sent = draft.press("Send for review")
    assert sent.all("h1") == ["Edit: bus, blorp"]
    assert sent.changes()[1:] == [("bus", "", "meaning a coach"), ("blorp", "", "meaning a noise")]
    assert (draft.press("Send for review").url, "not yet sent" in sent.text) == (sent.url, False)
    site.send("reviewer", "/proposals/1/accept")
    assert forms(site, "bus") == {("N;PL", "buses"), ("N;PL", "bussen"), ("V;PST", "bused")}


def test_a_refused_edit_stays_in_its_field_and_spoils_no_earlier_one(site, monkeypatch):
    speaker = visitor(site)
    cell = speaker(f"/units/{site.id('dog')}").follow("dogs")
    cell.press("Save", {"spelling.0": "doggies"})
    refused = cell.press("Save", {"spelling.0": "dogs", "spelling.1": "බල්ලෝ"})
    assert (refused.status, list(refused.faults), refused.value("spelling.1")) == (422, ["spelling.1"], "බල්ලෝ")
    assert list(cell.press("Save", {"spelling.0": "a\0"}).faults) == ["spelling.0"]
    assert speaker("/draft").changes("Your edits") == [("dog", "noun plural dogs", "noun plural doggies")]
    assert "not yet sent" not in cell.press("Save").text
    monkeypatch.setattr(drafts, "MAX_VISITOR_BYTES", 10)
    assert "sign in to go on" in cell.press("Save", {"spelling.0": "doggies"}).faults["spelling.0"]


def test_a_draft_is_sent_only_as_it_was_seen(site):
    speaker = visitor(site, "author")
    speaker("/propose?text=blorp&language=en").press("Add to my draft")
    seen = speaker("/draft")
    speaker("/propose?text=blarp&language=en").press("Add to my draft")
    again = seen.press("Send for review", {"description": "Kept"})
    assert (again.status, again.value("description"), len(again.changes("Your edits"))) == (409, "Kept", 2)
    site.change(word("blorp"))
    assert "this line agrees" in speaker("/draft").text
    site.change({"op": "deprecate", "unit": named("blorp")})
    refused = again.press("Send for review")
    assert (refused.status, len(refused.changes("Your edits"))) == (422, 2)
    assert refused.press("Remove").press("Send for review").changes() == [("blarp", "", "")]


def test_empty_cells_can_be_filled_without_knowing_a_tag(site):
    speaker = visitor(site, "author")
    page = speaker(f"/units/{site.id('house')}").follow("noun").follow("Add: noun plural")
    page = page.press("Save", {"spelling.0": "houses"}).follow("Add another form")
    assert list(page.press("Save").faults) == ["spelling.0"]
    page.press("Save", {"spelling.0": "housed", "tense": "PST", "part of speech": "V"})
    send_and_accept(site, speaker)
    assert forms(site, "house") == {("N;PL", "houses"), ("V;PST", "housed")}


def test_translations_are_found_added_and_removed(site):
    site.change(word("Köter", "de"), word("Mieze", "de"))
    speaker = visitor(site, "author")
    sense = speaker(f"/units/{site.id('dog')}").follow("Add or remove a translation")
    sense.press("Find", {"q": "koter"}).press("Add Köter")
    sense.press("Remove Hund")
    finder = speaker(f"/units/{site.id('Mieze', 'de')}").follow("Add a translation")
    finder.press("Find", {"q": "cat"}).press("This meaning")
    finder = speaker(f"/units/{site.id('house')}").follow("Add a translation")
    for text in ("Haus", "Haus", "ban"):
        finder.press("Find", {"q": text, "language": "de" if text == "Haus" else "vi"}).press("Add")
    send_and_accept(site, speaker)

    def translations(text, language):
        return site.texts(f"/units/{site.id(text)}/equivalents", language=language)

    assert (translations("dog", "de"), translations("cat", "de")) == (["Köter"], ["Katze", "Mieze"])
    assert (translations("house", "de"), translations("house", "vi")) == (["Haus"], ["ban"])
    assert len(site.unit("house")["concepts"]) == 2


def test_a_languages_lists_lead_through_the_words_that_need_help(site):
    speaker = visitor(site, "author")
    listed = speaker("/languages").follow("English")
    judged = listed.press("Not a word: of the")
    assert judged.all("ul[@aria-label='Words']/li") == ["of the not a word Undo"]
    judged.press("Undo").follow("of the").press("Confirm")
    formless = listed.follow("No forms")
    assert (formless.all("li//strong")[:2], "bus" in formless.all("li//strong")) == (["the", "of"], False)
    assert formless.follow("the").follow("Next: of").all("h1") == ["of"]
    assert not {"dog", "of the"} & set(listed.follow("No translation").all("li//strong"))
    asked = speaker(f"/units/{site.id('hound')}").follow("Merge into").press("Find", {"q": "dog"}).follow("Choose dog")
    assert "another spelling hound (frequency" in asked.changes("What will move")[0][2]
    assert list(asked.press("Merge").faults) == ["cell"]
    asked.press("Merge", {"cell": "same"})
    sent = send_and_accept(site, speaker)
    assert sent.changes()[0] == ("of the", "status provisional", "status active")
    assert (site.unit("of the")["status"], site.unit("hound")["successors"][0]["text"]) == ("active", "dog")
    assert "This list is empty" in speaker("/languages/en").text


def test_senses_with_one_label_are_told_apart(site):
    links = [
        {"op": "add_link", "unit": named(*member), "relation": "concept", "target": concept}
        for member, concept in ((("house",), "#0"), (("Haus", "de"), "#0"), (("house",), "#1"))
    ]
    concept = {"op": "add_unit", "kind": "concept", "text": "house"}
    site.change(concept, concept | {"gloss": "a firm"}, *links)
    headings = visitor(site)(f"/units/{site.id('house')}").all("h3")
    assert [heading.partition(" L+")[0] for heading in headings] == ["1. house, Haus", "2. a firm"]


@pytest.mark.parametrize(
    ("inflection", "language", "said"),
    [
        ("N;NOM;ANIM;LGSPEC1", "si", "noun nominative animate “also”"),
        ("N;IN+ESS;PSS1P;LGSPEC9", "fi", "noun inessive (owner: 1st person plural) special form 9"),
        ("V;NOM(1,SG);ACC(3,PL)", "", "verb (nominative: 1st person singular) (accusative: 3rd person plural)"),
        ("N;ACC/DAT;BANTU7;OWN;LGSPEC_SOFT_MUT", "", "noun accusative or dative class 7 OWN soft mut"),
        ("-y+ies", "", "-ies in place of -y"),
    ],
)
def test_an_inflection_is_said_in_words(inflection, language, said):
    assert in_words(inflection, language) == said


def test_cells_are_laid_out_by_part_of_speech_number_and_case():
    present = ["V;PRS;1;SG", "V;PRS;3;SG", "V;PRS;1;PL"]
    verb, others, noun, rest = grids(["N;GEN;PL", "N;GEN;SG", "N;NOM;SG", *present, "V;NFIN", "-y+i"], "en")
    assert (noun.caption, noun.columns) == ("Noun forms", ["singular", "plural"])
    assert noun.sections == [("", [("nominative", ["N;NOM;SG", "N;NOM;PL"]), ("genitive", ["N;GEN;SG", "N;GEN;PL"])])]
    assert [(heading, [row.label for row in rows]) for heading, rows in verb.sections] == [
        ("present", ["1st person", "3rd person"])
    ]
    assert others == ("Other verb forms", [], [("", [("infinitive", ["V;NFIN"])])])
    assert rest.sections[0].rows == [("-i in place of -y", ["-y+i"])]
    (noun,) = grids(["N;ESS;SG;BANTU7", "N;SG;BANTU7", "N;PL;BANTU8"], "sw")
    assert [row.label for row in noun.sections[0].rows] == ["class 7", "class 8", "locative class 7"]
