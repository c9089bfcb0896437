import unicodedata

import pytest


def read(site, content, **parameters):
    content = content if isinstance(content, bytes) else content.encode()
    return site.send("author", "/proposals/table", content=content, params={"language": "en"} | parameters).json()


def test_what_is_left_out_is_named(site):
    sheet = read(site, "word,pos,zipf\nblorp,nuon,2\nTotal,,2\n")
    assert [change["text"] for change in sheet["changes"]] == ["blorp"]
    assert sheet["remarks"] == [
        "the part of speech 'nuon' is not known, and is left out",
        "line 3 is left out as a total",
    ]


@pytest.mark.parametrize("first, second", [("blorpé", unicodedata.normalize("NFD", "blorpé")), ("a blorp", "a  blorp")])
def test_the_rows_of_one_word_are_pooled_however_it_is_typed(site, first, second):
    sheet = read(site, f"word,form,features\n{first},blorps,N;PL\n{second},blorped,V;PST\n")
    assert [[form["text"] for form in change["forms"]] for change in sheet["changes"]] == [["blorps", "blorped"]]


@pytest.mark.parametrize(
    "content, parameters, remedy",
    [
        ("colour,size\nred,3\n", {}, "row of headings"),
        ("word\nblorp\n", {"language": ""}, "BCP 47 tag"),
        (b"word\ncaf\xe9\n", {}, "save the file as UTF-8"),
        (b"\xd0\xcf\x11\xe0", {"name": "Words.XLS"}, "save it as .xlsx or CSV"),
        ("word\nblorp\n", {"encoding": "punycode"}, "try utf-16 or cp1252"),
    ],
)
def test_an_unreadable_list_gets_a_remedy_that_needs_no_command_line(site, content, parameters, remedy):
    refused = read(site, content, **parameters)
    assert refused["code"] == "bad-table"
    assert remedy in refused["detail"]
    assert "--" not in refused["detail"]


def test_an_encoding_is_named_in_any_letter_case(site):
    assert read(site, b"word\ncaf\xe9s\n", encoding="Windows-1252")["changes"][0]["text"] == "cafés"


def test_markup_is_cleaned_with_a_note_or_refused(site):
    sheet = read(site, "word\nzolp[1]\n''zelp''\n**zalp**\nzilp (archaic)\nzemp/zimp\nh?c sinh\n")
    assert [change["text"] for change in sheet["changes"]] == ["zolp", "zelp", "zalp", "zilp"]
    assert [remark[:6] for remark in sheet["remarks"]] == ["line 2", "line 3", "line 4", "line 5"]
    assert [(row["line"], row["code"]) for row in sheet["refused"]] == [(6, "markup"), (7, "markup")]


def test_a_faulty_form_is_refused_at_its_own_line_and_costs_no_other(site):
    rows = ["blorps,N;PL", "blorp(ed),V;PST", "blorping,V;PRSS", "блорп,N;GEN", '"open,N', "blorped,V;PST"]
    sheet = read(site, "word,form,features\n" + "".join(f"blorp,{row}\n" for row in rows))
    assert [[form["text"] for form in change["forms"]] for change in sheet["changes"]] == [["blorps", "blorped"]]
    faults = [(3, "markup"), (4, "unknown-feature"), (5, "wrong-script"), (6, "malformed")]
    assert [(row["line"], row["code"]) for row in sheet["refused"]] == faults


def test_a_word_that_ends_in_a_figure_is_added_as_its_refusal_says(site):
    (refused,) = read(site, "word\nweb3\n")["refused"]
    assert "write 'web3 [sic]'" in refused["message"]
    sheet = read(site, "word,form,features\nweb3 [sic],web3,N;SG\nweb3 [sic],web3s,N;PL\n")
    site.change(*sheet["changes"])
    unit = site.unit("web3")
    assert (unit["kind"], unit["homograph"]) == ("lemma", 1)
    assert sorted(form["text"] for form in unit["forms"]) == ["web3", "web3s"]
    (added,) = read(site, "word,gloss\nweb3,a fashion\n")["changes"]
    assert added["op"] == "add_gloss"
