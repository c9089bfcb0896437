import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, func, select

from lexicode.errors import FormatError, InputError, RegistryError
from lexicode.formats import ids, records
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.releases.loading import is_empty
from lexicode_registry.store.models import FORMS, UNITS, StoredMember
from tests.registry.store import sample
from tests.registry.store.sample import BUS, add_form, add_word, change_unit, held, versions


def test_the_sample_has_every_table():
    assert {table for table, _ in sample.tables()} == {*records.SHARED_TABLES, *records.LANGUAGE_TABLES}


@pytest.mark.parametrize("name", ["folder", "release.zip"])
def test_loading_then_exporting_gives_the_same_digest(root, first_release, tmp_path, name):
    exported = releases.export_release(root, "1.0.0", tmp_path / name)
    exported.verify()
    assert exported.digest == first_release.digest


def test_a_loaded_release_is_exported_as_it_came(root, first_release, tmp_path):
    first_release.pack(tmp_path / "came.zip")
    releases.export_release(root, "1.0.0", tmp_path / "a.zip")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "came.zip").read_bytes()


def test_a_cut_stores_only_what_changed_however_many_follow(registry, tmp_path):
    content = sample.tables()
    words = (hashlib.md5(b"%d" % n).hexdigest() for n in range(3000))
    content[records.Unit, "en"] += [
        records.Unit(0x300000 + n, "lemma", word, 1, "active", 0, 0, "sample") for n, word in enumerate(words)
    ]
    releases.load(registry, sample.written(tmp_path / "first", content=content))
    kept = select(func.count(), func.sum(func.length(StoredMember.content)))
    with registry.reading() as connection:
        count, size = connection.execute(kept).one()
        for number in range(1, 13):
            add_word(registry, f"word{number}")
            made = releases.cut(registry)
            assert releases.export_release(registry, made.version, tmp_path / made.version).digest == made.digest
        now = connection.execute(kept).one()
    assert now[0] == count + 12 and now[1] - size < 12 * 300 < size / 10
    Release(tmp_path / made.version).verify()


def test_a_release_reads_as_it_was_after_later_changes(root, first_release, tmp_path):
    add_word(root, "tram")
    add_form(root, BUS, 1, "busses")
    change_unit(root, BUS, zipf=30)
    with root.writing() as connection:
        connection.execute(delete(FORMS).where(FORMS.c.text == "dogs"))
    second = releases.cut(root)
    change_unit(root, BUS, zipf=31)

    assert held(root, FORMS.c.text, version="1.0.0") == {"buses", "dogs"}
    assert held(root, FORMS.c.text, version="1.1.0") == {"buses", "busses"}
    assert [dict(held(root, UNITS.c.id, UNITS.c.zipf, version=v))[BUS] for v in ("1.0.0", "1.1.0", None)] == [
        48,
        30,
        31,
    ]
    assert releases.export_release(root, "1.0.0", tmp_path / "a").digest == first_release.digest
    assert releases.export_release(root, "latest", tmp_path / "b").digest == second.digest != first_release.digest


def test_writes_go_on_during_a_cut_and_belong_to_the_next_release(root, tmp_path):
    added = []

    def write_meanwhile(_):
        added.append(add_word(root, f"word{len(added)}"))
        add_form(root, added[-1], 0, "words")
        change_unit(root, BUS, zipf=len(added))

    change_unit(root, BUS, zipf=60)
    add_form(root, BUS, 1, "busses")
    releases.cut(root, progress=write_meanwhile)
    cut = releases.export_release(root, "1.1.0", tmp_path / "a")
    before = sample.tables()[records.Unit, "en"]
    assert sorted(cut.read(records.Unit, "en")) == sorted(u._replace(zipf=60) if u.id == BUS else u for u in before)
    releases.cut(root)
    assert len(added) == 2
    assert set(added) <= held(root, UNITS.c.id, version="1.2.0")


def test_cuts_at_once_get_different_versions(root):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(releases.cut, [root] * 3))
    assert versions(root) == ["1.0.0", "1.1.0", "1.2.0", "1.3.0"]


def test_the_first_release_of_an_empty_root_is_1_0_0(registry):
    assert releases.cut(registry).version == "1.0.0"


def test_the_root_counts_on_from_a_chosen_version(root):
    releases.cut(root, "1.9.3")
    assert releases.cut(root).version == "1.10.0"


@pytest.mark.parametrize("version", ["1.0.0", "0.9.0", "1.1", "v1.1.0", "1.01.0", "1.1.0\n", "1.0.0+acme.1", "", "\0"])
def test_the_root_refuses_a_version_that_cannot_come_next(root, version):
    with pytest.raises(releases.VersionError, match=r"such as 1\.1\.0"):
        releases.cut(root, version)


def test_a_mirror_names_its_releases_and_remembers_the_name(mirror):
    made = [releases.cut(mirror), releases.cut(mirror, name="acme"), releases.cut(mirror, "1.0.0+acme.7")]
    assert [release.version for release in made] == ["1.0.0+mirror.1", "1.0.0+acme.1", "1.0.0+acme.7"]
    assert releases.cut(mirror).version == "1.0.0+acme.8"
    for version in ("1.1.0", "1.0.0+acme.8", "2.0.0+acme.9", "1.0.0+a/b.1"):
        with pytest.raises(releases.VersionError, match=r"use 1\.0\.0\+acme\.9"):
            releases.cut(mirror, version)


def test_an_unknown_release_names_the_known_ones(root):
    with root.reading() as connection, pytest.raises(releases.UnknownReleaseError, match=r"newest are 1\.0\.0"):
        releases.find(connection, "9.9.9")


def test_export_leaves_an_occupied_folder_alone(root, tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(InputError, match="name a new folder"):
        releases.export_release(root, "1.0.0", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_loading_again_changes_nothing(root, first_release):
    assert releases.load(root, first_release).epoch == 1
    assert versions(root) == ["1.0.0"]


def test_the_root_loads_no_second_release(root, tmp_path):
    with pytest.raises(RegistryError, match="do this on a mirror"):
        releases.load(root, sample.written(tmp_path, "1.1.0"))


@pytest.mark.parametrize(
    ("table", "record", "reason"),
    [
        (records.Form, records.Form(0x300000, "N;PL", 0, "ghosts", 0, 0, "sample"), r"unit L\+300000"),
        (records.Form, records.Form(BUS, "N;PL", 1, "bus\0", 0, 0, "sample"), "0x00"),
        (records.Form, (BUS, "N;PL", 1), "missing data"),
        (records.Unit, records.Unit(0x300000, "lemma", "bus", 1, "active", 0, 0, "sample"), "units_identity"),
        (records.Unit, records.Unit(ids.REGISTRY_PRIVATE[0], "lemma", "x", 1, "active", 0, 0, "sample"), "private"),
    ],
)
def test_an_inconsistent_release_is_refused_whole(registry, tmp_path, table, record, reason):
    content = sample.tables()
    content[table, "en"].append(record)
    with pytest.raises(FormatError, match=reason):
        releases.load(registry, sample.written(tmp_path, content=content))
    with registry.reading() as connection:
        assert is_empty(connection)
