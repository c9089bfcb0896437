import unicodedata

import pytest
from sqlalchemy import text

from lexicode.errors import InputError
from lexicode.formats import ids, records
from lexicode_registry.catalogue import directory, writer
from lexicode_registry.catalogue import facts as f
from lexicode_registry.catalogue.vetting import Vetted
from lexicode_registry.proposals import scope
from lexicode_registry.store.models import OPEN, Model

SOURCE = records.Source("test", "CC0-1.0", "lexicon", "Written for the tests", "")
FIRST = ids.STANDARD.start
BUS, DOG = f.word("en", "bus"), f.OutsideId("wn30", "02084071-n")
JOINED, PLAIN = "ශ්\u200dරී", "ශ්රී"
EVERYTHING = [
    records.Language("en", "English", "Latn", "ltr", "default"),
    f.StatedUnit(f.Key("control", "und", "BOS")),
    f.StatedUnit(BUS, zipf=48, rank=1),
    f.StatedForm(BUS, "N;PL", "buses", 40),
    f.StatedForm(BUS, "N;PL", "busses"),
    f.StatedUnit(f.word("si", JOINED)),
    f.StatedUnit(f.word("si", PLAIN), zipf=30),
    f.Concept(DOG, "dog"),
    f.StatedIdentifier(DOG, "cili", "i46360"),
    f.StatedSense(f.word("en", "dog"), f.OutsideId("cili", "i46360")),
    f.Components(f.word("en", "night bus"), [f.word("en", "night"), BUS]),
    f.Member(f.Key("class", "en", "vowels"), ord("a")),
    f.StatedNote(BUS, "gloss", "a vehicle"),
    f.Rule("en", "noun", "PL;N", "", "s"),
    f.StatedValue("en", "case", "upper"),
    f.Frequency("en", "busses", 21),
    f.Frequency("en", "tram", 33),
    f.Deprecation(f.word("en", "buss"), [BUS]),
]


@pytest.fixture(params=[50_000, 1], ids=["one batch", "many batches"])
def write(registry, request, monkeypatch):
    monkeypatch.setattr(writer, "BATCH", request.param)

    def write(*statements, **options):
        with registry.writing() as connection:
            return writer.write(connection, [SOURCE, *statements], "test", **options)

    return write


@pytest.fixture
def held(registry):
    def held(columns, order="1"):
        with registry.reading() as connection:
            return [
                tuple(row)
                for row in connection.execute(text(f"SELECT {columns} WHERE until = {OPEN} ORDER BY {order}"))
            ]

    return held


def close_draft(registry):
    with registry.writing() as connection:
        connection.execute(text("UPDATE state SET draft = draft + 1"))


def test_every_table_is_written_and_a_second_write_changes_nothing(write, held, registry):
    tables = [name for name, table in Model.metadata.tables.items() if "until" in table.columns]
    assert not write(*EVERYTHING).refusals
    before = {table: sorted(held(f"* FROM {table}")) for table in tables}
    only_from_releases = {"attachments", "characters", "mappings", "merges", "pieces", "respellings"}
    assert {table for table, rows in before.items() if not rows} == only_from_releases
    close_draft(registry)
    for replace in (False, True):
        again = write(*EVERYTHING, replace=replace)
        assert (again.added, again.changed, again.refusals) == ({}, {}, [])
        assert again.matched["forms"] == 3
    assert {table: sorted(held(f"* FROM {table}")) for table in tables} == before


def test_ids_follow_first_mention_and_a_refused_entry_uses_none(write, held):
    bad = f.StatedEntry(7, [f.StatedUnit(f.word("en", "tram")), f.StatedForm(f.word("en", "tram"), "N;XYZ", "trams")])
    report = write(
        f.StatedForm(f.word("en", "zoo"), "N;PL", "zoos"),
        bad,
        f.StatedUnit(BUS),
        f.StatedUnit(f.Key("control", "", "BOS")),
    )
    assert held("id, text, status FROM units") == [
        (ids.CONTROLS[1], "BOS", "active"),
        (FIRST, "zoo", "provisional"),
        (FIRST + 1, "bus", "active"),
    ]
    assert [(line, code) for line, code, _ in report.refusals] == [(7, "unknown-feature")]
    assert held("value FROM modifier_values") == [("N;PL",)]


def test_a_mirror_mints_in_its_private_range(new_registry):
    with new_registry().writing() as connection:
        assert writer.write(connection, [SOURCE, f.StatedUnit(BUS)], "test").minted[0] == ids.REGISTRY_PRIVATE.start


def test_spellings_of_one_identity_are_one_unit(write, held):
    write(
        *(f.StatedUnit(f.word("vi", unicodedata.normalize(form, "lúa"))) for form in ("NFD", "NFC")),
        *(f.StatedUnit(f.Key("lemma", "en", spelled)) for spelled in ("night bus", " night  bus ")),
        *(f.StatedUnit(f.word(tag, "පොත")) for tag in ("sin", "SI", "si")),
    )
    assert held("id - 2097152, kind, language, text FROM units") == [
        (0, "lemma", "vi", "lúa"),
        (1, "phrase", "en", "night bus"),
        (2, "lemma", "si", "පොත"),
    ]


@pytest.mark.parametrize("first, second", [(JOINED, PLAIN), (PLAIN, JOINED)])
@pytest.mark.parametrize("together", [True, False])
def test_sinhala_with_and_without_a_joiner_is_two_variants(write, held, first, second, together):
    units = f.StatedUnit(f.word("si", first)), f.StatedUnit(f.word("si", second), zipf=30)
    for statements in [units] if together else [units[:1], units[1:]]:
        write(*statements)
    assert held("text, zipf FROM units") == [(first, 0)]
    assert held("inflection, variant, text, zipf FROM forms") == [("", 1, second, 30)]


def test_variant_numbers_are_never_reused(write, held, registry):
    write(
        f.StatedForm(BUS, "N;PL", "buses"),
        f.StatedForm(BUS, "PL;N", "busses"),
        f.StatedForm(BUS, "N;Number=Plur", "buses"),
    )
    close_draft(registry)
    with registry.writing() as connection:
        connection.execute(text("DELETE FROM forms WHERE text = 'busses'"))
    write(f.StatedForm(BUS, "N;PL", "bi"), f.StatedForm(BUS, "N;PL", "busses"))
    assert held("variant, text FROM forms") == [(0, "buses"), (1, "busses"), (2, "bi")]


def test_a_write_fills_gaps_and_overrules_only_on_request(write, held):
    write(f.StatedUnit(BUS, "provisional"), f.StatedNote(BUS, "gloss", "first"), f.StatedNote(BUS, "gloss", "second"))
    report = write(
        f.StatedUnit(BUS, "provisional", 40), f.StatedUnit(BUS, zipf=50, rank=2), f.StatedNote(BUS, "gloss", "third")
    )
    assert report.changed == {"units": 1}
    assert (held("status, zipf, rank FROM units"), held("text FROM notes")) == ([("active", 40, 0)], [("first",)])
    write(f.StatedUnit(BUS, "provisional", 50, 2), f.StatedNote(BUS, "gloss", "third"), replace=True)
    assert (held("status, zipf, rank FROM units"), held("text FROM notes")) == ([("active", 50, 2)], [("third",)])


def test_a_frequency_goes_to_the_readings_that_exist(write, held):
    listed = [f.Frequency("en", "buses", 40), f.Frequency("en", "london", 50), f.Frequency("en", "tram", 30)]
    write(
        *listed,
        f.StatedForm(BUS, "N;PL", "buses"),
        f.StatedUnit(f.word("en", "London")),
        f.StatedUnit(f.word("de", "Tram")),
    )
    assert held("text, zipf, status FROM units", "id")[1:] == [
        ("London", 50, "active"),
        ("Tram", 0, "active"),
        ("tram", 30, "provisional"),
    ]
    assert held("text, zipf FROM forms") == [("buses", 40)]


def test_members_are_ranked_within_their_language(write, held):
    write(f.Concept(DOG, "dog"), f.StatedSense(f.word("en", "dog"), DOG), f.StatedSense(f.word("de", "Hund"), DOG))
    write(
        f.StatedSense(f.word("en", "hound"), DOG),
        f.StatedSense(f.word("en", "dog"), DOG),
        f.StatedSense(f.word("de", "Köter"), DOG, 5),
    )
    assert held("position FROM links", "unit") == [(1,), (1,), (2,), (5,)]


def test_an_analysis_is_replaced_whole(write, held):
    write(f.Components(BUS, [f.Key("group", "und", "bu"), ord("s")]))
    assert write(f.Components(BUS, list(map(ord, "bus")))).matched["components"] == 1
    write(f.Components(BUS, list(map(ord, "bus"))), replace=True)
    assert held("position, target FROM links") == [(1, 98), (2, 117), (3, 115)]


def test_a_link_to_a_deprecated_unit_is_refused_naming_the_successor(write):
    write(f.StatedUnit(BUS), f.Deprecation(f.word("en", "buss"), [BUS]))
    report = write(f.Components(f.word("en", "busboy"), [FIRST + 1]), f.Deprecation(BUS, [f.word("en", "buss")]))
    assert [(code, "use L+200000" in message) for _, code, message in report.refusals] == [("deprecated", True)] * 2
    assert not report.added


@pytest.mark.parametrize(
    "fact, code",
    [
        (f.StatedUnit(FIRST + 9), "unknown-unit"),
        (f.StatedSense(BUS, DOG), "unknown-unit"),
        (f.StatedSense(BUS, f.word("en", "tram")), "bad-kind"),
        (f.Components(BUS, [BUS]), "self-link"),
        (f.StatedUnit(BUS, zipf=91), "bad-number"),
        (f.StatedNote(BUS, "colour", "red"), "bad-value"),
        (f.StatedUnit(BUS, source="nobody"), "unknown-source"),
        (f.StatedNote(BUS, "gloss", "a\0b"), "bad-character"),
    ],
)
def test_a_refused_fact_leaves_nothing(registry, fact, code):
    with registry.writing() as connection:
        report = writer.write(connection, [SOURCE, fact], "test")
    assert ([refusal.code for refusal in report.refusals], report.added) == ([code], {"sources": 1})


def test_a_failed_write_leaves_the_transaction_as_it_was(registry, held, monkeypatch):
    monkeypatch.setattr(writer, "BATCH", 1)
    crowd = [f.StatedForm(BUS, "N;PL", f"{n}-bus") for n in range(257)]
    with registry.writing() as connection:
        with pytest.raises(InputError, match=r"line 3: .*markup"):
            writer.write(
                connection, [SOURCE, f.StatedUnit(BUS), f.StatedUnit(f.word("fr", "a#b"))], "test", strict=True
            )
        with pytest.raises(InputError, match="over 256 spellings"):
            writer.write(connection, [SOURCE, f.StatedEntry(1, crowd)], "test")
        with pytest.raises(InputError, match=r"has the licence 'CC0-1\.0'"):
            writer.write(connection, [SOURCE, SOURCE._replace(license="MIT")])
    assert held("* FROM units") == held("* FROM sources") == []


def test_the_planner_is_told_when_a_write_outgrows_its_statistics(registry):
    with registry.writing() as connection:
        connection.execute(text("ANALYZE units"))
        writer.write(connection, [SOURCE, *(f.StatedUnit(f.word("en", f"{n}-bus")) for n in range(600))], "test")
        assert connection.scalar(text("SELECT reltuples FROM pg_class WHERE relname = 'units'")) == 600


def test_rows_are_counted_by_what_became_of_them(write):
    write(f.StatedUnit(BUS), f.StatedNote(BUS, "gloss", "a vehicle"), f.Frequency("en", "tram", 30))
    added = [
        f.StatedUnit(BUS, zipf=40),
        f.StatedForm(BUS, "N;PL", "buses"),
        f.Frequency("en", "car", 40),
        f.StatedNote(BUS, "usage", "x"),
    ]
    matched = [f.StatedForm(BUS, "PL;N", "buses"), f.StatedNote(BUS, "gloss", "a coach"), f.Frequency("en", "Tram", 20)]
    report = write(*added, *matched, f.StatedUnit(f.word("en", "a+b")), f.Omission(9, "a title", 2))
    rows = report.rows
    assert (rows.read, rows.added, rows.matched, rows.refused, rows.left_out["a title"].rows) == (10, 4, 3, 1, 2)
    assert report.overruled == {"notes": 1}


def test_spellings_past_a_cells_limit_may_be_refused_at_their_lines(write):
    report = write(*(f.StatedEntry(10 + n, [f.StatedForm(BUS, "N;PL", f"{n}-bus")]) for n in range(258)), skip_bad=True)
    assert [refusal[:2] for refusal in report.refusals] == [(266, "too-many"), (267, "too-many")]
    assert (report.rows.added, report.rows.matched, report.added["forms"]) == (256, 0, 256)


def test_two_encodings_of_a_spelling_are_one_unit(write, held):
    write(f.StatedUnit(f.word("fr", "aujourd’hui")), f.StatedUnit(f.word("vi", "hoà")))
    write(f.StatedUnit(f.word("fr", "aujourd'hui")), f.StatedUnit(f.word("vi", "hòa")))
    assert held("text FROM units", "id") == [("aujourd’hui",), ("hoà",)]
    assert held("text FROM forms", "unit") == [("aujourd'hui",), ("hòa",)]


def test_a_unit_from_before_vetting_is_still_found_by_its_spelling(write, monkeypatch):
    old = [f.word("la", "porta1"), f.word("la", "amō")]
    with monkeypatch.context() as patch:
        patch.setattr(directory, "vet", lambda text, *_: Vetted(text))
        write(*map(f.StatedUnit, old))
    report = write(*(f.Deprecation(key, []) for key in old))
    assert (report.added, report.refusals) == ({"deprecations": 2}, [])


def test_a_paradigm_applies_its_longest_fitting_rules():
    rules = [f.Rule("en", "noun", "N;PL", *ending) for ending in [("", "s"), ("s", "ses"), ("s", "sses"), ("y", "ies")]]
    assert [text for _, text in scope.inflect("bus", rules)] == ["buses", "busses"]


def test_a_guess_a_choice_of_cases_and_a_headwords_own_cell_are_kept(write, held):
    dog = f.word("de", "Hund")
    guessed = records.Source("endings", "CC0-1.0", "guess", "", "")
    forms = f.StatedForm(dog, "N;NOM;SG", "Hund"), f.StatedForm(dog, "PL;N;GEN/NOM/ACC", "Hunde", source="endings")
    assert not write(guessed, *forms).refusals
    assert held("text, inflection, source FROM forms") == [
        ("Hund", "N;NOM;SG", "test"),
        ("Hunde", "N;NOM/ACC/GEN;PL", "endings"),
    ]
