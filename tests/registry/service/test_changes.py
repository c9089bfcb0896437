import unicodedata

from lexicode.formats.ids import format_id
from tests.registry.service.samples import FROBNICATE, PLURAL, SQUIRREL, form, named, word


def link(unit, relation, target, op="add_link"):
    return {"op": op, "unit": unit, "relation": relation, "target": target}


def value(text, dimension="inflection"):
    return {"op": "add_value", "language": "en", "dimension": dimension, "value": text}


def forms(unit):
    return [(f["text"], f["features"], f["variant"]) for f in unit["forms"]]


RETIRE_HOUND = {"op": "deprecate", "unit": named("hound"), "successors": [named("dog")]}
# Each rule's code, the pointer below the last change, and changes that break it.
BROKEN = [
    ("schema", "/zipf", [word("blorp", zipf=12)]),
    ("schema", "/zipff", [word("blorp", zipff=3)]),
    ("schema", "/text", [word("a\0b")]),
    ("schema", "", [{"op": "rename"}]),
    ("too-long", "/text", [word("a" * 201)]),
    ("empty", "/text", [word(" ")]),
    ("markup", "/text", [word("<script>")]),
    ("no-word", "/text", [word("'; --")]),
    ("bad-character", "/text", [word("a\u202eb")]),
    ("bad-language", "/language", [word("blorp", "not a tag")]),
    ("unknown-language", "/language", [word("koira", "fi")]),
    ("unknown-language", "/language", [{"op": "add_unit", "text": "blorp"}]),
    ("wrong-script", "/text", [word("lena", "si")]),
    ("wrong-script", "/forms/0", [word(SQUIRREL, "si", forms=[form("lennu", "N;PL")])]),
    ("unknown-feature", "/forms/1", [word("blorp", forms=[form("blorps", "N;PL"), form("blorpy", "XYZ")])]),
    ("bad-number", "/text", [word("bus", homograph=3)]),
    ("duplicate-unit", "/text", [word("bus")]),
    ("duplicate-unit", "/text", [word(unicodedata.normalize("NFD", "lúa"), "vie")]),
    ("duplicate-unit", "/text", [word("විද්යාව", "si")]),
    ("duplicate-unit", "/text", [word("ice  cream", kind="lemma")]),
    ("duplicate-unit", "/text", [word("x", kind="group")]),
    ("duplicate-unit", "/text", [word("blorp"), word("blorp")]),
    ("duplicate-form", "", [{"op": "add_form", "unit": named("bus"), **form("buses", "pl;n")}]),
    ("duplicate-link", "/target", [link(named("tokenize"), "component", named("token"))]),
    ("duplicate-language", "/tag", [{"op": "add_language", "tag": "sin"}]),
    ("duplicate-paradigm", "/name", [PLURAL, PLURAL]),
    ("duplicate-value", "/value", [value("PL;N")]),
    ("bad-value", "/value", [value("alternating", "case")]),
    ("bad-value", "/scripts", [{"op": "add_language", "tag": "fi", "scripts": ["Abcd"]}]),
    ("unknown-unit", "/unit", [{"op": "add_gloss", "unit": "L+3FFFFF", "text": "x"}]),
    ("unknown-unit", "/components/0", [word("blorp", components=["#1"])]),
    ("unknown-form", "", [{"op": "withdraw_form", "unit": named("bus"), "text": "buses", "features": "V;PST"}]),
    ("unknown-link", "/target", [link(named("dog"), "component", named("cat"), "withdraw_link")]),
    ("unknown-paradigm", "/paradigm", [word("blorp", paradigm="noun")]),
    ("unfit-paradigm", "/paradigm", [PLURAL | {"rules": PLURAL["rules"][1:]}, word("blorp", paradigm="noun")]),
    ("bad-kind", "/target", [link(named("dog"), "concept", named("cat"))]),
    ("bad-kind", "/unit", [{"op": "deprecate", "unit": 97}]),
    ("cycle", "/target", [link(named("token"), "component", named("tokenize"))]),
    ("cycle", "/into", [RETIRE_HOUND, {"op": "merge", "unit": named("dog"), "into": named("hound")}]),
    ("deprecated", "/components/0", [RETIRE_HOUND, word("hellhound", components=[named("hound")])]),
]
DOUBTFUL = [
    ("expressible", word("Dog")),
    ("expressible", word("went")),
    ("normalized", word(unicodedata.normalize("NFD", "cà phê"), "vi")),
    ("mixed-script", word("h\u0436use")),
    ("cleaned", word("zolp[1]")),
    ("suspect", word("z0lp")),
    ("new-value", word("blorp", forms=[form("blorpen", "N;DU")])),
    ("provisional", word("of the")),
]


def test_each_fault_has_a_code_and_points_at_its_change(site):
    for code, member, changes in BROKEN:
        answer = site.propose(*changes)
        assert answer.status_code == 422, changes
        (problem,) = (found for found in answer.json()["problems"] if found["severity"] == "error")
        last = len(changes) - 1
        assert (problem["code"], problem["change"], problem["pointer"]) == (code, last, f"/changes/{last}{member}")
    assert site.get("/proposals")["items"] == []


def test_a_doubtful_change_is_filed_with_a_warning(site):
    for code, change in DOUBTFUL:
        assert [warning["code"] for warning in site.propose(change).json()["warnings"]] == [code]
    assert site.propose(FROBNICATE, word("大学院", "zh"), word("bus", homograph=2)).json()["warnings"] == []


def test_one_proposal_brings_a_language_its_paradigm_a_word_and_its_meaning(site):
    dog = site.unit("dog")["concepts"][0]["code"]
    rules = [{"features": "PL;N", "append": "t"}, {"features": "N;ODD", "strip": "a", "append": "u"}]
    accepted = site.change(
        {"op": "add_language", "tag": "fin"},
        value("odd", "feature"),
        {"op": "add_paradigm", "language": "fi", "name": "a-stem", "rules": rules},
        word("koira", "fi", zipf=4.5, paradigm="a-stem", gloss="dog", concepts=[dog]),
        {"op": "add_unit", "kind": "concept", "text": "puppy"},
        word("koiranpentu", "fi", components=["#3"], concepts=["#4"]),
        word("vowels", "fi", kind="class"),
        link("#6", "class", ord("ä")),
        {"op": "add_value", "language": "fi", "value": "N;ESS"},
    )
    first = accepted["units"][3]
    assert accepted["units"] == [None, None, None, first, first + 1, first + 2, first + 3, first + 3, None]
    koira = site.get(f"/units/{first}")
    assert (koira["text"], koira["status"], koira["zipf"], koira["gloss"]) == ("koira", "active", 4.5, "dog")
    assert forms(koira) == [("koiru", "N;ODD", 0), ("koirat", "N;PL", 0)]
    assert (koira["source"], koira["proposals"]) == ("contributor:author", [accepted["id"]])
    assert "Hund" in [other["text"] for other in koira["equivalents"]]
    assert [other["text"] for other in koira["part_of"]] == site.texts(f"/units/{first + 1}/equivalents")
    assert [other["text"] for other in site.get(f"/units/{ord('ä')}")["classes"]] == ["vowels"]
    schema = site.get("/schemas", language="fi")["items"][0]
    assert (schema["dimensions"]["inflection"], schema["paradigms"]) == (["N;ESS", "N;ODD", "N;PL"], ["a-stem"])
    assert site.cut() == "1.1.0"


def test_a_paradigm_can_be_previewed_and_applied(site):
    site.change(PLURAL)
    assert site.texts("/paradigms/preview", language="en", paradigm="noun", text="berry") == ["berries"]
    change = {"op": "apply_paradigm", "unit": named("house"), "paradigm": "noun"}
    preview = site.send("author", "/proposals/check", {"changes": [change]}).json()
    assert (preview["valid"], preview["forms"][0][0]["text"], forms(site.unit("house"))) == (True, "houses", [])
    site.change(change)
    assert forms(site.unit("house")) == [("houses", "N;PL", 0)]


def test_wrong_facts_are_replaced_and_no_variant_number_is_reused(site):
    concept = site.unit("hound")["concepts"][0]["id"]
    site.change(
        {"op": "withdraw_form", "unit": named("bus"), "text": "busses"},
        {"op": "add_form", "unit": named("bus"), **form("busen", "N;PL")},
        link(named("hound"), "concept", concept, "withdraw_link"),
        link(named("tokenize"), "component", named("token"), "withdraw_link"),
        link(named("tokenize"), "component", named("-s", kind="morpheme")),
        {"op": "add_gloss", "unit": named("bus"), "field": "usage", "text": "everyday"},
        {"op": "set_frequency", "unit": named("of the"), "zipf": 3.1},
        link(named("friend"), "concept", concept) | {"rank": 1},
    )
    assert (site.unit("of the")["zipf"], site.unit("of the")["status"]) == (3.1, "provisional")
    members = site.get(f"/units/{concept}/equivalents")["items"]
    assert [(m["text"], m["rank"]) for m in members[:3]] == [("Hund", 1), ("friend", 1), ("dog", 2)]
    assert forms(site.unit("bus"))[:2] == [("buses", "N;PL", 0), ("busen", "N;PL", 2)]
    assert (site.unit("hound")["concepts"], site.unit("bus")["usage"]) == ([], "everyday")
    assert [(part["position"], part["text"]) for part in site.unit("tokenize")["components"]] == [
        (1, "-ize"),
        (2, "-s"),
    ]


def test_merging_and_splitting_keep_the_old_ids_and_point_onward(site):
    site.change(
        word("kitty"),
        {"op": "merge", "unit": named("cat"), "into": "#0"},
        word("ban", homograph=2),
        word("bann"),
        {"op": "split", "unit": named("ban"), "into": ["#2", "#3"]},
    )
    cat, kitty = site.unit("cat"), site.unit("kitty")
    assert (cat["status"], [heir["id"] for heir in cat["successors"]]) == ("deprecated", [kitty["id"]])
    assert forms(kitty) == [("cat", "", 1), ("cats", "N;PL", 0)]
    assert "Katze" in [other["text"] for other in kitty["equivalents"]]
    assert site.texts("/lookup", text="cats") == ["kitty", "cat"]
    assert [(old["text"], old["homograph"]) for old in site.unit("bann")["predecessors"]] == [("ban", 1)]
    refused = site.propose({"op": "add_gloss", "unit": cat["id"], "text": "a pet"}).json()
    assert format_id(kitty["id"]) in refused["detail"]


def test_merged_concepts_pool_their_members(site):
    cat, dog = (site.unit(text)["concepts"][0]["id"] for text in ("cat", "dog"))
    site.change({"op": "merge", "unit": cat, "into": dog})
    assert site.texts(f"/units/{dog}/equivalents", language="de") == ["Hund", "Katze"]


def test_a_provisional_word_keeps_its_id_and_gives_way_to_a_new_form(site):
    before = site.id("of the")
    site.change(word("ofthe", forms=[form("of the", "N;PL")]))
    assert site.texts("/lookup", text="of the") == ["ofthe", "of the"]
    assert site.change(word("of the"))["units"] == [before]
    assert site.unit("of the")["status"] == "active"


def test_a_proposal_may_name_or_declare_its_source(site):
    book = {"name": "A word book", "license": "CC-BY-4.0", "credit": "Model-written for this test"}
    site.change(word("blorp"), source=book)
    site.change(word("blarp"), source="A word book")
    assert [source["license"] for source in site.unit("blarp")["sources"]] == ["CC-BY-4.0"]
    for source, code in (("Another book", "unknown-source"), (book | {"license": "MIT"}, "bad-source")):
        assert site.propose(word("blurp"), source=source).json()["problems"][0]["code"] == code


def test_nobody_can_declare_the_source_of_another_contributor(site):
    source = {"name": "contributor:other", "license": "MIT", "credit": "Someone"}
    assert site.propose(word("blorp"), source=source).json()["problems"][0]["code"] == "bad-source"


def test_a_later_change_overrules_an_earlier_one(site):
    site.change(
        word("blorp", zipf=2, gloss="first", usage="slang"),
        word("blarp"),
        {"op": "add_gloss", "unit": "#0", "text": "second"},
        {"op": "set_frequency", "unit": "#0", "zipf": 3},
    )
    blorp = site.unit("blorp")
    assert (blorp["gloss"], blorp["usage"], blorp["zipf"]) == ("second", "slang", 3)
    assert site.id("blarp") == blorp["id"] + 1
