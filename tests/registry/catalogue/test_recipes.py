import pytest

from data.recipes import driver, languages
from data.recipes.recipe import Recipe
from lexicode.errors import FormatError, InputError
from lexicode.formats.records import Form, Source
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.catalogue import facts

SOURCE = Source("test", "MIT", "model", "Model-written.", "")
BUS = facts.word("en", "bus")
WORDS = Recipe("words", lambda: [(SOURCE, [facts.Unit(BUS, zipf=48), facts.Form(BUS, "PL;N", "buses", 41)])])


@pytest.fixture(autouse=True)
def _scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("DATABASE_URL", raising=False)


def test_a_recipe_runs_once_until_it_is_rebuilt():
    numbers = iter([1, 2])
    recipe = Recipe("counting", lambda: [(SOURCE, [next(numbers)])])
    assert recipe.batches() == recipe.batches() == [(SOURCE, [1])]
    recipe.rebuild()
    assert recipe.batches() == [(SOURCE, [2])]


def test_rerunning_the_recipes_on_their_release_changes_nothing(tmp_path, registry):
    recipes = [languages.RECIPE, WORDS]
    list(driver.build(tmp_path / "seed", recipes))
    seed = Release(tmp_path / "seed")
    assert [(form.inflection, form.text) for form in seed.read(Form, "en")] == [("N;PL", "buses")]

    releases.load(registry, seed)
    reports = [report for _, report in driver.apply(registry, recipes)]
    assert [(len(report.minted), report.added.total(), report.changed.total()) for report in reports] == [(0, 0, 0)] * 2


def test_a_refused_fact_names_its_recipe(registry):
    junk = Recipe("junk", lambda: [(SOURCE, [facts.Unit(facts.word("fr", "tramway#Histoire"))])])
    with pytest.raises(InputError, match=r"recipe junk.*markup"):
        list(driver.apply(registry, [junk]))


def test_a_folder_that_is_no_release_is_not_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(FormatError):
        list(driver.build(tmp_path, [WORDS]))
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
