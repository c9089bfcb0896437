"""What a release costs those who fetch it, and what visitors can make the server keep."""

import threading
from types import SimpleNamespace

import pytest

from lexicode.formats.records import Unit
from lexicode.formats.release import Release
from lexicode.pins import cache
from lexicode.pins.releases import open_release, pin_from_registry
from lexicode_registry import releases
from lexicode_registry.service.cache import PROFILES, ServerCache
from tests.registry.service.samples import FROBNICATE


def words(release):
    return {unit.text for unit in release.read(Unit, "en")}


def test_a_pin_fetches_only_what_the_bundle_lacks(site, bundle, tiny_release):
    bundle(tiny_release)
    site.change(FROBNICATE)
    pin = pin_from_registry(site.url, site.cut())
    whole, partial = cache.release_paths(pin.digest)
    assert not whole.exists()
    assert partial.stat().st_size < len(site.http.get("/v1/releases/latest/archive").content) / 2
    open_release(pin).verify()
    assert words(open_release(pin)) == words(tiny_release) | {"frobnicate"}


def test_a_pin_leans_on_an_earlier_download_and_outlives_it(site):
    first = pin_from_registry(site.url, "1.0.0")
    site.change(FROBNICATE)
    second = pin_from_registry(site.url, site.cut())
    assert (open_release(first).is_partial, open_release(second).is_partial) == (False, True)
    open_release(first).path.unlink()
    assert "frobnicate" in words(open_release(second))


def test_the_whole_archive_needs_no_base_and_does_not_vary(site, tmp_path):
    site.change(FROBNICATE)
    address = f"/v1/releases/{site.cut()}/archive"
    (tmp_path / "a.zip").write_bytes(site.http.get(address).content)
    Release(tmp_path / "a.zip").verify()
    assert not Release(tmp_path / "a.zip").is_partial
    next((cache.folder() / "server").glob("*.zip")).unlink()
    assert site.http.get(address, params={"held": "unknown"}).content == (tmp_path / "a.zip").read_bytes()


@pytest.fixture
def stalled(site, tiny, monkeypatch):
    """A cache whose default table is written at once, and whose others wait for `go`."""
    site.cut()
    monkeypatch.setenv("LEXICODE_SERVER_CACHE_MB", "0")
    monkeypatch.setattr("lexicode_registry.service.cache._PATIENCE_SECONDS", 0)
    held, go, begun = ServerCache(site.registry), threading.Event(), []

    def write(_release, _profile, path):
        begun.append(path)
        if path != held._default:
            go.wait()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tiny().path.read_bytes())
        held._evict(path)

    monkeypatch.setattr(held, "_compile", write)
    with site.registry.reading() as connection:
        newest, older = releases.published(connection)
    yield SimpleNamespace(cache=held, go=go, begun=begun, newest=newest, older=older)
    go.set()
    held.close()


def test_the_default_table_waits_behind_no_other_and_is_never_evicted(stalled):
    held, newest = stalled.cache, stalled.newest
    assert [held.tokenizer(stalled.older, profile, newest) for profile in PROFILES] == [None] * 4
    held.tokenizer(newest, "words", newest)
    held._default_compiler.shutdown()
    default = held.tokenizer(newest, "words", newest)
    assert default.encode("bus")
    stalled.go.set()
    held._compiler.shutdown()
    assert len(stalled.begun) == 3
    last = [path for path in stalled.begun if path != default.path][-1]
    assert set(default.path.parent.iterdir()) == {default.path, last}
    assert held.tokenizer(newest, "words", newest) is default
