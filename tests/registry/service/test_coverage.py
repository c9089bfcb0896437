from sqlalchemy import text

from lexicode_registry.browse import coverage, differences
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot
from tests.registry.service.samples import FROBNICATE, form, named, word


def edit(site):
    concept = site.unit("cat")["concepts"][0]["id"]
    site.change(
        FROBNICATE,
        word("of the"),
        {"op": "add_language", "tag": "fi"},
        word("kissa", "fi", concepts=[concept], forms=[form("kissat", "N;PL")]),
        {"op": "withdraw_form", "unit": named("dog"), "text": "dogs"},
        {"op": "withdraw_link", "unit": named("Katze", "de"), "relation": "concept", "target": concept},
        {"op": "merge", "unit": named("hound"), "into": named("dog")},
    )


def test_coverage_from_what_changed_equals_a_whole_count(site, monkeypatch):
    before = site.get("/languages")
    edit(site)
    draft = site.get("/languages")
    site.cut()
    assert site.get("/languages", release="latest") == draft != before == site.get("/languages", release="1.0.0")
    finnish = next(language for language in draft["items"] if language["tag"] == "fi")
    assert [finnish[name] for name in ("total", "with_forms", "with_concept", "with_frequency")] == [1, 1, 1, 0]
    monkeypatch.setattr(coverage, "_MAX_TOUCHED", 0)
    assert site.get("/languages") == draft


def test_a_releases_figures_are_counted_once_for_all_workers(site):
    site.get("/languages")
    with site.registry.engine.begin() as connection:
        connection.execute(text("UPDATE figures SET value = jsonb_set(value, '{de,lemma}', '99')"))
        german = next(each for each in coverage.coverage(Figures(), Snapshot(connection)) if each.tag == "de")
    assert german.units["lemma"] == 99


def test_a_tally_counts_the_differences_that_are_listed(site):
    edit(site)
    with site.registry.reading() as connection:
        states = Snapshot.of(connection, "1.0.0"), Snapshot(connection)
        for old, new in (states, states[::-1]):
            listed = differences.differences(old, new, None, 1000).items
            tally = differences.tally(Figures(), old, new)
            pages = [differences.listing(old, new, tally, number, 99) for number in range(1, -(-len(listed) // 99) + 1)]
            assert pages[0].total == len(listed) > 10
            assert sorted(str(item) for page in pages for item in page.items) == sorted(map(str, listed))
