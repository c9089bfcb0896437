"""The pages over HTTP. test_browser.py drives them in Chromium."""

import re

import pytest

from lexicode_registry.browse.views import FormView
from lexicode_registry.people import accounts
from lexicode_registry.proposals.changes import Changes
from lexicode_registry.web.change_forms import OPERATIONS, to_change, to_fields
from lexicode_registry.web.paradigm_table import grids
from lexicode_registry.web.playground import fallen_back
from tests.registry.service.samples import FROBNICATE, PLURAL, form, named, word

SCRIPT = "<script>alert(1)</script>"


def csrf(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


def sign_in(site, who, then="/"):
    form = {"csrf": csrf(site.http.get("/sign-in")), "token": site.tokens[who], "next": then}
    return site.http.post("/sign-in", data=form, follow_redirects=False)


def post(site, path, fields, **more):
    return site.http.post(path, data={"csrf": csrf(site.http.get("/releases")), **fields}, **more)


def test_signing_in_sets_a_fresh_guarded_cookie_that_ends_with_its_token(site):
    before = site.http.get("/sign-in").cookies["lexicode_session"]
    answer = sign_in(site, "author", then="//elsewhere.example/")
    cookie = answer.headers["Set-Cookie"]
    assert answer.headers["Location"] == "/"
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie) == (True, True)
    assert before not in cookie
    assert site.tokens["author"] not in cookie
    assert "Sign out" in site.http.get("/").text
    assert site.http.post("/v1/proposals", json={"title": "By cookie", "changes": [FROBNICATE]}).status_code == 401
    with site.registry.engine.begin() as connection:
        accounts.revoke_tokens(connection, "author")
    assert "Sign out" not in site.http.get("/").text
    assert sign_in(site, "author").status_code == 401
    assert "Secure" in site.http.get("https://testserver/sign-in").headers["Set-Cookie"]


def test_signing_out_ends_the_session_on_the_server(site):
    sign_in(site, "author")
    secret = site.http.cookies["lexicode_session"]
    post(site, "/sign-out", {})
    assert "Sign out" not in site.http.get("/", headers={"Cookie": f"lexicode_session={secret}"}).text


def test_no_form_works_without_its_token_or_from_another_site(site):
    number = site.propose(FROBNICATE).json()["id"]
    sign_in(site, "admin")
    logged = site.get("/audit")
    fields = {"action": "accept", "revision": 1, "0.op": "add_unit", "0.text": "blorp", "0.language": "en"}
    own = f"/proposals/{number}"
    for path in (
        "/sign-in",
        "/sign-out",
        "/propose",
        "/propose/table",
        own,
        f"{own}/accept",
        f"{own}/amend",
        "/releases",
    ):
        assert site.http.post(path, data=fields).status_code == 403
        assert post(site, path, fields, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert site.get("/audit") == logged


def test_a_contributor_cannot_decide_or_cut_through_a_form(site):
    number = site.propose(FROBNICATE).json()["id"]
    sign_in(site, "other")
    for action in ("accept", "reject", "withdraw"):
        assert post(site, f"/proposals/{number}", {"action": action, "revision": 1}).status_code == 403
    assert post(site, "/releases", {}).status_code == 403


def test_users_text_stays_text_on_every_page(site):
    source = {"name": SCRIPT, "license": SCRIPT, "credit": SCRIPT, "url": "javascript:alert(1)"}
    changes = (
        word(SCRIPT, "zxx", gloss=SCRIPT, usage=SCRIPT, forms=[form(f'">{SCRIPT}', f"-+{SCRIPT}")]),
        word("'; --", "zxx", components=["#0"]),
        {"op": "add_language", "tag": "fi", "name": SCRIPT},
        PLURAL | {"name": SCRIPT},
    )
    accepted = site.change(*changes, title=SCRIPT, description=f"</textarea>{SCRIPT}", source=source)
    site.send("author", f"/proposals/{accepted['id']}/comments", {"text": SCRIPT})
    assert site.texts("/lookup", text="'; --") == site.texts("/units", q="'; --", match="exact") == ["'; --"]
    sign_in(site, "author")
    own = f"/proposals/{accepted['id']}"
    for path in (
        *(f"/units/{unit}" for unit in accepted["units"][:2]),
        *(f"/search?q={SCRIPT}", f"/search?release={SCRIPT}", f'/propose?text=">{SCRIPT}', f"/audit?subject={SCRIPT}"),
        *("/proposals?status=all", own, f"{own}/amend", "/languages", "/compare", f"/playground?text={SCRIPT}"),
    ):
        page = site.http.get(path)
        assert "&lt;script&gt;" in page.text, path
        assert "<script>" not in page.text, path
        assert 'href="javascript' not in page.text, path
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]


def test_words_carry_their_language_and_direction(site):
    (_, unit) = site.change({"op": "add_language", "tag": "ar"}, word("كلب", "ar"))["units"]
    assert 'lang="ar" dir="rtl">كلب<' in site.http.get(f"/units/{unit}").text
    assert 'lang="si" dir="ltr">බල්ලා<' in site.http.get(f"/units/{site.id('dog')}").text


def test_a_refused_form_comes_back_as_typed_with_its_problem(site):
    sign_in(site, "author")
    typed = {"action": "send", "0.op": "add_unit", "0.text": "blorp", "0.language": "en", "0.forms": "blorps = XYZ"}
    page = post(site, "/propose", typed)
    assert (page.status_code, "unknown-feature" in page.text, "blorps = XYZ" in page.text) == (422, True, True)
    assert "valid number" in post(site, "/propose", typed | {"0.zipf": "often"}).text
    for op in OPERATIONS:
        assert f'name="1.op" value="{op}"' in post(site, "/propose", typed | {"action": "add", "op": op}).text
        assert post(site, "/propose", {"action": "send", "0.op": op}).status_code == 422


def test_an_uploaded_list_is_filed_only_whole_unless_asked(site):
    sign_in(site, "author")
    files = {"file": ("words.csv", b"word,plural\nblorp,blorps\n<b>x</b>,\n")}
    assert "Line 3" in post(site, "/propose/table", {"language": "en"}, files=files).text
    assert site.get("/proposals")["items"] == []
    assert "blorps" in post(site, "/propose/table", {"language": "en", "skip": "on"}, files=files).text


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


def test_forms_are_laid_out_by_part_of_speech_and_number():
    cells = {"N;GEN;PL": "a", "N;GEN;SG": "b", "N;NOM;SG": "c", "V;PST": "d", "-y+i": "e"}
    noun, verb, rest = grids([FormView(text=t, features=f, variant=0, zipf=0, source="") for f, t in cells.items()])
    assert (noun.caption, noun.columns, list(noun.rows)) == ("Noun forms", ["SG", "PL"], ["NOM", "GEN"])
    assert (noun.rows["GEN"]["PL"][0].text, list(verb.rows), list(rest.rows)) == ("a", ["PST"], ["-y+i"])


def test_the_playground_offers_only_words_without_a_token(tiny):
    text = "Frobnicate the ice creams, isLoading 2024 大学生是狗 quux"
    assert [missing.text for missing in fallen_back(text, tiny().explain(text))] == ["Frobnicate", "quux"]
