"""Corrections to a published language's draft."""

from data.recipes import amendments
from data.recipes.draft import DraftForm, LanguageDraft
from data.recipes.words.dictionaries import DictionaryEntry, EntrySense
from lexicode.formats.records import Language, ParadigmRule


def draft_of(tag, script, bands):
    draft = LanguageDraft(Language(tag, tag, script, "ltr", "default"))
    for text, band in bands.items():
        draft.add(text, "sample", zipf=band)
    return draft


def forms(word):
    return {form.text: form.inflection for form in word.forms}


def test_a_numbered_feature_gets_its_name_in_forms_and_rules():
    draft = draft_of("ko", "Hang", {"집": 50})
    draft.find("집").forms.append(DraftForm("N;LGSPEC1", "집도", 40, 0, "sample"))
    draft.paradigms = [ParadigmRule("noun", "N;LGSPEC1", 0, "", "도", "sample")]
    amendments.rename_features(draft, {"LGSPEC1": "LGSPEC_ALSO"})
    assert forms(draft.find("집")) == {"집도": "N;LGSPEC_ALSO"}
    assert draft.paradigms[0].inflection == "N;LGSPEC_ALSO"


def test_a_verb_gets_its_irregular_forms_but_not_those_of_another_verb():
    draft = draft_of("ko", "Hang", {"고르다": 40})
    draft.find("고르다").forms.append(DraftForm("V;NFIN", "골라", 35, 0, "sample"))
    entry = DictionaryEntry(
        "고르다", [EntrySense("V", ("choose",))], ("골라", "골라요", "골랐어요", "고르셔요", "드세요", "gollayo")
    )
    table = amendments.Amendments(endings={"셔요": "", "\u11bb어요": "V;PST;POL", "요": "V;PRS;POL"}, verbs=1)
    amendments.add_listed_forms(draft, [entry], "dictionary", table)
    assert forms(draft.find("고르다")) == {"골라": "V;NFIN", "골라요": "V;PRS;POL", "골랐어요": "V;PST;POL"}


def test_spellings_of_one_word_merge_into_the_commonest_unless_their_han_characters_differ():
    draft = draft_of("ja", "Hani", {"続ける": 50, "つづける": 35, "伸びる": 45, "延びる": 40})
    draft.find("つづける").forms.append(DraftForm("V;PST", "つづけた", 30, 0, "sample"))
    usual = {"続ける": "続ける", "つづける": "続ける", "伸びる": "伸びる", "延びる": "伸びる"}
    amendments.merge_spellings(
        draft, [DictionaryEntry(text, [], spelling_of=of) for text, of in usual.items()], "dictionary"
    )
    assert forms(draft.find("続ける")) == {"つづける": "", "つづけた": "V;PST"}
    assert [word.text for word in draft.words.values() if word.status == "deprecated"] == ["つづける"]
    assert draft.find("つづける").links[0].target is draft.find("続ける")
