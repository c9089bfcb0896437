"""What the step needs to know about its sources. Their pins and credits are in sources.toml."""

LEMMA_LISTS, UNTRACED_LISTS = "simplemma", "lemmatization-lists"
UNIMORPH, MORPHYNET = "unimorph", "morphynet"
WIKTIONARY, PRONUNCIATIONS = "omw-wiktionary", "google-lexicons"
WORD_TABLES = "word-tables"
BY_PARADIGM, BY_ANALOGY = "listed-by-paradigm", "listed-by-analogy"
INFLECTED, RULES, GUESSES = "lexicode-inflected", "lexicode-morphology", "lexicode-guesses"

# No lexicon gives these forms their lemma.
UNLISTED = frozenset({INFLECTED, RULES, GUESSES})
# The published forms that each build withdraws and makes anew. The last three are those of releases 1.0.0 and 2.0.0.
DERIVED = frozenset(
    {LEMMA_LISTS, UNIMORPH, BY_PARADIGM, BY_ANALOGY, RULES, GUESSES}
    | {"simplemma-analogy", "simplemma-features", "word-rules"}
)
# These vouch for a spelling, but have many inflected forms among their headwords.
_SPELLING_LISTS = frozenset({WIKTIONARY, PRONUNCIATIONS, "wikipron", "gatitos", "cldr-names", "omw-cldr"})
# simplemma's lists that may hold GPL or non-commercial data. docs/reference/morphology.md traces each.
RESTRICTED_LISTS = frozenset({"ast", "ca", "cy", "en", "grc", "la", "nb", "pt", "ru", "sl"})


def is_curated(source: str) -> bool:
    """Whether a source's headwords are lemmas."""
    return source == UNIMORPH or source not in DERIVED | UNLISTED | _SPELLING_LISTS
