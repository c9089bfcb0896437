from pathlib import Path

import numpy as np
import pytest

import lexicode
from lexicode.errors import InputError, MismatchError
from lexicode.formats.extension import Extension, OwnWord
from lexicode.formats.records import Form
from lexicode.upgrades import Upgrade, carry_embedding
from tests.client.encoder.sample import sample_tables
from tests.newer_release import write_newer_release
from tests.tiny_release import write_tiny_release


@pytest.fixture
def newer(tmp_path):
    return write_newer_release(tmp_path / "newer")


def sources(old, new, text, release=None):
    """The old rows that a new row starts from, with their weights."""
    line = carry_embedding(np.eye(old.vocab_size), old, new, release)[new.lookup(text).row]
    return {old.row(row).label: line[row] for row in line.nonzero()[0]}


def test_new_rows_start_from_predecessors_then_components_then_old_tokens(project, newer):
    old, new = lexicode.load(), lexicode.load(release=newer.path)
    assert sources(old, new, "dog", newer) == {"dog": 1}
    assert sources(old, new, "beagle", str(newer.path)) == {"hound": 1}
    assert sources(old, new, "kennel", newer) == {"dog": 0.5, "house": 0.5}
    assert sources(old, new, "red bus", newer) == {"red": 0.5, "bus": 0.5}


def test_rows_match_by_unit_and_baked_modifiers(project):
    lemmas, forms = lexicode.load(), lexicode.load(share="surface")
    fewer = lexicode.load(share="surface", languages=["en"])
    assert Upgrade.between(fewer, forms).kept[forms.lookup("went").row] == fewer.lookup("went").row
    assert sources(lemmas, forms, "went") == {"go": 1}
    assert Upgrade.between(forms, lemmas).kept[lemmas.lookup("went").row] == forms.lookup("go").row


def test_a_concepts_row_starts_from_its_words(project):
    weights = sources(lexicode.load(), lexicode.load(share="concept"), "cat")
    assert weights == pytest.approx({"cat": 1 / 3, "Katze": 1 / 3, "mèo": 1 / 3})


def test_private_units_match_by_spelling_and_never_by_id(project, newer):
    tables = []
    for name, words in (("a", ["frob", "kennel"]), ("b", ["quux", "frob"])):
        Extension(tuple(OwnWord(word, "en") for word in words)).write(project / name)
        tables.append(lexicode.load(extension=project / name))
    first, second = tables
    assert sources(first, second, "frob") == {"frob": 1}
    assert [second.row(row).label for row in Upgrade.between(first, second).added] == ["quux"]
    assert sources(first, lexicode.load(release=newer.path), "kennel", newer) == {"kennel": 1}


def test_a_matrix_or_release_of_another_table_is_refused(project, newer):
    old, new = lexicode.load(languages=["en"]), lexicode.load()
    with pytest.raises(MismatchError, match=f"{old.digest}.*{new.digest}"):
        carry_embedding(np.zeros((new.vocab_size, 4)), old, new)
    with pytest.raises(MismatchError, match=newer.digest):
        Upgrade.between(old, new, newer)
    with pytest.raises(InputError, match="no release at nowhere"):
        Upgrade.between(old, new, "nowhere")


def test_a_table_moves_to_a_release_of_the_next_encoder(command, tmp_path):
    tables = sample_tables()
    tables[Form, "de"] = [
        form._replace(inflection=form.inflection.replace("N;", "N;NOM;")) for form in tables[Form, "de"]
    ]
    release = write_tiny_release(tmp_path / "next", "2.0.0", tables)
    first = write_tiny_release(tmp_path / "first", encoder=1).path
    for share in ("lemma", "surface"):
        old, new = lexicode.load(release=first, share=share), lexicode.load(release=release.path, share=share)
        kept = Upgrade.between(old, new, release).kept
        assert all(kept[new.lookup(text).row] == old.lookup(text).row for text in ("walked", "Hunde", "\n", "ing"))
        assert sources(old, new, "U.S.", release) == {"u": 0.25, "s": 0.25, ".": 0.5}

    Path("sample.txt").write_text("They would walk the dogs, with friends")
    command("pin", "--release", first, "--lock", "old.lock")
    command("pin", "--release", release.path)
    report = command.json("diff", "old.lock", "--sample", "sample.txt")
    assert report["sample"]["changed_bytes"] == 0
    assert {".\n", "):\n"} <= {row["label"] for row in report["dropped"]}
