from functools import cache

import pytest

from lexicode import Profile, Tokenizer
from lexicode.compiler import compile_table
from tests.client.encoder.sample import write_sample_release


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """`sample(**profile)` is a tokenizer on the sample release, with encoder 2 unless another is named."""
    release = write_sample_release(tmp_path_factory.mktemp("sample-release"))

    @cache
    def compiled(encoder, profile):
        path = tmp_path_factory.mktemp("sample-table") / "table.lxc"
        compile_table(release, profile, path, encoder=encoder)
        return path

    opened = cache(Tokenizer)
    return lambda backend="native", encoder=2, **profile: opened(compiled(encoder, Profile.of(**profile)), backend)
