"""Reverting, reinstating, accepting in part, and what two proposals do to each other."""

from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from lexicode_registry.store.models import OPEN
from tests.registry.service.pages import visitor
from tests.registry.service.samples import PLURAL, form, named, word

WORDS = st.sampled_from([named(each) for each in ("bus", "dog", "hound", "cat", "house", "of the")])
FORMS = st.sampled_from([form("buses", "N;PL"), form("dogs", "N;PL"), form("buses"), form("zorps", "V;PST")])
CHANGE = st.one_of(
    st.builds(lambda unit, each: {"op": "add_form", "unit": unit, **each}, WORDS, FORMS),
    st.sampled_from([{"op": "withdraw_form", "unit": named("bus"), "text": each} for each in ("buses", "busses")]),
    st.builds(lambda unit, said: {"op": "add_gloss", "unit": unit, "text": said}, WORDS, st.sampled_from(["", "a\nb"])),
    st.builds(lambda unit: {"op": "set_frequency", "unit": unit, "zipf": 2.5}, WORDS),
    st.builds(lambda unit: {"op": "deprecate", "unit": unit}, WORDS),
    st.builds(
        lambda a, b, cell: {"op": "merge", "unit": a, "into": b, **cell},
        WORDS,
        WORDS,
        st.sampled_from([{}, {"features": "N;PL"}]),
    ),
    st.builds(lambda a, b: {"op": "add_link", "unit": a, "relation": "component", "target": b}, WORDS, WORDS),
    st.builds(lambda unit: {"op": "add_link", "unit": unit, "relation": "concept", "target": "DOG", "rank": 1}, WORDS),
    st.just({"op": "withdraw_link", "unit": named("dog"), "relation": "concept", "target": "DOG"}),
    st.sampled_from([word("of the"), word("NEW", gloss="new", forms=[form("of the", "N;PL")]), PLURAL]),
)
TABLES = ("units", "forms", "links", "notes", "identifiers", "paradigm_rules")


def catalogue(site):
    with site.registry.reading() as connection:
        query = "SELECT (to_jsonb(t) - 'since')::text FROM {} t WHERE until = {}"
        return {table: set(connection.scalars(text(query.format(table, OPEN)))) for table in TABLES}


def accept(site, number, **body):
    return site.send("reviewer", f"/proposals/{number}/accept", body)


def revert(site, number):
    filed = site.send("other", f"/proposals/{number}/revert")
    assert filed.status_code == 201, filed.text
    assert (accepted := accept(site, filed.json()["id"])).status_code == 200, accepted.text
    return filed.json()["id"]


def usable(site, changes):
    """Those that are valid after the ones before them."""
    concept = site.unit("dog")["concepts"][0]["code"]
    changes = [change | {"target": concept} if change.get("target") == "DOG" else change for change in changes]
    while changes:
        problems = site.send("author", "/proposals/check", {"changes": changes}).json()["problems"]
        if not (faulty := [problem["change"] for problem in problems if problem["severity"] == "error"]):
            break
        del changes[faulty[0]]
    return changes


@pytest.mark.parametrize("root", [True, False], ids=["root", "mirror"])
def test_an_idle_amendment_changes_nothing_and_a_revert_restores_the_catalogue(new_site, root):
    site, names, undone = new_site(root=root, writes_a_minute=0), count(1), []
    author = visitor(site, "author")

    @settings(max_examples=12)
    @given(st.lists(CHANGE, min_size=3, max_size=6), st.booleans())
    def check(changes, released):
        new = "blor" + "p" * next(names)
        changes = usable(
            site, [change | {"text": new} if change.get("text") == "NEW" else change for change in changes]
        )
        if not changes:
            return
        before, filed = catalogue(site), site.propose(*changes, description="One\r\ntwo").json()
        author(f"/proposals/{filed['id']}").press("Amend").press("Send for review")
        assert site.get(f"/proposals/{filed['id']}") == filed
        assert accept(site, filed["id"]).status_code == 200
        if catalogue(site) == before:
            return
        if released:
            site.cut()
        undone.append(revert(site, filed["id"]))
        after = catalogue(site)
        minted = {unit for unit in after["units"] if f'"{new}"' in unit}
        assert all('"deprecated"' in unit for unit in minted)
        assert after | {"units": after["units"] - minted} == before
        assert author(f"/proposals/{undone[-1]}").changes()

    check()
    assert len(undone) > 5


def test_a_revert_spares_later_changes_and_refuses_to_overwrite_them(site):
    first = site.change(word("of the"), {"op": "add_gloss", "unit": named("dog"), "text": "one"})["id"]
    site.change({"op": "set_frequency", "unit": named("of the"), "zipf": 1.5})
    later = site.change({"op": "add_gloss", "unit": named("dog"), "text": "two"})["id"]
    assert "revert the later proposal first" in site.send("other", f"/proposals/{first}/revert").text
    revert(site, later)
    revert(site, first)
    assert (site.unit("of the")["status"], site.unit("of the")["zipf"], site.unit("dog")["gloss"]) == (
        "provisional",
        1.5,
        "",
    )


def test_a_word_whose_addition_was_reverted_gets_its_id_back(site):
    added = site.change(word("blorp"))
    revert(site, added["id"])
    assert site.change(word("blorp", gloss="a noise"))["units"] == added["units"]
    assert site.unit("blorp")["status"] == "active"


def test_a_proposal_from_before_effects_were_recorded_is_reverted_change_by_change(site):
    before = catalogue(site)
    merge = {"op": "merge", "unit": named("hound"), "into": named("cat")}
    gloss = {"op": "add_gloss", "unit": named("dog"), "text": "it barks"}
    number = site.change(word("of the"), merge, gloss, {"op": "withdraw_form", "unit": named("bus"), "text": "buses"})[
        "id"
    ]
    with site.registry.engine.begin() as connection:
        connection.execute(text("UPDATE proposals SET effect = NULL"))
    revert(site, number)
    # The confirmed word is provisional again, but keeps the source that confirmed it.
    assert [site.unit(each)["status"] for each in ("of the", "hound")] == ["provisional", "active"]
    assert catalogue(site) | {"units": None} == before | {"units": None}


def test_a_deprecated_word_is_reinstated_and_its_release_stays(site):
    unit = site.id("hound")
    site.change({"op": "merge", "unit": unit, "into": named("dog")})
    version, speaker = site.cut(), visitor(site, "author")
    speaker(f"/units/{unit}").press("Reinstate")
    accept(site, speaker("/draft").press("Send for review").url.path.rpartition("/")[2])
    now, then = (site.get(f"/units/{unit}", release=release) for release in ("draft", version))
    assert (now["status"], now["successors"], then["status"]) == ("active", [], "deprecated")
    assert (now["proposals"], site.unit("dog")["proposals"]) == ([1, 2], [1])


def test_a_reviewer_leaves_lines_out_across_pages_and_keeps_their_comment(site, monkeypatch):
    monkeypatch.setattr("lexicode_registry.web.reviewing._LINES_A_PAGE", 6)
    texts = ["blor" + "p" * number for number in range(1, 13)]
    site.propose(*map(word, texts))
    site.change(word(texts[1]), {"op": "deprecate", "unit": named("cat")}, who="other")
    page = visitor(site, "reviewer")("/proposals/1").press("Next", {"without.0": "on", "text": "Two are wrong"})
    done = page.press("Accept", {"without.7": "on"})
    held = site.get("/proposals/1")
    assert (held["left_out"], held["reason"], "2 left out" in done.text) == ([0, 7], "Two are wrong", True)
    assert [text for text in texts if not site.texts("/lookup", text=text)] == [texts[0], texts[7]]
    assert accept(site, site.propose(word("blarp")).json()["id"], without=[0]).status_code == 422


def test_the_same_verdict_is_agreement_and_opposite_ones_conflict(site):
    merge = {"op": "merge", "unit": named("hound"), "into": named("dog")}
    for who, change in (
        ("author", merge),
        ("other", merge),
        ("admin", merge | {"unit": named("dog"), "into": named("hound")}),
    ):
        site.propose(change, word("of the"), who=who)
    reviewer = visitor(site, "reviewer")
    assert "same words as #3 (open)." in reviewer("/proposals/1").text
    assert "waits in #1" in reviewer("/languages/en").text
    assert [accept(site, number).status_code for number in (1, 2, 3)] == [200, 200, 409]


def test_a_meaning_that_was_changed_meanwhile_is_not_overwritten_unseen(site):
    gloss = {"op": "add_gloss", "unit": named("dog")}
    site.propose(gloss | {"text": "one"})
    site.change(gloss | {"text": "two"}, who="other")
    assert accept(site, 1).json()["problems"][0]["code"] == "overtaken"
    visitor(site, "author")("/proposals/1").press("Amend").press("Send for review")
    assert accept(site, 1).json()["replaced"] == [{"gloss": "two"}]


def test_withdrawing_asks_a_rejection_needs_a_reason_and_the_log_finds_both(site):
    for text_ in ("blorp", "blarp"):
        site.propose(word(text_))
    asking = visitor(site, "author")("/proposals/1").press("Withdraw")
    assert site.get("/proposals/1")["status"] == "open"
    asking.press("Yes, withdraw")
    reviewer = visitor(site, "reviewer")
    refused = reviewer("/proposals/2").press("Reject").press("Yes, reject")
    assert refused.faults == {"text": "Give its author a reason."}
    refused.press("Yes, reject", {"text": "No word"})
    for asked, found in (("#1", "withdrew"), ("Blarp", "rejected"), ("Review", "rejected")):
        assert found in reviewer("/audit").press("Show", {"subject": asked}).all("ul/li")[0]
