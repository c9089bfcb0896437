from functools import partial

import pytest

from lexicode.errors import FormatError, ProfileError
from lexicode.formats.extension import Extension, OwnWord
from lexicode.formats.ids import PROJECT_PRIVATE, REGISTRY_PRIVATE, format_id
from lexicode.formats.records import Form, Link, Unit
from tests.client.crowd import CROWD, unit_of
from tests.tiny_release import SOURCE, tiny_tables


@pytest.fixture(params=[1, 2], ids="encoder-{}".format)
def build(request, compiled):
    return partial(compiled, encoder=request.param)


def test_rows_go_to_frequent_words_and_by_the_languages_weights(build):
    tok = build(languages=["en", "de"], weights={"de": 10})
    assert tok.vocab_size == 512
    assert [bool(tok.lookup(word)) for word in ("the", "babaz", "babax", "rarez")] == [True, True, False, False]


def test_ids_do_not_depend_on_the_profile(tiny):
    assert tiny().lookup("walked").unit_id == tiny(languages=("en",), share="surface").lookup("walked").unit_id


def test_include_takes_words_and_ids(build):
    rare = unit_of(tiny_tables(CROWD), "rarex").id
    for wanted in ("Rarex", rare, format_id(rare)):
        assert build(include=[wanted]).lookup("rarex").unit_id == rare


def test_digits_bounds_the_length_of_a_number(tiny):
    assert [len(tiny(digits=digits).encode("100")) for digits in (1, 3)] == [3, 1]


def test_a_mirrors_own_words_get_rows_first(build):
    tables = tiny_tables(CROWD)
    tables[Unit, "en"].append(Unit(REGISTRY_PRIVATE.start, "lemma", "frobnicate", 1, "active", 0, 0, SOURCE))
    assert build(tables).lookup("frobnicate").unit_id == REGISTRY_PRIVATE.start


def test_a_successor_inherits_its_predecessors_place(build):
    tables = tiny_tables(CROWD)
    old, new = unit_of(tables, "hello"), unit_of(tables, "rarex")
    tables[Unit, "en"].remove(old)
    tables[Unit, "en"].append(old._replace(status="deprecated", zipf=60))
    tables[Link, "en"].append(Link(old.id, "successor", 1, new.id, SOURCE))
    tok = build(tables)
    assert (tok.lookup("hello"), tok.lookup("rarex").unit_id) == (None, new.id)


def test_the_first_ranked_reading_of_a_spelling_wins(build):
    for rank, label in ((0, "go"), (2, "went")):
        tables = tiny_tables()
        tables[Unit, "en"].append(Unit(0x300000, "lemma", "went", 1, "active", 55, 1, SOURCE))
        tables[Form, "en"] = [form._replace(rank=rank) for form in tables[Form, "en"]]
        assert build(tables).lookup("went").label == label


def test_a_projects_words_get_private_ids_and_known_ones_keep_theirs(build):
    tok = build(
        extension=Extension((OwnWord("frobnicate", "en"), OwnWord("rarex", zipf=60), OwnWord("mbuzi", "sw", 60)))
    )
    assert (tok.lookup("Frobnicate").unit_id, tok.lookup("mbuzi").language) == (PROJECT_PRIVATE.start, "sw")
    assert tok.lookup("rarex").unit_id == unit_of(tiny_tables(CROWD), "rarex").id


def test_naming_spare_controls_changes_no_row(build):
    plain, named = build(), build(extension=Extension(controls=("user", "assistant")))
    assert (named.digest, named.controls["assistant"]) == (plain.digest, plain.controls["SPARE1"])
    many = build(extension=Extension(controls=tuple(f"role{n}" for n in range(20))))
    assert many.row(many.controls["role19"])[1:3] == ("control", "role19")


@pytest.mark.parametrize(
    ("profile", "remedy"),
    [
        ({"size": 100}, "from 512 to"),
        ({"include": [word.split()[0] for words in CROWD.values() for word in words.split("; ")]}, "at least [89]"),
        ({"languages": ["xx"]}, "the nearest are en"),
        ({"languages": "en"}, "a list of language tags"),
        ({"languages": ["en"], "weights": {"de": 2}}, "add it there"),
        ({"share": "concept", "split": "morphemes"}, "use share='lemma'"),
        ({"include": ["nonesuch"]}, "lexicode fit"),
        ({"digits": 4}, "one of 1, 2, 3"),
        ({"colour": 1}, "its fields are"),
    ],
)
def test_an_impossible_profile_is_refused_with_what_would_work(build, profile, remedy):
    with pytest.raises(ProfileError, match=remedy):
        build(**profile)


def test_a_release_that_contradicts_itself_is_refused(build):
    tables = tiny_tables()
    tables[Form, "en"].append(Form(0x300000, "N;PL", 0, "orphans", 0, 0, SOURCE))
    with pytest.raises(FormatError, match="contradicts itself"):
        build(tables)


def test_rows_keep_their_order_when_their_worth_outgrows_64_bits(build):
    pieces = {"කා": 90, "නා": 89, "ක්": 88}
    tok = build(extension=Extension(pieces=pieces), weights={"en": 1000})
    rows = [tok.lookup(text).row for text in (*pieces, "the")]
    assert rows == sorted(rows)
