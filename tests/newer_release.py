"""The tiny release, one version later: three units are added, and `hound` is split into `dog` and `beagle`."""

from lexicode.formats import records as r
from tests.tiny_release import SOURCE, tiny_tables, write_tiny_release


def write_newer_release(folder):
    tables = tiny_tables({"en": "beagle 40 N;PL=beagles; kennel 40; red_bus 50"})
    ids = {unit.text: unit.id for unit in tables[r.Unit, "en"]}
    tables[r.Unit, "en"] = [u._replace(status="deprecated") if u.text == "hound" else u for u in tables[r.Unit, "en"]]
    for unit, relation, targets in (
        ("hound", "successor", ["dog", "beagle"]),
        ("kennel", "component", ["dog", "house"]),
    ):
        tables[r.Link, "en"] += [r.Link(ids[unit], relation, n, ids[text], SOURCE) for n, text in enumerate(targets, 1)]
    return write_tiny_release(folder, "1.1.0", tables)
