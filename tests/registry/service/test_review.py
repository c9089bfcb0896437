import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from lexicode.formats import ids
from lexicode_registry.people import accounts
from lexicode_registry.proposals.changes import MAX_CHANGES
from lexicode_registry.service.limits import MAX_BODY_BYTES
from tests.registry.service.samples import FROBNICATE, PLURAL, word


def outcome(answer):
    return answer.status_code, answer.json().get("code")


def log(site, **filters):
    return [(entry["actor"], entry["action"]) for entry in reversed(site.get("/audit", **filters)["items"])]


def test_a_proposal_is_amended_discussed_and_accepted_in_public(site):
    number = site.propose(word("frobnicat")).json()["id"]
    path, amended = f"/proposals/{number}", {"title": "Add frobnicate", "changes": [FROBNICATE]}
    site.send("reviewer", f"{path}/comments", {"text": "An e is missing"})
    assert outcome(site.send("other", path, amended, "PUT")) == (403, "not-author")
    assert site.send("author", path, amended, "PUT").json()["revision"] == 2
    assert outcome(site.send("reviewer", f"{path}/accept", {"revision": 1})) == (409, "amended")
    assert site.texts("/lookup", text="frobnicate") == []
    site.send("reviewer", f"{path}/accept", {"revision": 2, "reason": "Attested"})
    seen = site.get(path)
    assert (seen["status"], seen["decided_by"], seen["reason"]) == ("accepted", "reviewer", "Attested")
    assert (seen["comments"][0]["text"], seen["units"]) == ("An e is missing", [site.id("frobnicate")])
    for who, action in (("reviewer", "accept"), ("reviewer", "reject"), ("author", "withdraw")):
        assert outcome(site.send(who, f"{path}/{action}")) == (409, "closed")
    assert log(site, subject=f"proposal/{number}") == [
        *[("author", "proposal.file"), ("reviewer", "proposal.comment")],
        *[("author", "proposal.amend"), ("reviewer", "proposal.accept")],
    ]


def test_rejected_and_withdrawn_proposals_leave_the_queue_and_mint_nothing(site):
    first, second, third = (site.propose(word(text)).json()["id"] for text in ("blarp", "blorp", "blurp"))
    site.send("reviewer", f"/proposals/{first}/reject", {"reason": "Not a word"})
    site.send("author", f"/proposals/{second}/withdraw")
    assert [found["id"] for found in site.get("/proposals", status="open")["items"]] == [third]
    page = site.get("/proposals", limit=1)
    assert [found["status"] for found in site.get("/proposals", cursor=page["next"])["items"]] == [
        "withdrawn",
        "rejected",
    ]
    assert site.get("/releases/1.0.0/diff/draft")["items"] == []


def test_proposals_for_one_word_accepted_at_once_give_one_id(site):
    numbers = [site.propose(FROBNICATE, word(f"blorp{'x' * n}")).json()["id"] for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda number: site.send("admin", f"/proposals/{number}/accept"), numbers))
    assert sorted(answer.status_code for answer in answers) == [200, *[409] * 5]
    assert {a.json()["problems"][0]["code"] for a in answers if a.status_code == 409} == {"duplicate-unit"}
    assert len(site.texts("/lookup", text="frobnicate")) == len(site.texts("/units", q="blorp")) == 1


def test_a_retried_request_does_not_file_twice(site):
    body, key = {"title": "Add it", "changes": [FROBNICATE]}, {"Idempotency-Key": "k1"}
    with ThreadPoolExecutor(4) as pool:
        numbers = set(
            pool.map(
                lambda headers: site.send("author", "/proposals", body, headers=headers).json()["id"], [key, {}] * 2
            )
        )
    (number,) = numbers
    for _ in range(2):
        site.send("author", f"/proposals/{number}/comments", {"text": "Please"}, headers=key)
    site.send("reviewer", f"/proposals/{number}/accept")
    again = site.send("author", "/proposals", body, headers=key).json()
    assert (again["id"], again["status"], len(again["comments"])) == (number, "accepted", 1)
    assert outcome(site.send("author", "/proposals", body | {"title": "Other"}, headers=key)) == (422, "key-reused")


def test_reading_and_proposing_go_on_while_acceptances_wait_for_an_import(site):
    numbers = [site.propose(word(f"blorp{'x' * n}")).json()["id"] for n in range(24)]
    with ThreadPoolExecutor(len(numbers)) as pool:
        with site.registry.writing():
            waiting = [pool.submit(site.send, "reviewer", f"/proposals/{number}/accept") for number in numbers]
            while site.app.state.service.catalogue_writers.statistics().tasks_waiting < 21:
                time.sleep(0.01)
            assert site.texts("/lookup", text="dogs") == ["dog"]
            assert site.propose(FROBNICATE).status_code == 201
        minted = {answer.result().json()["units"][0] for answer in waiting}
    assert len(minted) == len(numbers)


def test_writing_needs_a_valid_token_of_the_right_role(site):
    number = site.propose(FROBNICATE, who="reviewer").json()["id"]
    anonymous = site.http.post("/v1/proposals", json={})
    assert (*outcome(anonymous), anonymous.headers["WWW-Authenticate"]) == (401, "unauthorized", "Bearer")
    assert outcome(site.send("author", f"/proposals/{number}/accept")) == (403, "forbidden")
    assert outcome(site.send("author", f"/proposals/{number}/reject")) == (403, "forbidden")
    assert outcome(site.send("reviewer", "/releases")) == (403, "forbidden")
    with site.registry.engine.begin() as connection:
        site.tokens["twin"] = accounts.issue_token(connection, "REVIEWER", "reviewer")
        accounts.revoke_tokens(connection, "author")
        assert site.tokens["admin"] not in str(connection.execute(text("SELECT * FROM tokens, audit_log")).all())
    assert outcome(site.send("twin", f"/proposals/{number}/accept")) == (403, "own-proposal")
    assert outcome(site.propose(FROBNICATE)) == (401, "unauthorized")


def test_an_admin_may_accept_their_own_proposal_and_the_log_says_so_for_good(site):
    site.send("admin", f"/proposals/{site.propose(FROBNICATE, who='admin').json()['id']}/accept")
    assert site.get("/audit")["items"][0]["detail"]["own_proposal"] is True
    assert outcome(site.send("admin", "/releases", {"version": "0.9.0"})) == (409, "bad-version")
    site.cut()
    assert log(site, actor="admin")[-1] == ("admin", "release.cut")
    with pytest.raises(IntegrityError, match="only grows"), site.registry.engine.begin() as connection:
        connection.execute(text("DELETE FROM audit_log"))


def test_a_mirror_mints_private_ids_and_names_its_releases_apart(new_site):
    mirror = new_site(root=False)
    assert mirror.change(FROBNICATE)["units"] == [ids.REGISTRY_PRIVATE.start]
    assert mirror.cut() == "1.0.0+mirror.1"
    assert mirror.http.get("/v1/lookup?text=frobnicate&release=1.0.0+mirror.1").json()["items"] != []


def test_size_limits_are_answered_with_413_and_422(site):
    assert outcome(site.send("author", "/proposals", content=b" " * (MAX_BODY_BYTES + 1))) == (413, "too-large")
    assert outcome(site.send("author", "/proposals", content=iter([b" " * MAX_BODY_BYTES] * 2))) == (413, "too-large")
    assert site.propose(*[FROBNICATE] * (MAX_CHANGES + 1)).json()["problems"][0]["code"] == "too-many"
    rules = [{"features": f"-+{n}", "append": str(n)} for n in range(1000)]
    flood = site.propose(*(PLURAL | {"name": str(n), "rules": rules} for n in range(51)))
    assert (flood.status_code, flood.json()["problems"][-1]["code"]) == (422, "too-many")


def test_malformed_json_is_refused_without_a_server_error(site):
    lone = b'{"title": "\\ud800", "\\ud800": 1, "changes": [{"op": "\\ud800"}]}'
    for body in (b"{", b"\xff", b"[" * 100_000, lone, b'{"title": "a", "changes": [{"op": "add_unit", "zipf": NaN}]}'):
        answer = site.send("author", "/proposals", content=body, headers={"Content-Type": "application/json"})
        assert answer.status_code in (400, 422)
    assert (
        site.http.post(
            "/v1/lookup", content=b'{"texts": ["\\ud800"]}', headers={"Content-Type": "application/json"}
        ).status_code
        == 422
    )


def test_rate_limits_are_answered_with_429(new_site):
    site = new_site(requests_a_minute=6, writes_a_minute=2)
    assert [site.propose(FROBNICATE).status_code for _ in range(3)] == [201, 201, 429]
    assert site.propose(FROBNICATE, who="other").status_code == 201
    answers = [site.http.get("/v1/releases") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 61
