"""The seed's languages, stated here so that they do not depend on the machine's ICU, and their modifier schemas."""

from collections.abc import Iterator

from data.recipes.recipe import Batch, Recipe
from data.recipes.sources import LEXICODE
from lexicode.formats.records import CODE, NO_LANGUAGE, Language
from lexicode_registry.catalogue.facts import Value

LANGUAGES = (
    Language("en", "English", "Latn", "ltr", "default"),
    Language("vi", "Vietnamese", "Latn", "ltr", "default"),
    Language("si", "Sinhala", "Sinh", "ltr", "default"),
    Language("de", "German", "Latn", "ltr", "default"),
    Language("fr", "French", "Latn", "ltr", "default"),
    Language("es", "Spanish", "Latn", "ltr", "default"),
    Language("ru", "Russian", "Cyrl", "ltr", "default"),
    Language("tr", "Turkish", "Latn", "ltr", "turkic"),
    Language("fi", "Finnish", "Latn", "ltr", "default"),
    Language("hi", "Hindi", "Deva", "ltr", "default"),
    Language("ar", "Arabic", "Arab", "rtl", "default"),
    Language("zh", "Chinese", "Hani", "ltr", "default"),
    Language("ja", "Japanese", "Hani Hira Kana", "ltr", "default"),
    Language("ko", "Korean", "Hang Hani", "ltr", "default"),
    Language("th", "Thai", "Thai", "ltr", "default"),
    Language("ta", "Tamil", "Taml", "ltr", "default"),
    Language("id", "Indonesian", "Latn", "ltr", "default"),
    Language("pt", "Portuguese", "Latn", "ltr", "default"),
    Language("it", "Italian", "Latn", "ltr", "default"),
    Language("pl", "Polish", "Latn", "ltr", "default"),
)
_OTHERS = (
    Language(CODE, "Program code", "", "ltr", "default"),
    Language(NO_LANGUAGE, "No language", "", "ltr", "default"),
)
_CASED_SCRIPTS = {"Latn", "Cyrl", ""}


def _schema(language: Language) -> Iterator[Value]:
    """Inflections are not declared here: a language has those that its forms and paradigms use."""
    dimensions = {"space": ("none", "leading"), "composition": ("composed", "decomposed")}
    cases = ("listed", "lower", "first", "each", "upper", "head") if language.scripts in _CASED_SCRIPTS else ()
    for dimension, values in (*dimensions.items(), ("case", cases)):
        yield from (Value(language.tag, dimension, value) for value in values)


def _build() -> Iterator[Batch]:
    yield LEXICODE, [fact for language in (*LANGUAGES, *_OTHERS) for fact in (language, *_schema(language))]


RECIPE = Recipe("languages", _build)
