import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import delete, insert

from lexicode.errors import RegistryError
from lexicode.formats import records
from lexicode_registry import releases
from lexicode_registry.releases.loading import sync
from lexicode_registry.store.models import FORMS, LINKS, UNITS, in_epoch
from tests.registry.store import sample
from tests.registry.store.sample import BUS, DOG, add_form, add_word, change_unit, held, versions


@pytest.fixture
def follow(root, mirror, tmp_path):
    """Cut a release on the root and load it on the mirror."""

    def step():
        made = releases.cut(root)
        releases.load(mirror, releases.export_release(root, made.version, tmp_path / f"{made.version}.zip"))
        return made

    return step


@pytest.fixture
def offering(tmp_path):
    """A stand-in for a root, which can offer releases that a real one would never cut."""
    answers = {}

    class Root(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answers[self.path.replace("%2B", "+").partition("?")[0]])

    def offer(*offered):
        listed = [{"version": release.version, "digest": release.digest} for release in offered]
        answers["/v1/releases"] = json.dumps({"items": listed, "next": None}).encode()
        for release, entry in zip(offered, listed, strict=True):
            release.pack(tmp_path / "packed.zip")
            answers[f"/v1/releases/{release.version}"] = json.dumps(entry).encode()
            answers[f"/v1/releases/{release.version}/archive"] = (tmp_path / "packed.zip").read_bytes()
        return f"http://127.0.0.1:{server.server_port}"

    with HTTPServer(("127.0.0.1", 0), Root) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield offer
        server.shutdown()


def withdraw(registry, spelling):
    with registry.writing() as connection:
        connection.execute(delete(FORMS).where(FORMS.c.text == spelling, in_epoch(FORMS)))


def test_sync_loads_the_newer_standard_releases_in_order(mirror, first_release, offering, tmp_path):
    url = offering(first_release, *(sample.written(tmp_path / v, v) for v in ("1.10.0", "1.2.0+other.1", "1.2.0")))
    assert [release.version for release in sync(mirror, url)] == ["1.2.0", "1.10.0"]
    assert list(sync(mirror, url)) == []
    assert releases.cut(mirror).version == "1.10.0+mirror.1"


def test_sync_refuses_a_changed_digest(mirror, offering, tmp_path):
    url = offering(
        *(sample.written(tmp_path / v, v, sample.tables() | {(records.Note, "en"): []}) for v in ("1.0.0", "1.1.0"))
    )
    with pytest.raises(RegistryError, match=r"1\.0\.0 was published with the digest"):
        list(sync(mirror, url))
    assert versions(mirror) == ["1.0.0"]


def test_sync_refuses_a_root_that_dropped_a_release(mirror, offering, tmp_path):
    with pytest.raises(RegistryError, match=r"lacks the published release 1\.0\.0"):
        list(sync(mirror, offering(sample.written(tmp_path / "next", "1.1.0"))))


@pytest.mark.parametrize(
    ("member", "change", "lost"),
    [
        ((records.Unit, "en"), None, r"the unit L\+200000"),
        ((records.Unit, "en"), {"text": "buss"}, r"the unit L\+200000"),
        ((records.Unit, "en"), {"kind": "phrase"}, r"the unit L\+200000"),
        ((records.Characters, None), {"last": 30}, "the character"),
        ((records.Value, "en"), None, "the inflection value N;PL of en"),
    ],
)
def test_sync_refuses_a_dropped_or_changed_identity(mirror, first_release, offering, tmp_path, member, change, lost):
    content = sample.tables()
    content[member][:1] = [content[member][0]._replace(**change)] if change else []
    with pytest.raises(RegistryError, match=f"drops or changes {lost}"):
        list(sync(mirror, offering(first_release, sample.written(tmp_path / "next", "1.1.0", content))))
    assert versions(mirror) == ["1.0.0"]


def test_the_root_does_not_sync(root):
    with pytest.raises(RegistryError, match="is the root"):
        list(sync(root, "unused"))


def test_a_mirror_keeps_its_changes_and_reads_every_release_as_it_was_cut(root, mirror, follow, tmp_path):
    add_form(mirror, add_word(mirror, "tuk"), 0, "tuks")
    withdraw(mirror, "dogs")
    change_unit(mirror, DOG, zipf=10)
    own = releases.cut(mirror, name="acme")
    add_word(mirror, "unreleased")
    add_form(root, add_word(root, "tram"), 0, "trams")
    withdraw(root, "buses")
    second = follow()
    add_word(root, "van")
    third = follow()

    assert held(mirror, UNITS.c.text) - held(root, UNITS.c.text) == {"tuk", "unreleased"}
    assert held(root, UNITS.c.text) <= held(mirror, UNITS.c.text)
    assert held(mirror, FORMS.c.text) == {"trams", "tuks"}
    assert (DOG, 10) in held(mirror, UNITS.c.id, UNITS.c.zipf)
    for made in (own, second, third):
        assert releases.export_release(mirror, made.version, tmp_path / made.version).digest == made.digest
    assert releases.cut(mirror).version == "1.2.0+acme.1"


def test_a_private_unit_points_to_the_standard_one_that_the_root_adds(root, mirror, follow):
    private, other = add_word(mirror, "tram"), add_word(mirror, "tram", language="vi")
    standard = add_word(root, "tram")
    for _ in range(2):
        follow()
        statuses = dict(held(mirror, UNITS.c.id, UNITS.c.status))
        assert [statuses[unit] for unit in (private, other, standard)] == ["deprecated", "active", "active"]
        links = held(mirror, LINKS.c.unit, LINKS.c.relation, LINKS.c.target) - held(
            root, LINKS.c.unit, LINKS.c.relation, LINKS.c.target
        )
        assert links == {(private, "successor", standard)}
    assert add_word(mirror, "van") == other + 1


def test_the_root_numbers_the_variants_that_both_sides_added(root, mirror, follow):
    for variant, spelling in enumerate(("busis", "busen", "busses"), 1):
        add_form(mirror, BUS, variant, spelling)
    add_form(root, BUS, 1, "busses")
    follow()
    assert held(mirror, FORMS.c.variant, FORMS.c.text) == {
        (0, "dogs"),
        (0, "buses"),
        (1, "busses"),
        (2, "busen"),
        (4, "busis"),
    }


def test_where_both_sides_changed_a_unit_the_root_wins_but_a_deprecation_stays(root, mirror, follow):
    change_unit(mirror, DOG, zipf=10, status="deprecated")
    change_unit(root, DOG, zipf=60)
    follow()
    assert (DOG, 60, "deprecated") in held(mirror, UNITS.c.id, UNITS.c.zipf, UNITS.c.status)


def test_a_successor_of_the_mirrors_gives_way_to_the_roots(root, mirror, follow):
    for registry, old, new in ((mirror, BUS, DOG), (root, DOG, BUS)):
        change_unit(registry, old, status="deprecated")
        with registry.writing() as connection:
            connection.execute(
                insert(LINKS).values(unit=old, relation="successor", position=1, target=new, source="sample")
            )
    follow()
    assert held(mirror, LINKS.c.unit, LINKS.c.target) == held(root, LINKS.c.unit, LINKS.c.target)
    assert held(mirror, UNITS.c.id, UNITS.c.status) == held(root, UNITS.c.id, UNITS.c.status)


def test_two_analyses_of_one_word_are_not_mixed(root, mirror, follow):
    for registry, word, parts in ((mirror, BUS, "bus"), (mirror, DOG, "dog"), (root, BUS, "us")):
        rows = [{"unit": word, "position": n, "target": ord(part)} for n, part in enumerate(parts, 1)]
        with registry.writing() as connection:
            connection.execute(insert(LINKS).values(relation="component", source="sample"), rows)
    follow()
    links = sorted(held(mirror, LINKS.c.relation, LINKS.c.unit, LINKS.c.position, LINKS.c.target))
    assert "".join(chr(target) for relation, *_, target in links if relation == "component") == "usdog"
