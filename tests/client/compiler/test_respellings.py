import pytest

from lexicode import Profile, Tokenizer
from lexicode.compiler import compile_table, respellings
from lexicode.errors import FormatError
from lexicode.formats.records import Form, Respelling
from tests.client.encoder.sample import RESPELLINGS, respellings_of
from tests.tiny_release import SOURCE, tiny_tables, write_tiny_release


def test_every_set_of_the_recipe_is_used_and_can_be_applied():
    used = {name for users in ("scripts", "languages") for names in RESPELLINGS[users].values() for name in names}
    assert used == RESPELLINGS["sets"].keys()
    for script in RESPELLINGS["scripts"]:
        respellings.check(list(respellings_of("", script)))
    for tag, script in {"fa": "Arab", "he": "Hebr"}.items():
        respellings.check(list(respellings_of(tag, script)))
    for tag in RESPELLINGS["languages"]:
        respellings.check(list(respellings_of(tag, "")))


@pytest.mark.parametrize(
    "rules",
    [
        [("umlaut", "ä", "ae")],
        [("bare", "", "\u0301")],
        [("mark", "a", "\u0301")],
        [("mark", "", chr(0x300 + number)) for number in range(15)],
    ],
)
def test_a_rule_that_cannot_be_applied_is_refused(tmp_path, rules):
    tables = tiny_tables()
    tables[Respelling, "de"] += [Respelling(*rule, SOURCE) for rule in rules]
    release = write_tiny_release(tmp_path / "release", "2.0.0", tables)
    with pytest.raises(FormatError, match=r"no respelling|optional marks"):
        compile_table(release, Profile(), tmp_path / "table.lxc")


def test_a_form_far_commoner_than_its_headword_competes_with_a_respelling(tmp_path):
    tables = tiny_tables({"de": "Strass 30 N;DAT;SG=Strasse; Maße 50; Masse 44"})
    tables[Form, "de"] = [form._replace(zipf=43) if form.text == "Strasse" else form for form in tables[Form, "de"]]
    tables[Respelling, "de"].append(Respelling("ligature", "ß", "ss", SOURCE))
    compile_table(write_tiny_release(tmp_path / "release", "2.0.0", tables), Profile(), tmp_path / "t.lxc")
    tok = Tokenizer(tmp_path / "t.lxc")
    assert [tok.lookup(text).label for text in ("STRASSE", "Masse")] == ["Straße", "Masse"]
