"""The queue, a proposal's page, cutting a release, and the audit log."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from lexicode.errors import RegistryError
from lexicode_registry import releases
from lexicode_registry.service import cuts
from lexicode_registry.web import reviewing
from tests.registry.service.pages import visitor
from tests.registry.service.samples import FROBNICATE, form, named, word

GLOSS = {"op": "add_gloss", "unit": named("bus"), "text": "a coach"}


def titles(page):
    return page.all("ul[@aria-label='Proposals']/li/a")


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_comments_and_decisions_are_safe_to_send_twice_and_lose_no_text(site):
    for title in ("blarp", "blorp", "blurp"):
        site.propose(word(title), title=title)
    reviewer = visitor(site, "reviewer")
    page = reviewer("/proposals/1")
    assert page.press("Comment").faults == {"text": "This is needed; fill it in."}
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda said: page.press("Comment", {"text": said}), ["Attested?", "Attested?", "Where?"]))
    assert sorted(comment["text"] for comment in site.get("/proposals/1")["comments"]) == ["Attested?", "Where?"]
    assert [page.press("Accept").status for _ in range(2)] == [200, 200]
    late = page.press("Accept", {"text": "Typed at length"})
    assert (late.status, late.value("text"), "already accepted" in late.faults[""]) == (409, "Typed at length", True)

    asking = reviewer("/proposals/2").press("Reject", {"text": "No word"})
    assert (asking.press("No, go back").value("text"), site.get("/proposals/2")["status"]) == ("No word", "open")
    assert ["Rejected by reviewer" in asking.press("Yes, reject").text for _ in range(2)] == [True, True]
    visitor(site, "author")("/proposals/3").press("Withdraw", {"text": "A typo"}).press("Yes, withdraw")
    assert [site.get(f"/proposals/{number}")["reason"] for number in (2, 3)] == ["No word", "A typo"]


def test_a_long_proposal_leads_with_its_one_fault(site):
    spellings = ["".join(letters) + "orp" for letters in product("bcdfgh", repeat=3)][:120]
    site.propose(*(word(f"{spelling} ", gloss="a noise") for spelling in spellings))
    site.change(word(spellings[110]))
    page = visitor(site, "reviewer")("/proposals/1")
    assert page.all("section[@aria-label='Summary']/p/*")[:3] == ["120 changes", "1 fault", "119 warnings"]
    assert page.changes("Changes with faults or warnings")[0][0] == f"{spellings[110]}␣"
    assert page.text.index("exists") < page.text.index("is filed as") < page.text.index("All changes")
    assert (page.press("Accept").status, len(page.changes()), len(page.press("Next").changes())) == (409, 100, 20)


def test_a_proposal_shows_all_that_will_be_stored_and_keeps_showing_it(site):
    site.change(GLOSS)
    source = {"name": "A book", "license": "CC-BY-NC-4.0", "credit": "Its author"}
    plural = {"op": "add_form", "unit": "#2", **form("blorps", "N;PL"), "zipf": 2.5}
    frequency = {"op": "set_frequency", "unit": named("bus"), "zipf": 5}
    site.propose(GLOSS | {"text": "a vehicle"}, frequency, word("blorp", zipf=3), plural, source=source)
    site.propose(
        word("blarp"), {"op": "add_gloss", "unit": "#0", "text": "a noise"}, source=source | {"license": "MIT"}
    )
    reader = visitor(site)
    expected = [
        *[("bus", "meaning a coach", "meaning a vehicle"), ("bus", "frequency 4.8", "frequency 5.0")],
        *[("blorp", "", "frequency 3.0"), ("blorp", "", "noun plural blorps (frequency 2.5)")],
    ]
    assert (reader("/proposals/2").changes(), "forbids uses" in reader("/proposals/2").text) == (expected, True)
    site.send("reviewer", "/proposals/2/accept")
    assert reader("/proposals/2").changes() == expected
    assert [(found["scheme"], found["value"]) for found in site.unit("blorp")["identifiers"]] == [("proposal", "2")]
    assert "'A book' has the licence CC-BY-NC-4.0" in reader("/proposals/3").text
    site.send("reviewer", "/proposals/3/reject")
    assert reader("/proposals/3").changes()[1] == ("blarp", "", "meaning a noise")


def test_a_spelling_that_can_be_no_token_is_pointed_out(site, tiny, monkeypatch):
    site.propose(word("blorp2000", zipf=3), word("blorp20", zipf=3))
    monkeypatch.setattr(site.app.state.service.cache, "tokenizer", lambda *_: tiny())
    (warning,) = (said for said in visitor(site)("/proposals/1").all("table//p") if "token" in said)
    assert warning.startswith("'blorp2000' will get no token")


def test_the_queue_is_searched_ordered_paged_and_shows_conflicts(site, monkeypatch):
    monkeypatch.setattr(reviewing, "DEFAULT_LIMIT", 2)
    site.propose(FROBNICATE, word("blorp"), title="one")
    site.propose(GLOSS | {"unit": site.id("bus")}, title="two")
    site.propose(FROBNICATE, title="three", who="other")
    site.propose({"op": "deprecate", "unit": named("bus")}, title="four", who="reviewer")
    site.propose(word("blarp"), title="five", who="other")
    reviewer = visitor(site, "reviewer")
    queue = reviewer("/proposals")
    second = queue.follow("Next")
    assert ("3–4 of 5 proposals" in second.text, titles(second.follow("Previous"))) == (True, ["five", "four"])
    assert second.all("li/span") == ["conflicts with #1", "conflicts with #4"]
    for typed, expected in (
        ({"order": "largest"}, ["one", "two"]),
        ({"author": "reviewer"}, ["four"]),
        *(({"q": "FROBNICATED"}, ["three", "one"]), ({"q": "bus"}, ["four", "two"]), ({"q": "#5"}, ["five"])),
        ({"q": "%"}, []),
    ):
        assert titles(queue.press("Show", typed)) == expected, typed
    assert list(reviewer("/proposals?order=best").faults) == ["order"]
    decided = queue.press("Show", {"order": "oldest"}).follow("one").press("Accept")
    assert decided.follow("Next: two").follow("Next: three").all("p[@class='notice is-warning']") == [
        "It changes the same words as #1 (accepted)."
    ]


def test_authors_see_what_was_decided_or_asked_and_the_log_names_it(site):
    site.propose(word("blarp"), title="asked")
    site.send("reviewer", "/proposals/1/comments", {"text": "Where is it used?"})
    site.propose(word("blurp"), title="waiting")
    site.send("author", "/proposals/2/comments", {"text": "Soon, please"})
    site.change(FROBNICATE, title="decided")
    mine = visitor(site, "author")("/").follow("author 2 new")
    assert titles(mine) == ["decided", "asked", "waiting"]
    assert mine.all("div[@class='said']")[:2] == ["Accepted by reviewer", "reviewer: Where is it used?"]
    assert "author 1 new" in mine.follow("asked").text

    log = visitor(site)("/audit").press("Show", {"actor": "reviewer", "action": "proposal.accept"})
    assert log.all("ul[@aria-label='Entries']/li//a") == ["reviewer", "#3 decided", site.unit("frobnicate")["code"]]
    assert log.follow("#3").all("h1") == ["decided"]


def test_a_release_shows_what_it_will_hold_asks_and_is_cut_once(site, monkeypatch):
    monkeypatch.setattr(cuts, "_PATIENCE_SECONDS", 0)
    site.change(FROBNICATE, title="Add it")
    admin, go_on, cut = visitor(site, "admin"), threading.Event(), releases.cut

    def versions():
        return [release["version"] for release in site.get("/releases")["items"]]

    def slow(*arguments, progress, **more):
        progress("Writing en/units.tsv")
        go_on.wait()
        return cut(*arguments, **more)

    asking = admin("/releases").follow("Cut a release")
    assert ("units added: 1" in asking.text, "#1 Add it" in asking.text) == (True, True)
    assert list(asking.press("Publish", {"version": "0.1"}).faults) == ["version"]
    assert (asking.press("Publish", {"confirmed": ""}).all("h1"), versions()) == (["Cut a release"], ["1.0.0"])
    monkeypatch.setattr(releases, "cut", slow)
    try:
        assert [asking.press("Publish").all("h1") for _ in range(2)] == [["Cutting 1.1.0"]] * 2
        assert "1.1.0 is being cut" in asking.press("Publish", {"version": "1.2.0"}).faults[""]
        until(lambda: "Writing en/units.tsv" in admin("/releases/cut").text)
    finally:
        go_on.set()
    until(lambda: "1.1.0 is published" in asking.press("Publish").text)
    empty = until(lambda: "Nothing has changed" in (page := admin("/releases/cut")).text and page)
    assert ("Nothing has changed" in empty.press("Publish").faults[""], versions()) == (True, ["1.1.0", "1.0.0"])

    def failing(*_, **__):
        raise RegistryError("the disk is full")

    monkeypatch.setattr(releases, "cut", failing)
    empty.press("Publish", {"empty": "on"})
    failed = until(lambda: "The disk is full" in (page := admin("/releases/cut")).text and page)
    monkeypatch.setattr(releases, "cut", cut)
    failed.press("Publish", {"empty": "on"})
    until(lambda: versions()[0] == "1.2.0")
