import re
import zipfile

import pytest

from lexicode.formats import bundle, licenses
from lexicode.formats.records import Source
from lexicode.formats.release import Release
from tests.tiny_release import write_tiny_release


def test_each_licence_stands_once_under_the_credits_that_it_covers():
    text = licenses.texts(
        [
            Source("one", "MIT", "lexicon", "© Someone", ""),
            Source("two", "MIT AND WordNet", "rule", "© Another", ""),
            Source("three", "CC-BY-2.5-ZA", "corpus", "© A third", ""),
        ]
    )
    assert text.count("Permission is hereby granted") == 1
    assert "MIT\n\n- one: © Someone\n- two: © Another\n" in text
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in text
    assert "https://creativecommons.org/licenses/by/2.5/za/" in text


def test_a_source_with_its_own_wording_gets_that():
    text = licenses.texts([Source("omw-cmn", "WordNet", "lexicon", "A wordnet", "")])
    assert "Francis Bond, Shan Wang" in text
    assert "WordNet Release 3.0" not in text


@pytest.mark.parametrize("version", bundle.versions())
def test_every_licence_of_a_bundled_release_has_its_text_or_address(version):
    assert re.findall(".*\n\nIts text is not included", licenses.texts(Release.bundled(version).read(Source))) == []


def test_a_release_and_its_archive_hold_the_texts(tmp_path):
    write_tiny_release(tmp_path / "release")
    release = Release(tmp_path / "release")
    release.pack(tmp_path / "release.zip")
    Release(tmp_path / "release.zip").verify()
    with zipfile.ZipFile(tmp_path / "release.zip") as archive:
        assert archive.read(licenses.FILE).decode() == licenses.texts(release.read(Source))
