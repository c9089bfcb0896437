import pytest

from lexicode_registry.browse.habits import guesses
from lexicode_registry.store.keys import search_key, search_keys
from tests.registry.service.samples import form, named, word

# Model-written: words, each with how people type it.
EVERYDAY = """
    පොත potha  වතුර wathura  තාත්තා thaththa  තාත්තා thaaththaa  බත් bath  කෑම kama  කෑම kema  ඇස asa  නැහැ nehe
    ආයුබෝවන් ayubowan  ස්තූතියි sthuthiyi  ස්තූතියි sthoothiyi  ඔව් ow  චීනය cheenaya  භාෂාව bhashawa  ලංකාව lankawa
    කතාව kathawa  මුහුද muhudha  ගෙදර gedhara  පූසා poosa  දුව duwa  අත atha  රෑ ra  ඖෂධ aushadha
    घर ghar  कमरा kamra  पानी paani  लड़का ladka  ज़मीन zameen  छोटा chhota  फूल phool  नहीं nahi
    জল jol  ভালো valo  தமிழ் thamizh  நன்றி nandri  சாப்பாடு saappaadu  വെള്ളം vellam
    كتاب kitab  مدرسة madrasa  حبيب habib  שלום shalom  язык yazyk  хорошо horosho  καλημέρα kalimera  φίλος filos
    がっこう gakkou  しゃしん shashin  김치 kimchi  한국 hanguk  Häuser haeuser
""".split()  # noqa: SIM905


@pytest.mark.parametrize(("text", "typed"), [*zip(EVERYDAY[::2], EVERYDAY[1::2], strict=True)], ids=EVERYDAY[1::2])
def test_an_everyday_spelling_leads_to_its_words_key(text, typed):
    keys = {guess.key for guess in guesses(typed) if guess.first <= ord(text[0]) <= guess.last}
    assert search_key(text) in {typed, *keys}


def test_a_column_of_keys_is_each_spellings_own():
    spellings = ["ක", "ා", "क़", "a\nb", "", "->", "Ａ b", "\u0301", "क", "\u200d्"]
    assert search_keys(spellings) == list(map(search_key, spellings))
    assert search_keys([]) == []


def test_a_habit_finds_only_words_of_its_script(site):
    site.change(word("pota", zipf=6), word("වතුර", "si"))
    assert site.texts("/units", q="potha", match="exact") == ["පොත"]
    assert site.texts("/units", q="wathura") == ["වතුර"]
    assert site.texts("/units", q="potha", match="exact", language="en") == []


def test_a_form_is_found_by_its_key_while_it_holds(site):
    (found,) = site.get("/units", q="hauser", match="exact")["items"]
    assert (found["text"], found["form"]) == ("Haus", "Häuser")
    assert site.texts("/units", q="pothak", match="exact") == ["පොත"]
    site.change(
        {"op": "add_form", "unit": named("Straße", "de"), **form("Straßen", "N;PL")},
        {"op": "withdraw_form", "unit": named("Haus", "de"), "text": "Häuser"},
    )
    assert site.texts("/units", q="strassen", match="exact") == ["Straße"]
    assert site.texts("/units", q="hauser", match="exact") == []
    assert site.texts("/units", q="hauser", match="exact", release="1.0.0") == ["Haus"]


def test_words_that_start_with_a_slip_do_not_hide_what_was_meant(site):
    site.change({"op": "add_unit", "kind": "group", "text": "dgo"}, *(word(f"dgo{n}x") for n in range(60)))
    found = site.get("/units", q="dgo", limit=500)["items"]
    assert "dog" in [unit["text"] for unit in found[:5]]
    assert (found[-1]["kind"], len({unit["id"] for unit in found})) == ("group", len(found))
    assert "dog" not in site.texts("/units", q="dgo", match="prefix")


def test_words_come_before_pieces(site):
    kinds = [unit["kind"] for unit in site.get("/units", q="th")["items"]]
    assert kinds == sorted(kinds, key="group".__eq__)
    assert {"lemma", "group"} <= set(kinds)
    assert site.texts("/units", q="the", kind="group") == ["the"]


def test_a_decimal_id_finds_its_unit(site):
    assert site.texts("/units", q=str(site.id("cat"))) == ["cat"]


def test_a_deprecated_word_is_no_translation(site):
    site.change({"op": "deprecate", "unit": named("hound")})
    path = f"/units/{site.id('Hund', 'de')}/equivalents"
    assert site.texts(path, language="en") == ["dog"]
    assert site.texts(path, language="en", release="1.0.0") == ["dog", "hound"]
