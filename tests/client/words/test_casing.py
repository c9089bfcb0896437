import pytest

from lexicode.words.casing import case_modifier


@pytest.mark.parametrize(
    ("listed", "text", "language", "case"),
    [
        ("için", "İÇİN", "tr", "upper"),
        ("için", "İÇİN", "en", None),
        ("ışık", "Işık", "az-Latn", "first"),
        ("don't know", "Don't Know", "en", "each"),
        ("don't know", "Don'T Know", "en", None),
        ("well-known", "Well-Known", "en", "each"),
        ("Haus", "haus", "de", "lower"),
        ("Straße", "STRASSE", "de", None),
        ("bus", "bus", "en", ""),
    ],
)
def test_the_case_that_writes_a_listed_spelling(listed, text, language, case):
    assert case_modifier(listed, text, language) == case
