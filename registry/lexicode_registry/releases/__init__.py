"""Releases: cutting one from the catalogue, loading one into it, and keeping their archives."""

from lexicode_registry.releases.cutting import cut, export_release, opened
from lexicode_registry.releases.loading import load
from lexicode_registry.releases.versions import Published, UnknownReleaseError, VersionError, find, published

__all__ = [
    "Published",
    "UnknownReleaseError",
    "VersionError",
    "cut",
    "export_release",
    "find",
    "load",
    "opened",
    "published",
]
