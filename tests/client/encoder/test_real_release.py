"""The encoder on the default table of the newest bundled release."""

import random

import numpy as np
import pytest

import lexicode
from lexicode.formats.table import Table


@pytest.fixture(scope="module")
def tok():
    return lexicode.load(release="latest")


def test_native_and_reference_agree_on_the_table_s_own_spellings(tok):
    """Half of the lines are of split words and respellings, where the readings of one spelling differ most."""
    reference, table, chance = lexicode.Tokenizer(tok.path, "python"), Table(tok.path), random.Random(0)
    forms = table["forms"]
    unusual = forms[(forms["row"] == tok.vocab_size) | (forms["rank"] >> 15 > 0)]
    lines = ["نظریه", "دري معیاری ساله"]
    for pool in (forms[forms["weight"] >= 40], unusual):
        for language in np.unique(pool["language"]).tolist():
            own = pool[["text", "length"]][pool["language"] == language]
            for size in (1, 1, 1, 1, 2, 3, 12):
                words = [table.text(*own[chance.randrange(len(own))].tolist()) for _ in range(size)]
                lines.append(" ".join(chance.choice([str, str, str.title, str.upper])(word) for word in words))
    for line in lines:
        assert tok.explain(line) == reference.explain(line), line
