import subprocess
import sys
from importlib import import_module

import pytest

from lexicode._moved import MOVED as CLIENT
from lexicode_registry._moved import MOVED as REGISTRY


@pytest.mark.parametrize(("package", "moved"), [("lexicode", CLIENT), ("lexicode_registry", REGISTRY)])
def test_an_old_name_gives_the_module_itself(package, moved):
    for old, new in moved.items():
        assert import_module(f"{package}.{old}") is import_module(f"{package}.{new}")


def test_an_old_name_works_as_a_programs_first_import():
    program = "from lexicode.reference.spelling import Speller; print(Speller.__module__)"
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "lexicode.encoder.reference.spelling\n"
    )
