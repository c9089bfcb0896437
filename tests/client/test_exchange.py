import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexicode
from lexicode.errors import InputError, MismatchError
from lexicode.exchange import Exchange
from lexicode.formats.extension import Extension, OwnWord

PROFILES = [{}, {"share": "surface"}, {"share": "concept", "markers": True}, {"attach": True}, {"languages": ["de"]}]
WORDS = ["On the table.", " Busses", " Hunde", " chó", " hoà bình", " ho\u0323c", " පොතක්", "ꙮ", "\n", " HOUND", "é"]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6).map("".join)


@settings(max_examples=100)
@given(texts, st.sampled_from(PROFILES), st.sampled_from(PROFILES))
def test_tokens_keep_their_text_in_any_table_and_themselves_in_their_own(tiny, text, source, target):
    encoding = tiny(**source).encode(text)
    sent = json.loads(json.dumps(Exchange(tiny(**source)).to_portable(encoding)))
    assert tiny(**target).decode(*Exchange(tiny(**target)).from_portable(sent)) == text
    ids, modifiers = Exchange(tiny(**source)).from_portable(sent)
    assert (ids.tolist(), modifiers.tolist()) == (encoding.ids.tolist(), encoding.modifiers.tolist())


@pytest.mark.parametrize("text", [" Busses", "Hunde", " dogs"])
def test_the_portable_form_is_the_same_whatever_shares_a_row(tiny, text):
    forms = [Exchange(tiny(**profile)).to_portable(tiny(**profile).encode(text)) for profile in PROFILES[:3]]
    assert forms[0] == forms[1] == forms[2]
    assert forms[0][0].modifiers["inflection"] == "N;PL"


def test_a_homograph_keeps_its_unit(tiny):
    source, target = tiny(languages=["de"]), tiny(share="surface")
    ids, modifiers = Exchange(target).from_portable(Exchange(source).to_portable(source.encode("die")))
    assert target.describe(ids, modifiers)[0].unit_id == source.lookup("die").unit_id


def test_private_words_and_controls_go_by_name(project):
    Extension((OwnWord("frob", "en"), OwnWord("quux", "en")), controls=("user",)).write(project / "a")
    Extension((OwnWord("quux", "en"),), controls=("system", "user")).write(project / "b")
    first, second = lexicode.load(extension=project / "a"), lexicode.load(extension=project / "b")
    sent = Exchange(first).to_portable([first.controls["user"], first.lookup("quux").row], [0, 0])
    assert Exchange(second).from_portable(sent)[0].tolist() == [second.controls["user"], second.lookup("quux").row]
    with pytest.raises(MismatchError, match="user"):
        Exchange(lexicode.load()).from_portable(sent)


@pytest.mark.parametrize(
    "token",
    [7, [1, 2], {"text": "a"}, [97, "character", "a", None, {}, ""], [97, "group", "a", None, {"case": []}, "a"]],
)
def test_what_is_no_portable_token_is_named(tiny, token):
    with pytest.raises(InputError, match="token 0 "):
        Exchange(tiny()).from_portable([token])
