"""A registry whose tags ICU made keeps working under them."""

import json

import pytest
from click.testing import CliRunner
from sqlalchemy import insert, select

from lexicode.formats import records
from lexicode.words.tags import describe
from lexicode_registry import releases
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.writer import write
from lexicode_registry.cli import lexicode_registry
from lexicode_registry.store.models import LANGUAGES, UNITS, in_epoch
from tests.registry.service.samples import named, word

SOURCE = records.Source("mine", "CC0-1.0", "lexicon", "", "")
# What a user wrote, the tag that ICU made of it, and three words.
TAGS = [
    ("grc-Grek", "grc-Grek", "λόγος ἵππος οἶκος"),
    ("grc", "grc-Grek", "λόγος ἵππος οἶκος"),
    ("tl", "fil", "bahay aso pusa"),
    ("quy-Latn", "qu", "wasi allqu misi"),
]


def hold(registry, tag, *texts):
    with registry.writing() as connection:
        connection.execute(insert(LANGUAGES).values(describe(tag)._replace(tag=tag)._asdict()))
        write(connection, [SOURCE, *(facts.StatedUnit(facts.word(tag, text)) for text in texts)], SOURCE.name)


def command(site, *arguments):
    environment = {"DATABASE_URL": site.registry.url}
    result = CliRunner().invoke(lexicode_registry, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def imported(site, path, language):
    options = "--source", SOURCE.name, "--license", SOURCE.license, "--language", language, "--json"
    return json.loads(command(site, "import", "table", path, *options).stdout)


@pytest.mark.parametrize("written, held, words", TAGS)
def test_the_tag_that_a_registry_holds_wins(site, tmp_path, written, held, words):
    first, second, third = words.split()
    hold(site.registry, held, first)
    (tmp_path / "words.csv").write_text(f"word\n{first}\n{second}\n")
    report = imported(site, tmp_path / "words.csv", written)
    assert report["added"] == {"units": 1} and report["rows"]["matched"] == 1
    assert any(f"is filed under {held}" in note for note in report["notes"]) == (not written.startswith("grc"))
    site.change(word(third, written), {"op": "add_gloss", "unit": named(first, written), "text": "a word"})

    assert sorted(site.texts("/units", language=written)) == sorted(words.split())
    assert site.texts("/lookup", text=third, language=written) == [third]
    assert [schema["language"] for schema in site.get("/schemas", language=written)["items"]] == [held]
    assert second in site.http.get("/search", params={"language": written}).text
    assert "wrote 3 entries" in command(site, "export", "jsonl", tmp_path / "out.jsonl", "--language", written).stdout
    sheet = site.send("author", "/proposals/table", content=f"word\n{first}\n", params={"language": written}).json()
    assert (sheet["changes"], sheet["known"]) == ([], 1)


def test_a_second_tag_is_added_only_for_another_language_and_with_a_warning(site):
    hold(site.registry, "grc-Grek")
    hold(site.registry, "fil")
    assert "duplicate-language" in site.propose({"op": "add_language", "tag": "grc"}).text
    changes = {"op": "add_language", "tag": "tl"}, word("bahay", "tl")
    assert "filed under fil" in site.propose(*changes).json()["warnings"][0]["message"]
    site.change(*changes)
    assert (site.texts("/units", language="tl"), site.texts("/units", language="fil")) == (["bahay"], [])


def test_a_release_that_brings_the_other_tag_is_announced_and_succeeds_private_twins(new_site, tmp_path):
    root, mirror = new_site(), new_site(root=False)
    root.change({"op": "add_language", "tag": "grc"}, word("λόγος", "grc"))
    hold(mirror.registry, "grc-Grek", "λόγος", "ἵππος")
    with pytest.warns(UserWarning, match="has the language grc, which this registry has filed under grc-Grek"):
        releases.load(mirror.registry, releases.export_release(root.registry, root.cut(), tmp_path / "next.zip"))
    with mirror.registry.reading() as connection:
        held = connection.execute(
            select(UNITS.c.text, UNITS.c.status).where(UNITS.c.language == "grc-Grek", in_epoch(UNITS))
        )
        assert dict(held.all()) == {"λόγος": "deprecated", "ἵππος": "active"}
    (tmp_path / "words.csv").write_text("word\nἵππος\n")
    assert not imported(mirror, tmp_path / "words.csv", "grc-Grek")["added"]
