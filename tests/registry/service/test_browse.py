import base64
import unicodedata

import pytest

from lexicode.formats.ids import format_id
from lexicode.formats.release import Release
from lexicode_registry.store.keys import search_key
from tests.registry.service.samples import FROBNICATE, form, named, word


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("බල්ලා", "balla"),
        ("कुत्ता", "kutta"),
        ("học sinh", "hocsinh"),
        ("Straße", "strasse"),
        ("中国", "zhongguo"),
        ("->", "->"),
    ],
)
def test_a_key_is_what_people_type(text, key):
    assert search_key(text) == search_key(unicodedata.normalize("NFD", text)) == key


def test_lookup_gives_the_unit_and_the_modifiers_that_spell_the_text(site):
    expected = {
        " Busses": ("bus", {"space": "leading", "case": "first", "inflection": "N;PL", "variant": "1"}),
        "bus": ("bus", {}),
        "TIẾNG VIỆT": ("tiếng Việt", {"case": "upper"}),
        unicodedata.normalize("NFD", "lúa"): ("lúa", {"composition": "decomposed"}),
        "İLİŞKİ": ("ilişki", {"case": "upper"}),
        "ILIK": ("ılık", {"case": "upper"}),
        "ශ්රී": ("ශ්\u200dරී", {"variant": "1"}),
        "\0": ("\0", {}),
    }
    for text, reading in expected.items():
        first = site.get("/lookup", text=text)["items"][0]
        assert (first["text"], first["modifiers"]) == reading
    assert (
        site.texts("/lookup", text="bUs") == site.texts("/lookup", text="a\0b") == site.texts("/lookup", text="") == []
    )
    assert site.texts("/lookup", text="bus", language="DEU") == ["Bus"]


def test_bulk_lookup_keeps_the_order_of_its_texts(site):
    found = site.http.post("/v1/lookup", json={"texts": ["went", "nonesuch", "went", "Häuser"]}).json()["items"]
    assert [[reading["text"] for reading in item["readings"]] for item in found] == [["go"], [], ["go"], ["Haus"]]


def test_search_forgives_accents_scripts_and_slips(site):
    assert site.texts("/units", q="hoc sinh") == ["học sinh"]
    assert site.texts("/units", q="balla") == ["බල්ලා"]
    assert site.texts("/units", q="busses") == ["bus"]
    assert site.texts("/units", q="token") == ["token", "tokenize"]
    assert site.texts("/units", q="token", match="exact") == ["token"]
    assert site.texts("/units", q="hosue") == ["house"]
    assert site.texts("/units", q="cancelaton") == ["cancellation"]
    assert site.texts("/units", q="hosue", match="prefix") == []
    assert site.texts("/units", q="dog", kind="concept") == ["dog"]
    assert site.texts("/units", status="provisional") == ["of the"]
    assert site.texts("/units", q=format_id(site.id("cat"))) == ["cat"]
    assert site.texts("/units", q="%", kind="lemma", match="prefix") == []


@pytest.mark.parametrize(
    "query", [{}, {"q": "b"}, {"q": "in"}, {"q": "bun", "match": "near"}, {"q": "bzn"}, {"language": "vi"}]
)
def test_pages_join_into_the_whole_list(site, query):
    whole, paged, cursor = site.get("/units", limit=500, **query)["items"], [], ""
    while cursor is not None:
        page = site.get("/units", limit=1 + len(whole) // 8, cursor=cursor, **query)
        paged, cursor = paged + page["items"], page["next"]
    assert paged == whole != []
    assert len({unit["id"] for unit in whole}) == len(whole)


def test_a_unit_shows_its_forms_links_and_sources(site):
    dog = site.unit("dog")
    assert [(f["text"], f["features"]) for f in dog["forms"]] == [("dogs", "N;PL")]
    assert set(site.texts(f"/units/{dog['code']}/equivalents")) == {"hound", "Hund", "chó", "බල්ලා", "köpek", "狗"}
    assert site.texts(f"/units/{dog['concepts'][0]['id']}/equivalents", language="en") == ["dog", "hound"]
    assert [source["license"] for source in dog["sources"]] == ["MIT"]
    assert [part["text"] for part in site.unit("tokenize")["components"]] == ["token", "-ize"]
    assert [whole["text"] for whole in site.unit("token")["part_of"]] == ["tokenize"]
    assert [site.get(f"/units/{n}")["text"] for n in (97, "L+0D9A", 0xD800)] == ["a", "ක", ""]
    assert "N;PL" in site.get("/schemas", language="en")["items"][0]["dimensions"]["inflection"]
    german = next(language for language in site.get("/languages")["items"] if language["tag"] == "de")
    assert (german["units"], german["forms"], german["concepts"]) == ({"lemma": 12, "phrase": 1}, 4, 2)


def test_a_release_is_read_as_it_was_and_differs_by_what_changed(site):
    site.change(
        FROBNICATE,
        {"op": "withdraw_form", "unit": named("bus"), "text": "busses"},
        {"op": "deprecate", "unit": named("hound"), "successors": [named("dog")]},
    )
    assert site.cut() == "1.1.0"
    site.change({"op": "add_form", "unit": named("bus"), **form("bussed", "V;PST")}, word("blorp"))
    assert [site.texts("/lookup", text="busses", release=v) for v in ("1.0.0", "latest")] == [["bus"], []]
    assert site.texts("/units", q="blorp", release="1.1.0", match="exact") == []
    assert site.http.get(f"/v1/units/{site.id('frobnicate')}?release=1.0.0").status_code == 404
    assert site.unit("hound", release="1.0.0")["status"] == "active"
    assert site.unit("bus")["history"] == [
        {"release": "1.0.0", "changes": ["added as active", "3 forms added"]},
        {"release": "1.1.0", "changes": ["1 form withdrawn"]},
        {"release": None, "changes": ["1 form added"]},
    ]

    def diff(path):
        found, cursor = [], ""
        while cursor is not None:
            page = site.get(path, limit=2, cursor=cursor)
            found, cursor = found + page["items"], page["next"]
        return [(d["change"], (d["new"] or d["old"])["text"]) for d in found if d["table"] in ("units", "forms")]

    assert diff("/releases/1.0.0/diff/1.1.0") == [
        *[("changed", "hound"), ("added", "frobnicate"), ("withdrawn", "busses"), ("added", "frobnicated")]
    ]
    assert diff("/releases/draft/diff/1.1.0") == [("withdrawn", "blorp"), ("withdrawn", "bussed")]
    assert site.get("/releases/1.1.0/diff/latest")["items"] == []


def test_an_archive_is_its_release_and_can_be_cached(site, tiny_release, tmp_path):
    answer = site.http.get("/v1/releases/1.0.0/archive")
    (tmp_path / "a.zip").write_bytes(answer.content)
    assert answer.headers["ETag"] == f'"{Release(tmp_path / "a.zip").digest}"' == f'"{tiny_release.digest}"'
    assert "immutable" in answer.headers["Cache-Control"]
    assert site.http.head("/v1/releases/1.0.0/archive").headers["Content-Length"] == str(len(answer.content))
    again = site.http.get("/v1/releases/latest/archive", headers={"If-None-Match": f'"x", W/{answer.headers["ETag"]}'})
    assert (again.status_code, again.headers["Cache-Control"]) == (304, "no-cache")


def test_bad_requests_are_problems_with_a_code(site):
    forged = base64.urlsafe_b64encode(b'[1, "\\ud800", 0, 0]').decode()
    expected = {
        "/units/L+3FFFFF": (404, "unknown-unit"),
        "/units/bus": (422, "bad-input"),
        "/units?release=9.9.9": (404, "unknown-release"),
        "/units?language=no%20such": (422, "unknown-language"),
        "/units?cursor=x": (422, "bad-cursor"),
        f"/units?cursor={forged}": (422, "bad-cursor"),
        "/units?limit=0": (422, "invalid"),
        "/schemas?language=fi": (404, "unknown-language"),
        "/proposals/7": (404, "unknown-proposal"),
        "/proposals?author=%00": (422, "invalid"),
        "/nothing": (404, "not-found"),
    }
    for path, problem in expected.items():
        answer = site.http.get(f"/v1{path}")
        assert (answer.status_code, answer.json()["code"]) == problem
        assert answer.headers["Content-Type"] == "application/problem+json"
