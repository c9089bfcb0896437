"""A registry takes what the builder writes as a true successor."""

from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import select

import lexicode
from data.recipes.building import build
from data.recipes.recipe import Recipe
from lexicode.formats.release import Release
from lexicode.upgrades import carry_embedding
from lexicode_registry import releases
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.writer import write
from lexicode_registry.store.models import UNITS, in_epoch
from tests.data.sample import write_recipe

RELEASES = Path(__file__).parents[3] / "data/releases"


def test_a_mirror_moves_up_to_a_built_release_with_its_own_words(new_registry, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    built, mirror = build(Recipe.read(write_recipe(tmp_path)), tmp_path / "2.0.0"), new_registry()
    releases.load(mirror, Release(tmp_path / "base"))
    with mirror.engine.begin() as connection:
        write(connection, [facts.StatedUnit(facts.word("sw", text)) for text in ("mbwa", "ngamia")], "tiny")
    assert releases.load(mirror, built).digest == built.digest
    with mirror.engine.connect() as connection:
        held = (
            select(UNITS.c.text, UNITS.c.status)
            .where(UNITS.c.text.in_(["mbwa", "ngamia"]), in_epoch(UNITS))
            .order_by(UNITS.c.id)
        )
        assert connection.execute(held).all() == [("mbwa", "active"), ("mbwa", "deprecated"), ("ngamia", "active")]


@pytest.mark.large
def test_a_mirror_moves_between_the_bundled_releases_with_its_own_words(new_registry):
    mirror, newest = new_registry(), Release(RELEASES / "2.1.0")
    releases.load(mirror, Release(RELEASES / "2.0.0"))
    words = {"snorkify": "en", "עו״ד": "he"}
    with mirror.engine.begin() as connection:
        write(connection, [facts.StatedUnit(facts.word(tag, text)) for text, tag in words.items()], "wordfreq")
    assert releases.load(mirror, newest).digest == newest.digest
    with mirror.engine.connect() as connection:
        held = select(UNITS.c.text, UNITS.c.status).where(UNITS.c.text.in_(words), in_epoch(UNITS)).order_by(UNITS.c.id)
        assert connection.execute(held).all() == [("עו״ד", "active"), ("snorkify", "active"), ("עו״ד", "deprecated")]


@pytest.mark.large
def test_a_models_rows_are_carried_between_the_bundled_releases():
    old, new = (lexicode.load(release=RELEASES / name, languages=["en"], size=8000) for name in ("2.0.0", "2.1.0"))
    rows = np.random.default_rng(0).normal(size=(old.vocab_size, 4))
    carried = carry_embedding(rows, old, new, RELEASES / "2.1.0")
    assert carried.shape == (new.vocab_size, 4)
    assert np.isfinite(carried).all()
    for word in ("dog", "walk", "the"):
        assert (carried[new.lookup(word).row] == rows[old.lookup(word).row]).all()
