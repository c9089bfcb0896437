from functools import cache

import pytest

from lexicode import stock
from tests.client.stock.bases import write_base


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """`base(kind)` is the folder of a tiny model."""
    written = cache(lambda kind: write_base(kind, tmp_path_factory.mktemp(kind)))
    return lambda kind="smol": written(kind)


@pytest.fixture(scope="session")
def adapted(base, tiny_release, tmp_path_factory):
    """`adapted(kind, **options)` is the report of adapting that model to Sinhala and Vietnamese."""

    @cache
    def made(kind, **options):
        folder = tmp_path_factory.mktemp("adapted") / kind
        return stock.adapt(base(kind), folder, languages=["si", "vi"], add=200, release=tiny_release.path, **options)

    return lambda kind="smol", **options: made(kind, **options)
