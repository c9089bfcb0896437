"""Where morphology comes from: the pins, and the credits that go into the release's notice."""

from data.recipes.pinned import Package, Repository
from lexicode.formats.records import Source

_LISTS = (
    "Adrien Barbaresi's simplemma, from Michal Měchura's lemmatization lists, Wiktionary via Kaikki, FreeLing, "
    "spaCy's lookups data, UniMorph and Eleni Metheniti's Wikinflection."
)
_LISTS_LICENSE, _LISTS_URL = "ODbL-1.0 AND CC-BY-SA-4.0", "https://github.com/adbar/simplemma"

# Samples of UniMorph's tables. They only teach which ending has which features, and no word is taken from them.
EXAMPLES_PIN = Repository("https://github.com/sigmorphon/conll2018", "490e2e0693241f708670d9d1c56803b754fab7cd")
MORPHYNET_PIN = Repository("https://github.com/kbatsuren/MorphyNet", "378144f64df58c78db5245af19d16a511ccecf3a")
WITNESS_PIN = Repository("https://github.com/google/language-resources", "a90601024f07ab7e96c911243324e0adeb16da96")
CASED_PIN = Package("pypi", "spacy-lookups-data", "1.0.5")

LEMMA_LISTS = Source("simplemma", _LISTS_LICENSE, "lexicon", _LISTS, _LISTS_URL)
LABELLED_LISTS = Source(
    "simplemma-analogy",
    _LISTS_LICENSE,
    "rule",
    f"Features by analogy with UniMorph's tables and model-written ones, for forms in {_LISTS}",
    _LISTS_URL,
)
UNIMORPH = Source(
    "unimorph",
    "CC-BY-SA-3.0",
    "lexicon",
    "UniMorph (Khuyagbaatar Batsuren, Omer Goldman et al., 2022) and its annotators, mostly from Wiktionary.",
    "https://unimorph.github.io",
)
MORPHYNET = Source(
    "morphynet",
    "CC-BY-SA-3.0",
    "lexicon",
    "MorphyNet, by Khuyagbaatar Batsuren, Gábor Bella and Fausto Giunchiglia (2021), from Wiktionary.",
    MORPHYNET_PIN.url,
)
WIKTIONARY = Source(
    "omw-wiktionary",
    "CC-BY-SA-3.0",
    "lexicon",
    "Wiktionary's contributors. Via the Open Multilingual Wordnet (Francis Bond and Ryan Foster, 2013).",
    "https://wiktionary.org",
)
WITNESS = Source(
    "google-lexicons", "CC-BY-4.0", "lexicon", "Google's pronunciation lexicons, © Google Inc.", WITNESS_PIN.url
)
WORD_TABLES = Source(
    "word-tables", "MIT", "model", "Model-written function words, irregular forms and phrases with estimated bands.", ""
)
PARADIGMS = Source("lexicode-paradigms", "MIT", "model", "Paradigm tables written by a language model", "")
INFLECTED = Source(
    "lexicode-inflected", "CC-BY-SA-4.0", "rule", "Forms derived by applying model-written paradigms to word lists", ""
)
RULES = Source(
    "lexicode-morphology",
    "CC-BY-SA-4.0",
    "rule",
    "Words of the frequency lists, read by analogy with a lexicon's forms, as a known word with clitics, as a "
    "compound or as another spelling. Letter case comes from Explosion's spacy-lookups-data (MIT).",
    "",
)

ALL = (LEMMA_LISTS, LABELLED_LISTS, UNIMORPH, MORPHYNET, WIKTIONARY, WITNESS, WORD_TABLES, PARADIGMS, INFLECTED, RULES)
# The sources whose readings are guesses, which evidence may overturn. The last two are those of release 1.0.0.
GUESSES = frozenset(
    {LEMMA_LISTS.name, LABELLED_LISTS.name, RULES.name, INFLECTED.name, "simplemma-features", "word-rules"}
)


def is_curated(source: str) -> bool:
    """Whether a source's headwords are lemmas. The lemma lists and Wiktionary's translations have many forms too."""
    return source not in GUESSES and source != WIKTIONARY.name
