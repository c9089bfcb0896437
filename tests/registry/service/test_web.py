"""What guards every page: sessions, proof of origin, roles and escaping."""

import re
from urllib.parse import urlencode

from lexicode_registry.people import accounts
from tests.registry.service.samples import FROBNICATE, PLURAL, form, word

SCRIPT = "<script>alert(1)</script>"


def csrf(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


def sign_in(site, who, then="/"):
    form = {"csrf": csrf(site.http.get("/sign-in")), "token": site.tokens[who], "next": then}
    return site.http.post("/sign-in", data=form, follow_redirects=False)


def post(site, path, fields, **more):
    return site.http.post(path, data={"csrf": csrf(site.http.get("/propose")), **fields}, **more)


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
    site.http.cookies.clear()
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
    fields = {"action": "accept", "revision": 1, "text": "blorp", "language": "en"}
    own = f"/proposals/{number}"
    for path in (
        "/sign-in",
        "/sign-out",
        "/propose",
        "/propose/table",
        own,
        f"{own}/accept",
        "/propose/language",
        "/releases",
        *("/draft", f"/units/{site.id('bus')}", "/languages/en"),
    ):
        assert site.http.post(path, data=fields).status_code == 403
        assert post(site, path, fields, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert site.get("/audit") == logged


def test_a_contributor_cannot_decide_or_cut_through_a_form(site):
    number = site.propose(FROBNICATE).json()["id"]
    sign_in(site, "other")
    for action in ("accept", "reject", "withdraw"):
        assert (
            post(site, f"/proposals/{number}", {"action": action, "revision": 1, "confirmed": "yes"}).status_code == 403
        )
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
    site.propose(word("blorp", gloss=f'">{SCRIPT}'), description=f"</textarea>{SCRIPT}")
    sign_in(site, "author")
    post(site, "/proposals/2", {"action": "amend"})
    own = f"/proposals/{accepted['id']}"
    for path in (
        *(f"/units/{unit}" for unit in accepted["units"][:2]),
        *(f"/search?q={SCRIPT}", f"/search?release={SCRIPT}", f'/propose?text=">{SCRIPT}', f"/audit?subject={SCRIPT}"),
        *(
            "/proposals?status=all",
            own,
            "/draft",
            "/audit",
            "/languages/fi",
            "/languages",
            "/compare",
            f"/playground?text={SCRIPT}",
        ),
    ):
        page = site.http.get(path)
        assert "&lt;script&gt;" in page.text, path
        assert "<script>" not in page.text, path
        assert 'href="javascript' not in page.text, path
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]


def test_odd_text_in_any_field_or_parameter_is_no_server_error(site, tiny, monkeypatch):
    monkeypatch.setattr(site.app.state.service.cache, "tokenizer", lambda *_: tiny())
    site.propose(FROBNICATE, who="admin")
    sign_in(site, "admin")
    unit, token = f"/units/{site.id('dog')}", csrf(site.http.get("/propose"))
    asked = {
        "/search?q=b": "q language release after",
        f"{unit}?edit=cell": "cell pos task",
        f"{unit}?edit=sense&q=cat": "q language sense",
        f"{unit}?edit=merge": "q into",
        f"/languages/en?file={site.unit('of the')['code']}": "lemma",
        "/languages?": "q",
        "/proposals?": "q author",
        "/proposals/1?": "q",
        "/audit?": "actor subject",
        "/compare?": "old only word language after",
        "/playground?": "text language release",
        "/propose?pos=N": "language edit",
        "/releases/cut?": "version",
    }
    sent = {
        unit: ({"action": "cell", "cell": "N;PL", "spelling.0": "dogz"}, "action cell spelling.0"),
        "/propose": (
            {"action": "draft", "text": "blorp", "language": "en"},
            "text language pos concepts paradigm others zipf edit",
        ),
        "/proposals/1": ({"action": "comment", "text": "Yes"}, "text key"),
        "/propose/table": ({}, "kept"),
        "/propose/language": ({"name": "Tuvalu"}, "name tag script"),
        "/sign-in/keeping": ({}, "back"),
        "/draft": ({}, "action"),
        "/languages/en": ({"action": f"file {site.id('of the')}", "lemma": "dog", "cell": "N"}, "action lemma cell"),
        "/releases": ({"confirmed": "yes"}, "version"),
        "/sign-in": ({}, "token"),
    }
    for odd in ("a\0b", "#" + "9" * 5000, "A(" * 400 + ")" * 400):
        for path, names in asked.items():
            for name in names.split():
                assert site.http.get(f"{path}&{urlencode({name: odd})}").status_code < 500, (path, name, odd[:3])
        for path, (fields, names) in sent.items():
            for name in names.split():
                answer = site.http.post(path, data=fields | {"csrf": token, name: odd})
                assert answer.status_code < 500, (path, name, odd[:3])
