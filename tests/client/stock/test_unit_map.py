from pathlib import Path

import pytest

from lexicode import stock
from lexicode.errors import FormatError, InputError
from lexicode.stock.unit_map import NAME

FROZEN = Path(__file__).parents[2] / "frozen" / "unit-map-1"


def test_format_1_opens_whole(tmp_path):
    listed = stock.read_vocabulary(FROZEN)
    assert (listed.release, listed.first_new, listed.languages) == ("1.0.0", 49152, {"si": 1})
    assert listed.tokens[-1] == (50001, " වේ", 2377498, "si", {"space": "leading", "inflection": "V;PRS;3;SG"})
    listed.write(tmp_path)
    assert stock.read_vocabulary(tmp_path) == listed


@pytest.mark.parametrize(
    ("content", "message"), [('{"format": 2}', "upgrade lexicode"), ('{"format": 1}', "damaged"), ("[", "damaged")]
)
def test_a_newer_or_damaged_map_is_refused(content, message, tmp_path):
    with pytest.raises(InputError, match="name a folder that adapt or export wrote"):
        stock.read_vocabulary(tmp_path)
    (tmp_path / NAME).write_text(content)
    with pytest.raises(FormatError, match=message):
        stock.read_vocabulary(tmp_path)
