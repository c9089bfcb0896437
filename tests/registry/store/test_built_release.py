"""A registry takes what the builder writes as a true successor."""

from sqlalchemy import select

from data.recipes.building import build
from data.recipes.recipe import Recipe
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.writer import write
from lexicode_registry.store.models import UNITS, in_epoch
from tests.data.sample import write_recipe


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
