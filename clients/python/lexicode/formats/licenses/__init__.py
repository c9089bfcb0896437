"""The licence texts that must go with copies of a source's facts.

A file here is named for a licence's SPDX identifier, or for a source that has its own wording. Creative Commons and
Open Data Commons licences ask only for their address.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from lexicode.formats.records import Source

FILE = "LICENSES"
_BESIDE_A_MODEL = "LEXICODE-LICENSES"  # a model keeps its own LICENSE and NOTICE
_HEADING = "The licences of Lexicode's word data. Where a text leaves the copyright holder open, the credit names them."
_CREATIVE_COMMONS = re.compile(r"CC-(BY[A-Z-]*)-(\d\.\d)(?:-([A-Z]{2}))?")
_ADDRESSES = {
    "CC0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "ODbL-1.0": "https://opendatacommons.org/licenses/odbl/1-0/",
}


def _address(name: str) -> str:
    if found := _CREATIVE_COMMONS.fullmatch(name):
        return f"https://creativecommons.org/licenses/{'/'.join(filter(None, found.groups())).lower()}/"
    return _ADDRESSES.get(name, "Its text is not included. Ask the source for it.")


def texts(sources: Iterable[Source]) -> str:
    """One document: each licence of these sources, with the credits of those that it covers."""
    files = {file.name: file for file in resources.files(__name__).iterdir()}
    covered = defaultdict[str, list[Source]](list)
    for source in sorted(sources):
        own = [source.name] if f"{source.name}.txt" in files else []
        for name in own or re.split(" AND | OR ", source.license):
            covered[name].append(source)
    sections = [_HEADING]
    for name, found in sorted(covered.items()):
        text = files[f"{name}.txt"].read_text("utf-8").strip() if f"{name}.txt" in files else _address(name)
        sections += [f"{'=' * 100}\n{name}", "\n".join(f"- {each.name}: {each.credit}" for each in found), text]
    return "\n\n".join(sections) + "\n"


def write_beside_model(folder: Path, sources: Iterable[Source]) -> None:
    (folder / _BESIDE_A_MODEL).write_text(texts(sources), "utf-8")
