"""A form with no frequency, from a proposal to one offline token."""

import pytest

import lexicode
from lexicode.registry_client import RegistryClient
from lexicode_registry import releases
from tests.client.crowd import CROWD
from tests.registry.service.samples import word
from tests.registry.service.test_commands import run
from tests.tiny_release import tiny_tables, write_tiny_release

OWN_SOURCE = {"name": "a-glossary", "license": "CC0-1.0", "method": "lexicon", "credit": "A glossary"}


@pytest.mark.parametrize("root", [True, False], ids=["root", "mirror"])
def test_a_form_with_no_frequency_goes_from_a_proposal_to_one_offline_token(
    new_site, bundle, tiny_release, root, tmp_path, monkeypatch
):
    site = new_site(root=root)
    bundle(tiny_release, newer := write_tiny_release(tmp_path / "newer", "2.0.0", tiny_tables(CROWD)))
    releases.load(site.registry, newer)
    monkeypatch.chdir(tmp_path)
    # The table is full, and of the forms that have rows it keeps only the commonest, as the default one does.
    monkeypatch.setattr("lexicode.compiler.selection._MIN_FORMS", 520)
    monkeypatch.setattr("lexicode.compiler.selection._FORMS_A_ROW", 0)
    run(site, None, "pin", "--registry", site.url, "--size", 512)
    assert "does not list" in run(site, None, "why", "snorkified")

    run(site, "author", "propose", "snorkify", "-l", "en", "--form", "snorkified=V;PST")
    run(site, "reviewer", "review", "accept", 1)
    site.change(word("zorkTube", forms=[{"text": "zorkTubes", "features": "N;PL"}]), source=OWN_SOURCE)
    run(site, None, "pin", site.cut(), "--registry", site.url)

    ids = [site.id("snorkify")] * 2 + [site.id("zorkTube")] * 2
    monkeypatch.setattr(RegistryClient, "__init__", lambda *_: pytest.fail("a pinned release needs no registry"))
    tokenizer = lexicode.load("lexicode.lock")
    assert tokenizer.encode("snorkify Snorkified zorkTube zorkTubes").unit_ids.tolist() == ids
    assert tokenizer.lookup("snorkified").modifiers["inflection"] == "V;PST"
