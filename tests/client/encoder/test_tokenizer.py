import multiprocessing
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lexicode.errors import DecodeError, InputError, MismatchError


def texts(tok, text, language=None):
    return [token.text for token in tok.explain(text, language)]


def units(tok, text, language=None):
    return tok.encode(text, language).unit_ids.tolist()


def languages(tok, text, language=None):
    return [token.language for token in tok.explain(text, language)]


@pytest.mark.parametrize(
    "spellings",
    [
        [" bus", "Bus", "busses", " BUSES"],
        ["go", " went", "Going"],
        ["Học sinh", " học sinh", "HỌC SINH", "Học Sinh", unicodedata.normalize("NFD", "học sinh")],
        ["hòa bình", "Hoà bình"],
        ["ilişki", "İlişki", "İLİŞKİLER"],
        ["ılık", "Ilık"],
        ["Straße", "STRAßE", "straße"],
        ["eBay", "ebay", "EBAY", "Ebay"],
        ["don't", "Don’t"],
        ["ශ්\u200dරී", "ශ්රී"],
        ["internationalization", "Internationalization"],
        ["thank you very much", "Thank you very much"],
    ],
)
def test_the_spellings_of_a_unit_are_one_id(tiny, spellings):
    [first, *others] = [units(tiny(), text) for text in spellings]
    assert len(first) == 1
    assert others == [first] * len(others)


def test_a_token_names_its_unit_and_modifiers(tiny):
    token = tiny().explain("red Busses")[1]
    assert (token.text, token.start, token.end) == (" Busses", 3, 10)
    assert (token.kind, token.label, token.language) == ("lemma", "bus", "en")
    expected = {"space": "leading", "case": "first", "inflection": "N;PL", "variant": "1", "composition": "composed"}
    assert token.modifiers == expected | {"role": "word", "prefix": "none", "ending": "none"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".isLoading", [".", "is", "Loading"]),
        ("NATOBus", ["NATO", "Bus"]),
        ("Học sinh giỏi tiếng Việt", ["Học sinh", " giỏi", " tiếng Việt"]),
        ("ice cream of the house", ["ice cream", " of the", " house"]),
        ("我们是大学生", ["我们", "是", "大学生"]),
        ("大学生活", ["大学", "生活"]),
        ("unwalkness", ["un", "walk", "ness"]),
        ("2024", ["202", "4"]),
        ("a\n     bus", ["a\n", "     bus"]),
        ("නාක්\u200dර", ["නා", "ක්\u200dර"]),
    ],
)
def test_text_is_cut_into_words_phrases_and_pieces(tiny, text, expected):
    assert texts(tiny(), text) == expected


def test_a_character_without_a_row_is_one_token_with_its_code_point(tiny):
    assert units(tiny(), "\U00013000 \ud9aa") == [0x13000, 0xD9AA]
    assert [(token.kind, token.label) for token in tiny().explain("\U00013000")] == [("character", "\U00013000")]


def test_a_homograph_follows_the_hint_then_the_line_then_frequency(tiny):
    assert languages(tiny(), "ich glaube die") == ["de", "de", "de"]
    assert languages(tiny(), "they would die") == ["en", "en", "en"]
    assert languages(tiny(), "they would die", "de") == ["en", "en", "de"]
    assert languages(tiny(), "they would\ndie") == ["en", "en", "de"]
    assert languages(tiny(languages=("de", "en")), "bus") == ["de"]


def test_names_and_pieces_leave_the_language_as_it_is(tiny):
    assert languages(tiny(), "they Hund die") == ["en", "de", "en"]
    assert languages(tiny(), "ich zzwalk die") == ["de"] * 4


def test_a_foreign_phrase_yields_to_native_words(tiny):
    assert texts(tiny(), "ich in die") == ["ich", " in die"]
    assert texts(tiny(), "they in die") == ["they", " in", " die"]


def test_tokens_without_a_language_have_a_class(tiny):
    assert languages(tiny(), "def 24 ->") == ["code", "number", "punctuation"]


def test_markers_show_each_change_and_decode_to_nothing(tiny):
    tok, text = tiny(markers=True), "học sinh và programming with friends, và"
    assert [token.label for token in tok.explain(text) if token.kind == "control"] == ["[VI→EN]", "[EN→VI]"]
    assert tok.decode(tok.encode(text)) == text


def test_words_are_split_into_morphemes_on_request(tiny):
    tok = tiny(split="morphemes")
    assert texts(tok, "pretokenization") == ["pre", "token", "iz", "ation"]
    assert [(token.text, token.label) for token in tok.explain("Happiness")] == [("Happi", "happy"), ("ness", "-ness")]
    assert texts(tok, " tokenizes") == [" token", "ize", "s"]
    assert texts(tiny(), "tokenizes") == ["tokenizes"]


def test_translations_share_a_concept_and_synonyms_do_not(tiny):
    tok = tiny(share="concept")
    tokens = [tok.lookup(word) for word in ("dog", "Hunde", "chó", "බල්ලා", "狗")]
    assert len({(token.row, token.unit_id, token.kind) for token in tokens}) == 1
    assert [token.modifiers["language"] for token in tokens] == ["en", "de", "vi", "si", "zh"]
    assert tok.lookup("hound").row != tokens[0].row
    assert {form.unit_id for form in tok.forms(tokens[0].row) if form.language == "en"} == set(units(tiny(), "dog"))


def test_surface_rows_bake_the_inflection_in(tiny):
    walk, walked = map(tiny(share="surface").lookup, ("walk", "walked"))
    assert (walk.row != walked.row, walk.unit_id, walked.packed) == (True, walked.unit_id, 0)
    assert walked.modifiers["inflection"] == tiny(share="surface").row(walked.row).baked["inflection"] == "V;PST"


@pytest.mark.parametrize("text", ["On the table.", " ON THE TABLE!", "of the House,", "in London's", "是学生的"])
def test_function_words_and_punctuation_attach(tiny, text):
    [token] = tiny(attach=True).explain(text)
    assert (token.text, token.kind) == (text, "lemma")


def test_attachments_are_named_by_their_text(tiny):
    modifiers = tiny(attach=True).lookup("On the table.").modifiers
    assert [modifiers[name] for name in ("before2", "before", "after", "case")] == ["on ", "the ", ".", "first"]


def test_lookup_finds_one_token_or_nothing(tiny):
    assert tiny().lookup("went").label == "go"
    assert [tiny().lookup(text) for text in ("", "red bus", "\U00013000")] == [None] * 3


def test_decoding_names_an_invalid_token_or_mends_it(tiny):
    tok = tiny()
    encoding = tok.encode("red Walked")
    modifiers = encoding.modifiers.copy()
    modifiers[1] = tok.encode(" Buses").modifiers[0]
    with pytest.raises(DecodeError, match=r"token 1 .*'walk'"):
        tok.decode(encoding.ids, modifiers)
    with pytest.raises(DecodeError, match="token 1 "):
        list(tok.decode_stream(zip(encoding.ids, modifiers, strict=True)))
    assert tok.decode(encoding.ids, modifiers, invalid="nearest") == "red Walk"


@pytest.mark.parametrize("row", [-1, 10**6, 2**32 + 30])
@pytest.mark.parametrize("invalid", ["raise", "nearest"])
def test_an_unknown_row_is_refused(tiny, row, invalid):
    with pytest.raises(DecodeError, match=f"token 1 has row {row}"):
        tiny().decode([30, row], [0, 0], invalid=invalid)


@pytest.mark.parametrize(
    "stored",
    [
        lambda array: array.repeat(2)[::2],
        lambda array: array.astype(array.dtype.newbyteorder()),
        lambda array: array.astype(np.uint64),
        lambda array: np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1),
        np.ndarray.tolist,
    ],
    ids=["strided", "big-endian", "unsigned", "unaligned", "list"],
)
def test_tokens_decode_however_they_are_stored(tiny, stored):
    encoding = tiny().encode("The Busses went")
    assert tiny().decode(stored(encoding.ids), stored(encoding.modifiers)) == "The Busses went"


def test_tokens_decode_alike_once_they_are_remembered(tiny):
    text = ("On the table. ON THE TABLE! \U00013000 lu\u0301a\n" + " " * 40 + "x\n") * 100
    for tok in (tiny(), tiny(attach=True)):
        encoding = tok.encode(text)
        assert tok.decode(encoding) == tok.decode(encoding) == text
        encoding.modifiers[-2] |= 1 << 62
        with pytest.raises(DecodeError, match=f"token {len(encoding) - 2} "):
            tok.decode(encoding)


def test_streaming_gives_each_token_whole_and_controls_nothing(tiny):
    tok = tiny()
    encoding = tok.encode("ශ්\u200dරී bus")
    tokens = [(tok.controls["BOS"], 0), *zip(encoding.ids, encoding.modifiers, strict=True)]
    assert list(tok.decode_stream(tokens)) == ["", "ශ්\u200dරී", " bus"]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda tok: tok.encode(b"bus"),
        lambda tok: list(tok.decode_stream(tok.encode("bus"))),
        lambda tok: list(tok.decode_stream(tok.encode("bus").ids)),
        lambda tok: tok.encode("bus", language="xx"),
        lambda tok: tok.encode("bus", language=["en"]),
        lambda tok: tok.explain(None),
        lambda tok: tok.encode_batch("bus"),
        lambda tok: tok.encode_batch(["bus", 1]),
        lambda tok: tok.encode_batch(["bus"], threads=0),
        lambda tok: tok.decode([30]),
        lambda tok: tok.decode([30], [0, 0]),
        lambda tok: tok.decode([[30]], [[0]]),
        lambda tok: tok.decode([30.5], [0]),
        lambda tok: tok.decode([30], [2**70]),
    ],
)
@pytest.mark.parametrize("backend", ["native", "python"])
def test_misuse_is_an_input_error(tiny, misuse, backend):
    with pytest.raises(InputError):
        misuse(tiny(backend))


def test_tokens_of_another_table_are_refused_with_both_digests(tiny):
    with pytest.raises(MismatchError, match=f"{tiny(attach=True).digest}.*{tiny().digest}"):
        tiny().decode(tiny(attach=True).encode("bus"))


@pytest.mark.parametrize("character", "q\u0301 7=ක我A\n")
def test_a_million_of_one_character_round_trip(tiny, character):
    text = character * 1_000_000
    assert tiny().decode(tiny().encode(text)) == text


def test_threads_share_a_tokenizer(tiny):
    lines = [f"they ride {n} buses zzqux{n} " * 200 for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(tiny().encode, lines))
    assert all(np.array_equal(a.ids, b.ids) for a, b in zip(found, tiny().encode_batch(lines), strict=True))


def _count(tok):
    return len(tok.encode_batch(["red bus\n" * 20_000] * 2, threads=2)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_after_a_batch_can_run_one(tiny):
    assert _count(tiny()) == 40_000
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_count, [tiny()]).get(timeout=60) == 40_000
