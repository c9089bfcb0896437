from collections import Counter

import pytest
from sqlalchemy import text

from lexicode_registry.browse import coverage, differences
from lexicode_registry.browse.differences import Among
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


def paged(old, new, among, limit):
    pages = [differences.differences(old, new, among, None, limit)]
    while pages[-1].next:
        pages.append(differences.differences(old, new, among, pages[-1].next, limit))
    return [item for page in pages for item in page.items]


@pytest.mark.parametrize(("few", "batch", "batches"), [(20_000, 500, 60), (0, 2, 3)])
def test_pages_of_any_size_list_what_the_tally_counts(site, monkeypatch, few, batch, batches):
    edit(site)
    for name, value in (("_FEW_ROWS", few), ("_BATCH", batch), ("_MOST_BATCHES", batches)):
        monkeypatch.setattr(differences, name, value)
    with site.registry.reading() as connection:
        states = Snapshot.of(connection, "1.0.0"), Snapshot(connection)
        for old, new in (states, states[::-1]):
            listed, tally = paged(old, new, Among(), 1000), differences.tally(Figures(), old, new)
            assert Counter((item.table, item.change) for item in listed) == {line[:2]: line.total for line in tally}
            assert paged(old, new, Among(), 3) == listed and len(listed) > 10
            added = [item for item in listed if (item.table, item.change) == ("forms", "added")]
            assert paged(old, new, Among("forms", "added"), 2) == added
